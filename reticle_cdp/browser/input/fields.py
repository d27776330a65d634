"""What the actions on form controls share: taking the focus, and reading the control back."""

from contextlib import suppress

from msgspec import Struct

from ...cdp.connection import CdpError
from ...model.page.actions import Effect
from ...page.bridge import PageCall
from ..tab import Tab
from .aiming import Spot, not_actionable
from .mouse import unless_navigating

FIELDS = frozenset({"textbox", "searchbox", "combobox", "spinbutton", "slider", "listbox"})
NO_FOCUS = "did not take the focus"


class ReadBack(Struct):
    differs: bool
    value: str | None = None
    checked: bool | None = None


READ_BACK = PageCall[[int, str | bool | None], ReadBack | None]("readBack")
FOCUS = PageCall[[int], bool | None]("focus")


async def read_back(tab: Tab, spot: Spot, expected: str | bool | None = None, differs: str = "") -> Effect:
    """The control's value now, with the note `differs` if it is not as expected."""
    with suppress(CdpError):
        if read := await unless_navigating(tab, READ_BACK(await spot.located.probe(), spot.located.id, expected)):
            return Effect(True, value=read.value, checked=read.checked, note=differs if read.differs else None)
    return Effect(dispatched=True)  # The app has replaced the control, or the page.


async def take_focus(spot: Spot) -> None:
    if not await spot.located.call(FOCUS):
        raise not_actionable(spot.element, NO_FOCUS)
