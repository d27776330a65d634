"""What keeps an action with no claim from being told that nothing went wrong."""

from collections.abc import Iterator, Sequence

from ..claims.requests import describe, failed, in_window, retries, succeeded
from ..model.proof.events import Request
from ..model.proof.evidence import Evidence
from ..model.proof.records import OWN_WORK
from ..model.proof.verdicts import ContradictionKind as Kind
from ..predicates.console import describe_log
from .reads import is_unexcused
from .writes import Objection


def mishaps(evidence: Evidence) -> Iterator[Objection]:
    """The action's own console errors and failed reads. A step is let off, so that a noisy app's flows still run."""
    if not evidence.standalone:
        return
    for log in evidence.logs:
        if log.level == "error" and log.seq > evidence.since and log.attribution in OWN_WORK:
            yield Objection(Kind.UNCAUGHT_EXCEPTION, describe_log(log), log.seq)
    for read in _bad_reads(evidence):
        yield Objection(Kind.READ_FAILED, describe(read, evidence), read.seq)


def read_left_failed(step: Evidence, later: Sequence[Request]) -> str | None:
    """A step's read that got a 5xx or a network error, and that no later step made good."""
    lasting = (read for read in _bad_reads(step) if failed(read) and not any(map(succeeded, retries(read, later))))
    return next((describe(read, step) for read in lasting), None)


def _bad_reads(evidence: Evidence) -> Iterator[Request]:
    for read in in_window(evidence):
        is_read = not read.may_write and not read.asset
        if is_read and (failed(read) or (read.status or 0) >= 400) and is_unexcused(read, None, evidence):
            yield read
