"""focus and blur."""

from ..browser.input.aiming import Needs, Spot
from ..browser.input.fields import BLUR, take_focus
from ..browser.tab import Tab
from ..model.page.actions import Effect
from .core.base import Action


class Focus(Action):
    name = "focus"
    needs = Needs("focus")
    uses_control = False

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        await take_focus(spot)
        return Effect(dispatched=True)


class Blur(Action):
    name = "blur"
    needs = Needs("focus", "present", enabled=False)
    uses_control = False

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        return Effect(dispatched=True, note=None if await spot.located.call(BLUR) else "It did not have the focus.")
