"""drag, for both kinds of page: those that use drag-and-drop events and those that follow the pointer."""

import asyncio

from msgspec import Struct

from ..browser.input.aiming import Needs, Point, Spot, point_in_tab, release_guards
from ..browser.input.mouse import Missed, await_routing, delivered, hold, send_mouse
from ..browser.input.pacing import DRAWN, Pace, catch_up
from ..browser.tab import Tab
from ..cdp.connection import Session
from ..devtools import Input
from ..model.errors import bad_arguments
from ..model.page.actions import Effect
from ..page.bridge import PageCall
from .core.base import Action

# Past the distance at which the browser and the usual libraries take a press for a drag.
NUDGES = (6, 12)
STEPS = 6
INTERCEPT_PATIENCE = 2.0
# Some lists begin a drag only once the button has been down for a moment.
_HELD = Pace(timer_ms=400, patience_ms=2000)


class DragState(Struct):
    missed: bool
    native: bool


DRAG_STATE = PageCall[[], DragState]("dragState")
DROP_POINT = PageCall[[int], Point | None]("dropPoint")


class Drag(Action):
    name = "drag"
    needs = Needs(reach="pointer", guard="mouse")
    grammar = "{target|toRef}"
    pointer = "anywhere"
    frame_bound = True
    seconds = 30

    def check(self) -> None:
        if (self.args.to_ref is None) == (self.args.target is None):
            raise bad_arguments("drag needs either `args.toRef` or `args.target`, the place to drop.")
        self.destination = self.args.target or self.args.to_ref

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        assert self.drop is not None
        intercepted: asyncio.Future[Input.DragData] = asyncio.get_running_loop().create_future()

        def hear(session: Session, event: Input.DragIntercepted) -> None:
            if not intercepted.done():
                intercepted.set_result(event.data)

        at, probe = await await_routing(tab, spot), await spot.located.probe()
        document = spot.located.document

        async def move(x: float, y: float) -> None:
            """The page works out where a drop would land as it renders, so a move that outruns it is lost."""
            await send_mouse(tab, "mouseMoved", Point(x, y), button="left", buttons=1, force=0.5)
            await catch_up(tab, document, DRAWN)

        with tab.listen(hear):
            # Left alone, a native drag would hand the real pointer to the operating system.
            await tab.session.send(Input.SetInterceptDrags(enabled=True))
            try:
                send_mouse(tab, "mouseMoved", at)
                await send_mouse(tab, "mousePressed", at, button="left", buttons=1, click_count=1, force=0.5)
                if (await DRAG_STATE(probe)).missed:
                    raise Missed
                self.unfinished = "The page stopped answering in the middle of the drag."
                await hold(self.args, ())
                await catch_up(tab, document, _HELD)
                for nudge in NUDGES:
                    await move(at.x + nudge, at.y)
                if (await DRAG_STATE(probe)).native:
                    await asyncio.wait([intercepted], timeout=INTERCEPT_PATIENCE)
                start = at
                at, _ = await point_in_tab(self.drop, await self.drop.call(DROP_POINT))
                if intercepted.done():
                    data = intercepted.result()
                    for kind in ("dragEnter", "dragOver", "dragOver", "drop"):
                        await tab.session.send(Input.DispatchDragEvent(type=kind, x=at.x, y=at.y, data=data))
                        await catch_up(tab, document, DRAWN)
                else:
                    for share in (step / STEPS for step in range(1, STEPS + 1)):
                        await move(start.x + (at.x - start.x) * share, start.y + (at.y - start.y) * share)
                self.unfinished = None
            finally:
                await delivered([send_mouse(tab, "mouseReleased", at, button="left", buttons=0, click_count=1)])
                tab.session.send(Input.SetInterceptDrags(enabled=False))
                await release_guards(spot.located)
        return Effect(dispatched=True)
