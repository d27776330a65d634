"""Where in the project an element was written, or failing that, where its handler was."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec

from ...cdp.connection import CdpError
from ...devtools import DOMDebugger, Runtime
from ...model.errors import ReticleError
from ...model.proof.records import CallSite
from ...model.wire import Json
from ...page.bridge import Bridge, Handle, PageCall
from ..dom.refs import Located
from ..sourcemaps import Declared, declared_source, parse_stack, source_of, url_of
from ..tab import Tab
from ..worlds import in_main_world
from .frameworks import stores_bundle

_EVENTS = ("click", "submit", "change", "input", "keydown", "pointerdown", "mousedown")
_OFFER = PageCall[[int], object]("offer")
# The clues come from a framework's internals, which may change, so a result that is no `_Provenance` is not our bug.
_TAKE_OFFERED = PageCall[[int], Json | None]("takeClues")
_TAKE = PageCall[[int, Handle], Json | None]("takeClues")
_KEPT = PageCall[[int, Literal["element", "handler"]], Handle | None]("kept")
_SUBMITTED_FORM = PageCall[[Handle], Handle | None]("submittedForm")


class _Location(msgspec.Struct, rename="camel"):
    script_id: str
    line_number: int
    column_number: int


class _Provenance(msgspec.Struct):
    tag: str
    components: list[str]
    handled: bool
    frames: list[str] = []
    declared: Declared | None = None


@dataclass(frozen=True)
class Clues:
    """What locates an element's source, even after it has gone. Source maps are read only when a line is wanted."""

    element: Located
    taken_at: float = 0
    tag: str = ""
    components: list[str] = field(default_factory=list)
    declared: Declared | None = None
    frames: tuple[CallSite, ...] = ()
    handled: bool = False
    listeners: list[DOMDebugger.EventListener] = field(default_factory=list)
    """Read at once, since the action may use one up. None are needed where the build names the element's line."""


async def clues_of(element: Located) -> Clues:
    """The clues are empty if the element has gone, the page does not answer, or we cannot read its framework."""
    try:
        bridge = await stores_bundle(element.document)
        _OFFER.notify(await element.probe(), element.id)
        if (taken := await _TAKE_OFFERED(bridge, element.id)) is None:
            handle = await in_main_world(element)
            taken = await _TAKE(bridge, element.id, handle)
            bridge.release(handle)
        told = msgspec.convert(taken, _Provenance)
        frames = parse_stack("\n".join(told.frames))
        exact = frames or (told.declared and told.declared.line)
        listeners = [] if exact or told.handled else await _listeners(bridge, element.id)
    except (CdpError, ReticleError, msgspec.ValidationError):
        return Clues(element)
    now, handled = asyncio.get_running_loop().time(), told.handled and not exact
    return Clues(element, now, told.tag, told.components, told.declared, frames, handled, listeners)


async def _listeners(bridge: Bridge, element_id: int) -> list[DOMDebugger.EventListener]:
    element = await _KEPT(bridge, element_id, "element")
    listeners = []
    for target in filter(None, (element, element and await _SUBMITTED_FORM(bridge, element))):
        reply = bridge.session.send(DOMDebugger.GetEventListeners(object_id=target.object_id))
        listeners += [one for one in (await reply).listeners if one.type in _EVENTS]
        bridge.release(target)
    return sorted(listeners, key=lambda one: _EVENTS.index(one.type))[:4]


async def _handlers(clues: Clues) -> Sequence[_Location | DOMDebugger.EventListener]:
    """Where the element's handlers were defined. A framework's handler is kept in the page until its line is wanted."""
    if not (clues.handled and clues.element.document.alive):
        return clues.listeners
    bridge = await stores_bundle(clues.element.document)
    if not (handler := await _KEPT(bridge, clues.element.id, "handler")):
        return []
    reply = bridge.session.send(Runtime.GetProperties(object_id=handler.object_id, own_properties=True))
    bridge.release(handler)
    inner = (await reply).internal_properties or ()
    return [msgspec.convert(p.value.value, _Location) for p in inner if p.value and p.name == "[[FunctionLocation]]"]


async def element_source(tab: Tab, root: Path, clues: Clues) -> str | None:
    declared = await declared_source(root, clues.declared) if clues.declared else None
    if declared and clues.declared and clues.declared.line:
        return declared
    if written := await source_of(tab, root, clues.frames, tag=clues.tag, ran_by=clues.taken_at):
        return written
    sites = [
        CallSite(url, one.line_number, one.column_number, one.script_id)
        for one in await _handlers(clues)
        if (url := await url_of(tab, clues.element.document.session, one.script_id, clues.taken_at))
    ]
    handled = await source_of(tab, root, sites)
    # Vue names only the file. A handler elsewhere, in a store or a parent, is not where the element is.
    return declared if declared and not (handled or "").startswith(declared + ":") else handled
