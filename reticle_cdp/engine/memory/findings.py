"""The latest verdict on each claim of a run, and on each declared intent."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...model.page.actions import Gesture
from ...model.proof.verdicts import Verified
from ...model.support.recent import Recent
from ...model.wire import Json, Wire
from ...verdict.shape import in_words
from ..call import Call, CallRecord, Observer
from .shelves import in_brief, route_of

MOST_FINDINGS, MOST_INTENTS = 500, 200


class Finding(Wire, kw_only=True):
    verified: Verified
    intent: str | None = None
    did: str | None = None
    claim: str | None = None
    at: str | None = None
    because: str | None = None
    """Left out of a pass."""
    action_id: str | None = None
    mocked: bool = False


@dataclass
class Dated:
    finding: Finding
    ms: float = field(default_factory=lambda: time.time() * 1000)


@dataclass
class Intent:
    statement: str
    binding: str | None = None
    latest: Dated | None = None


@dataclass
class Aims:
    """One project's intents, which all of its clients share."""

    intents: dict[str, Intent] = field(default_factory=dict)
    replays: Recent[str, Dated] = field(default_factory=lambda: Recent(MOST_INTENTS))


@dataclass
class _Memory:
    runs: Recent[tuple[Path, str], Recent[object, Finding]] = field(default_factory=Recent)
    aims: Recent[Path, Aims] = field(default_factory=Recent)


def findings_of(call: Call) -> Recent[object, Finding]:
    """A run is one client's work in one project. Oldest first."""
    run = call.workspace.root, call.caller.client
    return call.services.state(_Memory).runs.touch(run, lambda: Recent(MOST_FINDINGS))


def aims_of(call: Call) -> Aims:
    return call.services.state(_Memory).aims.touch(call.workspace.root, Aims)


class Historian(Observer):
    def called(self, record: CallRecord) -> None:
        call = record.call
        if record.halted or (call.session and not call.session.listed):
            return
        if record.tool in ("reticle_flow_replay", "reticle_verify") and record.result is not None:
            self._note_flows(record)
        elif finding := _finding_of(record):
            # A later verdict on the same thing replaces the earlier, so a mended failure is not reported for ever.
            same = finding.intent, finding.at, _subject(record), finding.claim
            findings_of(call).put(same, finding)
            for name, intent in aims_of(call).intents.items():
                if finding.intent in (name, intent.statement):
                    intent.latest = Dated(finding)

    def _note_flows(self, record: CallRecord) -> None:
        args: Any = record.args
        result = record.result
        if record.tool == "reticle_flow_replay":
            because, did = result.decision and result.decision.what_changed, f"replay {args.flow_name}"
            finding = Finding(verified=result.verified, did=did, because=because, mocked=result.mocked)
            aims_of(record.call).replays.put(args.flow_name, Dated(finding))
        elif record.action in ("flows", "change"):
            chosen = [*(args.names or ()), *(args.labels or ())] if record.action == "flows" else []
            did = " ".join(["verify", record.action, *chosen])[:200]
            finding = Finding(verified=result.verified, did=did, because=result.summary)
        else:
            return
        findings_of(record.call).put(finding.did, finding)

    async def decorate(self, record: CallRecord, result: Json) -> None:
        """A late correction goes to whichever client calls next, but takes the pass from whoever made it."""
        for revision in result.get("revised", ()):
            for run in self.services.state(_Memory).runs.values():
                for finding in run.values():
                    if finding.action_id == revision["actionId"]:
                        finding.verified, finding.because = Verified(revision["now"]), revision["because"]


def _subject(record: CallRecord) -> str | None:
    """A query names its control whether or not it was found; a ref changes with each load, so its element does."""
    deed = record.call.proof.deed if record.call.proof else None
    gesture = deed.gesture if deed else record.args
    if not isinstance(gesture, Gesture):
        return None
    return in_brief(gesture, deed.element if deed and not gesture.target else None)


def _finding_of(record: CallRecord) -> Finding | None:
    proof, tab, intent = record.call.proof, record.call.session, getattr(record.args, "intent", None)
    if tab is None:
        return None
    mask = record.call.services.redactor.text  # Before the cut: half a secret would not be recognised.
    if proof is None:
        claim = getattr(record.args, "until", None)
        if not (record.error and isinstance(record.args, Gesture) and (claim or intent)):
            return None
        return Finding(
            verified=Verified.UNKNOWN,
            intent=intent,
            did=in_brief(record.args, None),
            claim=claim and in_words(claim),
            at=route_of(tab.url),
            because=mask(record.error.error)[:300],
        )
    deed, judgement = proof.deed, proof.judgement
    return Finding(
        verified=judgement.verified,
        intent=intent,
        did=in_brief(deed.gesture, deed.element) if deed else None,
        claim=in_words(proof.predicate) if proof.predicate else None,
        at=route_of(deed.url if deed else tab.url),
        because=None if judgement.verified is Verified.YES else mask(judgement.because)[:300],
        action_id=deed.action_id if deed else None,
        mocked=proof.evidence.mocked,
    )
