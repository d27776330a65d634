"""Pointer input, and the check that it landed."""

import asyncio
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from typing import Any

from ...cdp.connection import CdpError, Detached, Rejected, Session, all_of
from ...devtools import Input, Runtime
from ...model.page.actions import ActionArgs
from ...page.bridge import PageCall, R
from ..dom.probe import probe_of
from ..frame import Document
from ..tab import Tab
from .aiming import END_GUARD, Point, Spot, not_actionable, release_guards
from .keys import modifier_bits
from .surface import Surface, measure

ROUTING_PATIENCE = 0.6
NAVIGATION_CHECK = 0.25
# A real mouse has no tangential pressure, so the page scripts know our input by this trace of it.
OUR_PRESSURE = 2**-10
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
_LANDED = '{"landed":true}'
IS_HOVERED = PageCall[[], bool]("isHovered")
NEXT_FRAME = PageCall[[], object]("nextFrame")


class Missed(Exception):
    """The element moved, and nothing reached the app. Aim again."""


async def delivered(replies: Iterable[Awaitable[None]]) -> None:
    """Input that closes its own tab is never acknowledged."""
    with suppress(Detached):
        await asyncio.gather(*replies)


def send_mouse(tab: Tab, kind: str, point: Point, **details: Any) -> "asyncio.Future[None]":
    at = tab.state(Surface).place(point)
    event = Input.DispatchMouseEvent(type=kind, x=at.x, y=at.y, tangential_pressure=OUR_PRESSURE, **details)
    return tab.session.send(event)


async def await_routing(tab: Tab, spot: Spot, *, finger_will_do: bool = False) -> Point:
    """The spot's point, once input sent there reaches the element's frame.

    The browser routes input between processes by the last frame drawn, which lags behind a load or a scroll.
    """
    if spot.point is None:
        raise Missed
    if not await measure(tab, spot) and spot.located.frame.session is tab.session:
        return spot.point
    loop, surface = asyncio.get_running_loop(), tab.state(Surface)
    patience, probe = loop.time() + ROUTING_PATIENCE, await spot.located.probe()
    with suppress(Rejected):
        while loop.time() < patience:
            await send_mouse(tab, "mouseMoved", spot.point)
            if await IS_HOVERED(probe):
                return spot.point
            await NEXT_FRAME(probe)
        # A finger does not hover.
        surface.finger = surface.may_be_finger
    if surface.finger and finger_will_do:
        return spot.point
    await release_guards(spot.located)
    if surface.finger:
        problem = "needs a mouse for that, and DevTools' device mode has turned the mouse into a finger"
        raise not_actionable(spot.element, problem)
    raise Missed


def require_landed(tab: Tab, *outcomes: str | None) -> None:
    """Raise `Missed` if a guard says that it swallowed the press."""
    surface = tab.state(Surface)
    surface.pressed, surface.went_astray = True, surface.went_astray or "astray" in outcomes
    if "missed" in outcomes or "astray" in outcomes:
        raise Missed


async def click(tab: Tab, spot: Spot, args: ActionArgs, clicks: int = 1, *, tap: bool = False) -> None:
    point = await await_routing(tab, spot, finger_will_do=args.button == "left" or tap)
    documents = [frame.document for frame in spot.located.frame.lineage() if frame.document]
    tap = tap or tab.state(Surface).finger
    landed: set[tuple[Session, int]] = set()

    def hear(session: Session, event: Runtime.BindingCalled) -> None:
        if event.payload == _LANDED:
            landed.add((session, event.execution_context_id))

    probe = await spot.located.probe()
    with tab.listen(hear):
        await (_tap if tap else _press)(tab, point, args, clicks)
    # A guard that has reported the landing ends by itself. After a tap it is still asked, to wait for the click.
    if (probe.session, probe.context_id) in landed and not tap:
        documents = documents[1:]
    require_landed(tab, *await all_of(*(_end_guard(tab, document, tap) for document in documents)))


async def _press(tab: Tab, point: Point, args: ActionArgs, clicks: int) -> None:
    modifiers = modifier_bits(args.modifiers or [])
    replies = [send_mouse(tab, "mouseMoved", point, modifiers=modifiers)]
    for count in range(1, clicks + 1):
        both = {"button": args.button, "click_count": count, "modifiers": modifiers}
        replies.append(send_mouse(tab, "mousePressed", point, buttons=_BUTTON_BITS[args.button], force=0.5, **both))
        try:
            await hold(args, replies)
        finally:
            replies.append(send_mouse(tab, "mouseReleased", point, buttons=0, **both))
    await delivered(replies)


async def _tap(tab: Tab, point: Point, args: ActionArgs, taps: int) -> None:
    send, held, at = tab.session.send, modifier_bits(args.modifiers or []), tab.state(Surface).place(point)
    finger = Input.TouchPoint(x=at.x, y=at.y, tangential_pressure=OUR_PRESSURE)
    for _ in range(taps):
        replies = [send(Input.DispatchTouchEvent(type="touchStart", touch_points=[finger], modifiers=held))]
        try:
            await hold(args, replies)
        finally:
            replies.append(send(Input.DispatchTouchEvent(type="touchEnd", touch_points=[], modifiers=held)))
        await delivered(replies)


async def hold(args: ActionArgs, replies: Iterable[Awaitable[None]]) -> None:
    if args.hold_ms:
        await delivered(replies)
        await asyncio.sleep(args.hold_ms / 1000)


async def _end_guard(tab: Tab, document: Document, await_click: bool) -> str | None:
    with suppress(CdpError):  # The press replaced the document, so it landed.
        return await unless_navigating(tab, END_GUARD(await probe_of(document), await_click))
    return None


async def unless_navigating(tab: Tab, call: Awaitable[R]) -> R | None:
    """Chromium holds calls back while a navigation waits for its server, and the action is done by then."""
    task = asyncio.ensure_future(call)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    while not (await asyncio.wait([task], timeout=NAVIGATION_CHECK))[0]:
        if tab.main_frame.loading_since:
            task.cancel()
            return None
    return task.result()
