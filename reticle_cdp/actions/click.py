"""click, dblclick and tap."""

from ..browser.input import mouse
from ..browser.input.aiming import Needs, Spot
from ..browser.input.fields import Expected
from ..browser.tab import Tab
from ..model.page.actions import Effect
from .core.base import Action


class Click(Action):
    name = "click"
    needs = Needs(reach="pointer", guard="mouse")
    sets_off_control = True
    aims_at_once = True
    clicks = 1

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        unseen = not spot.element.visible and await _paints_nothing(tab, spot)
        await self.press(tab, spot)
        self.expected = None if spot.checked is None else Expected()
        return Effect(True, note="the control paints nothing, so a person may not find it" if unseen else None)

    async def press(self, tab: Tab, spot: Spot) -> None:
        await mouse.click(tab, spot, self.args, self.clicks)


async def _paints_nothing(tab: Tab, spot: Spot) -> bool:
    from ..browser.dom.auditing import paints_nothing  # Few presses need the audit.

    return await paints_nothing(tab, spot.located)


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
        await mouse.click(tab, spot, self.args, tap=True)
