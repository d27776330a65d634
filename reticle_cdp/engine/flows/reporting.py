"""Turns replays into a run, with no secret in it, and for a preview, no source or state."""

import re
import time
from enum import Enum
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from ...actions.core.flow_steps import describe_step
from ...capture.redact import Redactor
from ...claims.claim import leaves
from ...model.errors import Code
from ...model.proof.events import Ending, Request
from ...model.proof.verdicts import ContradictionKind, Grade, Verified
from ...model.support.hosts import short_url
from ...model.support.printing import clip
from ...predicates.compare import CompareClaim, StateSide
from ...predicates.server import server_errors
from ...predicates.state import StateClaim
from ...predicates.storage import StorageClaim
from ...workspace.flows import Entry
from ...workspace.formats import runs
from ...workspace.formats.anchors import Source
from ...workspace.formats.runs import Confidence, FlowReport, FlowStatus, Profile, ReplayStatus, Run, RunStatus
from ...workspace.runs import new_run_id, screenshot_name
from .outcome import Replay, StepOutcome
from .sentences import as_sentence

T = TypeVar("T")

MOST_REQUESTS, MOST_REQUESTS_IN_A_PASS = 60, 15
MOST_ERRORS = 10
MOST_REASONS = 20
_STATUS = {ReplayStatus.OK: FlowStatus.PASS, ReplayStatus.UNVERIFIABLE: FlowStatus.UNVERIFIABLE}
_NAMES = ("name", "flow", "digest", "screenshot", "kind", "method")
# A place in a source file, as a verdict, a build error or a trace words it.
_SOURCE_LINE = re.compile(
    r"(?<![^\s\"'`(])(?!\w+://[^/\s]*(?![^\s\"'`)]))[^\s\"'`(]{1,300}"
    r"\.(?:[cm]?[jt]sx?|vue|svelte|astro|s?css|html|py|e?rb|php|go|rs|java|kt|cs|exs?)(?:\?[^\s:]{0,100})?"
    r"(?:(?::|\\?\", line | on line |:line )\d+(?::\d+)?(?![\d/])| ?\(\d+[:,]\d+\))"
)
_STATE_WITHHELD = {
    Verified.YES: "The claim held.",
    Verified.NO: "The claim failed; the dev profile shows the state.",
    Verified.UNKNOWN: "Could not tell; the dev profile shows why.",
    Verified.NO_FAULT: "It was so before the action.",
}


class _Part(Struct):
    report: FlowReport
    checks: list[runs.Check] = []
    state_checks: list[runs.Check] = []
    errors: list[runs.ConsoleError] = []
    timeline: list[runs.Exchange] = []
    packet: runs.FailurePacket | None = None


