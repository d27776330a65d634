"""submit: send the element's form, as its submit button would."""

from msgspec import Struct

from ..browser.input.aiming import Needs, Spot, not_actionable
from ..browser.tab import Tab
from ..model.page.actions import Effect
from ..page.bridge import PageCall
from .core.base import Action


class Submitted(Struct):
    problem: str | None = None
    note: str | None = None


SUBMIT = PageCall[[int], Submitted | None]("submit")


class Submit(Action):
    name = "submit"
    needs = Needs("form")
    sets_off_control = True

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        submitted = await spot.located.call(SUBMIT)
        if submitted.problem:
            raise not_actionable(spot.element, submitted.problem)
        return Effect(dispatched=True, note=submitted.note)
