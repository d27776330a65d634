"""Pointer input, and the check that it landed."""

import asyncio
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from typing import TypeVar

from ...cdp.connection import CdpError, Detached, Rejected
from ...model.page.actions import Action
from ...model.wire import Json
from ..dom.probe import probe_of
from ..frame import Document
from ..tab import Tab
from .aiming import Spot, stand_down
from .plans import Plan

T = TypeVar("T")

ROUTING_PATIENCE = 0.6
NAVIGATION_CHECK = 0.25
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}


class Missed(Exception):
    """The element moved, and nothing reached the app. Aim again."""


async def delivered(replies: Iterable[Awaitable[Json]]) -> None:
    """Input that closes its own tab is never acknowledged."""
    with suppress(Detached):
        await asyncio.gather(*replies)


def send_mouse(tab: Tab, kind: str, point: Json, **details: object) -> "asyncio.Future[Json]":
    return tab.session.send("Input.dispatchMouseEvent", {"type": kind, **point, **details})


def point_of(spot: Spot) -> Json:
    if spot.point is None:
        raise Missed
    return spot.point


async def await_routing(tab: Tab, spot: Spot) -> None:
    """Hover until the element's frame feels it.

    The browser routes input between processes by the last frame drawn, which lags behind a load or a scroll.
    """
    if spot.located.frame.session is tab.session:
        return
    loop = asyncio.get_running_loop()
    patience, probe = loop.time() + ROUTING_PATIENCE, await spot.located.probe()
    with suppress(Rejected):
        while loop.time() < patience:
            await send_mouse(tab, "mouseMoved", point_of(spot))
            if await probe.call("isHovered"):
                return
            await probe.call("nextFrame")
    await stand_down(spot.located)
    raise Missed


async def hover(tab: Tab, plan: Plan, spot: Spot) -> None:
    await await_routing(tab, spot)
    await delivered([send_mouse(tab, "mouseMoved", point_of(spot), modifiers=plan.modifiers)])
    await stand_down(spot.located)


async def press(tab: Tab, plan: Plan, spot: Spot) -> None:
    """Click, double-click or tap. Raises `Missed` if a guard swallowed it."""
    await await_routing(tab, spot)
    documents = [frame.document for frame in spot.located.frame.lineage() if frame.document]
    tapping = plan.action is Action.TAP
    await (_tap if tapping else _click)(tab, plan, point_of(spot))
    if "missed" in await asyncio.gather(*(_end_guard(tab, document, tapping) for document in documents)):
        raise Missed


async def _click(tab: Tab, plan: Plan, point: Json) -> None:
    replies = [send_mouse(tab, "mouseMoved", point, modifiers=plan.modifiers)]
    for count in (1, 2) if plan.action is Action.DBLCLICK else (1,):
        click = {"button": plan.args.button, "clickCount": count, "modifiers": plan.modifiers}
        replies.append(
            send_mouse(tab, "mousePressed", point, buttons=_BUTTON_BITS[plan.args.button], force=0.5, **click)
        )
        try:
            await _hold(plan, replies)
        finally:
            replies.append(send_mouse(tab, "mouseReleased", point, buttons=0, **click))
    await delivered(replies)


async def _tap(tab: Tab, plan: Plan, point: Json) -> None:
    def touch(kind: str, points: list[Json]) -> "asyncio.Future[Json]":
        params = {"type": kind, "touchPoints": points, "modifiers": plan.modifiers}
        return tab.session.send("Input.dispatchTouchEvent", params)

    replies = [touch("touchStart", [point])]
    try:
        await _hold(plan, replies)
    finally:
        replies.append(touch("touchEnd", []))
    await delivered(replies)


async def _hold(plan: Plan, replies: "list[asyncio.Future[Json]]") -> None:
    if plan.args.hold_ms:
        await delivered(replies)
        await asyncio.sleep(plan.args.hold_ms / 1000)


async def _end_guard(tab: Tab, document: Document, await_click: bool) -> str | None:
    try:
        outcome: str | None = await unless_navigating(tab, (await probe_of(document)).call("endGuard", await_click))
    except CdpError:
        return None
    return outcome


async def unless_navigating(tab: Tab, call: Awaitable[T]) -> T | None:
    """Chromium holds calls back while a navigation waits for its server, and the action is done by then."""
    task = asyncio.ensure_future(call)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    while not (await asyncio.wait([task], timeout=NAVIGATION_CHECK))[0]:
        if tab.main_frame.loading_since:
            task.cancel()
            return None
    return task.result()
