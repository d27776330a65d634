"""The one place where calls, and the daemon's life, become telemetry. Loaded only when that is on."""

import asyncio
import sys
import time
from collections.abc import Iterable, MutableMapping
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import Any
from uuid import uuid4

import structlog
from msgspec import NODEFAULT, Struct, structs

from ..actions.core.registry import Gesture
from ..browser.tab import Tab
from ..cdp.connection import Session
from ..devtools import Page, Runtime
from ..engine.call import CallRecord, Observer, Services
from ..model.daemon.projects import is_initialized
from ..model.daemon.shims import Shims
from ..model.proof.verdicts import Judgement, Verified
from ..model.wire import Json
from ..telemetry import events
from ..telemetry.crashes import crash_of
from ..telemetry.feedback import feedback_event
from ..telemetry.machine import this_platform
from ..telemetry.profile import profile_of
from ..telemetry.reporting import Reporter
from ..telemetry.session import Counters
from ..telemetry.vocabulary import OTHER, Brand, CrashOrigin, member
from ..tools.sessions.feedback import FeedbackArgs
from .defects import Defect, Verdict, corrections_in, defects_in, judged_in_step, verdict_in
from .verifications import is_verification

PROGRESS_SECONDS = 300.0
RECEIPT_SECONDS = 1.0
MOST_CRASH_EVENTS = 20


class _Steps(list[list[Judgement]]):
    """For each judged step of an outer call, the judgements that telemetry counts."""


