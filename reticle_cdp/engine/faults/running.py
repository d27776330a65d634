"""One run of an action or a load in a sealed copy of the session, with its screens recorded as time is skipped."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import replace

from ... import protocols
from ...actions.core import running
from ...actions.core.registry import Gesture
from ...browser.dom.refs import Located
from ...browser.dom.screens import Sight, read_screen
from ...browser.frame import Document
from ...browser.screenshots import capture
from ...browser.sealing.intercepting import Intercepted
from ...browser.sealing.replies import shape_of
from ...browser.utility import unless_gone
from ...capture.window import Window
from ...cdp.connection import CdpError
from ...model.errors import Code, ReticleError
from ...model.page.actions import Dialog
from ...model.proof.events import Request
from ...model.proof.records import LOAD_JOB
from ...model.screens import Screen, Take, with_dialogs
from ...page.bridge import PageCall
from ...verdict.settling import NAVIGATION_LAG, Terms
from ..call import Call
from ..proving.preparing import arm
from ..proving.settling import ask_page
from ..proving.waking import jobs
from ..returning import CannotReturn, Copy, Standing, blank_copy, return_to

HORIZON_SECONDS = 30.0
"""How far the page's time is skipped. Three retries with the usual back-off take 7 seconds."""
# While a real request is open, the page's time passes in steps of this length, no faster than real time.
REAL_STEP = 0.05
# A state that is gone sooner than this is not perceived.
LASTING_SECONDS = 0.2
REPLY_SECONDS, BODY_SECONDS = 15.0, 1.0
# Messages to and from a worker or a frame cannot be seen on their way.
UNSEEN_SECONDS = 0.25
AIM_SECONDS = 3.0
MOST_LAST_LOOKS = 3
MOST_AT_ONCE = min(4, os.cpu_count() or 1)
_AWAITED = ("Fetch", "XHR", "Document", "Script", "Stylesheet")


class _Skipped(Struct):
    ms: float
    changed: bool
    sent: bool


_SKIP_TIMERS = PageCall[[float, int], _Skipped]("skipTimers")


class Untried(Exception):
    """Its text is a sentence that says why the run shows nothing."""


@dataclass(frozen=True)
class Subject:
    """What is tried."""

    call: Call
    standing: Standing
    gesture: Gesture | None
    """With no ref in it. None for the page's load."""
    claimed: tuple[str, ...] = ()
    """The texts that the claim takes for success."""


