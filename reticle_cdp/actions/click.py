"""click, dblclick and tap."""

from ..browser.input import mouse
from ..browser.input.aiming import Needs, Spot
from ..browser.input.fields import read_back
from ..browser.tab import Tab
from ..devtools import Input
from ..model.page.actions import Effect
from .core.base import Action


class Click(Action):
    name = "click"
    needs = Needs(reach="pointer", guard="mouse")
    sets_off_control = True
    aims_at_once = True
    clicks = 1

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        await self.press(tab, spot)
        return Effect(dispatched=True) if spot.checked is None else await read_back(tab, spot)

    async def press(self, tab: Tab, spot: Spot) -> None:
        await mouse.click(tab, spot, self.args, self.clicks)


class DoubleClick(Click):
    name = "dblclick"
    verb = "Double-click"
    clicks = 2


class Tap(Click):
    name = "tap"
    needs = Needs(reach="pointer", guard="touch")
    aims_at_once = False
    frame_bound = True

    async def press(self, tab: Tab, spot: Spot) -> None:
        send, held = tab.session.send, self.modifiers
        async with mouse.guarded(tab, spot, await_click=True) as point:
            finger = Input.TouchPoint(x=point.x, y=point.y)
            replies = [send(Input.DispatchTouchEvent(type="touchStart", touch_points=[finger], modifiers=held))]
            try:
                await mouse.hold(self.args, replies)
            finally:
                replies.append(send(Input.DispatchTouchEvent(type="touchEnd", touch_points=[], modifiers=held)))
            await mouse.delivered(replies)
