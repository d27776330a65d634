"""Questions that a claim asks of the page, and the facts that answer them."""

from collections.abc import AsyncIterator
from enum import StrEnum
from typing import Any, ClassVar, Literal, Protocol

import msgspec
from msgspec import Struct

from ..page.query import Query
from .findings import FindingKind

StorageArea = Literal["local", "session", "cookies"]


class Problem(StrEnum):
    UNAVAILABLE = "unavailable"  # The page does not offer this channel.
    INVALID = "invalid"  # The question cannot be answered as asked: bad CSS, a stale ref, two stores that fit.


Author = Literal["action", "timer", "scheduled", "older", "other"]
"""Whose work a change is: the action's; its timer's of over 1 s; an older long timer's or request's; other work's from
before it, such as a loop that draws the page; or nobody's that we know."""


class Fact(Struct, omit_defaults=True):
    found: bool = False
    value: Any = None
    seen: str = ""
    """A few words on what is there instead, or on the problem."""
    caveat: str = ""
    """Why a person who looks at the screen might answer otherwise."""
    problem: Problem | None = None
    blind: bool = False
    """A visible part of the page could not be searched, so there may be more."""
    cut: bool = False
    """The value was too large to read whole."""
    unsure: int = 0
    """How many matches are out of sight for now, and may come into it: one that is fading in, for example."""
    flawed: int = 0
    """How many of the matches a person might not count, for the reason in `flaw`: a broken image, for example."""
    flaw: str = ""
    undrawn: bool = False
    """Nothing was found, but a list that draws only the rows in view has grown."""
    draft: bool = False
    """It was found only in an editor, where our own `fill` or `type` put it."""
    label: bool = False
    """It was found only in links, tabs and options."""
    navigation: bool = False
    """And all of those are the site's navigation or a filter, and not its content."""
    live: bool = False
    """It was found only in live regions, such as toasts."""
    other_case: bool = False
    """It was not found, but some element reads just so in another letter case."""
    candidates: int = 0
    """How many elements the query matches, in whatever state."""
    scoped: bool = True
    """The scope matches something."""
    elsewhere: bool = False
    """It does not, and what was asked for is somewhere on the page."""
    by: Author | None = None
    """In a sample, whose work made it so. None where the channel cannot tell."""


Reading = dict[str, Fact]
"""Facts at one moment, by the key of their question."""


class Question(Struct, tag_field="ask", rename="camel"):
    when_idle: ClassVar[Fact | None] = None
    """For a measure of the whole window, which cannot be read beforehand: the answer if nothing happens."""


class Answer(Struct, rename="camel"):
    """One frame's share of a fact, as its answerer in the probe gives it."""

    found: bool = False
    value: Any = None
    seen: str = ""
    caveat: str = ""
    cut: bool = False
    unsure: int = 0
    flawed: int = 0
    flaw: str = ""
    undrawn: bool = False
    pool: int = 0
    scoped: bool = True
    """The scope matches something in this frame."""
    elsewhere: bool = False
    invalid: str | None = None


class DomQuestion(Question):
    """Answered by `answerers[tag]` in the probe: before the action, at each change of the DOM, and afterwards."""

    answer_type: ClassVar[type[Answer]] = Answer
    all_frames: ClassVar[bool] = True
    """If false, only the top frame's answer is used."""

    def region(self) -> str | Query | None:
        """Where to look: CSS, a ref, the scope of a query, or everywhere."""
        return getattr(self, "scope", None)

    def merge(self, answers: list[Any]) -> Fact:
        """Join the answers of the frames that the region reaches, top first. By default the first find wins."""
        if hit := min((one for one in answers if one.found), key=lambda one: bool(one.caveat), default=None):
            return Fact(found=True, value=hit.value, cut=hit.cut, caveat=hit.caveat)
        return Fact(
            seen=next((one.seen for one in answers if one.seen), ""),
            caveat=max((one.caveat for one in answers), default=""),
        )


class Page(Protocol):
    """What an `AsyncQuestion` may read. The engine provides it, so predicates need not import the browser."""

    def call(self, function: str, gives: Any, *args: Any) -> AsyncIterator[Any]:
        """Call the `main` bundle in each frame, top first, and decode each result as the type `gives`."""

    async def cookies(self) -> dict[str, str]: ...

    async def audit(self, scope: str | None, widths: list[int], ignore: list[FindingKind]) -> Fact: ...


class AsyncQuestion(Question):
    """Answered by its own `read`: before the action, and whenever a verdict is due."""

    async def read(self, page: Page) -> Fact:
        raise NotImplementedError


class StateQuestion(Question, tag="state"):
    """What a store holds at the path."""

    path: str
    store: str | None


class RendersQuestion(Question, tag="perf"):
    """How many times React rendered in the window."""

    when_idle = Fact(found=True, value=0)

    metric: str = "renders"


def key_of(question: Question) -> str:
    return msgspec.json.encode(question).decode()
