"""What can be done to a page, and what doing it reports."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta

from ..wire import Json, Wire
from .query import Query, is_ref


def ref_apart(raw: Json, field: str) -> Json:
    """A ref that was given as `target` is moved to the field for refs."""
    target = raw.get("target")
    if not (isinstance(target, str) and is_ref(target)) or raw.get(field):
        return raw
    return {key: item for key, item in raw.items() if key != "target"} | {field: target}


class ActionArgs(Wire):
    # Any action may read these, and may declare more in its own module. A flow's digest depends on their order.
    aliases: ClassVar[dict[str, str]] = {"key": "text"}

    value: str | int | float | list[str] | None = None
    text: Annotated[str, Meta(max_length=10_000)] | None = None
    modifiers: list[str] | None = None
    button: Literal["left", "middle", "right"] = "left"
    hold_ms: Annotated[int, Meta(ge=0, le=10_000)] = 0
    native: bool | None = None
    path: str | Annotated[list[str], Meta(min_length=1, max_length=100)] | None = None
    name: str | None = None
    content: str | None = None
    type: str | None = None
    to_ref: str | None = None
    target: Query | None = None
    x: float | None = None
    y: float | None = None
    dialog: Literal["accept", "dismiss"] | None = None
    prompt_text: str | None = None
    confirm_dangerous: bool = False

    @classmethod
    def rewrite(cls, raw: Json) -> Json:
        return ref_apart(raw, "toRef")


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
