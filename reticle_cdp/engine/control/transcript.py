"""Describes a call in one line, and scores it, for the panel's transcript and tally."""

import re
from collections.abc import Callable

from ...actions.core.registry import Gesture
from ...model.page.query import Element
from ...model.proof.verdicts import Verified
from ...model.support.hosts import path_of
from ...model.support.printing import clip
from ...model.support.secrets import REDACTED
from ...verdict.unclaimed import mishaps
from ..arguments import FlowArgs, NavigateArgs
from ..call import CallRecord
from ..proving.proof import ActionRecord, Proof

LONGEST_VALUE = 60
_QUERY = re.compile(r" the target \{.*\}")
Mask = Callable[[str], str]


def score_of(proof: Proof, *, claims: bool) -> Verified | None:
    """None if it does not count. `claims` is false for a tool that gives no verdict, which counts only if it fails."""
    judgement = proof.judgement
    refused = proof.action is not None and proof.action.effect.cause is not None
    mishap = proof.predicate is None and next(mishaps(proof.evidence), None) is not None
    if refused or mishap or judgement.verified is Verified.NO:
        return Verified.NO
    counts = claims and (proof.predicate is not None or judgement.verified is not Verified.NO_FAULT)
    return judgement.verified if counts else None


def _quoted(text: object, mask: Mask) -> str:
    """Text is masked before it is cut: half a secret would not be recognised."""
    return f"“{clip(mask(str(text)), LONGEST_VALUE)}”"


def _verb_and_subject(gesture: Gesture, element: Element | None, mask: Mask) -> tuple[str, str]:
    target = gesture.target
    name = element.name if element else target and (target.name or target.label or target.text or target.testid)
    subject = _quoted(name, mask) if name else element.role if element else gesture.ref or ""
    return gesture.kind.verb or gesture.action.capitalize(), subject


def describe_attempt(gesture: Gesture, mask: Mask) -> str:
    return " ".join(_verb_and_subject(gesture, None, mask)).strip()


def describe_verdict(because: str) -> str:
    """The panel's own word for the result takes the place of the opening."""
    return because.removeprefix("The claim held: ").removeprefix("The claim failed: ")


def describe_refusal(error: str) -> str:
    """The line above it names the target, which the agent's wording quotes as JSON."""
    return _QUERY.sub(" it", error)


def describe_action(done: ActionRecord, mask: Mask) -> str:
    gesture = done.gesture
    verb, subject = _verb_and_subject(gesture, done.element, mask)
    given = gesture.args and (gesture.args.text if gesture.args.value is None else gesture.args.value)
    # Until an element is reached, nothing says whether its value is a secret.
    if given is None or not done.effect.dispatched:
        return f"{verb} {subject}".strip()
    if gesture.kind.names_key:
        key = REDACTED if done.secret and len(str(given).rpartition("+")[2]) <= 1 else given
        return f"{verb} {key}" + (f" on {subject}" if subject else "")
    value = ", ".join(given) if isinstance(given, list) else given
    return f"{verb} {subject}: {REDACTED if done.secret else _quoted(value, mask)}"


def describe_drive(record: CallRecord) -> str:
    args, status = record.args, record.call.flow_status
    if isinstance(args, NavigateArgs):
        return f"Go {args.history}" if args.history else f"Open {path_of(record.result.url)}" if args.url else "Reload"
    tool = (record.tool or "").removeprefix("reticle_").replace("_", " ").capitalize()
    flow = f"“{args.flow_name}”" if isinstance(args, FlowArgs) and args.flow_name else None
    words = " ".join(filter(None, [tool, record.action, flow]))
    return f"{words}: {status}" if status else words
