"""drag, for both kinds of page: those that use drag-and-drop events and those that follow the pointer."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec import Struct

from ..browser.input.aiming import Needs, Point, Spot, point_in_tab, release_guards
from ..browser.input.mouse import await_routing, delivered, hold, require_landed, send_mouse
from ..browser.input.pacing import DRAWN, Pace, catch_up
from ..browser.input.surface import Surface
from ..browser.tab import Tab
from ..cdp.connection import CdpError, Session
from ..devtools import Input
from ..model.errors import bad_arguments
from ..model.page.actions import Effect
from ..model.proof.evidence import Hindrance
from ..page.bridge import PageCall
from .core.base import Action

# Past the distance at which the browser and the usual libraries take a press for a drag.
NUDGES = (6, 12)
STEPS = 6
INTERCEPT_PATIENCE = 2.0
# Some lists begin a drag only once the button has been down for a moment.
_HELD = Pace(timer_ms=400, patience_ms=2000)
_JOSTLED = Hindrance("a person moved the mouse over the page during the drag", "Repeat it while their mouse is still.")


class DragState(Struct):
    outcome: str
    jostled: bool
    native: bool


DRAG_STATE = PageCall[[], DragState]("dragState")
DROP_POINT = PageCall[[int], Point | None]("dropPoint")


@contextmanager
def _letting_in(tab: Tab) -> Iterator[None]:
    """Shuts out all input but what the block sends, since a real mouse that moves ends the drag.

    With a cross-site frame the browser routes our input later, when it would be shut out too, so then none is.
    """
    tab.session.send(Input.SetIgnoreInputEvents(ignore=False))
    yield
    if all(frame.session is tab.session for frame in tab.frames.values()):
        tab.session.send(Input.SetIgnoreInputEvents(ignore=True))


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
            with _letting_in(tab):
                moved = send_mouse(tab, "mouseMoved", Point(x, y), button="left", buttons=1, force=0.5)
            await moved
            await catch_up(tab, document, DRAWN)

        with tab.listen(hear):
            # Left alone, a native drag would hand the real pointer to the operating system.
            await tab.session.send(Input.SetInterceptDrags(enabled=True))
            try:
                with _letting_in(tab):
                    send_mouse(tab, "mouseMoved", at)
                    pressed = send_mouse(tab, "mousePressed", at, button="left", buttons=1, click_count=1, force=0.5)
                await pressed
                require_landed(tab, (await DRAG_STATE(probe)).outcome)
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
                    data, over = intercepted.result(), tab.state(Surface).place(at)
                    tab.session.send(Input.SetIgnoreInputEvents(ignore=False))
                    for kind in ("dragEnter", "dragOver", "dragOver", "drop"):
                        await tab.session.send(Input.DispatchDragEvent(type=kind, x=over.x, y=over.y, data=data))
                        await catch_up(tab, document, DRAWN)
                else:
                    for share in (step / STEPS for step in range(1, STEPS + 1)):
                        await move(start.x + (at.x - start.x) * share, start.y + (at.y - start.y) * share)
                self.unfinished = None
                with suppress(CdpError):  # The drop may have replaced the page.
                    if (await DRAG_STATE(probe)).jostled:
                        self.hindrance = _JOSTLED
            finally:
                tab.session.send(Input.SetIgnoreInputEvents(ignore=False))
                await delivered([send_mouse(tab, "mouseReleased", at, button="left", buttons=0, click_count=1)])
                tab.session.send(Input.SetInterceptDrags(enabled=False))
                await release_guards(spot.located)
        return Effect(dispatched=True)