class Run:
    def __init__(self, subject: Subject, copy: Copy) -> None:
        self.tab, self.seal, self.call = copy.tab, copy.seal, copy.call
        self.window = Window(self.tab.journal.cursor, frozenset({LOAD_JOB}))
        self.taken: list[Intercepted] = []
        """The requests that were tried."""
        self.held: list[Intercepted] = []
        self.failures = 0
        self.at = 0.0
        self.in_form = False
        self.picture: bytes | None = None
        self._subject, self._copy = subject, copy
        self._before, self._screens, self._pictured = Screen(), list[Screen](), Screen()
        self._control: Located | None = None
        self.dialogs: list[Dialog] = []
        self._acted_at = 0.0
        ledger = subject.call.tab.journal.ledger
        self._long_polls = {shape_of(r) for r in ledger.since(0) if r.ending is None and r.method == "GET"}

    @property
    def take(self) -> Take:
        return Take(self._before, tuple(self._screens))

    async def intercept(
        self, picks: Callable[[Intercepted], bool], treat: Callable[[Intercepted], None], *reads: Request
    ) -> None:
        """From now on, `treat` has the requests that `picks` names. `reads` are those of them that are not writes."""

        def takes(one: Intercepted) -> bool:
            if picked := one.request.resource_type in ("Fetch", "XHR") and picks(one):
                self.taken.append(one)
                treat(one)
            return picked

        self.seal.takes = takes
        await self.seal.interceptor.go_ahead_of_service_worker(*reads)

    async def begin(self, gesture: Gesture | None = None) -> None:
        """Do the action, or `gesture` in its place, or load the page."""
        tab, gesture = self.tab, gesture or self._subject.gesture
        if gesture is None:
            await self._copy.open(self._subject.standing.url)
        else:
            aim = await self._aim(gesture, AIM_SECONDS)
            self._control = aim.spot.located if aim.spot else None
            await self._skip(0)
            sight = await self._look()
            self._before, self.in_form, job = sight.screen, sight.in_form, next(jobs)
            self.window = Window(tab.journal.mark(job).since, frozenset({job}))
            await self._perform(aim, job)
        self._acted_at = tab.journal.clock()

    async def act_again(self, gesture: Gesture) -> None:
        """On the same element, whose name may have changed. Nothing happens if that cannot be used."""
        named = replace(gesture, ref=self._control.ref, target=None) if self._control else gesture
        for attempt in (named, gesture):
            try:
                return await self._perform(await self._aim(attempt, 0), max(self.window.jobs))
            except ReticleError as error:
                if error.code is not Code.STALE_REF:
                    break
        return None

    async def _aim(self, gesture: Gesture, seconds: float) -> running.Aim:
        deadline = self.tab.journal.clock() + seconds
        return await running.aim(self.tab, gesture, project=self.call.workspace.root, deadline=deadline)

    async def _perform(self, aim: running.Aim, job: int) -> None:
        await arm(self.tab, job)
        await running.perform(self.tab, aim)
        # This tells the page that the input has ended.
        await unless_gone(ask_page(self.tab, job, Terms(slice_ms=0, cutoff_ms=0), AIM_SECONDS))

    async def pass_time(self, until: float, stop: Callable[[], bool] = lambda: False) -> None:
        """Skip to `until` seconds after the action, and record each screen on the way."""
        tab, last_looks, was_loading = self.tab, 0, True
        while last_looks < MOST_LAST_LOOKS:
            was_busy = not await tab.until(lambda: not self._is_busy(), REAL_STEP) and self._is_busy()
            # A screen recorded in mid-request is no notice, so it is seen again before a toast on it can go.
            left = max(0, until - self.at)
            step = await self._skip(REAL_STEP if was_busy else min(left, LASTING_SECONDS) if was_loading else left)
            if stop():
                return
            began, busy = self.at, step.sent or self._is_busy()
            self.at += 0 if was_busy else step.ms / 1000
            done = self.at >= until - 0.001 and not busy
            if step.changed or self.dialogs or done or (was_loading and not busy):
                await self._record(self.at if step.changed else began, loading=busy)
                was_loading = busy
            if self.failures and not busy and self.picture is None:
                await self.take_picture()
            last_looks += done
            if done and not step.changed:
                return

    async def _skip(self, seconds: float) -> _Skipped:
        tab = self.tab
        if tab.loss:
            raise Untried(f"{tab.loss} in the trial.")
        unanswered = sum(r.ending is None and r.resource_type in ("Fetch", "XHR") for r in tab.journal.ledger.since(0))

        async def skip(document: Document) -> _Skipped:
            return await _SKIP_TIMERS.within(REPLY_SECONDS, await document.main(), seconds * 1000, unanswered)

        top, *inner = await asyncio.gather(*(unless_gone(skip(document)) for document in await tab.app_documents()))
        steps = [step or _Skipped(0, changed=True, sent=True) for step in (top, *inner)]
        return _Skipped(min(one.ms for one in steps), any(one.changed for one in steps), any(one.sent for one in steps))

    def _is_busy(self) -> bool:
        """Whether something real is on its way, which skipping time would overtake."""
        tab, now = self.tab, self.tab.journal.clock()
        main = tab.main_frame
        if self.seal.interceptor.is_deciding or now < main.asked_to_navigate + NAVIGATION_LAG:
            return True
        held = {one.paused.event.network_id for one in (*self.held, *self.seal.held)}
        requests = [r for r in tab.journal.ledger.since(self.window.since) if r.resource_type in _AWAITED]
        for request in requests:
            if not request.open or request.id in held:
                continue
            # A write that we have not answered is deferred, or is held where we cannot see it.
            if request.status is not None or (protocols.writes(request) and not request.mocked):
                if now < request.at + BODY_SECONDS:
                    return True
            elif shape_of(request) not in self._long_polls:
                if now > request.at + REPLY_SECONDS:
                    raise Untried("Another request went unanswered in the trial.")
                return True
        heard = max([self._acted_at, *(request.ended_at or 0 for request in requests)])
        return (len(tab.sessions) > 1 or len(tab.frames) > 1) and now < heard + UNSEEN_SECONDS

    async def _look(self) -> Sight:
        return await read_screen(self.tab, self.call.services.redactor, self._control)

    async def _record(self, at: float, *, loading: bool) -> None:
        screen = replace((await self._look()).screen, at=at, loading=loading, failures=self.failures)
        if self.dialogs:
            # It is answered at once, so it is on no screen that lasts.
            self._screens.append(with_dialogs(screen, self.dialogs))
            self.dialogs.clear()
        self._screens.append(screen)

    async def take_picture(self) -> None:
        """Unless the one that we have shows all that there is now. A toast that has gone since is worth keeping."""
        end = self.take.end
        gone = set(self._pictured.marks) - set(end.marks)
        if self.picture and set(end.marks) <= set(self._pictured.marks) and len(gone) < len(end.marks):
            return
        self._pictured, self.picture = end, self.picture or b""
        with suppress(CdpError, ReticleError):  # The outcome stands without it.
            self.picture = (await capture(self.tab, full_page=False, ref=None, clip=None)).png

    def check(self) -> None:
        if self.seal.proxy.cut_tls:
            raise Untried("A popup or a shared worker opened, and over HTTPS its writes cannot be told from reads.")
        if self.tab.journal.last_bug:
            raise Untried("A bug in reticle-cdp may have lost evidence; the daemon's log has it.")


@asynccontextmanager
async def new_run(subject: Subject) -> AsyncIterator[Run]:
    """A run that is about to begin. Whatever keeps it from showing anything is raised as `Untried`."""
    call, standing, gesture = subject.call, subject.standing, subject.gesture
    try:
        async with (
            asyncio.timeout_at(call.deadline),
            call.shared(_Turns),
            return_to(call, standing, gesture.target) if gesture else blank_copy(call, standing) as copy,
        ):
            run = Run(subject, copy)
            with copy.tab.dialogs.answering(gesture.args if gesture else None) as run.dialogs:
                yield run
            run.check()
    except CannotReturn as failure:
        raise Untried(str(failure)) from None
    except ReticleError as error:
        raise Untried(f"In the trial: {error.error}") from None
    except CdpError:
        raise Untried("The page did not answer in the trial.") from None
    except TimeoutError:
        raise Untried("The time for trials ran out.") from None


class _Turns(asyncio.Semaphore):
    """More pages than this at once would starve each other, and leave no context for anyone else."""

    def __init__(self) -> None:
        super().__init__(MOST_AT_ONCE)
