"""Where in the project an element was written, or failing that, where its handler was."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from ...cdp.connection import CdpError
from ...model.errors import ReticleError
from ...model.proof.records import CallSite
from ...model.wire import Json
from ...page.bridge import Bridge
from ..dom import Located
from ..sourcemaps import Declared, declared_source, parse_stack, source_of, url_of
from ..tab import Tab
from ..worlds import in_main_world
from .frameworks import stores_bundle

_EVENTS = ("click", "submit", "change", "input", "keydown", "pointerdown", "mousedown")


class _Provenance(msgspec.Struct):
    tag: str
    components: list[str]
    handled: bool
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
    handled: bool = False
    listeners: list[Json] = field(default_factory=list)
    """Read at once, since the action may use one up. None are needed where the build names the element's line."""


async def clues_of(element: Located) -> Clues:
    """An element that has gone, a page that does not answer and a layout that has changed all give none."""
    try:
        bridge = await stores_bundle(element.document)
        (await element.probe()).notify("offer", element.id)
        if (taken := await bridge.call("takeClues", element.id)) is None:
            handle = await in_main_world(element)
            taken = await bridge.call("takeClues", element.id, handle)
            bridge.release(handle)
        told = msgspec.convert(taken, _Provenance)
        frames = parse_stack("\n".join(told.frames))
        exact = frames or (told.declared and told.declared.line)
        listeners = [] if exact or told.handled else await _listeners(bridge, element.id)
    except (CdpError, ReticleError, msgspec.ValidationError):
        return Clues(element)
    now, handled = asyncio.get_running_loop().time(), told.handled and not exact
    return Clues(element, now, told.tag, told.components, told.declared, frames, handled, listeners)


async def _listeners(bridge: Bridge, element_id: int) -> list[Json]:
    element = await bridge.handle("kept", element_id, "element")
    listeners = []
    for target in filter(None, (element, element and await bridge.handle("submittedForm", element))):
        reply = bridge.session.send("DOMDebugger.getEventListeners", {"objectId": target.object_id})
        listeners += [one for one in (await reply)["listeners"] if one["type"] in _EVENTS]
        bridge.release(target)
    return sorted(listeners, key=lambda one: _EVENTS.index(one["type"]))[:4]


async def _handlers(clues: Clues) -> list[Json]:
    """CDP locations. A framework's handler is kept in the page until its line is wanted."""
    if not (clues.handled and clues.element.document.alive):
        return clues.listeners
    bridge = await stores_bundle(clues.element.document)
    if not (handler := await bridge.handle("kept", clues.element.id, "handler")):
        return []
    reply = bridge.session.send("Runtime.getProperties", {"objectId": handler.object_id, "ownProperties": True})
    bridge.release(handler)
    inner = (await reply).get("internalProperties", ())
    return [one["value"]["value"] for one in inner if one["name"] == "[[FunctionLocation]]"]


async def element_source(tab: Tab, root: Path, clues: Clues) -> str | None:
    declared = await declared_source(root, clues.declared) if clues.declared else None
    if declared and clues.declared and clues.declared.line:
        return declared
    if written := await source_of(tab, root, clues.frames, tag=clues.tag, ran_by=clues.taken_at):
        return written
    sites = [
        CallSite(url, one["lineNumber"], one["columnNumber"], one["scriptId"])
        for one in await _handlers(clues)
        if (url := await url_of(tab, clues.element.document.session, one["scriptId"], clues.taken_at))
    ]
    handled = await source_of(tab, root, sites)
    # Vue names only the file. A handler elsewhere, in a store or a parent, is not where the element is.
    return declared if declared and not (handled or "").startswith(declared + ":") else handled
