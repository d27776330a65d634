"""Questions that a claim asks of the page, and the facts that answer them."""

from enum import StrEnum
from typing import Any, Literal

import msgspec
from msgspec import Struct

from ..page.query import Query

ElementState = Literal[
    "visible", "hidden", "present", "enabled", "disabled", "checked", "expanded", "pressed", "focused", "inViewport",
    "usable",
]  # fmt: skip
StorageArea = Literal["local", "session", "cookies"]
Metric = Literal["layoutShift", "longestTaskMs", "renders"]


class ElementQuestion(Struct, tag="element", tag_field="ask"):
    """`value`: how many elements match the query and are in the state."""

    query: Query
    state: ElementState


class TextQuestion(Struct, tag="text", tag_field="ask", rename="camel"):
    """`found`: whether the page, or the scope, holds the text."""

    contains: str
    scope: str | None
    visible: bool
    ignore_case: bool


class ContentQuestion(Struct, tag="content", tag_field="ask"):
    """`value`: the rendered text, or control value, of the first visible element that the scope names."""

    scope: str


class StateQuestion(Struct, tag="state", tag_field="ask"):
    """`found` and `value`: what a store holds at the path."""

    path: str
    store: str | None


class StorageQuestion(Struct, tag="storage", tag_field="ask"):
    """`found` and `value`: the text stored under the key."""

    area: StorageArea
    key: str


class PerfQuestion(Struct, tag="perf", tag_field="ask"):
    """`value`: the metric over the window."""

    metric: Metric


DomQuestion = ElementQuestion | TextQuestion | ContentQuestion
Question = DomQuestion | StateQuestion | StorageQuestion | PerfQuestion


class Problem(StrEnum):
    UNAVAILABLE = "unavailable"  # The page does not offer this channel.
    INVALID = "invalid"  # The question cannot be answered as asked: bad CSS, a stale ref, two stores that fit.


Author = Literal["action", "timer", "other"]
"""Whose work a change is: the action's own, that of a timer of over 1 s which it set, or nobody's that we know."""


class Fact(Struct, omit_defaults=True):
    found: bool = False
    value: Any = None
    seen: str = ""
    """A few words on what is there instead, or on the problem."""
    problem: Problem | None = None
    blind: bool = False
    """A visible part of the page could not be searched, so there may be more."""
    cut: bool = False
    """The value was too large to read whole."""
    unsure: int = 0
    """How many matches are out of sight for now, and may come into it: one that is fading in, for example."""
    by: Author | None = None
    """In a sample, whose work made it so. None where the channel cannot tell."""


Reading = dict[str, Fact]
"""Facts at one moment, by the key of their question."""


def key_of(question: Question) -> str:
    return msgspec.json.encode(question).decode()
