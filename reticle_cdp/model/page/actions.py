"""What can be done to a page, and what doing it reports."""

from enum import StrEnum
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta

from ..wire import Wire
from .query import Query


class Action(StrEnum):
    CLICK = "click"
    DBLCLICK = "dblclick"
    TAP = "tap"
    FILL = "fill"
    SELECT = "select"
    TYPE = "type"
    PRESS = "press"
    UPLOAD = "upload"
    DRAG = "drag"
    SCROLL = "scroll"
    HOVER = "hover"
    FOCUS = "focus"
    BLUR = "blur"
    CLEAR = "clear"
    CHECK = "check"
    UNCHECK = "uncheck"
    SUBMIT = "submit"
    SCROLL_INTO_VIEW = "scrollIntoView"


class ActionArgs(Wire):
    aliases: ClassVar[dict[str, str]] = {"key": "text"}

    value: str | int | float | list[str] | None = None
    text: Annotated[str, Meta(max_length=10_000)] | None = None
    modifiers: list[str] | None = None
    button: Literal["left", "middle", "right"] = "left"
    hold_ms: Annotated[int, Meta(ge=0, le=10_000)] = 0
    native: bool | None = None
    path: str | None = None
    name: str | None = None
    content: str | None = None
    type: str | None = None
    to_ref: str | None = None
    target: Query | None = None
    x: float | None = None
    y: float | None = None
    dialog: Literal["accept", "dismiss"] = "dismiss"
    prompt_text: str | None = None
    confirm_dangerous: bool = False


class Gesture(Wire, kw_only=True):
    """One action on one element, which is named by `ref` or `target`. `press` and `scroll` may name none."""

    action: Action
    ref: str | None = None
    target: Query | None = None
    args: ActionArgs | None = None


class Dialog(Wire):
    type: str
    message: str
    answer: Literal["accept", "dismiss"]


class Effect(Wire):
    dispatched: bool
    cause: str | None = None
    """Why the control could not be used."""
    value: Any = None
    """The control's value, read back."""
    checked: bool | None = None
    note: str | None = None
    """How the read-back differs from what was asked."""
    dialogs: list[Dialog] | None = None
    popups: list[str] | None = None
    """The sessions that the action opened."""
