"""type: add text to a field, one key at a time."""

from typing import Literal

from ..browser.input.aiming import Needs, Spot, not_actionable
from ..browser.input.fields import BEGIN_FILL, COMMIT_EVENTS, FIELDS, NO_FOCUS, Expected
from ..browser.input.pacing import type_text
from ..browser.tab import Tab
from ..model.page.actions import Effect
from ..page.bridge import PageCall
from .core.base import Action

SECONDS_A_KEY = 0.5
BEGIN_TYPING = PageCall[[int, str], Literal["keys", "whole", "unfocused"] | None]("beginTyping")


class Type(Action):
    name = "type"
    needs = Needs("keys", "uncovered")
    grammar = "{text}"
    verb = "Type in"
    roles = FIELDS
    types_value = True
    unsent = COMMIT_EVENTS

    def check(self) -> None:
        self.text = self.given_text("text")
        self.seconds = len(self.text) * SECONDS_A_KEY

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        way = await spot.located.call(BEGIN_TYPING, self.text)
        if way == "unfocused" or (way == "whole" and (await spot.located.call(BEGIN_FILL, self.text)).unfocused):
            raise not_actionable(spot.element, NO_FOCUS)
        if way == "whole":
            self.expected = Expected()
            return Effect(dispatched=True)
        self.unfinished = "The page stopped answering before all the text was typed."
        await type_text(tab, spot.located.document, self.text)
        self.unfinished = None
        differs = "The field does not end with the text as typed: it has limited or reformatted it."
        self.expected = Expected(None if "\n" in self.text else self.text, differs, at_end=True)
        return Effect(dispatched=True)
