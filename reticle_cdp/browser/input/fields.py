"""What the actions on form controls share: taking the focus, reading the control back, and what it listens for."""

from contextlib import suppress
from dataclasses import dataclass

from msgspec import Struct

from ...cdp.connection import CdpError
from ...devtools import DOMDebugger
from ...page.bridge import Bridge, Handle, PageCall
from ..dom.refs import Located
from ..tab import Tab
from ..worlds import in_main_world
from .aiming import Spot, not_actionable
from .mouse import unless_navigating

FIELDS = frozenset({"textbox", "searchbox", "combobox", "spinbutton", "slider", "listbox"})
KEY_EVENTS = frozenset({"keydown", "keypress", "keyup"})
LEAVING_EVENTS = frozenset({"blur", "focusout"})
COMMIT_EVENTS = LEAVING_EVENTS | {"change"}
NO_FOCUS = "did not take the focus"


class ReadBack(Struct):
    differs: bool
    value: str | None = None
    checked: bool | None = None


class Begun(Struct, rename="camel"):
    done: bool = False
    unfocused: bool = False
    malformed: str | None = None
    """The type of an input that cannot hold the value."""
    segmented: bool = False
    drawn: bool = False
    """It is an editor that draws its own text."""
    select_all_key: str | None = None


@dataclass(frozen=True)
class Expected:
    """What a control should hold once the action has settled."""

    value: str | bool | None = None
    otherwise: str = ""
    """The effect's note, if it does not."""
    at_end: bool = False
    """The value was added to what the control held."""
    ours: bool = False
    """If it does not, our input may be at fault, and not the app."""


BEGIN_FILL = PageCall[[int, str], Begun | None]("beginFill")
BLUR = PageCall[[int], bool | None]("blur")
READ_BACK = PageCall[[int, str | bool | None, bool], ReadBack | None]("readBack")
FOCUS = PageCall[[int], bool | None]("focus")
EDITED_PART = PageCall[[Handle, str], Handle | None]("editedPart")
LOOKS_AT_RELEASED_KEY = PageCall[[Handle], bool]("looksAtReleasedKey")
DELEGATED_TYPES = PageCall[[Handle], list[str]]("delegatedTypes")


async def read_back(tab: Tab, spot: Spot, expected: Expected) -> ReadBack | None:
    """The control as it is now. None if the app has replaced it, or the page."""
    with suppress(CdpError):
        if spot.located.document.alive:
            reading = READ_BACK(await spot.located.probe(), spot.located.id, expected.value, expected.at_end)
            return await unless_navigating(tab, reading)
    return None


async def take_focus(spot: Spot) -> None:
    if not await spot.located.call(FOCUS):
        raise not_actionable(spot.element, NO_FOCUS)


async def awaited_events(located: Located, unsent: frozenset[str]) -> frozenset[str]:
    """Those of the events that the field or its form listens for. None, once the field has lost the focus."""
    main, field, heard = await located.document.main(), await in_main_world(located), set[str]()
    try:
        for which in ("field", "form"):
            if part := await EDITED_PART(main, field, which):
                heard.update(await DELEGATED_TYPES(main, part), await _listened_types(main, part))
                main.release(part)
    finally:
        main.release(field)
    return unsent & heard


async def hears_only_keys(located: Located) -> bool:
    """Whether the field listens for any key's `keyup`, and for no event that tells of a new value."""
    main, field = await located.document.main(), await in_main_world(located)
    try:
        heard = {*await DELEGATED_TYPES(main, field), *await _listened_types(main, field)}
        return heard & {"keyup", "input", "change"} == {"keyup"} and not await LOOKS_AT_RELEASED_KEY(main, field)
    finally:
        main.release(field)


async def _listened_types(main: Bridge, element: Handle) -> set[str]:
    listeners = (await main.session.send(DOMDebugger.GetEventListeners(object_id=element.object_id))).listeners
    placed = [(one.type, (one.script_id, one.line_number, one.column_number)) for one in listeners]
    # Vue's `v-model` hears `change` with its handler for the end of a composition, and waits for neither.
    composing = {place for kind, place in placed if kind == "compositionend"}
    return {kind for kind, place in placed if kind != "change" or place not in composing}
