"""Whether an element's computed style, box and attributes are as a claim expects."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from ..model.matchers import is_number, is_operators
from ..model.wire import Json
from .values import MISSING, Text, matches, show

BOX_FIELDS = ("x", "y", "width", "height")
# Converting between notations rounds each part of a colour, and layout counts in 64ths of a pixel.
_COLOUR_SLACK = (1, 1, 1, 0.01)
_PIXEL_SLACK = 0.02
_NUMBER = re.compile(r"(-?\d*\.?\d+(?:e[-+]?\d+)?)(?:px)?")
_WEIGHTS = {"normal": "400", "bold": "700"}
Palette = dict[str, list[float]]
"""Red, green, blue and alpha, for each value that is a colour."""


class Looks(Struct):
    """Styles and attributes are in the order in which the claim names them."""

    style: list[str]
    box: dict[str, float]
    attrs: list[str | None]


def css_name(name: str) -> str:
    """`fontSize` is `font-size`. A custom property keeps its case."""
    return name if name.startswith("--") else re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower()


def differences(looks: Looks, style: Json, box: Json, attrs: Json, palette: Palette) -> Iterator[str]:
    for (name, expected), actual in zip(style.items(), looks.style, strict=True):
        if not _fits_style(actual, expected, palette):
            yield f"{name} is {show(actual or MISSING)}"
    for name, expected in box.items():
        if not _fits_number(looks.box[name], expected):
            yield f"{name} is {looks.box[name]:g}"
    for (name, expected), value in zip(attrs.items(), looks.attrs, strict=True):
        if not (expected is None if value is None else expected is not None and _fits_attribute(name, value, expected)):
            yield f"{name} is {show(MISSING if value is None else value, name)}"


def _fits_attribute(name: str, value: str, expected: Any) -> bool:
    part = expected.get("$contains") if name == "class" and isinstance(expected, dict) else None
    # The class "inactive" does not contain the class "active".
    begins_a_word = not isinstance(part, str) or re.search(
        rf"(?<![a-z]){re.escape(part)}|(?=[^a-z]){re.escape(part)}", value
    )
    return bool(begins_a_word) and matches(Text(value), expected)


def _fits_style(actual: str, expected: Any, palette: Palette) -> bool:
    if isinstance(expected, str) and actual in palette and expected in palette:
        parts = zip(palette[actual], palette[expected], _COLOUR_SLACK, strict=True)
        is_clear = palette[actual][3] == palette[expected][3] == 0
        return is_clear or all(abs(one - other) <= slack for one, other, slack in parts)
    if isinstance(expected, str) and _WEIGHTS.get(expected) == actual:
        return True
    wants_number = is_number(expected) or (is_operators(expected) and not {"$contains", "$length"} & set(expected))
    if wants_number and (number := _NUMBER.fullmatch(actual)):
        return _fits_number(float(number[1]), expected)
    return matches(actual or MISSING, expected) or actual == expected


def _fits_number(actual: float, expected: Any) -> bool:
    if is_number(expected):
        return bool(abs(actual - expected) <= _PIXEL_SLACK)
    return matches(round(actual) if abs(actual - round(actual)) <= _PIXEL_SLACK else actual, expected)
