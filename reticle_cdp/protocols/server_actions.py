"""React server actions: their arguments, and the return value among the rows of a server component reply."""

import re
from contextlib import suppress
from typing import Any

from . import forms
from .envelopes import ERROR_FIELDS, MESSAGE_FIELDS, in_document
from .reader import UNREAD, Call, Failure, Part, Reader, Received, Reply, Sent
from .sameness import names_a_record
from .text import MISSING, parse_json

_ID_HEADERS = ("next-action", "rsc-action", "rsc-action-id", "x-rsc-action")
_REDIRECT_HEADER = "x-action-redirect"
# Where each framework's first row keeps what the action returned.
_RESULT_KEYS = ("a", "returnValue", "actionResult", "_value")
_STATE_FIELDS = frozenset({*ERROR_FIELDS, *MESSAGE_FIELDS, "ok", "success", "status"})
# Text and typed arrays give their length in place of a line end.
_ROW = re.compile(rb"([0-9a-f]*):(?:([TAOoUSsLlGgMmV])([0-9a-f]+),|([^\n]*)(\n?))")
_REFERENCE = re.compile(r"\$[@QW]?([0-9a-f]+)((?::[^:]*)*)")
_FORM = re.compile(r"\$K([0-9a-f]+)")


class _Rows:
    """React writes a value as numbered rows of JSON, in which a string that starts with `$` is a code."""

    def __init__(self, rows: dict[int, Any], thrown: dict[int, Any]) -> None:
        self._rows, self._thrown = rows, thrown
        self._resolved: dict[int, Any] = {}
        self.errors: list[Any] = []
        self.unfinished = False

    def resolve(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.resolve(item) for key, item in value.items()}
        if isinstance(value, list):
            # An element is markup, and no part of the data.
            return None if value[:1] == ["$"] else [self.resolve(item) for item in value]
        if not isinstance(value, str) or not value.startswith("$"):
            return value
        if reference := _REFERENCE.fullmatch(value):
            return self._follow(int(reference[1], 16), reference[2].split(":")[1:])
        if value.startswith(("$$", "$D", "$n")):
            return value[1:] if value[1] == "$" else value[2:]
        return None if value == "$undefined" else value

    def _follow(self, number: int, path: list[str]) -> Any:
        if number in self._thrown:
            self.errors.append(self._thrown[number])
            return None
        self.unfinished |= number not in self._rows
        if path:
            target: Any = self._rows.get(number)
            with suppress(LookupError, TypeError, ValueError):
                for key in path:
                    target = target[int(key) if isinstance(target, list) else key]
                return self.resolve(target)
            return None
        if number not in self._resolved:
            self._resolved[number] = None  # A row may refer to itself.
            self._resolved[number] = self.resolve(self._rows.get(number))
        return self._resolved[number]


def _may_name_a_record(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(names_a_record, value)) and not value.keys() & _STATE_FIELDS
    if isinstance(value, str):
        return value != "" and " " not in value
    return bool(value) and value is not True


def _call(sent: Sent) -> Call | None:
    action = next((sent.headers[name] for name in _ID_HEADERS if name in sent.headers), None)
    if action is None:
        return None
    fields = forms.fields_of(sent) if sent.boundary else []
    rows = {int(field.name): parse_json(field.text) for field in fields if field.name.isdecimal()} or {0: sent.json}
    arguments = _Rows({number: row for number, row in rows.items() if row is not MISSING}, {}).resolve("$0")
    if not isinstance(arguments, list):
        return Call((Part(action, forms.as_content(fields) or sent.text),), (forms.as_sent(fields),))
    shown, content, form = list(arguments), list(arguments), None
    for index, argument in enumerate(arguments):
        if isinstance(argument, str) and (code := _FORM.fullmatch(argument)):
            prefix = re.compile(rf"_?{int(code[1], 16)}_(?!\$ACTION_)")
            form = [one._replace(name=one.name[at.end() :]) for one in fields if (at := prefix.match(one.name))]
            shown[index], content[index] = forms.as_sent(form), forms.as_content(form)
    files = [(field.file_name, field.text) for field in fields if field.file_name and form is None]
    views = (*reversed([one for one in shown if isinstance(one, dict)][-1:]), shown, forms.as_sent(fields))
    if len(content) < 2:
        return Call((Part(action, [content, files]),), views)
    # `useActionState` passes the previous state before the payload, which is also where `bind` puts a record's id.
    *bound, before, payload = content
    rest = [[*bound, payload], files]
    marked = any(field.name.endswith("$ACTION_KEY") for field in fields)
    is_state = marked or (form is not None and not _may_name_a_record(before))
    return Call((Part(action, rest if is_state else [content, files]),), views, carried=(before, rest))


def _read_rows(received: Received) -> tuple[dict[int, Any], dict[int, Any]]:
    """The rows that hold values, and those that hold errors."""
    rows: dict[int, Any] = {}
    thrown: dict[int, Any] = {}
    body, position = received.bytes, 0
    while row := _ROW.search(body, position):
        number, position = int(row[1] or b"-1", 16), row.end() + int(row[3] or b"0", 16)
        if row[2]:
            rows[number] = body[row.end() : position].decode(errors="replace")
        elif row[4].startswith(b"E"):
            thrown[number] = parse_json(row[4][1:].decode(errors="replace"))
        elif (value := parse_json(row[4].decode(errors="replace"))) is not MISSING:
            rows[number] = value
    return rows, thrown


def _failure(error: Any) -> Failure | None:
    details = error if isinstance(error, dict) else {}
    # Next throws to redirect.
    if str(details.get("digest")).startswith("NEXT_REDIRECT"):
        return None
    return Failure({"error": details.get("message") or details.get("digest") or True})


def _reply(received: Received, call: Call | None) -> Reply | None:
    if _REDIRECT_HEADER in received.headers:
        # The action returned nothing, and the body is the page that it leads to.
        return Reply()
    if received.content_type != "text/x-component" or not received.text:
        return None
    rows, thrown = _read_rows(received)
    root, reader = rows.get(0), _Rows(rows, thrown)
    if 0 not in rows and 0 not in thrown:
        failures = tuple(failure for row in rows.values() for failure in in_document(reader.resolve(row)))
        return Reply(failures=failures, unread=True) if failures else UNREAD
    key = next((key for key in _RESULT_KEYS if isinstance(root, dict) and key in root), None)
    value = reader.resolve(root[key] if key and root else "$0")
    errors = tuple(filter(None, map(_failure, reader.errors)))
    views = (value, *(error.fields for error in errors))
    return Reply(views, errors + in_document(value), reader.unfinished)


READER = Reader(_call, _reply, (*_ID_HEADERS, _REDIRECT_HEADER))
