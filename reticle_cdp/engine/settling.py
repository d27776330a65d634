"""Whether an action's work is finished: the page's own count, checked against the ledger."""

import asyncio
from dataclasses import dataclass

from ..browser.frame import Document
from ..browser.tab import Tab
from ..capture.journal import Mark
from ..cdp.connection import Detached, Rejected
from ..model.events import Request
from ..model.evidence import Evidence
from ..model.predicates import Predicate
from ..model.records import Attribution
from ..model.wire import Json
from ..page.bridge import NotInstalled
from ..verdict.requests import awaited_reads, failed, in_window, own_writes
from ..verdict.writes import fault_of

HORIZON = 1.0
QUIET = 0.5
LONG_POLL = 2.0
SLICE = 0.1
# How long a navigation that the page asked for may take to start.
NAVIGATION_LAG = 0.3


@dataclass(frozen=True)
class Pace:
    settled: bool
    escaped: bool
    quiet_for: float
    wait: float
    """How long before it is worth asking again, if no event comes first."""


class Settling:
    def __init__(self, tab: Tab, mark: Mark, predicate: Predicate | None, *, drain: bool, frames: bool = False) -> None:
        self._tab, self._mark, self._predicate = tab, mark, predicate
        self._drain, self._frames = drain, frames
        self._clock = tab.journal.clock
        self._input_ended = self._clock() if tab.journal.acting else mark.at
        self._cutoff = self._input_ended + HORIZON
        self._retrying = False
        self._terms_told: tuple[float, bool] = (0, False)
        self._met_at: float | None = None
        self._asked_at = self._began = self._clock()
        self._busy_at = self._input_ended
        self._escaped_at: float | None = None
        self._still_rounds = 0
        self.reports: list[Json] = []

    async def ask_page(self, deadline: float, patience: float, cue: str | None) -> None:
        """Wait, for one slice at most, until the page has nothing of the action's left to do."""
        now = self._clock()
        self._terms_told, self._asked_at = (self._cutoff, self._retrying), now
        terms = {
            "sliceMs": max(0, min(SLICE, deadline - now)) * 1000,
            "cutoffMs": (self._cutoff - now) * 1000,
            "horizonMs": HORIZON * 1000,
            "retryMs": (deadline - now) * 1000 if self._retrying else 0,
            "drain": self._drain,
            "frames": self._frames,
            "cue": cue,
        }

        async def ask(document: Document) -> Json:
            report: Json = await (await document.main()).call("settle", self._mark.job, terms, timeout=patience)
            return report

        async def ask_child(document: Document) -> Json | None:
            try:
                return await ask(document)
            except NotInstalled:
                return None
            except (Rejected, Detached):
                self._still_rounds = -1
                return None

        top, *children = [frame.document for frame in await self._tab.documents() if frame.document]
        if children:
            reports = await asyncio.gather(ask(top), *map(ask_child, children))
            self.reports = [report for report in reports if report]
        else:
            self.reports = [await ask(top)]

    @property
    def page_is_idle(self) -> bool:
        return all(report["idle"] for report in self.reports)

    def pace(self, evidence: Evidence, claim_met: bool) -> Pace:
        now = self._clock()
        # For all that an assert knows, what it finds true at once has been so since the window opened.
        looking_back = evidence.before is None and self._asked_at - self._began < SLICE / 2
        self._met_at = (self._met_at or (self._mark.at if looking_back else now)) if claim_met else None
        writes = own_writes(self._predicate, evidence) if evidence.acted else []
        requests = in_window(evidence)
        self._move_cutoff(writes, requests)
        faults = (fault_of(write, writes, self._predicate, evidence) for write in writes if failed(write))
        self._retrying = any(faults)
        self._note_escapes(requests, evidence)
        holding = [request for request in awaited_reads(evidence) if self._holds(request, writes, now)]
        busy = bool(holding) or self._page_is_busy(evidence, holding) or self._is_navigating(now)
        if busy:
            self._busy_at = now
        # One frame's message to another is in neither's count, and the page may have been told stale terms.
        self._still_rounds = 0 if busy else self._still_rounds + 1
        sure = self._still_rounds >= min(2, len(self.reports)) and not self._terms_are_stale()
        heard = [request.ended_at or request.at for request in requests if not request.asset]
        quiet_for = now - max(self._busy_at, *heard) if heard else now - self._busy_at
        quiet_left = 0.0 if self._escaped_at is None else self._escaped_at + QUIET - now
        settled = not busy and sure and quiet_left <= 0
        rest = min(SLICE, quiet_left) if quiet_left > 0 else SLICE / 2
        # A busy page has just spent a slice waiting, and an unsure round is to be confirmed at once.
        wait = rest if self.page_is_idle and (busy or sure) else 0
        return Pace(settled, self._escaped_at is not None, quiet_for, wait)

    def _terms_are_stale(self) -> bool:
        """Only a job that has outlived the cutoff that the page was told, or a failed write, makes the terms matter."""
        cutoff, retrying = self._terms_told
        return retrying != self._retrying or (cutoff < self._cutoff and cutoff < self._clock())

    def _move_cutoff(self, writes: list[Request], requests: list[Request]) -> None:
        loads = [r for r in requests if r.resource_type in ("Script", "Document") and r.at < self._cutoff]
        # A heartbeat that the action started writes for ever, and must not renew its own lease.
        fresh = [w for w in writes if not (w.cause and w.cause.deep and _repeats_a_success(w, writes))]
        for request in (*fresh, *loads):
            self._cutoff = max(self._cutoff, (request.ended_at or self._clock()) + HORIZON)

    def _note_escapes(self, requests: list[Request], evidence: Evidence) -> None:
        """Where the cause has escaped, the quiet period runs from the last sign of life that may be the action's."""
        if not evidence.acted:
            return
        moments = [self._clock() - r["sinceEscapeMs"] / 1000 for r in self.reports if r["sinceEscapeMs"] is not None]
        moments = [min(moment, self._cutoff) for moment in moments]
        # A message to another site's frame, such as a payment form's, cannot be seen to leave.
        unseen = self._drain and not all(frame.allowed for frame in self._tab.frames.values())
        if unseen or any(report["late"] for report in self.reports):
            moments.append(self._input_ended)
        untraced = [
            r for r in requests if r.resource_type in ("Script", "Document") or (r.cause is None and not r.asset)
        ]
        if moments or untraced:
            moments += [r.ended_at or r.at for r in requests if r.at < self._cutoff and (r in untraced or not r.asset)]
        if evidence.document_began > evidence.since and evidence.routes:
            moments.append(evidence.routes[-1].at if evidence.routes[-1].at < self._cutoff else self._input_ended)
        if moments:
            self._escaped_at = max(self._escaped_at or 0, *moments)

    def _holds(self, request: Request, writes: list[Request], now: float) -> bool:
        cause = request.cause
        if any(request.seq == write.seq for write in writes):
            return not (cause and cause.deep and request.at > self._cutoff)
        traced = request.attribution is Attribution.ACTION and not (cause and cause.deep)
        if not traced and (request.at > self._cutoff or (cause and not cause.caused and not cause.adopted)):
            return False
        return self._met_at is None or now < max(self._met_at, request.at) + LONG_POLL

    def _page_is_busy(self, evidence: Evidence, holding: list[Request]) -> bool:
        if self.page_is_idle:
            return False
        total = {kind: sum(report[kind] for report in self.reports) for kind in ("timer", "task", "request", "chunk")}
        requests = in_window(evidence)
        if any(not request.asset and (request.ended_at or 0) > self._asked_at for request in requests):
            return True
        # The page cannot tell a stream or a long poll from a slow reply; the ledger can.
        endless = sum(r.ending is None and r.resource_type in ("Fetch", "XHR") and r not in holding for r in requests)
        return bool(total["timer"] or total["task"] or total["request"] > endless or (total["chunk"] and not endless))

    def _is_navigating(self, now: float) -> bool:
        lapsed = self._met_at is not None and now > self._met_at + LONG_POLL
        for frame in self._tab.frames.values():
            if (
                frame.asked_to_navigate >= self._mark.at
                and now < frame.asked_to_navigate + NAVIGATION_LAG
                and frame.allowed
            ):
                return True
            loading = frame.loading_since is not None and frame.loading_since >= self._mark.since
            if loading and frame.allowed and not (lapsed and (frame.parent or frame.born > (frame.loading_since or 0))):
                return True
        return self._is_opening_popup(now)

    def _is_opening_popup(self, now: float) -> bool:
        """A popup becomes a session only once its URL is known, and the result is to name it."""
        tab = self._tab
        opened = [target for target, seq in tab.popups.items() if seq > self._mark.since]
        if not opened:
            return tab.popup_announced > self._mark.since and now < self._input_ended + NAVIGATION_LAG
        return any(map(tab.browser.is_loading_popup, opened)) and now < self._input_ended + LONG_POLL


def _repeats_a_success(write: Request, writes: list[Request]) -> bool:
    return sum(other.ok and other.url == write.url and other.seq < write.seq for other in writes) >= 3
