"""The replies of React Router and Remix: a flat table of values, which refer to each other by index."""

from typing import Any

from .envelopes import in_document
from .reader import UNREAD, Call, Reader, Received, Reply
from .text import parse_json


def _value(table: list[Any], index: int, known: dict[int, Any]) -> Any:
    # A negative index stands for null, undefined or a number that JSON lacks.
    if index < 0 or index in known:
        return known.get(index)
    known[index] = None  # A value may hold itself.
    value = table[index]
    if isinstance(value, dict):
        value = {table[int(key[1:])]: _value(table, item, known) for key, item in value.items()}
    elif isinstance(value, list) and value and isinstance(value[0], str):
        # A letter names a type that JSON lacks. Of those, only an error says how the action went.
        value = {"message": value[1]} if value[0] in ("E", "SanitizedError") else value
    elif isinstance(value, list):
        value = [_value(table, item, known) for item in value]
    known[index] = value
    return value


def _reply(received: Received, _: Call | None) -> Reply | None:
    if received.content_type not in ("text/x-script", "text/x-turbo") or not received.text:
        return None
    try:
        root = _value(parse_json(received.text.partition("\n")[0]), 0, {})
    except (TypeError, LookupError):
        return UNREAD
    returned = root.get("data", root) if isinstance(root, dict) else root
    return Reply((returned, root), in_document(returned, received.status))


READER = Reader(reply=_reply)
