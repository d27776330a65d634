"""What a protocol's reader is given, and what it answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl

from msgspec import Struct

from ..model.support.hosts import endpoint_of
from .text import MISSING, parse_json


@dataclass(frozen=True)
class Payload:
    content_type: str
    """In lower case, with no parameters."""
    headers: Mapping[str, str]
    """Only those that some reader has asked for."""
    text: str

    @cached_property
    def json(self) -> Any:
        return parse_json(self.text) if self.text else MISSING


@dataclass(frozen=True)
class Sent(Payload):
    method: str
    url: str
    boundary: str

    @property
    def endpoint(self) -> str:
        return endpoint_of(self.url)

    @cached_property
    def query(self) -> list[tuple[str, str]]:
        return parse_qsl(self.url.partition("#")[0].partition("?")[2], keep_blank_values=True)


@dataclass(frozen=True)
class Received(Payload):
    status: int
    data: bytes | None
    """Set if the body is not text."""
    whole: bool
    """False while more may come, or if the page stopped listening. The last piece may then be half of one."""

    @property
    def bytes(self) -> bytes:
        return self.text.encode(errors="replace") if self.data is None else self.data


class Part(Struct, frozen=True):
    """One thing that a request asks for. A batch has several."""

    name: str = ""
    """What the protocol uses, beside the URL, to say what is meant."""
    content: Any = None
    writes: bool = True


class Call(Struct, frozen=True):
    parts: tuple[Part, ...]
    views: tuple[Any, ...]
    """What was sent, in each shape that a claim's paths may follow. The app's own comes first."""
    endpoint: str | None = None
    """Set if the URL's path holds more than the address."""
    parameters: frozenset[str] = frozenset()
    """The query parameters that belong to the protocol, and whose meaning is in the parts."""
    carried: tuple[Any, Any] | None = None
    """A value that may be the last reply handed back, and the content without it."""
    streamed: bool = False
    """It asks for a reply in pieces, though that will bear the type of plain JSON."""


class Failure(Struct, frozen=True):
    fields: dict[str, Any]
    """The fields of the envelope that say so."""
    suspected: bool = False
    """They only look like a failure, and may be data."""


class Reply(Struct, frozen=True):
    views: tuple[Any, ...] = ()
    """What came back, in each shape that a claim's paths may follow. The app's own comes first."""
    failures: tuple[Failure, ...] = ()
    unread: bool = False
    """Some of it could not be understood, so it may hold a failure."""
    handshake: bool = False
    """The server did nothing, and asks for the same request in a fuller form."""


UNREAD = Reply(unread=True)


class Reader(Struct, frozen=True):
    """Each function gives None for what is not of its protocol. A mere reply format has no `call`."""

    call: Callable[[Sent], Call | None] | None = None
    reply: Callable[[Received, Call | None], Reply | None] | None = None
    """It is given the call only if this reader was the one to recognise it."""
    headers: tuple[str, ...] = ()
    """The request and response headers that it looks at, in lower case."""


def views_of_batch(items: list[Any]) -> tuple[Any, ...]:
    """A path may start at the list, or at any one item: the latest first."""
    return (items[0], items) if len(items) == 1 else (items, *reversed(items))