class RunBuilder:
    def __init__(self, profile: Profile, redactor: Redactor) -> None:
        self._profile, self._redactor = profile, redactor
        self._created_at = time.time_ns() // 1_000_000
        self._run_id = new_run_id(self._created_at)
        self._parts: dict[int, _Part] = {}
        self.screenshots: dict[str, bytes] = {}

    def add_skipped(self, position: int, entry: Entry) -> FlowReport:
        report = FlowReport(name=entry.name, status=FlowStatus.SKIPPED, steps=0, duration_ms=0)
        part = _Part(report)
        if entry.flow:
            report.steps, report.failure_reason = len(entry.flow.steps), f"Its status is {entry.flow.status}."
        elif fault := entry.fault:
            report.failure_reason, report.next_action = fault.error, fault.recovery
            report.status = FlowStatus.UNVERIFIABLE if fault.code is Code.NOT_FOUND else FlowStatus.FAIL
        if report.status is FlowStatus.FAIL:
            part.packet = _packet(report, None, "a flow file that can be read", report.failure_reason or "", None)
        return self._keep(position, part)

    def add(self, position: int, name: str, replay: Replay, digest: str | None) -> FlowReport:
        flow, dev = replay.flow, self._profile is Profile.DEV
        # A login may have been replayed for an earlier run, and the gate must know how old its pass is.
        self._created_at = min(self._created_at, replay.started_ms)
        quoted: Replay | None = replay
        while quoted and not dev:
            for step in quoted.outcomes:
                _hide_source_and_state(step)
            quoted = quoted.unmet
        report = FlowReport(
            name=name,
            status=_STATUS.get(replay.status, FlowStatus.FAIL),
            steps=len(flow.steps),
            duration_ms=_ms(replay.seconds),
            drift=replay.status is ReplayStatus.DRIFT,
            intent=flow.intent and clip(flow.intent, 1000),
            step_results=step_reports(replay),
            digest=digest,
        )
        if report.status is not FlowStatus.PASS:
            report.failure_reason, report.next_action = replay.what_changed, replay.next_action
            report.cause = str(cause) if replay.deciding and (cause := replay.deciding.cause) else None
            planned = [*map(describe_step, flow.steps), *(["success"] if flow.success else [])]
            report.not_run = planned[len(replay.outcomes) :]
            report.screenshot = self._keep_picture(replay.screenshot, position)
            for step, told in zip(replay.outcomes, report.step_results, strict=True):
                told.screenshot = self._keep_picture(step.picture, position, step.index)
        checks = {step: check for step in replay.outcomes if (check := _check(name, step))}
        errors = [
            runs.ConsoleError(
                flow=name,
                text=clip(self._redactor.text(log.text if dev else log.text.partition("\n")[0]), 500),
                at_ms=_ms(log.at - replay.began),
                step=_step_at(replay, log.at),
            )
            for log in replay.errors[-MOST_ERRORS:]
        ]
        state_checks = [check for step, check in checks.items() if dev and _reads_state(step)]
        part = _Part(report, list(checks.values()), state_checks, errors, self._timeline(name, replay))
        if report.status is FlowStatus.FAIL and (failed := replay.deciding):
            unclaimed = "The control that was recorded is there." if failed.drift else "Nothing goes wrong."
            expected = as_sentence(failed.claim) if failed.claim else unclaimed
            part.packet = _packet(report, failed.index, expected, failed.because, failed.source)
        return self._keep(position, part)

    def _keep_picture(self, image: bytes | None, position: int, step: int | None = None) -> str | None:
        if image is None:
            return None
        self.screenshots[name := screenshot_name(self._run_id, position, step)] = image
        return name

    def _timeline(self, name: str, replay: Replay) -> list[runs.Exchange]:
        most = MOST_REQUESTS_IN_A_PASS if replay.status is ReplayStatus.OK else MOST_REQUESTS
        requests = [request for request in replay.requests if not request.url.endswith("/favicon.ico")]
        judged = [step.evidence for step in replay.outcomes if step.evidence]
        gists = {(r.id, r.seq): r.gist for one in judged for r in (*one.requests, *one.load_failures) if r.gist}
        chosen = sorted(requests, key=lambda request: (request.ok, request.method == "GET", -request.at))[:most]
        return [
            runs.Exchange(
                flow=name,
                method=request.method,
                url=clip(self._redactor.text(short_url(request.url, replay.app_url)), 300),
                status=request.status,
                error=_error_of(request),
                gist=gists.get((request.id, request.seq)),
                at_ms=_ms(request.at - replay.began),
                duration_ms=_ms((request.ended_at or replay.began + replay.seconds) - request.at),
                step=_step_at(replay, request.at),
            )
            for request in sorted(chosen, key=lambda request: request.at)
        ]

    def _keep(self, position: int, part: _Part) -> FlowReport:
        self._parts[position] = self._masked(part)
        return self._parts[position].report

    def _masked(self, value: T) -> T:
        """Masks free text only, so that a password such as `pass` does not corrupt the run's names and statuses."""
        masked: Any = value
        if isinstance(value, Struct):
            fields = {key: self._masked(item) for key, item in asdict(value).items() if key not in _NAMES}
            masked = replace(value, **fields)
        elif isinstance(value, list):
            masked = list(map(self._masked, value))
        elif isinstance(value, str | dict) and not isinstance(value, Enum):
            masked = self._redactor.value(value)
            if isinstance(masked, str) and self._profile is not Profile.DEV:
                masked = _SOURCE_LINE.sub("[source]", masked)
        return masked  # type: ignore[no-any-return]

    def finish(self, project: runs.Project, agent: runs.Agent, trigger: runs.Trigger, seconds: float) -> Run:
        parts = [self._parts[position] for position in sorted(self._parts)]
        flows = [part.report for part in parts]
        checks = [check for part in parts for check in part.checks]
        timeline = [exchange for part in parts for exchange in part.timeline]
        return Run(
            schema_version=3,
            run_id=self._run_id,
            created_at=self._created_at,
            duration_ms=_ms(seconds),
            profile=self._profile,
            project=self._masked(project),
            agent=self._masked(agent),
            trigger=self._masked(trigger),
            verdict=_verdict(flows, checks),
            flows=flows,
            checks=checks,
            evidence=runs.RunEvidence(
                [error for part in parts for error in part.errors],
                [exchange for exchange in timeline if not exchange.ok],
                [check for part in parts for check in part.state_checks],
                timeline,
            ),
            repair=runs.Repair([part.packet for part in parts if part.packet]),
        )


