"""JSON-RPC, single and batched. Its `id` pairs a reply with its call, and names no record."""

from typing import Any

from .envelopes import in_document
from .reader import Call, Part, Reader, Received, Reply, Sent, views_of_batch


def _is_call(entry: Any) -> bool:
    return isinstance(entry, dict) and "jsonrpc" in entry and isinstance(entry.get("method"), str)


def _call(sent: Sent) -> Call | None:
    entries = sent.json if isinstance(sent.json, list) else [sent.json]
    if not entries or not all(map(_is_call, entries)):
        return None
    parts = tuple(Part(entry["method"], entry.get("params")) for entry in entries)
    return Call(parts, (*views_of_batch(entries), *(entry["params"] for entry in entries if "params" in entry)))


def _reply(received: Received, call: Call | None) -> Reply | None:
    if call is None or not isinstance(received.json, list | dict):
        return None
    answers = received.json if isinstance(received.json, list) else [received.json]
    results = [answer["result"] for answer in answers if isinstance(answer, dict) and "result" in answer]
    failures = tuple(failure for answer in answers for failure in in_document(answer))
    return Reply((*views_of_batch(answers), *results), failures)


READER = Reader(_call, _reply)
