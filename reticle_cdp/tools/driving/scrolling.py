"""reticle_scroll_to."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from ...actions.scroll import SCROLL_INTO_VIEW
from ...browser import dom
from ...browser.dom.refs import Located, is_ref
from ...browser.frame import Document
from ...browser.input.aiming import Point, point_in_tab
from ...browser.input.mouse import delivered, send_mouse
from ...browser.input.pacing import announced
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
Way = Literal["bar", "wheel"]


class _WheelPlace(Struct):
    x: float
    y: float
    step: float
    view: str


_PICK_LIST = PageCall[[Handle], list[Way]]("pickList")
_PICK_PAGE_LIST = PageCall[[], list[Way]]("pickPageList")
_WHEEL_PLACE = PageCall[[], _WheelPlace | None]("wheelPlace")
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
        self._located: Located | None = None
        tab.journal.mark(self._job)

    async def find_list(self) -> list[Way]:
        if (container := self._container) is None:
            self._document = (await self._tab.app_documents())[0]
            return await _PICK_PAGE_LIST(await utility_of(self._document))
        if not is_ref(container):
            if not (found := await dom.find(self._tab, Query(css=container), 1)).elements:
                raise ReticleError(
                    Code.NO_MATCH, "The `container` matches no element.", "Give the list's CSS or ref, or leave it out."
                )
            container = found.elements[0].ref
        located = self._located = await dom.locate(self._tab, container)
        self._document = located.document
        return await call_on_node(await utility_of(located.document), await node_of(located), _PICK_LIST)

    async def match(self) -> Element | None:
        found = await dom.find(self._tab, self._query, 1)
        return next((element for element in found.elements if element.visible), None)

    async def step(self, way: Way, direction: int, *, from_start: bool) -> bool:
        """Whether the list moved."""
        await arm(self._tab, self._job)
        if way == "wheel":
            moved = await self._turn_wheel(direction)
        else:
            moved = await _SCROLL_LIST(await utility_of(self._document), direction, from_start)
            await SETTLE(await self._document.main(), self._job, _TERMS)
        if moved is None:
            await self.find_list()
        return moved is not False

    async def _turn_wheel(self, direction: int) -> bool | None:
        utility = await utility_of(self._document)
        if (before := await _WHEEL_PLACE(utility)) is None:
            return None
        point = Point(before.x, before.y)
        if self._located:
            point, _ = await point_in_tab(self._located, point)
        async with announced(self._tab, pointer="anywhere"):
            await delivered([send_mouse(self._tab, "mouseWheel", point, delta_x=0, delta_y=direction * before.step)])
        await SETTLE(await self._document.main(), self._job, _TERMS)
        after = await _WHEEL_PLACE(utility)
        return after.view != before.view if after else None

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
    ways = await search.find_list()
    scrolls, direction, turning = 0, 1, False
    while True:
        if element := await search.match():
            element = await search.show(element) or element
            await sources.add_to_elements(call, [element])
            return Scrolled(found=True, element=element, exhausted=False, scrolls=scrolls)
        if not ways:
            note = None if scrolls else "Nothing could be scrolled. If there is more, name the list as `container`."
            return Scrolled(found=False, exhausted=bool(scrolls), scrolls=scrolls, note=note)
        if scrolls >= args.max_scrolls or call.time_left < SECONDS_PER_STEP:
            note = "The list has more. Call again to go on from here, or raise maxScrolls."
            return Scrolled(found=False, exhausted=False, scrolls=scrolls, note=note)
        moved = await search.step(ways[0], direction, from_start=turning)
        if moved or direction > 0:
            scrolls, direction, turning = scrolls + moved, direction if moved else -1, not moved
        else:
            # Once a container's own list has moved, what lies around it is not that list.
            ways, direction, turning = [] if scrolls and args.container else ways[1:], 1, False
