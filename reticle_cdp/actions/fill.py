"""fill and clear: replace all of a field's text at once."""

from msgspec import Struct

from ..browser.input.aiming import Needs, Spot, not_actionable
from ..browser.input.fields import COMMIT_EVENTS, FIELDS, KEY_EVENTS, LEAVING_EVENTS, NO_FOCUS, read_back
from ..browser.input.keys import DELETE, send_chord
from ..browser.input.mouse import delivered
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


class Begun(Struct):
    done: bool = False
    unfocused: bool = False
    malformed: str | None = None
    """The type of an input that cannot hold the value."""


BEGIN_FILL = PageCall[[int, str], Begun | None]("beginFill")


class Fill(Action):
    name = "fill"
    needs = Needs("text", "uncovered")
    grammar = "{value}"
    roles = FIELDS
    types_value = True

    def check(self) -> None:
        self.text = self.given_text("value")
        self.chords = [] if self.text else [DELETE]

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        text, session = self.text, tab.session
        begun = await spot.located.call(BEGIN_FILL, text)
        if kind := begun.malformed:
            raise bad_arguments(f"A {kind} input takes {_FORMATS[kind]}.", "Give `args.value` in that form.")
        if begun.unfocused:
            raise not_actionable(spot.element, NO_FOCUS)
        self.unsent = LEAVING_EVENTS
        if not begun.done:
            self.unsent = COMMIT_EVENTS | KEY_EVENTS if text else COMMIT_EVENTS
            await delivered([session.send(Input.InsertText(text=text))] if text else send_chord(session, DELETE))
        differs = "The field does not hold the value as given: it has limited or reformatted it."
        return await read_back(tab, spot, text, differs)


class Clear(Fill):
    name = "clear"
    grammar = ""
    types_value = False

    def check(self) -> None:
        self.text, self.chords = "", [DELETE]
