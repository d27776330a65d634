"""HTML forms, URL-encoded or multipart."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from .reader import Call, Part, Reader, Sent
from .text import MISSING, Text

_PART = re.compile(r'; name="([^"]*)"(?:; filename="([^"]*)")?.*?\r\n\r\n(.*)\r\n', re.DOTALL)
_PAIRS = re.compile(r"[^=&\s]+=[^&\s]*(?:&[^&\s]*)*")
_BRACKETED = re.compile(r"[^\[\]]+(?:\[[^\[\]]*\]){1,20}")


class Field(NamedTuple):
    name: str
    text: str
    file_name: str | None = None


def fields_of(sent: Sent) -> list[Field]:
    if sent.boundary:
        parts = filter(None, map(_PART.search, sent.text.split("--" + sent.boundary)))
        return [Field(part[1], part[3], part[2]) for part in parts]
    return [Field(*pair) for pair in parse_qsl(sent.text, keep_blank_values=True)]


def as_sent(fields: Iterable[Field]) -> dict[str, Any]:
    """A file stands as its name."""
    return _grouped((field.name, Text(field.file_name or field.text)) for field in fields)


def as_nested(fields: Iterable[Field]) -> dict[str, Any]:
    """As Rails, PHP and Express read names such as `user[name]` and `ids[]`."""
    root: dict[str, Any] = {}
    for field in fields:
        keys = field.name.replace("]", "").split("[") if _BRACKETED.fullmatch(field.name) else [field.name]
        holder = root
        for key in keys[:-1]:
            if not isinstance(holder.get(key := key or str(len(holder))), dict):
                holder[key] = {}
            holder = holder[key]
        holder[keys[-1] or str(len(holder))] = Text(field.file_name or field.text)
    return {name: _with_lists(value) for name, value in root.items()}


def _with_lists(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    items = {key: _with_lists(item) for key, item in value.items()}
    return list(items.values()) if list(items) == list(map(str, range(len(items)))) else items


def as_content(fields: Iterable[Field]) -> dict[str, Any]:
    """Two files of one name are told apart by what they hold."""
    return _grouped((field.name, (field.file_name, field.text) if field.file_name else field.text) for field in fields)


def _grouped(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    groups: dict[str, list[Any]] = {}
    for name, value in pairs:
        groups.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in groups.items()}


def _call(sent: Sent) -> Call | None:
    # Scripts send JSON under a form's type, and forms as plain text.
    encoded = "urlencoded" in sent.content_type or _PAIRS.fullmatch(sent.text)
    if not (sent.boundary or encoded) or sent.json is not MISSING or not (fields := fields_of(sent)):
        return None
    nested = (as_nested(fields),) if any("[" in field.name for field in fields) else ()
    return Call((Part(content=as_content(fields)),), (as_sent(fields), *nested))


READER = Reader(call=_call)
