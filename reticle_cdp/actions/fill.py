"""fill and clear: replace all of a field's text at once."""

from ..browser.input.aiming import Needs, Spot, not_actionable
from ..browser.input.fields import BEGIN_FILL, COMMIT_EVENTS, FIELDS, KEY_EVENTS, LEAVING_EVENTS, NO_FOCUS, Expected
from ..browser.input.keys import DELETE, parse_chord, send_chord
from ..browser.input.mouse import delivered
from ..browser.input.pacing import KEY, announced, catch_up, press
from ..browser.input.segments import fill_segments
from ..browser.input.swallowing import swallows_keys
from ..browser.tab import Tab
from ..devtools import Input
from ..model.errors import bad_arguments
from ..model.page.actions import Effect
from ..page.bridge import PageCall
from .core.base import Action

_FORMATS = {
    "color": "#rrggbb", "date": "YYYY-MM-DD", "datetime-local": "YYYY-MM-DDThh:mm", "month": "YYYY-MM",
    "number": "a number", "range": "a number", "time": "hh:mm", "week": "YYYY-Www",
}  # fmt: skip
_DIFFERS = "The field does not hold the value as given: it has limited or reformatted it."
OFFER_PASTE = PageCall[[int, str], bool | None]("offerPaste")


class Fill(Action):
    name = "fill"
    needs = Needs("text", "uncovered")
    grammar = "{value}"
    roles = FIELDS
    types_value = True
    seconds = 10

    def check(self) -> None:
        self.text = self.given_text("value")

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        text, document = self.text, spot.located.document
        begun = await spot.located.call(BEGIN_FILL, text)
        if kind := begun.malformed:
            raise bad_arguments(f"A {kind} input takes {_FORMATS[kind]}.", "Give `args.value` in that form.")
        if begun.unfocused:
            raise not_actionable(spot.element, NO_FOCUS)
        self.unsent = LEAVING_EVENTS
        if begun.segmented:
            self.expected, self.unfinished = Expected(), "The field did not take every part of the value."
            if await fill_segments(tab, spot, text):
                self.unfinished = None
            return Effect(dispatched=True)
        self.expected = Expected(text, _DIFFERS, ours=begun.drawn)
        if begun.done:
            return Effect(dispatched=True)
        if not begun.drawn and await swallows_keys(document, text):
            raise not_actionable(spot.element, "cancels the keys that would type or paste that value")
        if begun.select_all_key:
            await catch_up(tab, document, KEY)
            await press(tab, document, parse_chord(begun.select_all_key, 0))
        self.unsent = COMMIT_EVENTS | KEY_EVENTS if text else COMMIT_EVENTS
        if begun.drawn and await spot.located.call(OFFER_PASTE, text):
            return Effect(dispatched=True)
        if text:
            await delivered([tab.session.send(Input.InsertText(text=text))])
        else:
            async with announced(tab, chords=[DELETE]):
                await delivered(send_chord(tab, DELETE))
        return Effect(dispatched=True)


class Clear(Fill):
    name = "clear"
    grammar = ""
    types_value = False

    def check(self) -> None:
        self.text = ""
