"""Decodes JSON from the browser, whichever version of the protocol it speaks."""

import json
from functools import cache
from types import NoneType
from typing import Any, TypeVar, cast, get_args, get_origin

import msgspec

from ..devtools.base import Object
from ..model.errors import InternalError

T = TypeVar("T")


class Undecodable(InternalError):
    """A message from the browser lacks a field that we read, or has it in another type."""


def decode(text: bytes | str | msgspec.Raw, kind: type[T]) -> T:
    # Not strict, since the browser may write a whole number as `1.0` or `1e3`.
    try:
        return msgspec.json.decode(text, type=kind, strict=False)
    except (msgspec.DecodeError, UnicodeError):
        pass
    try:
        # Page text may hold half a surrogate pair, which msgspec refuses. It becomes `?`.
        value = json.loads(bytes(text) if isinstance(text, msgspec.Raw) else text)
        repaired = json.dumps(value, ensure_ascii=False).encode(errors="replace")
        if not issubclass(kind, Object):
            return msgspec.json.decode(repaired, type=kind)
        return cast(T, _salvage(json.loads(repaired), kind))
    except (msgspec.DecodeError, ValueError) as error:
        raise Undecodable(f"{kind.__name__}: {error}") from None


def parse(text: bytes | str | msgspec.Raw) -> Any:
    return decode(text, object)


def _salvage(value: Any, kind: Any) -> Any:
    """Convert all that fits. A field that is missing or has changed its type raises only if it is read."""
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError:
        if NoneType in get_args(kind):
            return _salvage(value, get_args(kind)[0])
        if get_origin(kind) is list and isinstance(value, list):
            return [_salvage(item, get_args(kind)[0]) for item in value]
        if not (isinstance(value, dict) and hasattr(kind, "__struct_fields__")):
            raise
    struct = _incomplete(kind)(**dict.fromkeys(kind.__struct_fields__))
    for field in msgspec.structs.fields(kind):
        try:
            setattr(struct, field.name, _salvage(value.get(field.encode_name), field.type))
        except msgspec.ValidationError:
            delattr(struct, field.name)
    return struct


@cache
def _incomplete(kind: type) -> Any:
    def missing(self: Object, name: str) -> None:
        # A `match` would take an AttributeError for a pattern that does not fit, and say nothing.
        raise Undecodable(f"{kind.__name__}.{name} is missing, or has another type")

    return type(kind)(kind.__name__, (kind,), {"__getattr__": missing})