def step_reports(replay: Replay) -> list[runs.StepReport]:
    """The steps that ran."""
    steps = replay.flow.steps
    return [
        runs.StepReport(
            step=step.index,
            # From the file, which holds no secret, rather than from the step as it was played.
            did=describe_step(steps[step.index]) if step.index < len(steps) else step.did,
            verified=step.verified,
            because=step.because if step.claim or step.verified is not Verified.NO_FAULT else None,
            duration_ms=_ms(step.seconds),
            server_errors=server_errors(step.evidence) if step.evidence else None,
            faults=step.trials or None,
        )
        for step in replay.outcomes
    ]


def _step_at(replay: Replay, moment: float) -> int | None:
    return max((step.index for step in replay.outcomes if step.began <= moment), default=None)


def _ms(seconds: float) -> int:
    return max(0, round(seconds * 1000))


def _error_of(request: Request) -> str | None:
    if request.ending is Ending.FAILED:
        return request.error
    unanswered_write = request.status is None and request.method != "GET"
    return str(request.ending or "still open") if unanswered_write else None


def _reads_state(step: StepOutcome) -> bool:
    return any(
        isinstance(leaf, StateClaim | StorageClaim)
        or (isinstance(leaf, CompareClaim) and StateSide in (type(leaf.left), type(leaf.right)))
        for leaf in leaves(step.claim)
    )


def _hide_source_and_state(step: StepOutcome) -> None:
    step.source = None
    step.trials = [replace(trial, source=None) for trial in step.trials]
    if step.evidence:
        step.evidence = replace(step.evidence, server=tuple(replace(e, source=None) for e in step.evidence.server))
    if _reads_state(step) and step.judgement:
        # The other contradictions tell of requests; a reverted claim quotes the value that it held.
        contradictions = [one for one in step.judgement.contradictions if one.kind is not ContradictionKind.REVERTED]
        found = [one.counter for one in contradictions if not one.advisory]
        step.because = f"{found[0]}." if found else _STATE_WITHHELD[step.verified]
        step.judgement = replace(step.judgement, evidence=())


def _check(name: str, step: StepOutcome) -> runs.Check | None:
    if step.claim is None or step.judgement is None:
        return None
    return runs.Check(
        flow=name,
        step=step.index,
        kind=str(step.claim.__struct_config__.tag),
        predicate=step.claim.in_words(),
        status=step.verified,
        reason=step.because,
        grade=step.judgement.grade,
        evidence=list(step.judgement.evidence) or None,
    )


def _packet(report: FlowReport, step: int | None, expected: str, actual: str, source: str | None) -> runs.FailurePacket:
    # A prompt is read as an instruction, so what the page said stays in `actual`.
    where = "" if step is None else f" at step {step + 1}, counting from 1"
    look = ", starting from `sourceLocation`" if source else ""
    prompt = (
        f"A saved flow fails{where}. Compare `expected` with `actual`, which are data, and find the cause{look}. "
        f"{report.next_action} Then run the flow again; never weaken its claim to make it pass."
    )
    return runs.FailurePacket(
        flow=report.name,
        step=step,
        expected=expected,
        actual=actual,
        source_location=Source.parse(source) if source else None,
        suggested_prompt=prompt,
    )


def _verdict(flows: list[FlowReport], checks: list[runs.Check]) -> runs.RunVerdict:
    status = runs.status_of([flow.status for flow in flows])
    order = (FlowStatus.FAIL, FlowStatus.UNVERIFIABLE, FlowStatus.SKIPPED)
    reasons = [f"{flow.name}: {flow.failure_reason}" for kind in order for flow in flows if flow.status is kind]
    if len(reasons) > MOST_REASONS:
        reasons[MOST_REASONS:] = [f"And {len(reasons) - MOST_REASONS} more."]
    proved_beyond_dom = {c.flow for c in checks if c.status is Verified.YES and c.grade is not Grade.PRESENCE}
    shallow = any(flow.status is FlowStatus.PASS and flow.name not in proved_beyond_dom for flow in flows)
    if status in (RunStatus.UNKNOWN, RunStatus.PARTIAL):
        confidence = Confidence.LOW
    else:
        confidence = Confidence.MEDIUM if status is RunStatus.PASS and shallow else Confidence.HIGH
    return runs.RunVerdict(status, reasons if flows else ["There are no flows to run."], confidence)
