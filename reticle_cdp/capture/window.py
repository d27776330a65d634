"""A stretch of the journal, with each record attributed to the action or to something else."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from msgspec.structs import replace

from ..model.proof.events import Ending, Request
from ..model.proof.evidence import PAGE_CHANNELS, Evidence
from ..model.proof.records import LOAD_JOB, Attribution, Record
from ..model.support.hosts import endpoint_of
from .attribution import attribute, polls_of_a_load
from .journal import Journal

R = TypeVar("R", bound=Record)
BUG = "A bug in reticle-cdp may have lost evidence; the daemon's log has it. Repeat the action"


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
        return attribute(record, self.since, self.jobs)

    def copies(self, records: Iterable[R]) -> tuple[R, ...]:
        return tuple(replace(record, attribution=self.attribute(record)) for record in records)

    def requests(self, journal: Journal, earliest: int) -> tuple[Request, ...]:
        requests = self.copies(journal.ledger.since(earliest))
        for request in () if self.acted else polls_of_a_load(r for r in requests if r.attribution.counts):
            request.attribution = Attribution.ROUTINE
        return requests

    def events(self, journal: Journal, earliest: int) -> Evidence:
        """The part of the evidence that the journal holds."""
        return Evidence(
            since=self.since,
            acted=self.acted,
            obstacle=BUG if earliest < journal.last_bug else None,
            coverage={channel: journal.coverage(channel, earliest) for channel in PAGE_CHANNELS},
            requests=self.requests(journal, earliest),
            logs=self.copies(journal.console_since(earliest)),
            browser_errors=tuple(journal.browser_errors.since(earliest)),
            routes=self.copies(journal.routes.since(earliest)),
            signals=self.copies(journal.signals.since(earliest)),
            messages=self.copies(journal.messages.since(earliest)),
            animations=self.copies(journal.animations.since(earliest)),
            downloads=self.copies(journal.downloads.since(earliest)),
            load_failures=self.copies(_load_failures(journal)),
            document_began=journal.document_began,
            edited=journal.edited,
            interference=journal.interference(self.since),
        )


def _load_failures(journal: Journal) -> list[Request]:
    """The current document and its scripts, where they failed and no later load or hot update has replaced them."""

    def is_part(request: Request) -> bool:
        is_script = request.resource_type == "Script" and request.born > journal.document_began
        return (is_script and request.seq > journal.edited) or request.id == journal.document_request

    def was_replaced(failure: Request) -> bool:
        return any(
            r.ok and endpoint_of(r.url) == endpoint_of(failure.url) for r in journal.ledger.assets.since(failure.seq)
        )

    failures = [r for r in journal.ledger.failed_reads.since(0) if r.ending is Ending.FAILED or r.status]
    return [request for request in failures if is_part(request) and not was_replaced(request)]
