"""Server-sent events, as a reply to `fetch`."""

import re
from collections.abc import Iterator
from typing import Any

from .envelopes import ERROR_FIELDS, in_events, in_last_event
from .reader import Call, Failure, Reader, Received, Reply, views_of_batch
from .text import json_or_text

_FAILING_EVENT = re.compile(r"(?:.*[._:-])?(?:error|failure|failed)", re.IGNORECASE)


def _events(received: Received) -> Iterator[tuple[str, Any]]:
    blocks = re.sub(r"\r\n?", "\n", received.text.removeprefix("\ufeff")).split("\n\n")
    for block in blocks if received.whole else blocks[:-1]:
        fields = [line.partition(":") for line in block.split("\n")]
        names = [value.strip() for field, _, value in fields if field == "event"]
        data = [value.removeprefix(" ") for field, _, value in fields if field == "data"]
        if names or data:
            yield names[-1] if names else "message", json_or_text("\n".join(data))


def _reply(received: Received, _: Call | None) -> Reply | None:
    undeclared = received.content_type == "text/plain" and received.text.startswith(("data: ", "event: "))
    if received.content_type != "text/event-stream" and not undeclared:
        return None
    values, failures = [], list[Failure]()
    for name, value in _events(received):
        found = in_events([value])
        if not found and _FAILING_EVENT.fullmatch(name):
            wrapped = isinstance(value, dict) and value.keys() & ERROR_FIELDS
            found = (Failure(value if wrapped else {"error": value or name}),)
            values.append(found[0].fields)
        values.append(value)
        failures += found
    # Text in which no event can be found is in some other format.
    foreign = received.whole and not values and re.search(r"^(?!:|id:|retry:)\S", received.text, re.MULTILINE)
    return Reply(views_of_batch(values), tuple(failures) or in_last_event(values), unread=bool(foreign))


READER = Reader(reply=_reply)