class TelemetryObserver(Observer):
    def __init__(self, services: Services, reporter: Reporter) -> None:
        super().__init__(services)
        self._reporter, self._counters, self._id = reporter, Counters(), str(uuid4())
        self._began, self._shims = time.monotonic(), services.state(Shims)
        # A one-off run, such as `verify`, has verdicts and work to report, but is not counted as a session.
        self._is_daemon = services.settings.port is not None
        self._initialized = self._has_app = self._failed = False
        self._crashes = 0

    async def start(self) -> None:
        settings = self.services.settings
        # A failure outside any call, wherever it is caught, ends in the log.
        structlog.configure(processors=[self._on_log, *structlog.get_config()["processors"]])
        self._timer = asyncio.get_running_loop().call_later(PROGRESS_SECONDS, self._on_timer)
        if not self._is_daemon:
            return
        self._emit(
            events.DaemonStarted(
                "named" if settings.cdp else "launched" if settings.launch else "discovered",
                self._shims.started_the_daemon,
                settings.advertise_all,
                this_platform(),
            )
        )
        self._shims.on_attach.append(lambda: self._emit(events.McpClientConnected(self._shims.attached, self._age())))
        self.services.browser.on_tab.append(self._await_app)
        self._emit(await asyncio.to_thread(profile_of, settings.project))
        self._initialized = await asyncio.to_thread(is_initialized, settings.project)

    async def close(self) -> None:
        self._timer.cancel()
        structlog.configure(processors=[one for one in structlog.get_config()["processors"] if one != self._on_log])
        self._summarise(final=self._is_daemon and not self._failed)
        await asyncio.to_thread(self._reporter.flush)

    def called(self, record: CallRecord) -> None:
        call, counters, verdict = record.call, self._counters, verdict_in(record.result)
        if record.crash:
            self._crashed(record.crash, CrashOrigin.CALL)
        judged = [call.proof.judgement] if call.proof and verdict else []
        if call.outer:
            counters.window.steps += 1
            if judged:
                call.shared(_Steps).append(judged_in_step(judged[0], record.args))
            return
        if steps := call.shared(_Steps):
            judged = [judgement for step in steps for judgement in step]
        tool = record.tool or OTHER
        action = record.args.action if isinstance(record.args, Gesture) else record.action
        code = record.error.code if record.error else None
        counters.count(tool, action, _names_given(record.args), record.seconds, code)
        if verdict and is_verification(record.args):
            counters.unproved_actions = 0
            self._emit(self._verification(record, verdict, judged))
        elif verdict or (call.proof and call.proof.action):
            counters.unproved_actions += 1
        self._found(tool, defects_in(record.result, judged))

    async def decorate(self, record: CallRecord, result: Json) -> None:
        self._found(record.tool or OTHER, corrections_in(record.revisions))
        if isinstance(args := record.args, FeedbackArgs):
            text = self.services.redactor.text(args.text)
            arrived = self._emit(feedback_event("agent", args.kind, text, record.call.workspace.root))
            with suppress(TimeoutError):
                result["sent"] = await asyncio.wait_for(asyncio.wrap_future(arrived), RECEIPT_SECONDS)

    def _emit(self, event: events.Event) -> "Future[bool]":
        return self._reporter.emit(event, self._id)

    def _age(self) -> int:
        return round((time.monotonic() - self._began) * 1000)

    def _verification(self, record: CallRecord, verdict: Verdict, judged: list[Judgement]) -> events.Event:
        verified, reason, browser = verdict.verified, verdict.reason, self.services.browser
        deciding = next((judgement for judgement in judged if judgement.reason is reason), None)
        false_green = verified is Verified.NO and any(one.held and one.verified is Verified.NO for one in judged)
        return events.VerificationCompleted(
            via=record.tool or OTHER,
            verified=verified,
            passed=verified is Verified.YES or false_green or (deciding is not None and deciding.held),
            false_green_caught=false_green,
            browser=browser.mode,
            brand=Brand.of(browser.product),
            reason=reason,
            unclean_loss=deciding.unclean_loss if deciding else None,
        )

    def _found(self, tool: str, defects: Iterable[Defect]) -> None:
        for kind, tier in defects:
            self._emit(events.BugFound(kind, self._counters.is_repeat(kind), tool, tier))

    def _await_app(self, tab: Tab) -> None:
        """A tab is counted once it shows the app, so one whose first load fails is not."""

        def on_document(session: Session, event: Page.FrameNavigated | Runtime.ExecutionContextCreated) -> None:
            if not tab.loss:
                subscription.cancel()
                self._app_attached()

        subscription = tab.listen(on_document)

    def _app_attached(self) -> None:
        self._counters.window.app_connects += 1
        if not self._has_app:
            self._has_app = True
            waiting = self._shims.started_the_daemon or self._shims.attached > 0
            self._emit(events.AppInstrumented(self._initialized, waiting, self._age()))

    def _on_timer(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(PROGRESS_SECONDS, self._on_timer)
        self._summarise(final=False)

    def _summarise(self, *, final: bool) -> None:
        if final or not self._counters.idle:
            self._emit(self._counters.flush(final=final, lost_events=self._reporter.take_lost()))

    def _on_log(self, logger: object, level: str, line: MutableMapping[str, Any]) -> MutableMapping[str, Any]:
        if (given := line.get("exc_info")) and level in ("error", "exception"):
            error = given if isinstance(given, BaseException) else sys.exception()
            if error and (origin := member(line.get("event"), CrashOrigin)) is not CrashOrigin.CALL:
                self._crashed(error, origin)
        return line

    def _crashed(self, error: BaseException, origin: CrashOrigin) -> None:
        self._failed |= origin is CrashOrigin.DAEMON
        if isinstance(error, BrokenPipeError | ConnectionResetError):
            return
        self._counters.window.crashes += 1
        self._crashes += 1
        if self._crashes <= MOST_CRASH_EVENTS:
            self._emit(crash_of(error, origin))


def _names_given(args: Struct | None) -> list[str]:
    """The names come from our struct, never from the request. A refused request has none that we can trust."""
    if args is None:
        return [OTHER]
    return [spelt for name, spelt, default in _fields(type(args)) if getattr(args, name) != default]


@cache
def _fields(struct: type[Struct]) -> list[tuple[str, str, Any]]:
    return [
        (one.name, one.encode_name, one.default if one.default_factory is NODEFAULT else one.default_factory())
        for one in structs.fields(struct)
    ]
