"""What a page showed, as fault trials record it. The outcome of a trial rests on nothing else."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from .page.actions import Dialog

LONGEST_QUOTE = 80


class Kind(StrEnum):
    ALERT = "alert"
    NATIVE_DIALOG = "native-dialog"
    TEXT = "text"
    DIALOG = "dialog"
    INVALID = "invalid"
    ROUTE = "route"
    ICON = "icon"
    # Those below say what state a page is in, but cannot tell of a failure.
    PICTURE = "picture"
    BUSY = "busy"
    CONTROL = "control"
    DISABLED = "disabled"
    FIELD = "field"
    CHECKED = "checked"


class Mark(NamedTuple):
    """One thing that a person could perceive: a line of text, an icon, a control."""

    kind: Kind
    text: str = ""


class Screen(Struct, frozen=True, kw_only=True):
    marks: tuple[Mark, ...] = ()
    control: Literal["usable", "disabled"] | None = None
    """The state of the action's control, while that is on the page."""
    overlay: bool = False
    """A development server's error overlay is up."""
    covered: tuple[str, ...] = ()
    """The lines that an open dialog hides."""
    listed: tuple[str, ...] = ()
    """The lines that stand in a list's items or a table's rows."""
    at: float = 0
    """The seconds of the page's own time that had been skipped since the action."""
    loading: bool = False
    """A real reply was still to come."""
    failures: int = 0
    """How many requests had been failed by then."""


class Take(Struct, frozen=True):
    """The screens of one run of an action or a load."""

    before: Screen
    screens: tuple[Screen, ...]

    @property
    def end(self) -> Screen:
        return self.screens[-1] if self.screens else self.before


def with_dialogs(screen: Screen, dialogs: Iterable[Dialog]) -> Screen:
    return replace(screen, marks=(*screen.marks, *(Mark(Kind.NATIVE_DIALOG, dialog.message) for dialog in dialogs)))
