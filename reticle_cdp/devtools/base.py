"""The base classes of the generated types."""

from typing import Any, ClassVar, Generic, TypeVar

from msgspec import Struct

R = TypeVar("R", covariant=True)


class Object(Struct, rename="camel", omit_defaults=True):
    """Decoding ignores fields that it does not know, and an enum is a plain string, so a newer browser fits too."""


class Command(Object, Generic[R]):
    METHOD: ClassVar[str]
    RESULT: ClassVar[Any] = None
    """The struct that the reply is decoded into, or None if we read nothing of it."""


class Event(Object):
    METHOD: ClassVar[str]
