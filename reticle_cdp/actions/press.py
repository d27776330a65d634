"""press: one key, with any modifiers, on an element or on whatever has the focus."""

from ..browser.dom.frames import InFrame, sweep
from ..browser.input.aiming import Needs, Spot, require_consent
from ..browser.input.fields import Expected, take_focus
from ..browser.input.keys import parse_chord, send_chord
from ..browser.input.mouse import delivered
from ..browser.tab import Tab
from ..model.errors import Code, ReticleError, bad_arguments
from ..model.page.actions import Effect
from ..model.wire import Json
from ..page.bridge import PageCall
from .core.base import Action


class Focused(InFrame):
    pressed: str = ""
    secret: bool = False
    frame: str | None = None
    """The child frame that has the focus."""


KEYBOARD_TARGET = PageCall[[Json], Focused]("keyboardTarget")


class Press(Action):
    name = "press"
    needs = Needs("focus")
    grammar = "{text:'Enter',modifiers}"
    element_optional = True
    names_key = True

    def check(self) -> None:
        if not self.args.text:
            raise bad_arguments("press needs `args.key`, a key name such as Enter or Control+a.")
        self.chords = [parse_chord(self.args.text, self.modifiers)]
        self.sets_off_control = self.chords[0].key.key in ("Enter", " ")

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        await take_focus(spot)
        self.expected = None if spot.element.value is None and spot.checked is None else Expected()
        return await self.perform_on_page(tab)

    async def aim_at_page(self, tab: Tab) -> bool:
        focused = [reply.value for reply in (await sweep(tab, [], KEYBOARD_TARGET)).replies]
        if self.sets_off_control:
            for one in focused:
                require_consent(self.args, one.pressed)
        if {one.frame for one in focused} & {key for key, frame in tab.frames.items() if not frame.allowed}:
            raise ReticleError(
                Code.NOT_ACTIONABLE,
                "The focus is in a frame on an origin that is not allowed.",
                "Name the element that is to get the key, by `ref` or `target`.",
            )
        return any(one.secret for one in focused)

    async def perform_on_page(self, tab: Tab) -> Effect:
        await delivered(send_chord(tab, self.chords[0]))
        return Effect(dispatched=True)
