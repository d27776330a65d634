"""Values as they come off the wire."""

import json
from typing import Any

import msgspec

MISSING: Any = msgspec.UNSET


class Text(str):
    """A value from a medium that has only strings (a form, storage, the screen), so `"2"` may stand for 2."""


def parse_json(text: str) -> Any:
    """As leniently as servers write it: with `NaN`, half an emoji, or a guard against script inclusion in front."""
    try:
        return json.loads(text.removeprefix("\ufeff").removeprefix(")]}'").removeprefix(","))
    except (ValueError, RecursionError):
        return MISSING


def json_or_text(text: str) -> Any:
    return text if (value := parse_json(text)) is MISSING else value
