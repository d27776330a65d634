"""hover."""

from ..browser.input.aiming import Needs, Spot, release_guards
from ..browser.input.mouse import await_routing, delivered, send_mouse
from ..browser.tab import Tab
from ..model.page.actions import Effect
from .core.base import Action


class Hover(Action):
    name = "hover"
    needs = Needs(reach="pointer", enabled=False, guard="mouse")
    pointer = "hover"
    uses_control = False

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        await delivered([send_mouse(tab, "mouseMoved", await await_routing(tab, spot), modifiers=self.modifiers)])
        await release_guards(spot.located)
        return Effect(dispatched=True)
