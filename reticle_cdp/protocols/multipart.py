"""Replies in several JSON parts: GraphQL's deferred results and subscriptions, and batches."""

import re
from typing import Any

from .envelopes import in_document
from .reader import UNREAD, Call, Reader, Received, Reply, views_of_batch
from .text import MISSING, parse_json

_FIRST_DELIMITER = re.compile(r"^--[^\r\n]+", re.MULTILINE)


def _envelopes(part: Any) -> list[Any]:
    """GraphQL wraps each late result in an envelope of its own."""
    if not isinstance(part, dict):
        return [part]
    lists = [late for key in ("incremental", "completed") if isinstance(late := part.get(key), list)]
    return [part, part.get("payload"), *(item for late in lists for item in late)]


def _reply(received: Received, _: Call | None) -> Reply | None:
    if not received.content_type.startswith("multipart/") or not received.text.strip():
        return None
    if not (delimiter := _FIRST_DELIMITER.search(received.text)):
        return UNREAD
    pieces = ("\n" + received.text).split("\n" + delimiter[0].rstrip())[1:]
    closed = pieces[-1].startswith("--")
    bodies = [re.split(r"\r?\n\r?\n", piece, maxsplit=1)[-1].strip() for piece in (pieces[:-1] if closed else pieces)]
    parts = [parse_json(body) for body in bodies if body]
    values = [part for part in parts if part is not MISSING]
    failures = tuple(failure for value in values for one in _envelopes(value) for failure in in_document(one))
    more = [value["hasNext"] for value in values if isinstance(value, dict) and "hasNext" in value]
    ended = not more[-1] if more else closed
    return Reply(views_of_batch(values), failures, unread=len(values) < len(parts) or not ended)


READER = Reader(reply=_reply)
