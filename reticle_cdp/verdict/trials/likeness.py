"""When two marks, or two screens, say the same thing."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from ...model.screens import Kind, Mark, Screen

MOST_VALUES = 2000
_DEBRIS = re.compile(r"\[object \w+\]|(?<![a-z])(?:undefined|null|nan|invalid date)(?![a-z])")
_TIME = re.compile(
    r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[ap]\.?m\b\.?)?"
    r"|\b(?:\d+|an?|a few) ?[a-z]+\.? ago\b|\bjust now\b",
    re.IGNORECASE,
)
# Only ASCII letters join a number, as in an id. Some scripts put no space between a number and a word.
_NUMBER = re.compile(r"(?<![a-z\d-])[a-z-]*\d[a-z\d-]*")
_WORD = re.compile(r"\w+|[^\w\s#$%&'\"(),./:;=\[\]_€£¥“”‘’–—·…-]")  # noqa: RUF001

_HOLDERS = (dict, list, tuple)

Gist = tuple[Kind, tuple[str, ...]]


@lru_cache(maxsize=20_000)
def gist(mark: Mark) -> Gist:
    """A mark without its numbers, times, debris and punctuation."""
    if mark.kind is Kind.ICON:
        return mark.kind, (mark.text,)
    return mark.kind, _words(mark.text)


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_NUMBER.sub(" ", _TIME.sub(" ", _DEBRIS.sub(" ", text.casefold())))))


def has_debris(mark: Mark) -> bool:
    return _DEBRIS.search(mark.text.casefold()) is not None


def gists(screen: Screen) -> set[Gist]:
    return {found for mark in screen.marks if (found := gist(mark))[1] or mark.kind is not Kind.TEXT}


def exactly(screen: Screen) -> Counter[Mark]:
    """Its marks with their numbers, but not the time of day, which no two runs share."""
    return Counter(Mark(mark.kind, _TIME.sub("", mark.text)) for mark in screen.marks)


def values_in(reply: Any) -> frozenset[str]:
    """The strings and numbers of a JSON reply."""
    found, level = set[str](), [reply]
    while level and len(found) < MOST_VALUES:
        found |= {str(item).casefold() for item in level if type(item) in (str, int, float)}
        containers = [item.values() if isinstance(item, dict) else item for item in level if type(item) in _HOLDERS]
        level = [child for container in containers for child in container]
    return frozenset(found)


class Known:
    """The marks of reference screens. A line that only lacks a value of the real reply is still one of them."""

    def __init__(self, marks: Iterable[Mark], values: frozenset[str] = frozenset()) -> None:
        self._gists = set(map(gist, marks))
        self._value_words = {word for value in values for word in _words(value[:500])}

    def __contains__(self, mark: Mark) -> bool:
        kind, words = gist(mark)
        if (kind, words) in self._gists:
            return True
        if kind is Kind.ICON:
            return False
        # Debris may stand where anything would have stood, such as a date that was worked out from the reply.
        debris, own = has_debris(mark), set(words)
        return any(
            other_kind is kind and own <= set(other) and (debris or set(other) - own <= self._value_words)
            for other_kind, other in self._gists
        )


def share_shown(wanted: Screen, screen: Screen) -> float:
    """How much of one screen another shows, from 0 to 1."""
    marks = gists(wanted)
    return len(marks & gists(screen)) / len(marks) if marks else 1


def is_another_view(screen: Screen, earlier: Screen) -> bool:
    """A toast may have gone, but one text in place of another is how "Loading" or a sign-in form looks."""
    now, then = ({one for one in gists(each) if one[0] in (Kind.TEXT, Kind.ROUTE)} for each in (screen, earlier))
    new, lost = len(now - then), len(then - now)
    return bool(new and (lost or 4 * new >= len(now))) or (lost >= 3 and 2 * lost > len(then))


def entries(screen: Screen) -> Counter[Mark]:
    """What its fields hold, and which of its boxes are ticked."""
    return Counter(mark for mark in screen.marks if mark.kind in (Kind.FIELD, Kind.CHECKED))
