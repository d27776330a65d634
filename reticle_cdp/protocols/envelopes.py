"""Where a JSON reply says that it failed. Only an envelope can: the data inside it may be about errors."""

from collections.abc import Iterable
from typing import Any

from .reader import Failure

ERROR_FIELDS = ("error", "errors")
MESSAGE_FIELDS = ("message", "msg", "detail", "reason", "errorText", "errorMessage")
_FLAGS = ("ok", "success")
_KINDS = ("type", "status", "event")
_ITEM_FIELDS = frozenset({*ERROR_FIELDS, *_FLAGS, "id", "result", "data", "jsonrpc", "extensions", "code", "hasNext"})
_EVENT_FIELDS = _ITEM_FIELDS | {*MESSAGE_FIELDS, *_KINDS, "done", "payload", "request_id", "sequence_number", "param"}


def in_document(value: Any, status: int = 200) -> tuple[Failure, ...]:
    """The top level of a reply is its envelope, unless it is the record that was just created."""
    if isinstance(value, list):
        return _failures(item for item in value if _holds_only(item, _ITEM_FIELDS))
    if not isinstance(value, dict):
        return ()
    if status == 201 and "id" in value and not _holds_only(value, _ITEM_FIELDS):
        return in_flags(value)
    return _failures([value], by_kind=status != 201)


def in_events(events: Iterable[Any]) -> tuple[Failure, ...]:
    """The messages of a stream are a list's items, with a few more fields to say what kind each is."""
    return _failures((event for event in events if _holds_only(event, _EVENT_FIELDS)), by_kind=True)


def in_flags(value: Any) -> tuple[Failure, ...]:
    """For a value that may be data, in which only `ok: false` and its like speak of the call."""
    flagged = isinstance(value, dict) and any(value.get(flag) is False for flag in _FLAGS)
    return _failures([value]) if flagged else ()


def _holds_only(item: Any, fields: frozenset[str]) -> bool:
    # A status in words is a record's; a number is HTTP's.
    return isinstance(item, dict) and all(
        key in fields or (key == "status" and isinstance(value, int)) for key, value in item.items()
    )


def _failures(envelopes: Iterable[dict[str, Any]], by_kind: bool = False) -> tuple[Failure, ...]:
    found = []
    for envelope in envelopes:
        # A record may be of the type "error" too, but it has an id or fields of its own.
        kinds = _KINDS if by_kind and _holds_only(envelope, _EVENT_FIELDS - {"id"}) else ()
        fields = {
            key: value
            for key, value in envelope.items()
            if (key in ERROR_FIELDS and _says_something(value))
            or (key in _FLAGS and value is False)
            or (key in kinds and value in ("error", "failure", "fail"))
        }
        if fields:
            # With no error field, the complaint is wherever the envelope keeps its contents.
            beside = MESSAGE_FIELDS if fields.keys() & ERROR_FIELDS else (*MESSAGE_FIELDS, "data", "payload")
            found.append(Failure(fields | {key: envelope[key] for key in beside if envelope.get(key)}))
    return tuple(found)


def _says_something(error: Any) -> bool:
    """A form's errors are often an empty list for each field. An empty object in a list is still an error."""
    if isinstance(error, dict):
        return any(map(_says_something, error.values()))
    return bool(error)
