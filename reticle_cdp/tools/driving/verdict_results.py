"""A proof as a caller sees it. A pass is short; a failure holds what is needed to mend it."""

from typing import Any

import msgspec
from msgspec import field

from ...claims.requests import awaited_reads, describe, is_ignored
from ...engine.proving.proof import Proof
from ...model.faults import Trial
from ...model.page.actions import Effect
from ...model.proof.evidence import Coverage, Evidence
from ...model.proof.records import Attribution
from ...model.proof.verdicts import Contradiction, Grade, Reason, ServerError, Verified
from ...model.support.hosts import path_of
from ...model.support.printing import clip
from ...model.support.secrets import mask_under
from ...model.wire import Wire
from ...predicates.server import server_errors

MOST_LISTED = 8
MOST_LISTED_IN_A_PASS = 3
MOST_BYTES_OF_A_PASS = 730


class Verdict(Wire):
    held: bool = field(name="pass")
    evidence: list[str]
    expected: str | None = None
    observed: str | None = None


class Summary(Wire):
    requests: list[str] | None = None
    console_errors: list[str] | None = None
    route: str | None = None
    signals: list[str] | None = None
    state_diffs: list[dict[str, Any]] | None = None
    storage_diffs: list[dict[str, Any]] | None = None
    server_errors: list[ServerError] | None = None


class Honesty(Wire):
    grade: Grade
    attribution: str
    pending_timers: list[int] | None = None
    """The delays, in milliseconds, of the action's timers that were too long to wait for."""
    mocked: bool = False
    unclean_loss: Coverage | None = None
    still_working: str | None = None
    """In a pass: what the action had not finished when we stopped waiting."""


class Proved(Wire):
    verified: Verified
    verified_reason: Reason
    because: str
    since: int
    action_id: str
    effect: Effect
    verdict: Verdict
    summary: Summary
    honesty: Honesty
    contradictions: list[Contradiction] | None = None
    advice: str | None = None
    source: str | None = None
    faults: list[Trial] | None = None


class Asserted(Wire):
    verified: Verified
    verified_reason: Reason
    because: str
    held: bool = field(name="pass")
    evidence: list[str]
    expected: str | None = None
    observed: str | None = None
    contradictions: list[Contradiction] | None = None
    advice: str | None = None
    honesty: Honesty | None = None
    source: str | None = None


def proved(proof: Proof) -> Proved:
    judgement, action = proof.judgement, proof.action
    assert action is not None
    result = Proved(
        judgement.verified,
        judgement.reason,
        judgement.because,
        proof.evidence.since,
        action.action_id,
        action.effect,
        Verdict(judgement.held, list(judgement.evidence), judgement.expected, judgement.observed),
        _summary(proof),
        _honesty(proof),
        list(judgement.contradictions) or None,
        judgement.advice,
        proof.source,
    )
    diffs = result.summary.state_diffs
    while diffs and judgement.verified is Verified.YES and len(msgspec.json.encode(result)) > MOST_BYTES_OF_A_PASS:
        diffs = result.summary.state_diffs = diffs[:-1] or None
    return result


def asserted(proof: Proof) -> Asserted:
    judgement, honesty = proof.judgement, _honesty(proof)
    return Asserted(
        judgement.verified,
        judgement.reason,
        judgement.because,
        judgement.held,
        list(judgement.evidence),
        judgement.expected,
        judgement.observed,
        list(judgement.contradictions) or None,
        judgement.advice,
        honesty if honesty.mocked or honesty.unclean_loss or honesty.still_working else None,
        proof.source,
    )


def _honesty(proof: Proof) -> Honesty:
    judgement = proof.judgement
    return Honesty(
        judgement.grade,
        "causal" if judgement.causal else "window",
        [round(delay) for delay in proof.observation.long_timers[:MOST_LISTED]] or None,
        proof.evidence.mocked,
        judgement.unclean_loss,
        _unfinished(proof.evidence) if judgement.verified is Verified.YES else None,
    )


def _unfinished(evidence: Evidence) -> str | None:
    if not evidence.acted:
        return None
    reads = [
        read
        for read in awaited_reads(evidence)
        if read.attribution is Attribution.ACTION or (read.streaming and read.attribution is not Attribution.RENEWING)
    ]
    return describe(reads[0], evidence) if reads else None if evidence.settled else "it had not settled"


def _summary(proof: Proof) -> Summary:
    evidence = proof.evidence
    most = MOST_LISTED_IN_A_PASS if proof.judgement.verified is Verified.YES else MOST_LISTED

    def listed(items: list[str]) -> list[str] | None:
        return [*items[:most], f"and {len(items) - most} more"] if len(items) > most else items or None

    def own(record: Any) -> bool:
        return bool(record.seq > evidence.since and record.attribution is not Attribution.BACKGROUND)

    requests = [r for r in evidence.requests if own(r) and not r.asset and not is_ignored(r, evidence)]
    requests.sort(key=lambda request: (request.ok, request.method == "GET"))
    routes = [route for route in evidence.routes if own(route) and route.url != route.previous]
    storage = [
        change
        | {side: mask_under(change["key"], change[side] and clip(change[side], 20 * most)) for side in ("from", "to")}
        for change in proof.observation.storage_changes[:most]
    ]
    state = [
        diff
        | {side: mask_under(f"{diff['store']} {diff['path']}", diff[side]) for side in ("from", "to")}
        | {"path": clip(diff["path"])}
        for diff in proof.observation.state_diffs[:most]
    ]
    return Summary(
        requests=listed([describe(request, evidence) for request in requests]),
        console_errors=listed(
            [clip(log.text, 40 * most) for log in evidence.logs if own(log) and log.level == "error"]
        ),
        route=clip(path_of(routes[-1].url)) if routes else None,
        signals=listed([signal.name for signal in evidence.signals if own(signal)]),
        state_diffs=state or None,
        storage_diffs=storage or None,
        server_errors=server_errors(evidence),
    )
