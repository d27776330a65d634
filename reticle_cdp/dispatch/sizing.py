"""Keeps a result within its budget, and says what it cost."""

from typing import Any

import msgspec

from ..model.wire import Json

MOST_BYTES = 19_000
BYTES_A_TOKEN = 3.5
CUT = "The result was cut to 20 KB. Ask for less (a scope, a path, a filter), or give a limit."
_NEWEST_LAST = ("calls", "events", "logs")
# The person's words are handed over only once, so they are never cut. They come in portions that fit.
_KEPT_WHOLE = ("control", "guidance", "messages")
# An object with no more fields than this keeps them all, for as long as their values can be shrunk.
RECORD_FIELDS = 20


def _size(value: Any) -> int:
    return len(msgspec.json.encode(value))


def cost(result: Json) -> Json:
    size = _size(result)
    return {"bytes": size, "tokens": round(size / BYTES_A_TOKEN)}


def fit(result: Json) -> Json:
    if _size(result) <= MOST_BYTES:
        return result
    while _size(result) > MOST_BYTES:
        heaviest = max((key for key in result if key not in _KEPT_WHOLE), key=lambda key: _size(result[key]))
        result[heaviest] = _shrink(result[heaviest], keep_end=heaviest in _NEWEST_LAST)
    return result | {"truncated": CUT}


def _shrink(value: Any, keep_end: bool = False) -> Any:
    """Smaller by about a quarter: the largest part is shrunk, or if none stands out, the tail is dropped."""
    if isinstance(value, str):
        return value[: len(value) * 3 // 4 - 1] + "…" if len(value) > 8 else ""
    if not isinstance(value, dict | list | tuple) or not value:
        return None
    items = dict(value) if isinstance(value, dict) else dict(enumerate(value))
    heaviest = max(items, key=lambda key: _size(items[key]))
    is_record = isinstance(value, dict) and len(value) <= RECORD_FIELDS
    if _size(items[heaviest]) > (20 if is_record else max(200, _size(value) // 4)):
        items[heaviest] = _shrink(items[heaviest])
    else:
        entries, kept = list(items.items()), len(items) * 3 // 4
        items = dict(entries[len(entries) - kept :] if keep_end else entries[:kept])
    return items if isinstance(value, dict) else list(items.values())
