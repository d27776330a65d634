"""type: add text to a field, one key at a time."""

from ..browser.input.aiming import Needs, Spot, not_actionable
from ..browser.input.fields import COMMIT_EVENTS, FIELDS, NO_FOCUS, read_back
from ..browser.input.keys import chord_for, send_chord
from ..browser.input.mouse import delivered
from ..browser.tab import Tab
from ..devtools import Input
from ..model.page.actions import Effect
from ..page.bridge import PageCall
from .core.base import Action

BEGIN_TYPING = PageCall[[int], bool | None]("beginTyping")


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
        self.chords = [chord_for(character) for character in self.text]

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        if not await spot.located.call(BEGIN_TYPING):
            raise not_actionable(spot.element, NO_FOCUS)
        for character in self.text.replace("\r\n", "\n"):
            # As a key, a tab would leave the field; and a key event cannot carry every character.
            if character == "\t" or ord(character) > 0xFFFF:
                await delivered([tab.session.send(Input.InsertText(text=character))])
            else:
                await delivered(send_chord(tab.session, chord_for(character)))
        effect = await read_back(tab, spot)
        whole = isinstance(effect.value, str) and not spot.secret and not effect.value.endswith("…")
        if whole and "\n" not in self.text and not effect.value.rstrip().endswith(self.text.rstrip()):
            effect.note = "The field does not end with the text as typed: it has limited or reformatted it."
        return effect
