"""Where a JSON reply says that it failed. Only an envelope can: the data inside it may be about errors.

Back ends have many more conventions than we can be sure of. What merely looks like a failure is a suspicion, which
makes a verdict `unknown` and never `no`.
"""

import re
from collections.abc import Iterable
from typing import Any

from .reader import Failure
from .text import parse_json

ERROR_FIELDS = ("error", "errors")
MESSAGE_FIELDS = ("message", "msg", "detail", "reason", "errorText", "errorMessage", "error_description")
_FLAGS = ("ok", "success")
_KINDS = ("type", "status", "event")
_ITEM_FIELDS = frozenset({*ERROR_FIELDS, *_FLAGS, "id", "result", "data", "jsonrpc", "extensions", "code", "hasNext"})
_EVENT_FIELDS = _ITEM_FIELDS | {*MESSAGE_FIELDS, *_KINDS, "done", "payload", "request_id", "sequence_number", "param"}
_ERROR_KEY = re.compile(
    r"(?:is|has|validation|field|form|user)?(?:err|errors?|exception|fault|failed|failures?)(?:m[a-z]+|code|type|text|no)?"
)
_NAMED_ERROR_KEY = re.compile(r".+(?:errors?|exception)(?:message)?")
_EXCEPTION_NAME = re.compile(r"[\w.#]*(?:Error|Exception)")
_COMPLAINT = re.compile(
    r"(?<!no )(?<!without )(?<!\b0 )\b(?:error|failed|invalid|incorrect|unauthori[sz]ed|denied|forbidden|unable to"
    r"|(?:could|can) ?n[o']t|can't|not (?:found|saved|allowed|authori[sz]ed)|already exists|went wrong|is required)\b",
    re.IGNORECASE,
)
# Anything longer is content, such as a chat's answer.
LONGEST_COMPLAINT = 120
_FLAG_KEY = re.compile(r"(?:is|was)?(?:ok|success(?:ful)?|succeeded)")
_OUTCOME_KEY = re.compile(r"(?:http|response|result|status)?(?:status|code)|result|state|outcome|type|ack")
_BAD_OUTCOME = re.compile(
    r"(?:.*[ _])?(?:err|error|fail|failed|failure|fatal|exception|ko|nok|denied|forbidden"
    r"|unauthori[sz]ed|unauthenticated|invalid|not.?found)|[45]\d\d"
)
_ERROR_KIND = re.compile(r"(?:.{0,30}[._:-])?(?:error|failed|failure)", re.IGNORECASE)
_ERROR_LINE = re.compile(r"\[ERROR\]|(?:ERROR|Error):")
_ERROR_IN_QUERY = re.compile(r"[?&]error=[^&]")
_IS_DONE = re.compile(r"\[DONE\]|\{'\w+': '(?:done|end)'\}")
# A field and its value, beside the `code` in an error of MongoDB, PostgreSQL, SQLite or MySQL.
_DRIVER_SIGN = re.compile(r"keypattern |severity (?:error|fatal)$|code (?:sqlite_(?!ok|done)|er_)")
# How databases say how many records a statement touched.
_TOUCHED_KEY = re.compile(r"(?:matched|deleted)count|affected(?:rows)?|rowsaffected")
_ALL_CLEAR = ("0", "ok", "none", "null", "false", "success", "no error")


def in_document(value: Any, status: int = 200) -> tuple[Failure, ...]:
    """The top level of a reply is its envelope, unless it is the record that was just saved."""
    if status == 207:
        return _in_multi_status(value)
    if isinstance(inner := _unwrapped(value), dict) and (signs := in_document(inner, status)):
        return _as_suspected(signs)
    if isinstance(value, list):
        # Flask's way to give a status, which other frameworks send as a list under a 200.
        if len(value) == 2 and isinstance(value[0], dict) and isinstance(value[1], int) and 400 <= value[1] < 600:
            return (_with_message({"status": value[1]}, value[0], suspected=True),)
        # A pair of a result and an error, as zsa and Go's habits give.
        if len(value) == 2 and value[0] is None and isinstance(value[1], dict) and "message" in value[1]:
            return (Failure({"error": value[1]}, suspected=True),)
        flagged = [
            sign for item in value if len(value) == 1 or _holds_only(item, _EVENT_FIELDS) for sign in in_flags(item)
        ]
        return _failures(item for item in value if _holds_only(item, _ITEM_FIELDS)) or _as_suspected(flagged)
    if isinstance(value, str) and len(value) <= LONGEST_COMPLAINT:
        is_sign = _BAD_OUTCOME.fullmatch(value.lower()) and _says_something(value) and not value.isdecimal()
        return (Failure({"error": value}, suspected=True),) if is_sign or _ERROR_LINE.match(value) else ()
    if not isinstance(value, dict):
        return ()
    if "id" in value and not _holds_only(value, _EVENT_FIELDS):
        # A job's record may keep its last error, and so may a reply that refuses to change it.
        return _as_suspected(in_flags(value) if status == 201 else _failures([value]))
    is_record = "id" in value or status == 201
    failures = _failures([value], by_kind=status != 201)
    if failures and _may_be_a_result(value):
        return _as_suspected(failures)
    return failures or (() if is_record else _suspicions(value))


def in_events(events: Iterable[Any]) -> tuple[Failure, ...]:
    """The messages of a stream are a list's items, with a few more fields to say what kind each is."""
    return _failures((event for event in events if _holds_only(event, _EVENT_FIELDS)), by_kind=True)


