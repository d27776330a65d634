"""A stretch of the journal, with each record attributed to the action or to something else."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from msgspec.structs import replace

from ..model.events import Request
from ..model.evidence import Channel, Evidence
from ..model.hosts import endpoint_of
from ..model.records import LOAD_JOB, Attribution, Record
from .journal import Journal

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Window:
    since: int
    jobs: frozenset[int]
    """The actions whose work counts."""

    @classmethod
    def starting_at(cls, journal: Journal, since: int) -> "Window":
        jobs = set()
        for mark in reversed(journal.marks):
            jobs.add(mark.job)
            if mark.since <= since:
                break
        return cls(since, frozenset(jobs))

    @property
    def acted(self) -> bool:
        return bool(self.jobs - {LOAD_JOB})

    def attribute(self, record: Record) -> Attribution:
        cause = record.cause
        if cause and cause.caused and cause.job in self.jobs:
            return Attribution.ACTION
        if record.recurring:
            return Attribution.BACKGROUND if self.acted else Attribution.ROUTINE
        if isinstance(record, Request) and record.via_service_worker:
            return Attribution.DOUBTFUL
        # All the work of a document that began in the window is the window's, whatever label it bears.
        if cause is None or cause.job in self.jobs or record.born > self.since or record.seq <= self.since:
            return Attribution.UNLABELLED
        return Attribution.DOUBTFUL

    def copies(self, records: Iterable[R]) -> tuple[R, ...]:
        return tuple(replace(record, attribution=self.attribute(record)) for record in records)

    def requests(self, journal: Journal, earliest: int) -> tuple[Request, ...]:
        requests = self.copies(journal.ledger.since(earliest))
        # A poll that a fresh page starts is known for one only by its second beat; its first was no different.
        polls = [r for r in requests if r.cause and r.cause.job == LOAD_JOB and r.cause.chain and r.attribution.counts]
        beats = Counter(map(_beat, polls))
        for request in polls:
            if beats[_beat(request)] > 1 and not self.acted:
                request.attribution = Attribution.ROUTINE
        return requests

    def events(self, journal: Journal, earliest: int) -> Evidence:
        """The part of the evidence that the journal holds."""
        return Evidence(
            since=self.since,
            acted=self.acted,
            coverage={channel: journal.coverage(channel, earliest) for channel in Channel},
            requests=self.requests(journal, earliest),
            logs=self.copies(journal.console_since(earliest)),
            routes=self.copies(journal.routes.since(earliest)),
            signals=self.copies(journal.signals.since(earliest)),
            messages=self.copies(journal.messages.since(earliest)),
            animations=self.copies(journal.animations.since(earliest)),
            downloads=self.copies(journal.downloads.since(earliest)),
            document_began=journal.document_began,
            edited=journal.edited,
        )


def _beat(request: Request) -> tuple[object, ...]:
    return request.born, request.cause and request.cause.chain, request.method, endpoint_of(request.url)
