"""Resolve the name, decode, find the tab, lock it, check for a pause, run, record; then, once, decorate and mask."""

import asyncio
import math
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import replace
from typing import Any

import msgspec
import structlog

from ..browser.tab import Tab
from ..cdp.connection import CdpError, NoReply
from ..engine.arguments import ActArgs, StepArgs
from ..engine.call import Call, CallRecord, Halted, Observer, Services
from ..engine.proving.revising import take_revisions
from ..engine.proving.waking import awake
from ..model.errors import Code, ReticleError, bad_arguments
from ..model.wire import Json, check_nesting, decode
from ..tools.discovery import RUN, RunArgs
from ..tools.driving.act import StepsArgs
from ..tools.operation import PREFIX, USUAL_LIMIT, Needs, Operation
from ..tools.reading.look import FindArgs, PageArgs
from ..tools.reading.observe import ConsoleArgs, EventsArgs, NetworkArgs
from ..tools.registry import Entry, registry
from .sizing import cost, fit

# A handler should stop by itself at the call's deadline. If it has not, it is cancelled this much later.
OVERRUN_SECONDS = 8.0
HIDDEN = "The tab is hidden, so the browser slows it between actions."

log = structlog.get_logger()


class Pipeline:
    def __init__(self, services: Services, observers: list[Observer]) -> None:
        self._services, self._observers = services, observers

    async def outer(self, call: Call, target: str | Operation, raw: Any) -> Json:
        record, redactor = CallRecord(call), self._services.redactor
        try:
            with self._recording(record):
                entry, operation, session_id = self._decode(record, target, raw)
                await self._run(record, operation, session_id)
        except ReticleError as error:
            control = (await self._delivered(record)).get("control")
            raise ReticleError(error.code, redactor.text(error.error), error.recovery, control) from None
        result: Json = msgspec.to_builtins(record.result, enc_hook=str)
        raised = (_limit_in(record.args) or 0) > USUAL_LIMIT
        image = result.pop("image", None)
        await self._decorate(record, entry, operation, result)
        # Masked before it is cut, while each secret is still whole.
        result = dict(redactor.value(result)) | await self._delivered(record)
        result = fit(result) if operation.bounded and not raised else result
        return result | ({"cost": cost(result)} if operation.costed else {}) | ({"image": image} if image else {})

    async def step(self, outer: Call, args: StepArgs) -> CallRecord:
        """A call that another makes. Its result is neither decorated nor masked."""
        operation = registry().taking(args)
        call = replace(outer, outer=outer, proof=None)
        record = CallRecord(call, PREFIX + operation.tool, operation.action, operation.drives, args)
        with self._recording(record):
            await self._run(record, operation, None)
        return record

    async def _run(self, record: CallRecord, operation: Operation, session_id: str | None) -> None:
        call = record.call
        try:
            async with asyncio.timeout_at(None if math.isinf(call.deadline) else call.deadline + OVERRUN_SECONDS):
                await self._find_session(call, operation, session_id)
                record.result = await self._execute(record, operation)
        except Halted as halt:
            record.halted, record.result = True, halt.result
            if call.outer:
                raise

    @contextmanager
    def _recording(self, record: CallRecord) -> Iterator[None]:
        """Turns any failure into a `ReticleError`, and tells the observers how the call ended."""
        loop = asyncio.get_running_loop()
        began = loop.time()
        try:
            yield
        except Halted:
            raise
        except Exception as error:
            record.error = _as_refusal(error, record.call.session)
            if record.error.code is Code.INTERNAL and record.error is not error:
                record.crash = error
                log.exception("call_failed", tool=record.tool)
            raise record.error from None
        finally:
            record.seconds = loop.time() - began
            for observer in self._observers:
                try:
                    observer.called(record)
                except Exception:
                    log.exception("observer_failed", observer=type(observer).__name__)

    def _decode(self, record: CallRecord, target: str | Operation, raw: Any) -> tuple[Entry, Operation, str | None]:
        entry = registry().find(target) if isinstance(target, str) else Entry(PREFIX + target.tool, "", (target,))
        record.tool = PREFIX + entry.operations[0].tool
        if not isinstance(raw, dict):
            raise bad_arguments("The arguments must be a JSON object.")
        check_nesting(raw)
        session_id, rest = raw.get("sessionId"), {key: value for key, value in raw.items() if key != "sessionId"}
        if not isinstance(session_id, str | None):
            raise bad_arguments("`sessionId` must be a string.")
        operation, rest = entry.select(rest)
        if operation is RUN:
            named = decode(rest, RunArgs)
            return self._decode(record, named.tool, {"sessionId": session_id, **(named.args or {})})
        record.action, record.drives = operation.action or operation.selected_by, operation.drives
        record.args = decode(rest, operation.args)
        return entry, operation, session_id

    async def _find_session(self, call: Call, operation: Operation, session_id: str | None) -> None:
        browser, clients = self._services.browser, self._services.clients
        if call.outer is None and operation.needs is not Needs.NOTHING:
            try:
                if not browser.connected:
                    await browser.connect(may_launch=False)
                call.session = (
                    clients.named(call.caller.client, session_id) if session_id else clients.implied(call.caller.client)
                )
            except ReticleError as error:
                # With several sessions and none named, a drive that could go to any of them goes to none.
                unclear = error.code is Code.AMBIGUOUS_SESSION and operation.drives
                if operation.needs is not Needs.MAYBE_TAB or session_id or unclear:
                    raise
        if call.session and operation.needs is not Needs.NOTHING and not call.session.closed:
            await call.session.ready()

    async def _execute(self, record: CallRecord, operation: Operation) -> Any:
        call = record.call
        tab = call.session if operation.needs is not Needs.NOTHING else None
        takes_lock = tab is not None and operation.drives and tab not in call.locked
        async with AsyncExitStack() as stack:
            if tab and takes_lock:
                await stack.enter_async_context(tab.drive_lock)
                call.locked |= {tab}
            for observer in self._observers:
                await observer.admit(record)
            if tab and takes_lock:
                if tab.hidden and isinstance(record.args, ActArgs | StepsArgs) and record.args.refuse_when_throttled:
                    raise ReticleError(
                        Code.THROTTLED, "The tab is hidden.", "Bring it to the front, or leave out refuseWhenThrottled."
                    )
                stack.enter_context(tab.dialogs.answering())
                await stack.enter_async_context(awake(tab))
            # A page that failed to load can still be observed, since its journal holds the reason.
            if tab and operation.needs is Needs.PAGE and not (tab.tree.failed_url and operation.tool == "observe"):
                tab.require_present()
            assert operation.handler is not None
            return await operation.handler(call, record.args)

    async def _decorate(self, record: CallRecord, entry: Entry, operation: Operation, result: Json) -> None:
        if entry.retired and not (self._services.settings.advertise_all and operation.among_thirty):
            result["replacedBy"] = {"tool": PREFIX + operation.tool} | (
                {"action": operation.action} if operation.action else {}
            )
        if (tab := record.call.session) and not tab.closed and tab.hidden:
            result["warning"] = " ".join(filter(None, [result.get("warning"), HIDDEN]))
        record.revisions = await take_revisions(record.call)
        if record.revisions:
            result["revised"] = msgspec.to_builtins(record.revisions)
        for observer in self._observers:
            await observer.decorate(record, result)

    async def _delivered(self, record: CallRecord) -> Json:
        return {key: value for observer in self._observers for key, value in (await observer.deliver(record)).items()}


def _limit_in(args: object) -> int | None:
    if isinstance(args, EventsArgs):
        return args.max_events
    return args.limit if isinstance(args, PageArgs | FindArgs | NetworkArgs | ConsoleArgs) else None


def _as_refusal(error: Exception, tab: Tab | None) -> ReticleError:
    if isinstance(error, ReticleError):
        return error
    if isinstance(error, CdpError) and tab:
        try:
            tab.require_present()
        except ReticleError as absence:
            return absence
    if isinstance(error, NoReply | TimeoutError):
        return ReticleError(
            Code.PAGE_UNRESPONSIVE,
            "The page did not answer in time.",
            "Wait for it, or reload it with reticle_navigate.",
        )
    if isinstance(error, CdpError):
        return ReticleError(
            Code.PAGE_CHANGED,
            f"The browser could not do that just now: {error!s:.200}.",
            "Look at the page, and try again.",
        )
    return ReticleError(
        Code.INTERNAL,
        f"A fault of ours: {type(error).__name__}.",
        "Try again, and report it with the daemon's log if it lasts.",
    )
