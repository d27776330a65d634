"""Carries out an action that has been aimed."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from ...cdp.connection import CdpError, Rejected
from ...model.page.actions import Action, Effect
from ..dom.probe import probe_of
from ..tab import Tab
from . import fields, mouse
from .aiming import Aim, Spot, carry_out, find_spot, not_actionable
from .announcing import announced
from .drag import drag
from .keys import send_chord
from .plans import Plan
from .upload import upload

ATTEMPTS = 5
REAIM_PATIENCE = 1.0
WHEEL_PAGE = 600


async def perform(tab: Tab, aim: Aim) -> Effect:
    plan, spot = aim.plan, aim.spot
    if spot is None:
        async with announced(tab, plan, None):
            return await (_press_key if plan.action is Action.PRESS else _scroll)(tab, plan, None)
    for attempt in range(ATTEMPTS):
        if attempt:
            spot = await _aim_again(tab, plan, spot)
        try:
            async with announced(tab, plan, spot):
                return await (drag(tab, spot, aim.drop) if aim.drop else _ACTIONS[plan.action](tab, plan, spot))
        except mouse.Missed:
            continue
    raise not_actionable(spot.element, "keeps moving, or is covered as soon as the pointer reaches it")


async def _aim_again(tab: Tab, plan: Plan, missed: Spot) -> Spot:
    with suppress(CdpError):  # The element's document may be what has changed.
        await (await missed.located.probe()).call("holdStill", missed.located.id)
    return await find_spot(tab, plan, asyncio.get_running_loop().time() + REAIM_PATIENCE)


async def _click(tab: Tab, plan: Plan, spot: Spot) -> Effect:
    await mouse.press(tab, plan, spot)
    return Effect(dispatched=True) if spot.checked is None else await fields.read_back(tab, spot, None)


async def _hover(tab: Tab, plan: Plan, spot: Spot) -> Effect:
    await mouse.hover(tab, plan, spot)
    return Effect(dispatched=True)


async def _press_key(tab: Tab, plan: Plan, spot: Spot | None) -> Effect:
    assert plan.chord is not None
    if spot:
        await fields.focus(tab, plan, spot)
    await mouse.delivered(send_chord(tab.session, plan.chord))
    if spot and (spot.element.value is not None or spot.checked is not None):
        return await fields.read_back(tab, spot, None)
    return Effect(dispatched=True)


async def _scroll(tab: Tab, plan: Plan, spot: Spot | None) -> Effect:
    """By `x` and `y`; with neither, a screen down."""
    across = plan.args.x or 0
    down = plan.args.y if plan.args.x is None else plan.args.y or 0
    document = spot.located.document if spot else (await tab.documents())[0].document
    if document is None:
        raise Rejected("the document was replaced")
    probe, number = await probe_of(document), spot.located.id if spot else None
    # A wheel is animated and goes to whatever is under the pointer, so it is kept for what has no scroll bar.
    if scrolled := await probe.call("scroll", number, across, down):
        note = None if scrolled.pop("moved") else "It is already at the end, and did not move."
        return Effect(dispatched=True, value=scrolled, note=note)
    if point := await probe.call("wheelPoint", number):
        if spot:
            point, _ = await carry_out(spot.located, point, check=False, guard=None)
        wheel = mouse.send_mouse(tab, "mouseWheel", point, deltaX=across, deltaY=WHEEL_PAGE if down is None else down)
        await mouse.delivered([wheel])
    return Effect(dispatched=True, note="Nothing there has a scroll bar that way, so it was sent a wheel event.")


async def _scroll_into_view(tab: Tab, plan: Plan, spot: Spot) -> Effect:
    await spot.located.call("scrollIntoView")
    return Effect(dispatched=True)


_ACTIONS: dict[Action, Callable[[Tab, Plan, Spot], Awaitable[Effect]]] = {
    Action.CLICK: _click,
    Action.DBLCLICK: _click,
    Action.TAP: _click,
    Action.HOVER: _hover,
    Action.FILL: fields.fill,
    Action.CLEAR: fields.fill,
    Action.TYPE: fields.type_text,
    Action.SELECT: fields.select,
    Action.CHECK: fields.toggle,
    Action.UNCHECK: fields.toggle,
    Action.SUBMIT: fields.submit,
    Action.FOCUS: fields.focus,
    Action.BLUR: fields.blur,
    Action.PRESS: _press_key,
    Action.UPLOAD: upload,
    Action.SCROLL: _scroll,
    Action.SCROLL_INTO_VIEW: _scroll_into_view,
}
