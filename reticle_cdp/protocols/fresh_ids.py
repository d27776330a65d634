"""Ids that the page has just made up. Two requests that differ only in those may be one form, submitted twice."""

import re
from collections.abc import Collection
from typing import Any

from .sameness import JUST_NOW, moment_in, names_a_record

Draw = str | int
"""The end of a UUID that the page drew, or the number of random bytes."""
_UUID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
_RANDOM_WORD = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w-]{7,64}|0\.\d{12,}")
_FIGURES = re.compile(r"\d{10,}")
_UUID_BYTES = 16


def is_fresh(value: object, now: float, draws: Collection[Draw]) -> bool:
    """Whether it was read off the clock, or fits something random that the action drew."""
    text = str(value)[:100]
    if _UUID.search(text):
        return text[-8:] in draws or sum(draw == _UUID_BYTES for draw in draws) > 1
    moments = (moment_in(figures) for figures in _FIGURES.findall(text))
    return any(at and abs(at - now) < JUST_NOW for at in moments) or (len(text) >= 10 and len(text) in draws)


def without_fresh_ids(content: Any, now: float, draws: Collection[Draw], *, created: bool) -> Any:
    """`created` says that the server took the record for a new one, so a random `id` of its own is fresh too."""

    def is_left_out(key: str, value: object) -> bool:
        own = created and key == "id" and _RANDOM_WORD.fullmatch(str(value)) and not _UUID.search(str(value))
        return names_a_record(key) and isinstance(value, str | int | float) and bool(own or is_fresh(value, now, draws))

    def stripped(value: Any) -> Any:
        if isinstance(value, dict):
            kept = {key: stripped(item) for key, item in value.items() if not is_left_out(key, item)}
            # A request that holds nothing but an id is about that record.
            return kept or value
        return [stripped(item) for item in value] if isinstance(value, list | tuple) else value

    return stripped(content)
