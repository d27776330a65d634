"""Asks one thing of every frame of a tab, from the top down, since a parent decides whether its frames are seen."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...cdp.connection import CdpError, Detached, Rejected
from ...model.errors import bad_arguments
from ...model.wire import Json
from ..development.frameworks import stores_bundle
from ..frame import Document, Frame
from ..tab import Tab
from .probe import has_new_roots, informed_probe
from .refs import Located, is_ref, lookup, stale

HIDDEN, FAINT, UNSURE, VISIBLE = range(4)
CHILD_DEADLINE = 3.0
NAVIGATION_PATIENCE = 3.0


@dataclass(frozen=True)
class Scope:
    """Where a question looks. With neither field set, everywhere."""

    css: str | None = None
    element: Located | None = None
    holds_frames: bool = True
    """False where the scope's own element is meant, not what is inside it."""
    by_component: bool = False
    """The question names a component, which only a script in the app's own world can find."""

    @classmethod
    def parse(cls, tab: Tab, scope: str | None, *, holds_frames: bool = True) -> "Scope":
        if scope is None or not is_ref(scope):
            return cls(css=scope, holds_frames=holds_frames or scope is None)
        if element := lookup(tab, scope):
            return cls(element=element, holds_frames=holds_frames)
        raise stale(scope)

    def in_frame(self, frame: Frame, *, enclosed: bool) -> str | int | bool | None:
        """The probe's `Scope`."""
        if enclosed and self.holds_frames:
            return None
        if self.element:
            return self.element.id if self.element.document is frame.document else False
        return self.css


@dataclass(frozen=True)
class Reply:
    frame: Frame
    document: Document
    setting: Json
    value: Json


@dataclass(frozen=True)
class Unread:
    """A frame that is not allowed, is between documents or did not answer."""

    frame: Frame
    setting: Json


@dataclass
class Sweep:
    replies: list[Reply] = field(default_factory=list)
    """The top frame's comes first."""
    unread: list[Unread] = field(default_factory=list)

    def require_valid(self) -> "Sweep":
        for reply in self.replies:
            if invalid := reply.value.get("invalid"):
                if reply.value["staleScope"]:
                    raise stale("given as `scope`")
                raise bad_arguments(f"The query cannot be run: {invalid}.")
        return self


async def sweep(tab: Tab, scopes: Sequence[Scope], method: str, *args: Any) -> Sweep:
    """One round trip a frame. If the page navigates meanwhile, the new page is asked."""
    loop = asyncio.get_running_loop()
    patience = loop.time() + NAVIGATION_PATIENCE
    while True:
        await tab.documents()
        top = tab.main_frame
        setting = {"sight": VISIBLE, "exposed": True, "scopes": [one.in_frame(top, enclosed=False) for one in scopes]}
        try:
            reply = await _ask(tab, top, scopes, setting, method, args)
        except Rejected:
            if loop.time() > patience:
                raise
            await tab.changed(0.05)
        else:
            return await _descend(tab, reply, scopes, method, args)


def children_of(tab: Tab, frame: Frame) -> list[Frame]:
    return [child for child in tab.frames.values() if child.parent is frame]


async def _ask(
    tab: Tab, frame: Frame, scopes: Sequence[Scope], setting: Json, method: str, args: tuple[Any, ...]
) -> Reply:
    document = frame.document
    if document is None:
        raise Rejected("the frame has no document")
    if any(scope.by_component for scope in scopes):
        await stores_bundle(document)
    probe = await informed_probe(frame, document, children_of(tab, frame))
    value = await probe.call(method, setting, *args)
    if has_new_roots(document) and method != "watch":
        probe = await informed_probe(frame, document, children_of(tab, frame))
        value = await probe.call(method, setting, *args)
    return Reply(frame, document, setting, value)


async def _descend(tab: Tab, parent: Reply, scopes: Sequence[Scope], method: str, args: tuple[Any, ...]) -> Sweep:
    async def visit(frame: Frame, standing: Json) -> Sweep:
        setting = {
            "sight": standing["sight"],
            "exposed": standing["exposed"],
            "view": standing["view"],
            "scopes": [
                one.in_frame(frame, enclosed=held) for one, held in zip(scopes, standing["within"], strict=True)
            ],
        }
        if not frame.allowed:
            return Sweep(unread=[Unread(frame, setting)])
        try:
            async with asyncio.timeout(CHILD_DEADLINE):
                reply = await _ask(tab, frame, scopes, setting, method, args)
        except (CdpError, TimeoutError) as error:
            vanished = isinstance(error, Rejected | Detached) and frame.id not in tab.frames
            return Sweep(unread=[] if vanished else [Unread(frame, setting)])
        return await _descend(tab, reply, scopes, method, args)

    whole = Sweep([parent])
    visits = [visit(tab.frames[key], standing) for key, standing in parent.value["frames"].items() if key in tab.frames]
    for part in await asyncio.gather(*visits):
        whole.replies += part.replies
        whole.unread += part.unread
    return whole
