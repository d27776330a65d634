"""`{{unique}}`: a token that keeps one replay's data apart from that of the last."""

import secrets
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

T = TypeVar("T")

# Letters pass more validators than digits do, and without vowels they spell no word.
_LETTERS = "bcdfghjkmnpqrstvwxz"
LENGTH = 8


def new_token() -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(LENGTH))


def swapped(value: T, old: str, new: str) -> T:
    """A struct or JSON, with one text in place of another in all its strings."""
    result: Any = value
    if type(value) is str:
        result = result.replace(old, new)
    elif isinstance(value, Struct):
        fields = asdict(value)
        result = value if (changed := swapped(fields, old, new)) == fields else replace(value, **changed)
    elif isinstance(value, dict):
        result = {swapped(key, old, new): swapped(item, old, new) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        result = type(value)(swapped(item, old, new) for item in value)
    return result  # type: ignore[no-any-return]
