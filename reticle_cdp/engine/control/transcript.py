"""Describes a call in one line, for the panel's transcript."""

from collections.abc import Callable

from ...model.support.hosts import path_of
from ...model.support.printing import clip
from ...model.support.secrets import REDACTED
from ..arguments import FlowArgs, NavigateArgs
from ..call import CallRecord
from ..proving.proof import ActionRecord

LONGEST_VALUE = 60


def describe_action(done: ActionRecord, mask: Callable[[str], str]) -> str:
    """Text is masked before it is cut: half a secret would not be recognised."""

    def quoted(text: object) -> str:
        return f"“{clip(mask(str(text)), LONGEST_VALUE)}”"

    gesture, element = done.gesture, done.element
    verb = gesture.kind.verb or gesture.action.capitalize()
    target = gesture.target
    name = element.name if element else target and (target.name or target.label or target.text or target.testid)
    subject = quoted(name) if name else element.role if element else gesture.ref or ""
    given = gesture.args and (gesture.args.text if gesture.args.value is None else gesture.args.value)
    # Until an element is reached, nothing says whether its value is a secret.
    if given is None or not done.effect.dispatched:
        return f"{verb} {subject}".strip()
    if gesture.kind.names_key:
        key = REDACTED if done.secret and len(str(given).rpartition("+")[2]) <= 1 else given
        return f"{verb} {key}" + (f" on {subject}" if subject else "")
    value = ", ".join(given) if isinstance(given, list) else given
    return f"{verb} {subject}: {REDACTED if done.secret else quoted(value)}"


def describe_drive(record: CallRecord) -> str:
    args, status = record.args, record.call.flow_status
    if isinstance(args, NavigateArgs):
        return f"Go {args.history}" if args.history else f"Open {path_of(record.result.url)}" if args.url else "Reload"
    tool = (record.tool or "").removeprefix("reticle_").replace("_", " ").capitalize()
    flow = f"“{args.flow_name}”" if isinstance(args, FlowArgs) and args.flow_name else None
    words = " ".join(filter(None, [tool, record.action, flow]))
    return f"{words}: {status}" if status else words
