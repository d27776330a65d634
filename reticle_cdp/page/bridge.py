"""Calls into a bundle that runs in a page. Arguments travel as values, never as source text."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar, get_args

import msgspec

from ..cdp.connection import CdpError, Session
from ..model.errors import InternalError
from ..model.wire import Json
from .bundles import bundle

P = ParamSpec("P")
R = TypeVar("R")

PAGE_DEADLINE = 5.0
_INVOKE = "function (method, ...args) { return this[method](...args) }"


class ScriptError(InternalError):
    """A page script of ours threw. It is no `CdpError`, so that nothing takes it for a page that is gone or quiet."""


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
        params = {"functionDeclaration": function, "executionContextId": context_id, "arguments": _arguments(args)}
        remote = await _result(session.send("Runtime.callFunctionOn", params, timeout=PAGE_DEADLINE))
        if "objectId" not in remote:
            raise NotInstalled("the script does not run on this page")
        return cls(session, context_id, remote["objectId"])

    async def call(self, method: str, *args: Any, timeout: float = PAGE_DEADLINE) -> Any:
        """The method's result as JSON, once its promise, if any, has settled."""
        return (await _result(self._send(method, args, True, timeout))).get("value")

    async def handle(self, method: str, *args: Any) -> Handle | None:
        remote = await _result(self._send(method, args, False, PAGE_DEADLINE))
        return Handle(remote["objectId"]) if "objectId" in remote else None

    def notify(self, method: str, *args: Any) -> None:
        """Call without waiting, where nothing turns on the outcome."""
        self._send(method, args, True, PAGE_DEADLINE)

    def release(self, handle: Handle) -> None:
        self.session.send("Runtime.releaseObject", {"objectId": handle.object_id})

    def _send(self, method: str, args: tuple[Any, ...], by_value: bool, timeout: float) -> "asyncio.Future[Json]":
        params = {
            "functionDeclaration": _INVOKE,
            "objectId": self.object_id,
            "arguments": _arguments((method, *args)),
            "returnByValue": by_value,
            "awaitPromise": True,
        }
        return self.session.send("Runtime.callFunctionOn", params, timeout=timeout)


class PageCall(Generic[P, R]):
    """A function of a bundle's `api`, with the types of its arguments and of its result.

    Declare it as `SCROLL = PageCall[[int, float], Scrolled | None]("scroll")`, and call it as
    `await SCROLL(bridge, 7, 0.5)`. A result declared as `Handle | None` stays in the page.
    """

    __orig_class__: Any

    def __init__(self, name: str) -> None:
        self.name = name

    async def __call__(self, bridge: Bridge, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await self.within(PAGE_DEADLINE, bridge, *args, **kwargs)

    async def within(self, seconds: float, bridge: Bridge, /, *args: P.args, **kwargs: P.kwargs) -> R:
        declared = get_args(self.__orig_class__)[1]
        by_value = Handle not in get_args(declared)
        remote = await _result(bridge._send(self.name, args, by_value, seconds))
        handle = {"object_id": remote["objectId"]} if "objectId" in remote else None
        try:
            result: R = msgspec.convert(remote.get("value") if by_value else handle, declared)
        except msgspec.ValidationError as error:
            raise ScriptError(f"{self.name} gave what it does not declare: {error}") from None
        return result

    def notify(self, bridge: Bridge, /, *args: P.args, **kwargs: P.kwargs) -> None:
        """Call without waiting, where nothing turns on the outcome."""
        bridge._send(self.name, args, True, PAGE_DEADLINE)


def _arguments(args: tuple[Any, ...]) -> list[Json]:
    return [{"objectId": arg.object_id} if isinstance(arg, Handle) else {"value": arg} for arg in args]


async def _result(pending: Awaitable[Json]) -> Json:
    reply = await pending
    if details := reply.get("exceptionDetails"):
        raise ScriptError(details.get("exception", {}).get("description", details["text"]))
    remote: Json = reply["result"]
    return remote
