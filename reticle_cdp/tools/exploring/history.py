"""The latest verdict on each claim of a run, and on each declared intent."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from ...actions.core.registry import Gesture
from ...engine.arguments import ActAndWaitArgs
from ...engine.call import Call, CallRecord, Observer
from ...model.proof.verdicts import Verified
from ...model.support.recent import Recent
from ...model.wire import Json, Wire
from ..flows.saved import ReplayArgs, Replayed
from ..flows.verify import FlowsArgs, Suite
from .labels import describe_action, route_of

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
class ProjectIntents:
    """One project's intents, which all of its clients share."""

    intents: dict[str, Intent] = field(default_factory=dict)
    replays: Recent[str, Dated] = field(default_factory=lambda: Recent(MOST_INTENTS))


@dataclass
class _Memory:
    runs: Recent[tuple[Path, str], Recent[object, Finding]] = field(default_factory=Recent)
    projects: Recent[Path, ProjectIntents] = field(default_factory=Recent)


def findings_of(call: Call) -> Recent[object, Finding]:
    """A run is one client's work in one project. Oldest first."""
    run = call.workspace.root, call.caller.client
    return call.services.state(_Memory).runs.touch(run, lambda: Recent(MOST_FINDINGS))


def intents_of(call: Call) -> ProjectIntents:
    return call.services.state(_Memory).projects.touch(call.workspace.root, ProjectIntents)


class VerdictHistory(Observer):
    """Remembers the verdict of each action, assert, replay and suite."""

    def called(self, record: CallRecord) -> None:
        call = record.call
        if record.halted or (call.session and not call.session.listed):
            return
        if isinstance(record.result, Replayed | Suite):
            self._note_flows(record)
        elif finding := _finding_of(record):
            # A later verdict on the same thing replaces the earlier, so that a fixed failure is no longer listed.
            same = finding.intent, finding.at, _subject(record), finding.claim
            findings_of(call).put(same, finding)
            for name, intent in intents_of(call).intents.items():
                if finding.intent in (name, intent.statement):
                    intent.latest = Dated(finding)

    def _note_flows(self, record: CallRecord) -> None:
        call, args, result = record.call, record.args, record.result
        if isinstance(args, ReplayArgs) and isinstance(result, Replayed):
            because, did = result.decision.what_changed if result.decision else None, f"replay {args.flow_name}"
            finding = Finding(verified=result.verified, did=did, because=because, mocked=result.mocked)
            intents_of(call).replays.put(args.flow_name, Dated(finding))
            findings_of(call).put(did, finding)
        elif isinstance(result, Suite):
            chosen = [*(args.names or ()), *(args.labels or ())] if isinstance(args, FlowsArgs) else []
            did = " ".join([f"verify {record.action}", *chosen])[:200]
            findings_of(call).put(did, Finding(verified=result.verified, did=did, because=result.summary))

    async def decorate(self, record: CallRecord, result: Json) -> None:
        """A late correction replaces the pass that it takes back."""
        for revision in record.revisions:
            for run in self.services.state(_Memory).runs.values():
                for finding in run.values():
                    if finding.action_id == revision.action_id:
                        finding.verified, finding.because = revision.now, revision.because


def _subject(record: CallRecord) -> str | None:
    """What was acted on: the query if there was one, or else the element, since a ref changes with each load."""
    action = record.call.proof.action if record.call.proof else None
    gesture = action.gesture if action else record.args
    if not isinstance(gesture, Gesture):
        return None
    return describe_action(gesture, action.element if action and not gesture.target else None)


def _finding_of(record: CallRecord) -> Finding | None:
    proof, tab, args = record.call.proof, record.call.session, record.args
    intent = args.intent if isinstance(args, ActAndWaitArgs) else None
    if tab is None:
        return None
    mask = record.call.services.redactor.text  # Mask before cutting, or half a secret would go unrecognised.
    if proof is None:
        if not (record.error and isinstance(args, ActAndWaitArgs) and (args.until or intent)):
            return None
        return Finding(
            verified=Verified.UNKNOWN,
            intent=intent,
            did=describe_action(args, None),
            claim=args.until.in_words() if args.until else None,
            at=route_of(tab.url),
            because=mask(record.error.error)[:300],
        )
    action, judgement = proof.action, proof.judgement
    return Finding(
        verified=judgement.verified,
        intent=intent,
        did=describe_action(action.gesture, action.element) if action else None,
        claim=proof.predicate.in_words() if proof.predicate else None,
        at=route_of(action.url if action else tab.url),
        because=None if judgement.verified is Verified.YES else mask(judgement.because)[:300],
        action_id=action.action_id if action else None,
        mocked=proof.evidence.mocked,
    )
