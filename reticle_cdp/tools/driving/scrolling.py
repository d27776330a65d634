"""reticle_scroll_to."""

from typing import Annotated

import msgspec
from msgspec import Meta

from ...actions.scroll import SCROLL_INTO_VIEW
from ...browser import dom
from ...browser.dom.refs import is_ref
from ...browser.frame import Document
from ...browser.tab import Tab
from ...browser.utility import call_on_node, node_of, utility_of
from ...engine import sources
from ...engine.call import Call
from ...engine.proving.preparing import arm
from ...engine.proving.settling import SETTLE
from ...engine.proving.waking import jobs
from ...model.errors import Code, ReticleError
from ...model.page.query import Element, Query
from ...model.wire import Wire
from ...page.bridge import Handle, PageCall
from ...verdict.settling import Terms
from ..operation import Needs, Operation

# Each step waits for the work that it sets off: rows that are debounced or fetched, or an endless list's next page.
_TERMS = Terms(slice_ms=3000, cutoff_ms=150, horizon_ms=1000, frames=True)
_PICK_LIST = PageCall[[Handle], None]("pickList")
_PICK_PAGE_LIST = PageCall[[], None]("pickPageList")
_SCROLL_LIST = PageCall[[int, bool], bool | None]("scrollList")
SECONDS_PER_STEP = 5.0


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
        tab.journal.mark(self._job)

    async def find_list(self) -> None:
        if (container := self._container) is None:
            self._document = (await self._tab.app_documents())[0]
            await _PICK_PAGE_LIST(await utility_of(self._document))
            return
        if not is_ref(container):
            if not (found := await dom.find(self._tab, Query(css=container), 1)).elements:
                raise ReticleError(
                    Code.NO_MATCH, "The `container` matches no element.", "Give the list's CSS or ref, or leave it out."
                )
            container = found.elements[0].ref
        located = await dom.locate(self._tab, container)
        self._document = located.document
        await call_on_node(await utility_of(located.document), await node_of(located), _PICK_LIST)

    async def match(self) -> Element | None:
        found = await dom.find(self._tab, self._query, 1)
        return next((element for element in found.elements if element.visible), None)

    async def step(self, direction: int, *, from_start: bool) -> bool:
        """Whether the list moved."""
        await arm(self._tab, self._job)
        moved = await _SCROLL_LIST(await utility_of(self._document), direction, from_start)
        await SETTLE(await self._document.main(), self._job, _TERMS)
        if moved is None:
            await self.find_list()
        return moved is not False

    async def show(self, element: Element) -> Element | None:
        """A virtual list may replace the row as it scrolls, so it is found again."""
        located = await dom.locate(self._tab, element.ref)
        await arm(self._tab, self._job)
        await located.call(SCROLL_INTO_VIEW)
        await SETTLE(await self._document.main(), self._job, _TERMS)
        return await self.match()


@Operation("scroll_to", drives=True, needs=Needs.PAGE)
async def scroll_to(call: Call, args: ScrollArgs) -> Scrolled:
    """Scroll a virtual or endless list until a query matches, and bring that element into view.

    `container` is the list's CSS or ref; by default, the page's longest scroller. It goes on to the end, then back from
    where it began.
    """
    search = _Search(call.tab, args)
    await search.find_list()
    scrolls, direction, turning = 0, 1, False
    while True:
        if element := await search.match():
            element = await search.show(element) or element
            await sources.add_to_elements(call, [element])
            return Scrolled(found=True, element=element, exhausted=False, scrolls=scrolls)
        if scrolls >= args.max_scrolls or call.time_left < SECONDS_PER_STEP:
            note = "The list has more. Call again to go on from here, or raise maxScrolls."
            return Scrolled(found=False, exhausted=False, scrolls=scrolls, note=note)
        moved = await search.step(direction, from_start=turning)
        if not moved and direction < 0:
            return Scrolled(found=False, exhausted=True, scrolls=scrolls)
        scrolls, direction, turning = scrolls + moved, direction if moved else -1, not moved
