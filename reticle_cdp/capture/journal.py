"""The records of one tab, by channel, and which of them have been lost."""

import math
import re
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import takewhile
from operator import attrgetter
from typing import Any

from ..model.proof.events import Animation, BrowserError, Download, Ending, Log, Message, Request, Route, Signal
from ..model.proof.evidence import Channel, Coverage, Interference
from ..model.proof.records import LOAD_JOB, Attribution, Record
from ..protocols import identity
from .attribution import attribute
from .ledger import Ledger
from .recurrence import Recurrence
from .ring import Ring

MOST_MARKS = 500
JUST_NOW = 1.0
RECENT_INPUTS, LONGEST_REPLY = 20, 10.0
# Counters, times and ids differ from one repeat of a console line to the next.
_VARYING = re.compile(r"[\w.-]{0,40}\d[\w.-]*")


@dataclass(frozen=True)
class Mark:
    """The start of a window: an action, or with `LOAD_JOB` a navigation."""

    since: int
    job: int
    at: float


class Journal:
    def __init__(self, clock: Callable[[], float]) -> None:
        self.clock = clock
        self.cursor = 0
        self.ledger = Ledger(self.tick, clock)
        self.errors: Ring[Log] = Ring(500, 2_000_000)
        self.logs: Ring[Log] = Ring(2000, 2_000_000)
        self.browser_errors: Ring[BrowserError] = Ring(50, 50_000)
        self.routes: Ring[Route] = Ring(200, 500_000)
        self.signals: Ring[Signal] = Ring(500, 2_000_000)
        self.messages: Ring[Message] = Ring(1000, 2_000_000)
        self.animations: Ring[Animation] = Ring(500, 200_000)
        self.downloads: Ring[Download] = Ring(100, 100_000)
        self.marks: deque[Mark] = deque([Mark(0, LOAD_JOB, clock())], maxlen=MOST_MARKS)
        self.inputs: deque[int] = deque(maxlen=MOST_MARKS)
        """The cursors at which a person pressed or typed."""
        self.mingled = 0
        """The last of those that came in the midst of our own input."""
        self.interrupted = 0
        """The last of those that came while an action had a timer or a request pending."""
        self.persons_work: deque[int] = deque(maxlen=MOST_MARKS)
        """The cursors at which work ran that a person had set off just before an action."""
        self.driven = 0
        """The cursor of our own last action or navigation."""
        self.keys_due = 0
        """How many of the keys that we have sent the page has yet to report."""
        self._key_sent_at = -math.inf
        self.acting = False
        self.document_began = 0
        self.document_request = ""
        """The id of the request that brought the current document."""
        self.edited = 0
        """The cursor of the last hot update."""
        self.unobserved_until = 0
        """Nothing before this cursor was seen, because the page loaded before we attached."""
        self.away_until = 0
        """The cursor at which the tab last came back from an origin that we do not record."""
        self.last_bug = 0
        """The cursor at which a bug of ours last struck, so that any evidence may have been lost."""
        self._recurrence = Recurrence()

    def tick(self) -> int:
        self.cursor += 1
        return self.cursor

    def mark(self, job: int, since: int | None = None, *, driven: bool = True) -> Mark:
        self.marks.append(Mark(max(since or self.tick(), self.marks[-1].since), job, self.clock()))
        if driven:
            self.driven, self.keys_due = self.cursor, 0
        return self.marks[-1]

    def note_input(self, *, mingled: bool = False, interrupting: bool = False) -> None:
        self.inputs.append(self.tick())
        if interrupting:
            self.interrupted = self.cursor
        if mingled:
            self.mingled = self.cursor

    def expect_keys(self, count: int) -> None:
        self.keys_due, self._key_sent_at = self.keys_due + count, self.clock()

    def note_unarmed_key(self, born: int) -> None:
        """A key went down in a document that knows of no action. It is ours if our typing has just run on into it."""
        if self.keys_due and born > self.driven and self.clock() < self._key_sent_at + JUST_NOW:
            self.keys_due -= 1
        else:
            self.note_input()

    def note_key(self) -> None:
        """A key went down while the page was taking an action's input."""
        if self.keys_due:
            self.keys_due -= 1
        else:
            self.note_input(mingled=True)

    @property
    def person_acted_last(self) -> bool:
        return bool(self.inputs) and self.inputs[-1] > self.driven

    def interference(self, since: int) -> Interference | None:
        """A person's input since the first action of the window that opens at this cursor."""
        if not self.inputs:
            return None
        began = next((mark for mark in self.marks if mark.since >= since and mark.job != LOAD_JOB), None)
        if began is None:
            return None
        cursors = [cursor for cursor in (*self.inputs, *self.persons_work) if cursor > began.since]
        # The reply to what they did just before changes the page as much as a new press would.
        cursors += [
            request.answered_seq
            for request in self.ledger.since(self.inputs[-min(len(self.inputs), RECENT_INPUTS)])
            if request.cause and request.cause.by_person and not (request.recurring or request.cause.chain)
            if began.at - LONGEST_REPLY < request.at <= began.at
            and request.answered_seq
            and request.answered_seq > began.since
        ]
        if not cursors:
            return None
        return Interference(min(cursors), max(cursors), self.mingled > began.since, self.interrupted > began.since)

    def note_bug(self) -> None:
        self.last_bug = self.tick()

    def next_input_after(self, job: int, since: int) -> float:
        """The cursor of the first action, navigation, edit or person's input after the job, or else infinity."""
        later = list(takewhile(lambda mark: mark.since > since and mark.job != (job or None), reversed(self.marks)))
        cursors = (*(mark.since for mark in later), *self.inputs, self.edited)
        return min((cursor for cursor in cursors if cursor > since), default=math.inf)

    def is_finishing_action(self) -> bool:
        """Whether the last action's requests have only just ended, so that a navigation now is their consequence."""
        mark, recently = self.marks[-1], self.clock() - JUST_NOW
        jobs = frozenset({mark.job})
        own = [r for r in self.ledger.since(mark.since) if attribute(r, mark.since, jobs) is Attribution.ACTION]
        return mark.job != LOAD_JOB and any(
            (r.status or r.ending is not Ending.ABANDONED) and (r.ended_at or 0) > recently for r in own
        )

    def add_request(self, request: Request, frame_id: str | None, loader_id: str) -> None:
        self._stamp(request, None if request.asset else identity(request), request.wall_time)
        self.ledger.begin(request, frame_id, loader_id)

    def add_log(self, log: Log) -> None:
        # Its own time is not used: the lines that are replayed as we attach may come from a person's presses.
        self._stamp(log, _VARYING.sub("0", log.text[:200]) if log.level in ("error", "warn") else None)
        (self.errors if log.level == "error" else self.logs).add(log, 200 + len(log.text) + 80 * len(log.stack))

    def add(self, ring: Ring[Any], record: Record, size: int, repeat_key: Hashable = None) -> None:
        self._stamp(record, repeat_key)
        ring.add(record, 200 + size)

    def _stamp(self, record: Record, repeat_key: Hashable, wall_time: float = 0) -> None:
        record.at = self.clock()
        if repeat_key is not None:
            record.recurring = self._recurrence.observe(
                record,
                repeat_key,
                at=wall_time or record.at,
                job=self.marks[-1].job,
                acting=self.acting,
                last_input=self.inputs[-1] if self.inputs else 0,
            )

    def console_since(self, cursor: int) -> list[Log]:
        errors = [log for log in self.errors.since(cursor) if not log.revoked]
        return sorted(errors + self.logs.since(cursor), key=attrgetter("seq"))

    def rings(self, channel: Channel) -> tuple[Ring[Any], ...]:
        if channel is Channel.READS:
            return self.ledger.reads, self.ledger.failed_reads
        return (getattr(self.ledger if channel in (Channel.WRITES, Channel.ASSETS) else self, channel.value),)

    def coverage(self, channel: Channel, since: int) -> Coverage:
        if since < self.last_bug:
            return Coverage.TRANSPORT_GAP
        if channel is Channel.SIGNALS and not len(self.signals):
            return Coverage.UNAVAILABLE
        if any(ring.lost_since(since) for ring in self.rings(channel)):
            return Coverage.BUFFER_LOSS
        if since < self.away_until:
            return Coverage.BLIND_SPOT
        # The browser replays the console to a late client, and nothing else.
        replayed = channel in (Channel.ERRORS, Channel.LOGS, Channel.ROUTES)
        return Coverage.BLIND_SPOT if since < self.unobserved_until and not replayed else Coverage.OBSERVED
