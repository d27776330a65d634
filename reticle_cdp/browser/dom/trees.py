"""The page as an outline, with each frame's lines under its element."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from ...model.errors import Code, ReticleError
from ...model.page.query import Element, Query
from ...model.wire import Json
from ...page.bridge import PageCall
from ..tab import Tab
from .frames import HIDDEN, InFrame, Reply, Scope, Sweep, sweep
from .refs import Located, Summary, element_from, locate

INDENT = "  "
DEEPEST_INDENT = 12


@dataclass(frozen=True)
class Status:
    title: str
    dialogs: list[str]
    alerts: list[str]
    """The text of the live regions that no line holds."""
    build_error: str | None


@dataclass
class Tree:
    status: Status
    lines: list[str] = field(default_factory=list)
    truncated: bool = False


class Line(Struct):
    depth: int
    role: str
    name: str
    id: int | None = None
    states: Sequence[str] = ()
    value: str | None = None
    frame: str = ""


class Outline(InFrame):
    title: str = ""
    dialogs: Sequence[str] = ()
    alerts: Sequence[str] = ()
    build_error: str | None = None
    modal: bool = False
    lines: Sequence[Line] = ()
    truncated: bool = False
    scoped: bool = False


class _Inspected(Struct):
    element: Summary
    details: Json
    """Passed on to the caller as it is."""


STATUS = PageCall[[Json], Outline]("status")
OUTLINE = PageCall[[Json, bool, int, int], Outline]("outline")
INSPECT = PageCall[[int], _Inspected | None]("inspect")
SURVEY = PageCall[[Json], InFrame]("survey")


async def status(tab: Tab) -> Status:
    return _status(await sweep(tab, [Scope()], STATUS))


async def tree(tab: Tab, *, interactive: bool, scope: str | Query | None, max_lines: int, max_bytes: int) -> Tree:
    """`max_bytes` bounds the lines once they are encoded as JSON."""
    swept = await sweep(tab, [Scope.parse(tab, scope)], OUTLINE, interactive, max_lines, max_bytes)
    if not any(reply.value.scoped for reply in swept.require_valid().replies):
        raise ReticleError(
            Code.NO_MATCH, "The `scope` matches no element.", "Look without `scope`, and use a ref from it."
        )
    whole = Tree(_status(swept), truncated=any(reply.value.truncated for reply in swept.replies))
    unplaced = {reply.frame.id: reply for reply in swept.replies if reply.setting["sight"] != HIDDEN}
    reasons = {one.frame.id: "did not answer" if one.frame.allowed else "origin not allowed" for one in swept.unread}
    room = max_bytes

    def place(reply: Reply[Outline], depth: int) -> None:
        nonlocal room
        for line in reply.value.lines:
            text = INDENT * min(depth + line.depth, DEEPEST_INDENT) + _render(reply, line)
            if reason := reasons.get(line.frame):
                text += f" [not read: {reason}]"
            room -= len(json.dumps(text))
            if room < 0 or len(whole.lines) >= max_lines:
                whole.truncated = True
                return
            whole.lines.append(text)
            if inner := unplaced.pop(line.frame, None):
                place(inner, depth + line.depth + 1)

    # A frame that shows a modal comes first, since its place in a long page may be cut.
    for reply in sorted(swept.replies, key=lambda reply: not reply.value.modal):
        # A scope may name something inside a frame and not the frame itself.
        is_start = reply.frame.parent is None or reply.setting["scopes"][0] is not None or reply.value.modal
        if is_start and reply.frame.id in unplaced:
            del unplaced[reply.frame.id]
            place(reply, 0)
    return whole


async def inspect(tab: Tab, ref: str) -> tuple[Element, Json]:
    """The element, and its tag, box, styles and the like. The box is relative to the element's own frame."""
    located = await locate(tab, ref)
    await survey(tab)
    inspected = await located.call(INSPECT)
    return element_from(located.frame, located.document, inspected.element), inspected.details


async def survey(tab: Tab) -> None:
    """Tell each probe whether its frame is visible now, before a call that goes to one probe alone."""
    await sweep(tab, [], SURVEY)


def _status(swept: Sweep[Outline]) -> Status:
    dialogs = [dialog for reply in swept.replies for dialog in reply.value.dialogs]
    alerts = [alert for reply in swept.replies for alert in reply.value.alerts]
    top = swept.replies[0].value
    return Status(top.title, dialogs[:10], alerts[:10], top.build_error)


def _render(reply: Reply[Outline], line: Line) -> str:
    parts = ["-", line.role]
    if line.name:
        parts.append(_quote(line.name))
    if line.id is not None:
        parts.append(f"(ref={Located(reply.frame, reply.document, line.id).ref})")
    if line.states:
        parts.append(f"[{', '.join(line.states)}]")
    if line.value:
        parts.append(f"= {_quote(line.value)}")
    return " ".join(parts)


def _quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
