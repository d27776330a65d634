"""scroll and scrollIntoView."""

from msgspec import Struct

from ..browser.dom.probe import probe_of
from ..browser.input.aiming import Needs, Point, Spot, point_in_tab
from ..browser.input.mouse import delivered, send_mouse
from ..browser.tab import Tab
from ..cdp.connection import Rejected
from ..model.page.actions import Effect
from ..page.bridge import PageCall
from .core.base import Action

WHEEL_PAGE = 600


class Scrolled(Struct):
    moved: bool
    x: int | float
    y: int | float


SCROLL = PageCall[[int | None, float, float | None], Scrolled | None]("scroll")
WHEEL_POINT = PageCall[[int | None], Point | None]("wheelPoint")
SCROLL_INTO_VIEW = PageCall[[int], bool | None]("scrollIntoView")


class Scroll(Action):
    """By `x` and `y`; with neither, a screen down."""

    name = "scroll"
    needs = Needs(enabled=False)
    grammar = "{x,y}"
    element_optional = True
    pointer = "anywhere"
    frame_bound = True
    uses_control = False

    async def perform_on_page(self, tab: Tab) -> Effect:
        return await self.perform(tab, None)

    async def perform(self, tab: Tab, spot: Spot | None) -> Effect:
        across = self.args.x or 0
        down = self.args.y if self.args.x is None else self.args.y or 0
        document = spot.located.document if spot else (await tab.documents())[0].document
        if document is None:
            raise Rejected("the document was replaced")
        probe, number = await probe_of(document), spot.located.id if spot else None
        # A wheel is animated and goes to whatever is under the pointer, so it is kept for what has no scroll bar.
        if scrolled := await SCROLL(probe, number, across, down):
            note = None if scrolled.moved else "It is already at the end, and did not move."
            return Effect(dispatched=True, value={"x": scrolled.x, "y": scrolled.y}, note=note)
        if point := await WHEEL_POINT(probe, number):
            if spot:
                point, _ = await point_in_tab(spot.located, point)
            down = WHEEL_PAGE if down is None else down
            await delivered([send_mouse(tab, "mouseWheel", point, delta_x=across, delta_y=down)])
        return Effect(dispatched=True, note="Nothing there has a scroll bar that way, so it was sent a wheel event.")


class ScrollIntoView(Action):
    name = "scrollIntoView"
    needs = Needs(enabled=False)
    verb = "Scroll to"
    frame_bound = True
    uses_control = False

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        await spot.located.call(SCROLL_INTO_VIEW)
        return Effect(dispatched=True)
