"""The HTTP routes, and the one middleware that guards them and shapes every error."""

import asyncio
import os
import time
from dataclasses import replace
from typing import Any, Protocol

import msgspec
import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from ..model.daemon.contract import DaemonFacts, Reach
from ..model.daemon.headers import (
    COMMAND_ROUTE,
    HOLD_ROUTE,
    MAX_BODY,
    NEAREST_PROJECT_HEADER,
    STOP_ROUTE,
)
from ..model.daemon.settings import Caller, Settings
from ..model.errors import Code, ReticleError
from ..model.version import VERSION
from ..model.wire import Json, decode
from . import plain_text
from .guards import Guard
from .lifetime import Lifetime
from .messages import HEADERS, caller_of, read_json, refuse, respond

log = structlog.get_logger()


class Dispatch(Protocol):
    """What the routes need of the dispatcher."""

    async def call(self, name: str, raw_args: Any, /, caller: Caller) -> Json: ...
    async def verify(self, raw_body: Any, caller: Caller, /) -> Json: ...
    async def target_called(self, words: str, args: Json, caller: Caller, /) -> Json: ...
    def tools(self) -> list[Json]: ...
    def status(self) -> Json: ...
    def openapi(self) -> Json: ...


class Routes:
    def __init__(self, dispatch: Dispatch, settings: Settings, lifetime: Lifetime) -> None:
        assert settings.port and settings.token
        self._dispatch, self._settings, self._lifetime = dispatch, settings, lifetime
        self._port, self._guard = settings.port, Guard(settings.port, settings.token)
        self._started = time.monotonic()

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._answer], client_max_size=MAX_BODY)
        app.router.add_post("/tools/{name}", self._call)
        app.router.add_get("/tools", self._tools)
        app.router.add_post("/verify", self._verify)
        app.router.add_get("/health", self._health)
        app.router.add_get("/status", self._status)
        app.router.add_get("/openapi.json", self._openapi)
        app.router.add_get(HOLD_ROUTE, self._hold, allow_head=False)
        app.router.add_post(COMMAND_ROUTE, self._command)
        app.router.add_post(STOP_ROUTE, self._stop)
        return app

    @web.middleware
    async def _answer(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await self._admit(request, handler)
        except ReticleError as error:
            return refuse(error)
        except web.HTTPMethodNotAllowed as error:
            allowed = ", ".join(sorted(error.allowed_methods))
            wrong = ReticleError(Code.METHOD_NOT_ALLOWED, f"This route takes no {request.method}.", f"Use {allowed}.")
            return refuse(wrong, {"Allow": allowed})
        except web.HTTPNotFound:
            return refuse(ReticleError(Code.UNKNOWN_ROUTE, "There is no such route.", "GET /openapi.json lists them."))
        except (asyncio.CancelledError, ConnectionResetError, BrokenPipeError):
            if request.path != HOLD_ROUTE and not self._lifetime.stopping.is_set():
                log.info("client_disconnected", route=_route_of(request))
            raise asyncio.CancelledError from None
        except Exception:
            log.exception("request_failed", route=_route_of(request))
            return refuse(
                ReticleError(Code.INTERNAL, "The daemon hit a bug.", "Try again, and report it with the log.")
            )

    async def _admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._guard.check_source(request)
        if request.path != "/health":
            self._guard.check_token(request)
        if request.path == STOP_ROUTE:
            return await handler(request)
        if self._lifetime.stopping.is_set():
            raise ReticleError(Code.NO_DAEMON, "The daemon is stopping.", "Start it again with `reticle-cdp serve`.")
        if request.path == "/health":
            return await handler(request)
        with self._lifetime.in_use():
            return await handler(request)

    async def _call(self, request: web.Request) -> web.Response:
        arguments = await read_json(request)
        return respond(await self._dispatch.call(request.match_info["name"], arguments, caller=self._caller(request)))

    async def _command(self, request: web.Request) -> web.Response:
        command, caller = decode(await read_json(request), plain_text.Command), self._caller(request)
        self._lifetime.expect_another_command()
        try:
            if command.control:
                command.args["target"] = await self._dispatch.target_called(command.control, command.args, caller)
            return respond(plain_text.of_result(command, await self._dispatch.call(command.tool, command.args, caller)))
        except ReticleError as error:
            return respond(plain_text.of_refusal(command, error))

    def _caller(self, request: web.Request) -> Caller:
        caller = caller_of(request, started_by_hand=not self._lifetime.exits_when_idle)
        from_a_shell = request.path == COMMAND_ROUTE or NEAREST_PROJECT_HEADER in request.headers
        # Commands have no client name, and those of two projects must not drive each other's tab.
        if from_a_shell and caller.project not in (None, self._settings.project):
            return replace(caller, client=f"shell {caller.project!a}")
        return caller

    async def _verify(self, request: web.Request) -> web.Response:
        return respond(await self._dispatch.verify(await read_json(request), caller_of(request)))

    async def _tools(self, request: web.Request) -> web.Response:
        return respond({"tools": self._dispatch.tools()})

    async def _health(self, request: web.Request) -> web.Response:
        return respond({"ok": True, "version": VERSION})

    async def _openapi(self, request: web.Request) -> web.Response:
        return respond(self._dispatch.openapi())

    async def _status(self, request: web.Request) -> web.Response:
        facts = DaemonFacts(
            version=VERSION,
            pid=os.getpid(),
            port=self._port,
            project=str(self._settings.project),
            uptime_ms=round((time.monotonic() - self._started) * 1000),
            shims=self._lifetime.shims.attached,
            exits_when_idle=self._lifetime.exits_when_idle,
            reach=Reach.of(self._settings),
        )
        return respond({"daemon": msgspec.to_builtins(facts), **self._dispatch.status()})

    async def _hold(self, request: web.Request) -> web.StreamResponse:
        stream = web.StreamResponse(headers=HEADERS)
        shims = self._lifetime.shims
        shims.attached += 1
        try:
            for announce in shims.on_attach:
                announce()
            await stream.prepare(request)
            await self._lifetime.stopping.wait()
            # A reply that ends in good order tells the shim that this is no crash.
            await stream.write_eof()
        finally:
            shims.attached -= 1
        return stream

    async def _stop(self, request: web.Request) -> web.Response:
        self._lifetime.stop("request")
        await self._lifetime.stopped.wait()
        return respond({"stopped": True})


def _route_of(request: web.Request) -> str | None:
    """The route's pattern: the path itself is the caller's text."""
    resource = request.match_info.route.resource
    return resource.canonical if resource else None
