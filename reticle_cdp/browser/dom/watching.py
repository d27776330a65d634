"""Follows the answers to some questions through a window of time, across frames and navigations."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import convert
from msgspec.structs import replace

from ...cdp.connection import Session
from ...cdp.decoding import parse
from ...cdp.events import Subscription
from ...devtools import Runtime
from ...model.proof.facts import Author, DomQuestion, Fact
from ...model.wire import Json
from ...page.bridge import Bridge, PageCall
from ..frame import Document
from ..tab import Tab
from .facts import Asking, Reading, Sample
from .frames import VISIBLE, Reply, Sweep, sweep
from .probe import has_new_roots, probe_of

MOST_SAMPLES = 200
# The page is told to stop this many seconds late, so that the verdict does not share the processor with that.
STOP_DELAY = 0.01
STOP_WATCH = PageCall[[str], None]("stopWatch")
WATCH = PageCall[[Json, str, list[Json], bool], Reading]("watch")


@dataclass(frozen=True)
class Watched:
    now: list[Fact]
    during: list[list[Fact]]
    """Each distinct reading so far, in order, from the first to `now`."""
    changed: bool
    """The DOM, a control's value or a scroll position has changed. Focus alone is no change."""
    build_error: str | None
    timer_ran: bool
    """A timer of over 1 s has run out."""
    threw_after_change: bool
    skipped: bool


class Watch:
    def __init__(self, tab: Tab, questions: Sequence[DomQuestion]) -> None:
        self._tab, self._id = tab, f"reticle-cdp-{secrets.token_hex(8)}"
        self._asking = Asking.prepare(tab, questions)
        self._probes: dict[Document, Bridge] = {}
        self._latest: dict[str, Sample] = {}
        """Each frame's last sample."""
        self._during: list[list[Fact]] = []
        self._unasked: list[tuple[Sample, str]] = []
        """Samples that a document sent by itself, on the cue or as it unloaded, each with its frame's id."""
        self._cued: tuple[int, Reply[Reading]] | None = None
        """The reading that the cue brought, and the journal's cursor at that moment."""
        self._changed = False
        self._left_by_timer: set[str] = set()
        """The frames whose document a long timer has sent elsewhere, as after "Saved! Redirecting"."""
        self._subscription: Subscription | None = None
        self.before: list[Fact] = []

    async def start(self) -> "Watch":
        swept = await self._sweep(explain=False)
        self._latest = {reply.frame.id: reply.value for reply in swept.replies}
        self.before = self._asking.facts(swept)
        self._remember(self.before)
        self._subscription = self._tab.listen(self._on_report)
        return self

    def cue(self) -> str | None:
        """An event on which the page reads itself, which spares the next `take` its round trip."""
        self._cued = None
        return self._id if len(self._tab.frames) == 1 else None

    async def take(self) -> Watched:
        watched = await self._take()
        # The reading may have revealed a closed shadow root that it could not search. If so, read again.
        return await self._take() if any(map(has_new_roots, self._probes)) else watched

    def _on_report(self, session: Session, event: Runtime.BindingCalled) -> None:
        for document, probe in self._probes.items():
            if (probe.session, probe.context_id) == (session, event.execution_context_id):
                report = parse(event.payload)
                if report.get("watch") != self._id:
                    return
                if report.get("leftByTimer"):
                    self._left_by_timer.add(document.frame_id)
                samples = convert(report["samples"], list[Sample])
                if len(self._unasked) < MOST_SAMPLES:
                    self._unasked += [(sample, document.frame_id) for sample in samples]
                if reading := report.get("reading"):
                    reply = Reply(self._tab.main_frame, document, reading["setting"], convert(reading, Reading))
                    self._cued = self._tab.journal.cursor, reply

    def stop(self) -> None:
        if self._subscription:
            self._subscription.cancel()
        for document, probe in self._probes.items():
            if document.alive:
                asyncio.get_running_loop().call_later(STOP_DELAY, STOP_WATCH.notify, probe, self._id)
        self._probes.clear()

    async def _take(self) -> Watched:
        known = set(self._probes)
        swept = self._cued_sweep() or await self._sweep(explain=True)
        self._changed |= any(reply.value.changed or reply.document not in known for reply in swept.replies)
        samples = [(sample, reply.frame.id) for reply in swept.replies for sample in reply.value.samples]
        for reply in swept.replies:
            if reply.document not in known and reply.frame.id in self._left_by_timer:
                self._left_by_timer.remove(reply.frame.id)
                for sample in reply.value.samples[:1]:
                    sample.by = "timer"
        samples, self._unasked = samples + self._unasked, []
        for sample, frame_id in sorted(samples, key=lambda entry: entry[0].at):
            self._latest[frame_id] = sample
            self._remember(self._merge_latest(swept.replies[0].frame.id), sample.by)
        now = self._asking.facts(swept)
        self._remember(now)
        readings = [reply.value for reply in swept.replies]
        build_error = next((one.build_error for one in readings if one.build_error), None)
        timer_ran = any(reading.timer_ran for reading in readings)
        threw = any(reading.threw_after_change for reading in readings)
        skipped = any(reading.skipped for reading in readings)
        return Watched(now, list(self._during), self._changed, build_error, timer_ran, threw, skipped)

    def _cued_sweep(self) -> Sweep[Reading] | None:
        """A reading must be no older than the events that it is judged with."""
        cued, self._cued = self._cued, None
        if cued is None or cued[0] != self._tab.journal.cursor or len(self._tab.frames) > 1:
            return None
        return Sweep([cued[1]]) if cued[1].document is self._tab.main_frame.document else None

    async def _sweep(self, *, explain: bool) -> Sweep[Reading]:
        swept = await sweep(self._tab, self._asking.scopes, WATCH, self._id, self._asking.wire, explain)
        self._probes = {document: probe for document, probe in self._probes.items() if document.alive}
        for reply in swept.replies:
            if reply.document.alive and reply.document not in self._probes:
                self._probes[reply.document] = await probe_of(reply.document)
        return swept

    def _merge_latest(self, top: str) -> list[Fact]:
        readings, unread = [self._latest[top]], []
        for reading in readings:
            for frame_id, standing in reading.frames.items():
                sample = self._latest.get(frame_id)
                # A frame that has been shown or hidden since it was last told has an outdated sample.
                if sample and (sample.setting["sight"] == VISIBLE) == (standing["sight"] == VISIBLE):
                    readings.append(sample)
                else:
                    scopes = [False if level is None else None for level in standing["within"]]
                    unread.append({**standing, "scopes": scopes})
        return self._asking.merge(readings, unread)

    def _remember(self, facts: list[Fact], by: Author = "other") -> None:
        if self._during and _comparable(self._during[-1]) == _comparable(facts):
            return
        self._during.append([replace(fact, by=by) for fact in facts])
        if len(self._during) > MOST_SAMPLES:
            del self._during[MOST_SAMPLES // 2]


def _comparable(facts: list[Fact]) -> list[tuple[object, ...]]:
    return [(fact.found, fact.value, fact.problem, fact.blind, fact.unsure, fact.label) for fact in facts]


async def watch(tab: Tab, questions: Sequence[DomQuestion]) -> Watch:
    return await Watch(tab, questions).start()