def in_last_event(events: list[Any]) -> tuple[Failure, ...]:
    """Whatever else it holds, a stream that ends on a message of the kind "error" has most likely broken off."""
    last = next((event for event in reversed(events[-2:]) if not _IS_DONE.fullmatch(str(event)[:30])), None)
    if isinstance(last, str):
        return (Failure({"error": last}, suspected=True),) if _ERROR_LINE.match(last) else ()
    is_event = isinstance(last, dict) and "id" not in last
    kinds = [last[key] for key in _KINDS if isinstance(last.get(key), str)] if is_event and last else []
    return (Failure(last, suspected=True),) if last and any(map(_ERROR_KIND.fullmatch, kinds)) else ()


def in_flags(value: Any) -> tuple[Failure, ...]:
    """For a value that may be data, in which only `ok: false` and its like speak of the call."""
    flagged = isinstance(value, dict) and any(value.get(flag) is False for flag in _FLAGS)
    return _failures([value]) if flagged else ()


def in_payload(value: Any) -> tuple[Failure, ...]:
    """For a value just inside the envelope, where some conventions put their `userErrors` or their flag."""
    is_result = isinstance(value, dict) and "id" not in value
    return (
        _suspicions({key: item for key, item in value.items() if not _OUTCOME_KEY.fullmatch(key)}) if is_result else ()
    )


def _in_multi_status(value: Any) -> tuple[Failure, ...]:
    """A 207 says outright that its items went different ways."""
    lists = [value] if isinstance(value, list) else value.values() if isinstance(value, dict) else []
    items = [item for found in lists if isinstance(found, list) for item in found if isinstance(item, dict)]
    return in_document(value) or tuple(failure for item in items for failure in _suspicions(item))


def _unwrapped(value: Any) -> Any:
    """An envelope that was encoded twice, or that a platform has put inside its own, as ASP.NET and Lambda do."""
    if isinstance(value, dict) and value.keys() == {"result"} and _holds_only(value["result"], _EVENT_FIELDS):
        return value["result"]
    text = value.get("d", value.get("body")) if isinstance(value, dict) and "id" not in value else value
    return parse_json(text) if isinstance(text, str) and text.startswith("{") else None


def _may_be_a_result(envelope: dict[str, Any]) -> bool:
    """An import or a linter reports the errors that it found, beside its other figures or a flag of success."""
    flags = [envelope[flag] for flag in _FLAGS if isinstance(envelope.get(flag), bool)]
    if flags:
        return all(flags)
    counts = all(type(envelope[key]) in (int, float) for key in ERROR_FIELDS if key in envelope)
    return counts and not _holds_only(envelope, _EVENT_FIELDS)


def _as_suspected(signs: Iterable[Failure]) -> tuple[Failure, ...]:
    return tuple(Failure(sign.fields, suspected=True) for sign in signs)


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
            found.append(_with_message(fields, envelope))
    return tuple(found)


def _suspicions(envelope: dict[str, Any]) -> tuple[Failure, ...]:
    """Signs of failure in any spelling, such as `IsSuccess: 0`, `errcode: 40001` or `code: 500`."""
    has_message = any(key.lower() in MESSAGE_FIELDS for key in envelope)
    succeeded = any(envelope.get(flag) is True for flag in _FLAGS)

    def is_sign(key: str, value: Any) -> bool:
        word, text = key.lower().replace("_", ""), str(value).lower() if isinstance(value, str | int) else ""
        if _ERROR_KEY.fullmatch(word) or (_NAMED_ERROR_KEY.fullmatch(word) and not isinstance(value, int | float)):
            # JSON keeps nothing of a JavaScript `Error`.
            return _says_something(value) or (word in ("err", "error") and value == {} and not succeeded)
        if word in ("url", "redirect", "location"):  # Auth.js refuses a sign-in by saying where to go next.
            return _ERROR_IN_QUERY.search(text) is not None
        if _DRIVER_SIGN.match(f"{word} {text}"):
            return "code" in envelope
        if _TOUCHED_KEY.fullmatch(word):
            return text == "0" and not envelope.get("upsertedCount")
        if word in ("name", "type", "typename", "exctype") and _EXCEPTION_NAME.fullmatch(str(value)[:100]):
            return True
        if key.lower() in MESSAGE_FIELDS:
            return not succeeded and len(text) <= LONGEST_COMPLAINT and _COMPLAINT.search(text) is not None
        if _FLAG_KEY.fullmatch(word):
            return text in ("false", "0", "no")
        # A bare `status: false` may be the new state of a switch.
        return bool(
            _OUTCOME_KEY.fullmatch(word) and (_BAD_OUTCOME.fullmatch(text) or (has_message and text == "false"))
        )

    fields = {key: value for key, value in envelope.items() if len(key) < 40 and is_sign(key, value)}
    return (_with_message(fields, envelope, suspected=True),) if fields else ()


def _with_message(fields: dict[str, Any], envelope: dict[str, Any], suspected: bool = False) -> Failure:
    # With no error field, the complaint is wherever the envelope keeps its contents.
    beside = MESSAGE_FIELDS if fields.keys() & ERROR_FIELDS else (*MESSAGE_FIELDS, "data", "payload")
    return Failure(fields | {key: envelope[key] for key in beside if envelope.get(key)}, suspected)


def _says_something(error: Any) -> bool:
    """A form's errors are often an empty list for each field. An empty object in a list is still an error."""
    if isinstance(error, dict):
        return any(map(_says_something, error.values()))
    return bool(error) and not (isinstance(error, str) and error.lower() in _ALL_CLEAR)
