"""Pointer input, and the check that it landed."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any

from ...cdp.connection import CdpError, Detached, Rejected
from ...devtools import Input
from ...model.page.actions import ActionArgs
from ...page.bridge import PageCall, R
from ..dom.probe import probe_of
from ..frame import Document
from ..tab import Tab
from .aiming import END_GUARD, Point, Spot, release_guards
from .keys import modifier_bits

ROUTING_PATIENCE = 0.6
NAVIGATION_CHECK = 0.25
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
IS_HOVERED = PageCall[[], bool]("isHovered")
NEXT_FRAME = PageCall[[], object]("nextFrame")


class Missed(Exception):
    """The element moved, and nothing reached the app. Aim again."""


async def delivered(replies: Iterable[Awaitable[None]]) -> None:
    """Input that closes its own tab is never acknowledged."""
    with suppress(Detached):
        await asyncio.gather(*replies)


def send_mouse(tab: Tab, kind: str, point: Point, **details: Any) -> "asyncio.Future[None]":
    return tab.session.send(Input.DispatchMouseEvent(type=kind, x=point.x, y=point.y, **details))


async def await_routing(tab: Tab, spot: Spot) -> Point:
    """The spot's point, once input sent there reaches the element's frame.

    The browser routes input between processes by the last frame drawn, which lags behind a load or a scroll.
    """
    if spot.point is None:
        raise Missed
    if spot.located.frame.session is tab.session:
        return spot.point
    loop = asyncio.get_running_loop()
    patience, probe = loop.time() + ROUTING_PATIENCE, await spot.located.probe()
    with suppress(Rejected):
        while loop.time() < patience:
            await send_mouse(tab, "mouseMoved", spot.point)
            if await IS_HOVERED(probe):
                return spot.point
            await NEXT_FRAME(probe)
    await release_guards(spot.located)
    raise Missed


@asynccontextmanager
async def guarded(tab: Tab, spot: Spot, *, await_click: bool = False) -> AsyncIterator[Point]:
    """Gives the point to press. Afterwards it raises `Missed` if a guard swallowed the press."""
    point = await await_routing(tab, spot)
    documents = [frame.document for frame in spot.located.frame.lineage() if frame.document]
    yield point
    if "missed" in await asyncio.gather(*(_end_guard(tab, document, await_click) for document in documents)):
        raise Missed


async def click(tab: Tab, spot: Spot, args: ActionArgs, clicks: int = 1) -> None:
    modifiers = modifier_bits(args.modifiers or [])
    async with guarded(tab, spot) as point:
        replies = [send_mouse(tab, "mouseMoved", point, modifiers=modifiers)]
        for count in range(1, clicks + 1):
            both = {"button": args.button, "click_count": count, "modifiers": modifiers}
            replies.append(send_mouse(tab, "mousePressed", point, buttons=_BUTTON_BITS[args.button], force=0.5, **both))
            try:
                await hold(args, replies)
            finally:
                replies.append(send_mouse(tab, "mouseReleased", point, buttons=0, **both))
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
