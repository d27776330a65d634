"""One frame of a tab, and the scripts that run in its current document."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar

from ..capture.attribution import EXTENSION_SCHEME
from ..cdp.connection import CdpError, Rejected, Session, may_go_unawaited
from ..devtools import Page
from ..model.wire import Json
from ..page.bridge import PAGE_DEADLINE, Bridge
from ..page.bundles import MAIN_API
from ..page.platform import follow_platform

P = ParamSpec("P")
T = TypeVar("T")

_PDF_VIEWER = EXTENSION_SCHEME + "mhjfbmdgcfjbbpaeojofohoefgiehjai/"
_FIND_MAIN = f"function () {{ return {MAIN_API} }}"


class Slots:
    """Holds one instance of each class, made on first use, so that a feature can keep state on a tab or document."""

    def __init__(self) -> None:
        self._slots: dict[Any, Any] = {}

    def __call__(self, kind: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        if kind not in self._slots:
            self._slots[kind] = kind(*args, **kwargs)
        state: T = self._slots[kind]
        return state


@dataclass(eq=False)
class Document:
    """One load of a frame. It begins when its main world does."""

    session: Session
    frame_id: str
    context_id: int
    alive: bool = True
    closed_roots: int = 0
    """How many closed shadow roots the app has been seen to attach."""
    has_framework: bool = False
    """The page has reported a framework, a bundler's development client or a registered store."""
    relays_requests: bool = False
    """Its request functions were wrapped before we attached, so a stack may not show who really asked."""
    state: Slots = field(default_factory=Slots)
    _bridges: dict[str, "asyncio.Task[Bridge]"] = field(default_factory=dict)

    async def main(self) -> Bridge:
        """The main-world bundle, which the init script has installed."""

        async def find() -> Bridge:
            main = await Bridge.returned_by(self.session, self.context_id, _FIND_MAIN)
            await follow_platform(main, lambda: self.isolated("catalogue"))
            return main

        return await self._bridge("main", find)

    async def isolated(self, name: str, config: Json | None = None) -> Bridge:
        """The named bundle, installed on first use in a world of its own."""

        async def install() -> Bridge:
            create = Page.CreateIsolatedWorld(frame_id=self.frame_id, world_name=f"reticle-cdp-{name}")
            world = await self.session.send(create, timeout=PAGE_DEADLINE)
            # The world is made in whichever document the frame has by then, and that may be another site's.
            if not self.alive:
                raise Rejected("the document was replaced")
            return await Bridge.install(self.session, world.execution_context_id, name, config or {})

        return await self._bridge(name, install)

    async def _bridge(self, name: str, install: Callable[[], Any]) -> Bridge:
        if not self.alive:
            raise Rejected("the document was replaced")
        task = self._bridges.get(name)
        if task is None:
            task = self._bridges[name] = asyncio.create_task(install())
            task.add_done_callback(may_go_unawaited)
        try:
            return task.result() if task.done() else await asyncio.shield(task)
        except CdpError:
            self._bridges.pop(name, None)
            raise


@dataclass(eq=False)
class Frame:
    id: str
    parent: "Frame | None"
    session: Session
    url: str = "about:blank"
    allowed: bool = False
    """Whether it is part of the app. A frame that is not is never read or driven."""
    born: int = 0
    """The journal's cursor when its document began."""
    loading_since: int | None = None
    """The journal's cursor when it began to load, until it stops."""
    asked_to_navigate: float = 0
    """When the page last asked for a navigation that has not started yet, and may never."""
    document: Document | None = None
    """None while the frame is not allowed, or is between documents."""

    @property
    def is_an_extensions(self) -> bool:
        """An extension put it in the page. The browser's PDF viewer is one too, but shows the app's content."""
        return self.url.startswith(EXTENSION_SCHEME) and not self.url.startswith(_PDF_VIEWER)

    def lineage(self) -> "list[Frame]":
        """This frame, then its ancestors."""
        return [self, *self.parent.lineage()] if self.parent else [self]

    def drop_document(self) -> None:
        if self.document:
            self.document.alive = False
            self.document = None
