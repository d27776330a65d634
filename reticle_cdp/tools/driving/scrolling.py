"""reticle_scroll_to."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from ...actions.scroll import SCROLL_INTO_VIEW
from ...browser import dom
from ...browser.dom.refs import is_ref
from ...browser.frame import Document
from ...browser.pictures.lens import app_documents, call_lens, call_on_node, node_of
from ...browser.tab import Tab
from ...engine import sources
from ...engine.call import Call
from ...engine.proving.preparing import arm
from ...engine.proving.waking import jobs
from ...model.errors import Code, ReticleError
from ...model.page.query import Element, Query
from ...model.wire import Wire
from ..operation import Needs, Operation

# What a step sets off is awaited: rows that are debounced or fetched, and an endless list's next page.
_TERMS = {"sliceMs": 3000, "cutoffMs": 150, "horizonMs": 1000, "drain": False, "frames": True}
SECONDS_A_STEP = 5.0


class ScrollArgs(Query, kw_only=True):
    container: str | None = None
    max_scrolls: Annotated[int, Meta(ge=0, le=1000)] = 20


class Scrolled(Wire, kw_only=True):
    found: bool
    element: Element | None = None
    exhausted: bool
    """The whole list was seen, and the element is not in it."""
    scrolls: int
    note: str | None = None


class _Search:
    def __init__(self, tab: Tab, args: ScrollArgs) -> None:
        self._tab, self._container, self._job = tab, args.container, next(jobs)
        fields = {name: getattr(args, name) for name in Query.__struct_fields__}
        self._query = msgspec.structs.replace(Query(**fields), scope=args.scope or args.container)
        self._document: Document

    async def begin(self) -> None:
        self._tab.journal.mark(self._job)
        await self._find_list()

    async def _find_list(self) -> None:
        if (container := self._container) is None:
            self._document = (await app_documents(self._tab))[0]
            await call_lens(self._document, "beginPaging", None)
            return
        if not is_ref(container):
            if not (found := await dom.find(self._tab, Query(css=container), 1)).elements:
                raise ReticleError(
                    Code.NO_MATCH, "The `container` matches no element.", "Give the list's CSS or ref, or leave it out."
                )
            container = found.elements[0].ref
        located = await dom.locate(self._tab, container)
        self._document = located.document
        await call_on_node(located.document, "beginPaging", await node_of(located))

    async def match(self) -> Element | None:
        found = await dom.find(self._tab, self._query, 1)
        return next((element for element in found.elements if element.visible), None)

    async def turn(self, direction: int, *, from_start: bool) -> bool:
        """Whether the list moved."""
        moved = await self._settled(lambda: call_lens(self._document, "turnPage", direction, from_start))
        if moved is None:
            await self._find_list()
        return moved is not False

    async def show(self, element: Element) -> Element | None:
        """A virtual list may replace the row as it scrolls, so it is found again."""
        located = await dom.locate(self._tab, element.ref)
        await self._settled(lambda: located.call(SCROLL_INTO_VIEW))
        return await self.match()

    async def _settled(self, scroll: Callable[[], Awaitable[Any]]) -> Any:
        await arm(self._tab, self._job)
        outcome = await scroll()
        await (await self._document.main()).call("settle", self._job, _TERMS)
        return outcome


async def scroll_to(call: Call, args: ScrollArgs) -> Scrolled:
    search = _Search(call.tab, args)
    await search.begin()
    scrolls, direction, turning = 0, 1, False
    while True:
        if element := await search.match():
            element = await search.show(element) or element
            await sources.add_to_elements(call, [element])
            return Scrolled(found=True, element=element, exhausted=False, scrolls=scrolls)
        if scrolls >= args.max_scrolls or call.time_left < SECONDS_A_STEP:
            note = "The list has more. Call again to go on from here, or raise maxScrolls."
            return Scrolled(found=False, exhausted=False, scrolls=scrolls, note=note)
        moved = await search.turn(direction, from_start=turning)
        if not moved and direction < 0:
            return Scrolled(found=False, exhausted=True, scrolls=scrolls)
        scrolls, direction, turning = scrolls + moved, direction if moved else -1, not moved


OPERATIONS = [
    Operation(
        tool="scroll_to",
        summary="Scroll a virtual or endless list until a query matches, and bring that element into view. "
        "`container` is the list's CSS or ref; by default, the page's longest scroller. "
        "It goes on to the end, then back from where it began.",
        args=ScrollArgs,
        result=Scrolled,
        handler=scroll_to,
        drives=True,
        needs=Needs.PAGE,
    )
]
