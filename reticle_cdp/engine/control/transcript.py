"""A call in a line, for the person who watches."""

from collections.abc import Callable

from ...model.support.hosts import path_of
from ...model.support.printing import clip
from ...model.support.secrets import REDACTED
from ..call import CallRecord
from ..proving.proof import Deed

LONGEST_VALUE = 60


def deed_in_words(deed: Deed, mask: Callable[[str], str]) -> str:
    """Text is masked before it is cut: half a secret would not be recognised."""

    def quoted(text: object) -> str:
        return f"“{clip(mask(str(text)), LONGEST_VALUE)}”"

    gesture, element = deed.gesture, deed.element
    verb = gesture.kind.verb or gesture.action.capitalize()
    target = gesture.target
    name = element.name if element else target and (target.name or target.label or target.text or target.testid)
    subject = quoted(name) if name else element.role if element else gesture.ref or ""
    given = gesture.args and (gesture.args.text if gesture.args.value is None else gesture.args.value)
    # Until an element is reached, nothing says whether its value is a secret.
    if given is None or not deed.effect.dispatched:
        return f"{verb} {subject}".strip()
    if gesture.kind.names_key:
        key = REDACTED if deed.secret and len(str(given).rpartition("+")[2]) <= 1 else given
        return f"{verb} {key}" + (f" on {subject}" if subject else "")
    value = ", ".join(given) if isinstance(given, list) else given
    return f"{verb} {subject}: {REDACTED if deed.secret else quoted(value)}"


def drive_in_words(record: CallRecord) -> str:
    tool = (record.tool or "").removeprefix("reticle_")
    if tool != "navigate":
        flow = getattr(record.args, "flow_name", None)
        outcome = getattr(record.result, "status", None)
        words = " ".join(filter(None, [tool.replace("_", " ").capitalize(), record.action, flow and f"“{flow}”"]))
        return f"{words}: {outcome}" if outcome else words
    if history := getattr(record.args, "history", None):
        return f"Go {history}"
    return f"Open {path_of(record.result.url)}" if getattr(record.args, "url", None) else "Reload"
