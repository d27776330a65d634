"""Asks one thing of every frame of a tab, from the top down, since a parent decides whether its frames are seen."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Concatenate, Generic, TypedDict, TypeVar

from msgspec import Struct, to_builtins

from ...cdp.connection import CdpError, Detached, Rejected, all_of
from ...model.errors import bad_arguments
from ...model.page.query import Query
from ...model.wire import Json
from ...page.bridge import Bridge, P, PageCall
from ..development.frameworks import stores_bundle
from ..frame import Document, Frame
from ..tab import Tab
from .probe import has_new_roots, informed_probe
from .refs import Located, is_ref, require, stale

HIDDEN, FAINT, UNSURE, VISIBLE = range(4)
CHILD_DEADLINE = 3.0
NAVIGATION_PATIENCE = 3.0


@dataclass(frozen=True)
class Scope:
    """Where a question looks. With neither field set, everywhere."""

    css: str | None = None
    element: Located | None = None
    queries: tuple[Json, ...] = ()
    """Each is matched inside the next, and the last inside `css` or `element`."""
    holds_frames: bool = True
    """False where the scope's own element is meant, not what is inside it."""
    by_component: bool = False
    """The question names a component, which only a script in the app's own world can find."""

    @classmethod
    def parse(cls, tab: Tab, scope: str | Query | None, *, holds_frames: bool = True) -> "Scope":
        if isinstance(scope, Query):
            outer = cls.parse(tab, scope.scope)
            by_component = outer.by_component or scope.component is not None
            return cls(outer.css, outer.element, (query_wire(scope), *outer.queries), holds_frames, by_component)
        if scope is None or not is_ref(scope):
            return cls(css=scope, holds_frames=holds_frames or scope is None)
        return cls(element=require(tab, scope), holds_frames=holds_frames)

    def in_frame(self, frame: Frame, level: int | None = None) -> Any:
        """The probe's `Scope`. `level` says which of the nested scopes holds the whole frame, 0 being the innermost."""
        scope: Any = self.css
        if self.element:
            scope = self.element.id if self.element.document is frame.document else False
        if level is None or not (level or self.holds_frames):
            level, entered = len(self.queries), False
        else:
            # Every frame lies in the whole page, which nobody named.
            scope, entered = None, level < len(self.queries) or bool(self.css or self.element)
        for query in reversed(self.queries[:level]):
            scope = {"query": query, "within": scope, "entered": entered}
        return scope


def query_wire(query: Query) -> Json:
    if query.text is not None and not query.text.strip():
        raise bad_arguments("The query's `text` is empty.")
    wire: Json = to_builtins(query)
    return wire


def is_searched(scope: Any) -> bool:
    """Whether a frame that is given this `Scope` lies in what was named, so that it is a blind spot if unread."""
    return scope is None or (isinstance(scope, dict) and scope["entered"])


class ChildFrame(TypedDict):
    """How a document shows one of its frames. `within` says, for each scope, at which level it holds the frame."""

    sight: int
    exposed: bool
    view: Any
    within: list[int | None]


class InFrame(Struct, rename="camel"):
    """The base of what an `inFrame` function returns. Other fields need defaults: an `invalid` reply has none."""

    frames: dict[str, ChildFrame]
    invalid: str | None = None
    stale_scope: bool = False


R = TypeVar("R", bound=InFrame)


@dataclass(frozen=True)
class Reply(Generic[R]):
    frame: Frame
    document: Document
    setting: Json
    value: R


@dataclass(frozen=True)
class Unread:
    """A frame that is not allowed, is between documents or did not answer."""

    frame: Frame
    setting: Json


@dataclass
class Sweep(Generic[R]):
    replies: list[Reply[R]] = field(default_factory=list)
    """The top frame's comes first."""
    unread: list[Unread] = field(default_factory=list)

    def require_valid(self) -> "Sweep[R]":
        for reply in self.replies:
            if invalid := reply.value.invalid:
                if reply.value.stale_scope:
                    raise stale("given as `scope`")
                raise bad_arguments(f"The query cannot be run: {invalid}.")
        return self


async def sweep(
    tab: Tab, scopes: Sequence[Scope], call: PageCall[Concatenate[Json, P], R], *args: P.args, **kwargs: P.kwargs
) -> Sweep[R]:
    """One round trip a frame. If the page navigates meanwhile, the new page is asked."""

    async def ask(frame: Frame, setting: Json) -> Reply[R]:
        document = frame.document
        if document is None:
            raise Rejected("the frame has no document")
        if any(scope.by_component for scope in scopes):
            await stores_bundle(document)
        value = await call(await _probe_in(tab, frame, document), setting, *args, **kwargs)
        # A watch hands over its samples only once, so it asks again by itself.
        if has_new_roots(document) and call.name != "watch":
            value = await call(await _probe_in(tab, frame, document), setting, *args, **kwargs)
        return Reply(frame, document, setting, value)

    async def visit(frame: Frame, shown: ChildFrame) -> Sweep[R]:
        within = [one.in_frame(frame, level) for one, level in zip(scopes, shown["within"], strict=True)]
        setting = {"sight": shown["sight"], "exposed": shown["exposed"], "view": shown["view"], "scopes": within}
        if not frame.allowed:
            return Sweep(unread=[] if frame.is_an_extensions else [Unread(frame, setting)])
        try:
            async with asyncio.timeout(CHILD_DEADLINE):
                reply = await ask(frame, setting)
        except (CdpError, TimeoutError) as error:
            vanished = isinstance(error, Rejected | Detached) and frame.id not in tab.frames
            return Sweep(unread=[] if vanished else [Unread(frame, setting)])
        return await descend(reply)

    async def descend(parent: Reply[R]) -> Sweep[R]:
        whole = Sweep([parent])
        visits = [visit(tab.frames[key], shown) for key, shown in parent.value.frames.items() if key in tab.frames]
        for part in await all_of(*visits):
            whole.replies += part.replies
            whole.unread += part.unread
        return whole

    loop = asyncio.get_running_loop()
    patience = loop.time() + NAVIGATION_PATIENCE
    while True:
        await tab.documents()
        top = tab.main_frame
        setting = {"sight": VISIBLE, "exposed": True, "scopes": [one.in_frame(top) for one in scopes]}
        try:
            reply = await ask(top, setting)
        except Rejected:
            if loop.time() > patience:
                raise
            await tab.changed(0.05)
        else:
            return await descend(reply)


async def _probe_in(tab: Tab, frame: Frame, document: Document) -> Bridge:
    return await informed_probe(frame, document, [child for child in tab.frames.values() if child.parent is frame])
