"""Drags, for both kinds of page: those that use drag-and-drop events and those that follow the pointer."""

import asyncio

from ...cdp.connection import Session
from ...model.page.actions import Effect
from ...model.wire import Json
from ..dom.refs import Located
from ..tab import Tab
from .aiming import Spot, carry_out, stand_down
from .mouse import Missed, await_routing, delivered, point_of, send_mouse

# Past the distance at which the browser and the usual libraries take a press for a drag.
NUDGES = (6, 12)
STEPS = 6
INTERCEPT_PATIENCE = 2.0


async def drag(tab: Tab, spot: Spot, drop: Located) -> Effect:
    intercepted: asyncio.Future[Json] = asyncio.get_running_loop().create_future()

    def hear(session: Session, method: str, params: Json) -> None:
        if method == "Input.dragIntercepted" and not intercepted.done():
            intercepted.set_result(params["data"])

    await await_routing(tab, spot)
    probe, at = await spot.located.probe(), point_of(spot)
    with tab.listen(hear):
        # Left alone, a native drag would hand the real pointer to the operating system.
        await tab.session.send("Input.setInterceptDrags", {"enabled": True})
        try:
            send_mouse(tab, "mouseMoved", at)
            await send_mouse(tab, "mousePressed", at, button="left", buttons=1, clickCount=1, force=0.5)
            if (await probe.call("dragState"))["missed"]:
                raise Missed
            for nudge in NUDGES:
                await _move(tab, {"x": at["x"] + nudge, "y": at["y"]})
            if (await probe.call("dragState"))["native"]:
                await asyncio.wait([intercepted], timeout=INTERCEPT_PATIENCE)
            start, at = at, await _drop_point(drop)
            if intercepted.done():
                await _drop_natively(tab, at, intercepted.result())
            else:
                for step in range(1, STEPS + 1):
                    await _move(tab, {axis: start[axis] + (at[axis] - start[axis]) * step / STEPS for axis in "xy"})
        finally:
            await delivered([send_mouse(tab, "mouseReleased", at, button="left", buttons=0, clickCount=1)])
            tab.session.send("Input.setInterceptDrags", {"enabled": False})
            await stand_down(spot.located)
    return Effect(dispatched=True)


async def _move(tab: Tab, point: Json) -> None:
    await send_mouse(tab, "mouseMoved", point, button="left", buttons=1, force=0.5)


async def _drop_point(drop: Located) -> Json:
    point, _ = await carry_out(drop, await drop.call("dropPoint"), check=False, guard=None)
    return point


async def _drop_natively(tab: Tab, point: Json, data: Json) -> None:
    for kind in ("dragEnter", "dragOver", "dragOver", "drop"):
        await tab.session.send("Input.dispatchDragEvent", {"type": kind, **point, "data": data})
