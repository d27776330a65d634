"""select: choose options of a <select>, or of an ARIA combobox or listbox, by value or by label."""

from msgspec import Struct

from ..browser.dom.refs import Located
from ..browser.input.aiming import Needs, Spot, not_actionable
from ..browser.input.fields import FIELDS, Expected
from ..browser.input.listboxes import choose
from ..browser.tab import Tab
from ..model.page.actions import Effect
from ..page.bridge import PageCall
from .core.base import Action


class Chosen(Struct):
    native: bool = True
    expected: str = ""
    problem: str | None = None


OPTION_PROBLEM = PageCall[[int, list[str]], str | None]("optionProblem")
CHOOSE_OPTIONS = PageCall[[int, list[str]], Chosen | None]("chooseOptions")


class Select(Action):
    name = "select"
    needs = Needs("select", "uncovered")
    grammar = "{value}"
    roles = FIELDS
    seconds = 30

    def check(self) -> None:
        given = self.given_value("value")
        self.values = given if isinstance(given, list) else [given]

    async def problem_with(self, element: Located) -> str | None:
        return await element.call(OPTION_PROBLEM, self.values)

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        chosen = await spot.located.call(CHOOSE_OPTIONS, self.values)
        if chosen.problem:
            raise not_actionable(spot.element, chosen.problem)
        if chosen.native:
            self.expected = Expected(chosen.expected, "The app changed the selection again.")
            return Effect(dispatched=True)
        self.unfinished = "The page stopped answering before the option was chosen."
        labels = await choose(tab, spot, self.values)
        self.expected, self.unfinished = Expected(), None
        return Effect(dispatched=True, value=", ".join(labels))
