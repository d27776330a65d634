"""HTML forms, URL-encoded or multipart."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from .reader import Call, Part, Reader, Sent
from .text import MISSING, Text

_PART = re.compile(r'; name="([^"]*)"(?:; filename="([^"]*)")?.*?\r\n\r\n(.*)\r\n', re.DOTALL)
_PAIRS = re.compile(r"[^=&\s]+=[^&\s]*(?:&[^&\s]*)*")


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
    return Call((Part(content=as_content(fields)),), (as_sent(fields),))


READER = Reader(call=_call)
