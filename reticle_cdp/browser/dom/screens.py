"""Reads all that a person could perceive of a tab, in all of its frames."""

from dataclasses import dataclass
from typing import Literal

from ...capture.redact import Redactor
from ...model.screens import LONGEST_QUOTE, Kind, Mark, Screen
from ...model.support.hosts import path_of
from ...model.wire import Json
from ...page.bridge import PageCall
from ..tab import Tab
from .frames import InFrame, Scope, sweep
from .refs import Located


class _Shown(InFrame):
    marks: tuple[Mark, ...] = ()
    control: Literal["usable", "disabled"] | None = None
    covered: tuple[str, ...] = ()
    listed: tuple[str, ...] = ()
    in_form: bool = False
    overlay: bool = False
    size: tuple[int, int] = (0, 0)


_SCREEN = PageCall[[Json], _Shown]("screen")


@dataclass(frozen=True)
class Sight:
    screen: Screen
    in_form: bool
    """The control, or with none the focus, is in a form or a dialog."""
    size: tuple[int, int]


async def read_screen(tab: Tab, redactor: Redactor, control: Located | None = None) -> Sight:
    def masked(mark: Mark) -> Mark:
        """A long line is cut when it is quoted, and half a secret would go unrecognised."""
        is_quoted = len(mark.text) > LONGEST_QUOTE and mark.kind is not Kind.FIELD
        return Mark(mark.kind, redactor.text(mark.text)) if is_quoted else mark

    top, *inner = (await sweep(tab, [Scope(element=control, holds_frames=False)], _SCREEN)).replies
    holder = next((reply for reply in inner if control and reply.document is control.document), top).value
    marks = [Mark(Kind.ROUTE, route_of(tab.url)), *(mark for reply in (top, *inner) for mark in reply.value.marks)]
    screen = Screen(
        marks=tuple(map(masked, marks)),
        control=holder.control,
        overlay=top.value.overlay,
        covered=top.value.covered,
        listed=top.value.listed,
    )
    return Sight(screen, holder.in_form, top.value.size)


def route_of(url: str) -> str:
    """Without the query, of the URL or of its fragment, since that changes within one view."""
    path, mark, fragment = path_of(url).partition("#")
    return path.partition("?")[0] + mark + fragment.partition("?")[0]
