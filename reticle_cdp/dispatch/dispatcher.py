"""The daemon's life, and the way in for every call."""

import asyncio
from dataclasses import replace
from typing import Any, Self

import msgspec
import structlog
from yarl import URL

from .. import telemetry
from ..actions.core.flow_steps import check_step
from ..browser.browser import Browser
from ..browser.storage.seeding import Seed
from ..cdp.versions import BrowserTooOld
from ..engine.arguments import NavigateArgs, VerifyBody
from ..engine.call import Call, Services
from ..engine.clients import Clients
from ..engine.flows.suite import SuiteOptions, SuiteRun
from ..model.daemon.contract import address_of
from ..model.daemon.settings import Caller, Settings
from ..model.errors import ReticleError
from ..model.wire import Json
from ..tools.flows.runs import RunAnswer, run_requested
from ..tools.registry import registry
from ..tools.schemas import listing
from ..tools.sessions.listing import describe_session
from ..workspace.project import Workspace
from .commands import target_called
from .last_verdicts import LastVerdicts
from .openapi import openapi
from .pipeline import Pipeline
from .tracing import Tracing

RECONNECT_SECONDS = 1.0
ANONYMOUS = Caller()

log = structlog.get_logger()


class Dispatcher:
    def __init__(self, settings: Settings) -> None:
        browser = Browser(settings)
        self.services = Services(settings, browser, Clients(browser))
        self._observers = [observer(self.services) for observer in registry().observers]
        self._observers.append(LastVerdicts(self.services))
        if reporter := telemetry.reporter():
            from .reporting import TelemetryObserver

            self._observers.append(TelemetryObserver(self.services, reporter))
        if settings.trace:
            self._observers.append(Tracing(self.services, settings.trace))
        self._pipeline = Pipeline(self.services, self._observers)
        self._keeper: asyncio.Task[None] | None = None
        self._driven = asyncio.Event()

    async def __aenter__(self) -> Self:
        for observer in self._observers:
            await observer.start()
        self._keeper = asyncio.create_task(self._keep_connected())
        return self

    async def __aexit__(self, *exception: object) -> None:
        if self._keeper:
            self._keeper.cancel()
            await asyncio.wait([self._keeper])
        try:
            await asyncio.gather(*(observer.close() for observer in self._observers))
        finally:
            await self.services.browser.close()

    async def call(self, name: str, args: Any, caller: Caller = ANONYMOUS, login: Seed | None = None) -> Json:
        await self._driven.wait()
        await self.services.browser.give_way()
        return await self._pipeline.outer(self._new_call(caller, login), name, args)

    async def verify(self, body: Any, caller: Caller = ANONYMOUS) -> Json:
        await self._driven.wait()
        return await self._pipeline.outer(self._new_call(caller), registry().routes["/verify"], body)

    async def run_suite(self, body: Json, options: SuiteOptions, login: Seed | None = None) -> SuiteRun:
        """`POST /verify` for a command in this process, which can give more than JSON and gets the screenshots."""
        runs = []

        async def handler(call: Call, args: VerifyBody) -> RunAnswer:
            runs.append(await run_requested(call, args, options))
            return RunAnswer(runs[0].run, runs[0].warning)

        await self._driven.wait()
        operation = replace(registry().routes["/verify"], handler=handler)
        await self._pipeline.outer(self._new_call(ANONYMOUS, login), operation, body)
        return runs[0]

    async def target_called(self, words: str, args: Json, caller: Caller) -> Json:
        return await target_called(words, args, self.services, caller.client)

    def tools(self) -> list[Json]:
        thirty = self.services.settings.advertise_all
        return [listing(entry, full=thirty) for entry in registry().advertised(thirty)]

    def status(self) -> Json:
        browser = self.services.browser
        facts = {}
        if browser.connected:
            facts = {"product": browser.product, "mode": browser.mode, "address": _address(browser)}
        elif approval := browser.chooser.approval:
            facts = {"approval": approval}
        sessions = msgspec.to_builtins(list(map(describe_session, browser.sessions())))
        launched = browser.connected and browser.mode != "attached"
        return {
            "browser": {"connected": browser.connected, "launched": launched, **facts},
            "sessions": self.services.redactor.value(sessions),
        }

    def openapi(self) -> Json:
        return openapi()

    def _new_call(self, caller: Caller, login: Seed | None = None) -> Call:
        workspace = Workspace(caller.project or self.services.settings.project, check_step)
        deadline = asyncio.get_running_loop().time() + caller.seconds
        return Call(self.services, caller, workspace, deadline, self._pipeline.step, login)

    async def _keep_connected(self) -> None:
        """Connects at once, so that tabs are watched before the first call. A browser named by --cdp is reconnected."""
        settings, browser = self.services.settings, self.services.browser
        try:
            if settings.drive:
                await self._open(settings.drive)
        except ReticleError as error:
            log.warning("drive_failed", error=error.error)
        finally:
            self._driven.set()
        while True:
            try:
                await browser.connect(may_launch=False)
            except BrowserTooOld as refusal:
                log.warning("browser_refused", error=refusal.error)
                # It would be refused every second. Only a call tries it again.
                while settings.cdp and not browser.connected:  # noqa: ASYNC110
                    await asyncio.sleep(RECONNECT_SECONDS)
            except ReticleError:
                pass
            # A discovered browser may ask the person at each attempt, and one that we launched was closed on purpose.
            if not settings.cdp:
                return
            await asyncio.sleep(RECONNECT_SECONDS)

    async def _open(self, url: str) -> None:
        browser = self.services.browser
        await browser.connect(may_launch=True)
        if not any(tab.url.rstrip("/") == url.rstrip("/") for tab in browser.sessions()):
            await self._new_call(ANONYMOUS).navigate(NavigateArgs(url=url))


def _address(browser: Browser) -> str | None:
    """The `host:port` at the other end, spelt as a shim spells its --cdp."""
    peer = browser.connection.peer
    return address_of(str(URL.build(scheme="ws", host=peer[0], port=peer[1]))) if peer else None
