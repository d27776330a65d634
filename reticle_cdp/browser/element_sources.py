"""Where in the project an element was written, or failing that, where its handler was."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from ..cdp.connection import CdpError
from ..model.errors import ReticleError
from ..model.events import CallSite
from ..model.wire import Json
from ..page.bridge import Bridge, Handle
from .dom import Located
from .frameworks import stores_bundle
from .sourcemaps import Declared, declared_source, parse_stack, source_of, url_of
from .tab import Tab
from .worlds import in_main_world

_EVENTS = ("click", "submit", "change", "input", "keydown", "pointerdown", "mousedown")


class _Provenance(msgspec.Struct):
    tag: str
    components: list[str]
    frames: list[str] = []
    declared: Declared | None = None


@dataclass(frozen=True)
class Clues:
    """Quick to take and good after the element has gone. Reading maps is left until a line is wanted."""

    element: Located
    taken_at: float = 0
    tag: str = ""
    components: list[str] = field(default_factory=list)
    declared: Declared | None = None
    frames: tuple[CallSite, ...] = ()
    handlers: Sequence[Json] = ()
    """CDP locations."""


async def clues_of(element: Located) -> Clues:
    """An element that has gone, a page that does not answer and a layout that has changed all give none."""
    try:
        bridge, handle = await stores_bundle(element.document), await in_main_world(element)
        try:
            told = msgspec.convert(await bridge.call("provenance", handle), _Provenance)
            frames = parse_stack("\n".join(told.frames))
            exact = frames or (told.declared and told.declared.line)
            handlers = () if exact else await _handlers(bridge, handle)
        finally:
            bridge.release(handle)
    except (CdpError, ReticleError, msgspec.ValidationError):
        return Clues(element)
    return Clues(element, asyncio.get_running_loop().time(), told.tag, told.components, told.declared, frames, handlers)


async def _handlers(bridge: Bridge, element: Handle) -> list[Json]:
    session = bridge.session
    if handler := await bridge.handle("handler", element):
        reply = session.send("Runtime.getProperties", {"objectId": handler.object_id, "ownProperties": True})
        bridge.release(handler)
        inner = (await reply).get("internalProperties", ())
        return [one["value"]["value"] for one in inner if one["name"] == "[[FunctionLocation]]"]
    listeners = []
    form = await bridge.handle("submittedForm", element)
    for target in filter(None, (element, form)):
        reply = session.send("DOMDebugger.getEventListeners", {"objectId": target.object_id})
        listeners += [one for one in (await reply)["listeners"] if one["type"] in _EVENTS]
    if form:
        bridge.release(form)
    return sorted(listeners, key=lambda one: _EVENTS.index(one["type"]))[:4]


async def element_source(tab: Tab, root: Path, clues: Clues) -> str | None:
    declared = await declared_source(root, clues.declared) if clues.declared else None
    if declared and clues.declared and clues.declared.line:
        return declared
    if written := await source_of(tab, root, clues.frames, tag=clues.tag, ran_by=clues.taken_at):
        return written
    sites = [
        CallSite(url, one["lineNumber"], one["columnNumber"], one["scriptId"])
        for one in clues.handlers
        if (url := await url_of(tab, clues.element.document.session, one["scriptId"], clues.taken_at))
    ]
    handled = await source_of(tab, root, sites)
    # Vue names only the file. A handler elsewhere, in a store or a parent, is not where the element is.
    return declared if declared and not (handled or "").startswith(declared + ":") else handled
