"""check and uncheck."""

from ..browser.input.aiming import Needs, Spot, not_actionable, release_guards
from ..browser.input.fields import Expected, read_back
from ..browser.input.mouse import click
from ..browser.tab import Tab
from ..model.page.actions import Effect
from .core.base import Action


class Check(Action):
    name = "check"
    needs = Needs("toggle", "pointer", guard="mouse")
    roles = frozenset({"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"})
    wanted = True

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        if spot.checked is self.wanted:
            await release_guards(spot.located)
            return Effect(True, checked=self.wanted, note=f"It was already {self.name}ed, so it was not pressed.")
        if not self.wanted and spot.element.role in ("radio", "menuitemradio"):
            await release_guards(spot.located)
            raise not_actionable(spot.element, "cannot be unchecked; check another in its group")
        await click(tab, spot, self.args)
        # A box that was partly checked may pass through the other state first.
        if (
            spot.checked is None
            and (now := await read_back(tab, spot, Expected()))
            and now.checked is (not self.wanted)
        ):
            await click(tab, spot, self.args)
        self.expected = Expected(self.wanted, f"It was pressed, but is still not {self.name}ed.")
        return Effect(dispatched=True)


class Uncheck(Check):
    name = "uncheck"
    wanted = False
