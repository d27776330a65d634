"""tRPC: single, batched and streamed, with or without superjson."""

from typing import Any
from urllib.parse import unquote

from .envelopes import in_flags
from .ndjson import lines_of
from .reader import UNREAD, Call, Failure, Part, Reader, Received, Reply, Sent, views_of_batch
from .text import MISSING, parse_json

# The numbers of the streaming format: what a placeholder stands for, and what a chunk says of it.
_PROMISE = 0
_FULFILLED = 0
_YIELDED, _THROWN = 1, 2


def _plain(value: Any) -> Any:
    """Without superjson's wrapper."""
    wrapped = isinstance(value, dict) and "json" in value and value.keys() <= {"json", "meta"}
    return value["json"] if wrapped else value


def _call(sent: Sent) -> Call | None:
    query = dict(sent.query)
    value = parse_json(query["input"]) if "input" in query else sent.json
    numbered = isinstance(value, dict) and all(key.isdecimal() for key in value)
    batched = query.get("batch") == "1" and (numbered or value is MISSING)
    named = "/trpc/" in sent.endpoint or "trpc-accept" in sent.headers
    if not (named or (batched and numbered)) or (sent.text and sent.json is MISSING):
        return None
    endpoint, _, path = sent.endpoint.rpartition("/")
    names = unquote(path).split(",")
    if batched:
        inputs = [_plain(value.get(str(index))) if numbered else None for index in range(len(names))]
    else:
        names, inputs = [path], [None if value is MISSING else _plain(value)]
    parts = tuple(Part(name, one) for name, one in zip(names, inputs, strict=True))
    return Call(
        parts,
        (*views_of_batch(inputs), *([] if value is MISSING else [value])),
        endpoint,
        frozenset({"batch", "input"}),
        streamed="trpc-accept" in sent.headers,
    )


class _Stream:
    """The first line has a placeholder for each call, and each later line settles one or adds to it."""

    def __init__(self, lines: list[Any]) -> None:
        self.thrown: list[Any] = []
        self.unfinished = False
        self._chunks: dict[int, list[tuple[int, Any]]] = {}
        for number, state, value in lines[1:]:
            self._chunks.setdefault(number, []).append((state, value))
        self.answers = [self._decode(encoded) for encoded in lines[0].values()]

    def _decode(self, encoded: list[Any]) -> Any:
        value = encoded[0][0] if encoded[0] else None
        for key, kind, number in encoded[1:]:
            settled = (self._promise if kind == _PROMISE else self._iterable)(self._chunks.pop(number, []))
            value = settled if key is None else {**(value or {}), key: settled}
        return value

    def _promise(self, chunks: list[tuple[int, Any]]) -> Any:
        self.unfinished |= not chunks
        self.thrown += [value for state, value in chunks if state != _FULFILLED]
        return next((self._decode(value) for state, value in chunks if state == _FULFILLED), None)

    def _iterable(self, chunks: list[tuple[int, Any]]) -> list[Any]:
        self.unfinished |= all(state == _YIELDED for state, _ in chunks)
        self.thrown += [value for state, value in chunks if state == _THROWN]
        return [self._decode(value) for state, value in chunks if state == _YIELDED]


def _is_answer(value: Any) -> bool:
    return isinstance(value, dict) and ("result" in value or "error" in value)


def _reply(received: Received, call: Call | None) -> Reply | None:
    if call is None or "event-stream" in received.content_type:
        return None
    answers = received.json if isinstance(received.json, list) else [received.json]
    unfinished = False
    if not all(map(_is_answer, answers)):
        lines = [_plain(line) for line in lines_of(received)]
        if not (lines and isinstance(lines[0], dict) and "0" in lines[0]):
            return None
        try:
            stream = _Stream(lines)
        except (TypeError, ValueError, LookupError):
            return UNREAD
        answers = [*filter(_is_answer, stream.answers), *({"error": error or True} for error in stream.thrown)]
        unfinished = stream.unfinished
    values, failures = list[Any](), list[Failure]()
    for answer in answers:
        if "error" in answer:
            values.append({"error": _plain(answer["error"])})
            failures.append(Failure(values[-1]))
        else:
            values.append(_plain(answer["result"].get("data")) if isinstance(answer["result"], dict) else None)
            failures += in_flags(values[-1])
    return Reply((*views_of_batch(values), *views_of_batch(answers)), tuple(failures), unfinished)


READER = Reader(_call, _reply, ("trpc-accept",))
