"""One JSON value a line."""

from typing import Any

from .envelopes import in_events, in_last_event
from .reader import Call, Reader, Received, Reply, views_of_batch
from .text import MISSING, parse_json

_TYPES = ("ndjson", "jsonl", "json-seq", "stream+json")


def lines_of(received: Received) -> list[Any]:
    """`MISSING` stands for a line that does not parse."""
    values = [parse_json(line) for raw in received.text.split("\n") if (line := raw.strip("\x1e \t\r"))]
    return values[:-1] if values and values[-1] is MISSING and not received.whole else values


def _reply(received: Received, _: Call | None) -> Reply | None:
    declared = any(word in received.content_type for word in _TYPES)
    # Many servers stream lines under the type of plain JSON or text.
    if not declared and (not received.text.startswith("{") or received.json is not MISSING):
        return None
    lines = lines_of(received)
    if not declared and (not lines or lines[0] is MISSING):
        return None
    values = [line for line in lines if line is not MISSING]
    return Reply(views_of_batch(values), in_events(values) or in_last_event(values), unread=len(values) < len(lines))


READER = Reader(reply=_reply)
