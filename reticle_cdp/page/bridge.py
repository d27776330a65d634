"""Calls into a bundle that runs in a page. Arguments travel as values, never as source text."""

import asyncio
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, ParamSpec, TypeVar, get_args

import msgspec

from ..cdp.connection import CdpError, Session
from ..devtools import Runtime
from ..model.errors import InternalError
from ..model.wire import Json
from .bundles import bundle

P = ParamSpec("P")
R = TypeVar("R")

PAGE_DEADLINE = 5.0
_INVOKE = "function (method, ...args) { return this[method](...args) }"
# The browser compiles a script for each argument, so plain values travel as one.
_INVOKE_PACKED = "function (call) { return this[call.method](...call.args) }"


class ScriptError(InternalError):
    """A page script of ours threw. It is not a `CdpError`, so that it is never taken for a page that is gone."""


class NotInstalled(CdpError):
    """The bundle does not run in this document: it is not the app's, or may run no scripts."""


@dataclass(frozen=True)
class Handle:
    """An object that stays in the page. As an argument it arrives as that object."""

    object_id: str


@dataclass(frozen=True)
class Bridge:
    """A bundle's `api` in one world of one document. Calls raise `Rejected` once that document is gone."""

    session: Session
    context_id: int
    object_id: str

    @classmethod
    async def install(cls, session: Session, context_id: int, name: str, config: Json) -> "Bridge":
        return await cls.returned_by(session, context_id, bundle(name), config)

    @classmethod
    async def returned_by(cls, session: Session, context_id: int, function: str, *args: Any) -> "Bridge":
        command = Runtime.CallFunctionOn(
            function_declaration=function, execution_context_id=context_id, arguments=_arguments(args)
        )
        if not (object_id := _result(await session.send(command, timeout=PAGE_DEADLINE)).object_id):
            raise NotInstalled("the script does not run on this page")
        return cls(session, context_id, object_id)

    def release(self, handle: Handle) -> None:
        self.session.send(Runtime.ReleaseObject(object_id=handle.object_id))

    def _send(
        self, method: str, args: tuple[Any, ...], by_value: bool, timeout: float, on_reply: Any = None
    ) -> "asyncio.Future[Runtime.CallFunctionOnResult]":
        packed = not any(isinstance(arg, Handle) for arg in args)
        command = Runtime.CallFunctionOn(
            function_declaration=_INVOKE_PACKED if packed else _INVOKE,
            object_id=self.object_id,
            arguments=_arguments(({"method": method, "args": args},) if packed else (method, *args)),
            return_by_value=by_value,
            await_promise=True,
        )
        return self.session.send(command, timeout=timeout, on_reply=on_reply)


class PageCall(Generic[P, R]):
    """A function of a bundle's `api`, with the types of its arguments and of its result.

    Declare it as `SCROLL = PageCall[[int, float], Scrolled | None]("scroll")`, and call it as
    `await SCROLL(bridge, 7, 0.5)`. A result declared as `Handle | None` stays in the page.
    """

    __orig_class__: Any

    def __init__(self, name: str) -> None:
        self.name = name

    @cached_property
    def _declared(self) -> tuple[Any, bool]:
        """The type of the result, and whether it comes by value."""
        declared = get_args(self.__orig_class__)[1]
        return declared, Handle not in get_args(declared)

    async def __call__(self, bridge: Bridge, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await self.within(PAGE_DEADLINE, bridge, *args, **kwargs)

    async def within(self, seconds: float, bridge: Bridge, /, *args: P.args, **kwargs: P.kwargs) -> R:
        declared, by_value = self._declared
        remote = _result(await bridge._send(self.name, args, by_value, seconds))
        handle = remote.object_id and {"object_id": remote.object_id}
        try:
            result: R = msgspec.convert(remote.value if by_value else handle, declared)
        except msgspec.ValidationError as error:
            raise ScriptError(f"{self.name} gave what it does not declare: {error}") from None
        return result

    def notify(self, bridge: Bridge, /, *args: P.args, **kwargs: P.kwargs) -> None:
        """Call without waiting for the result. If the script throws, that is reported as a bug of ours."""
        bridge._send(self.name, args, True, PAGE_DEADLINE, on_reply=_result)


def _arguments(args: tuple[Any, ...]) -> list[Runtime.CallArgument]:
    passed = Runtime.CallArgument
    return [passed(object_id=arg.object_id) if isinstance(arg, Handle) else passed(value=arg) for arg in args]


def _result(reply: Runtime.CallFunctionOnResult) -> Runtime.RemoteObject:
    if details := reply.exception_details:
        raise ScriptError((details.exception and details.exception.description) or details.text)
    return reply.result
