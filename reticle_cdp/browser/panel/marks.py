"""Finds the element that a person flagged, and attaches the panel's pin to it."""

from msgspec import Struct

from ...model.page.query import Element, Query
from ...model.wire import Json
from ...page.bridge import Bridge, Handle, PageCall
from ..dom import find
from ..dom.probe import probe_of
from ..dom.refs import EXISTS, Located, Summary, element_from, lookup
from ..dom.trees import survey
from ..tab import Tab
from ..utility import call_on_node, node_of


class _Hit(Struct):
    element: Summary
    tag: str
    inner: Json
    frame: str = ""


_POINTED_AT = PageCall[[Json], _Hit | None]("pointedAt")
_ATTACH_PIN = PageCall[[Handle, str], None]("attachPin")


async def pointed_at(tab: Tab, point: Json) -> tuple[Located, Element, str] | None:
    """The element, and its tag. In a frame that is not the app's, it is the frame's own element."""
    await survey(tab)
    frame, found = tab.main_frame, None
    while document := frame.document:
        hit = await _POINTED_AT(await probe_of(document), point)
        if hit is None:
            break
        summary = hit.element
        found = Located(frame, document, summary.id), element_from(frame, document, summary), hit.tag
        if hit.frame not in tab.frames:
            break
        frame, point = tab.frames[hit.frame], hit.inner
    return found


async def find_again(tab: Tab, ref: str | None, anchor: Query | None) -> Located | None:
    """By its ref while that lasts, and then by its anchor."""
    located = lookup(tab, ref) if ref else None
    if located and await EXISTS(await located.probe(), located.id):
        return located
    found = await find(tab, anchor, 1) if anchor else None
    return lookup(tab, found.elements[0].ref) if found and found.count == 1 else None


async def attach_pin(panel: Bridge, mark_id: str, located: Located) -> None:
    """The panel cannot hold an element of another frame, so such a pin stays where the click was."""
    if not located.frame.parent:
        await call_on_node(panel, await node_of(located), _ATTACH_PIN, mark_id)
