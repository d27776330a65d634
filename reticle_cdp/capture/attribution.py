"""Whose work a record is. Only this module and `recurrence` read the flags of the page's label."""

from collections import Counter
from collections.abc import Iterable

from ..model.proof.events import Request
from ..model.proof.records import LOAD_JOB, Attribution, Record
from ..model.support.hosts import endpoint_of

EXTENSION_SCHEME = "chrome-extension://"


def attribute(record: Record, since: int, jobs: frozenset[int]) -> Attribution:
    """For the window that opens at the cursor `since` and answers for the work of `jobs`."""
    cause = record.cause
    if cause and cause.caused and cause.job in jobs:
        return Attribution.RENEWING if cause.deep else Attribution.ACTION
    # A timer or a loop that a person's input began may go on to carry the action's work.
    persons_own = cause and cause.by_person and cause.job in jobs and not (cause.chain or cause.deep)
    if record.recurring or persons_own:
        return Attribution.BACKGROUND if jobs - {LOAD_JOB} else Attribution.ROUTINE
    if isinstance(record, Request) and record.via_service_worker:
        return Attribution.DOUBTFUL
    if cause is None:
        return Attribution.UNLABELLED
    # All the work of a document that began in the window is the window's, whatever label it bears.
    if cause.job not in jobs and record.born <= since < record.seq:
        return Attribution.DOUBTFUL
    if cause.deep:
        return Attribution.RENEWING
    return Attribution.ADOPTED if cause.caused or cause.adopted else Attribution.UNTRACED


def descends_from(record: Record, jobs: frozenset[int]) -> bool:
    """Whether the page's label ties the record to one of these actions, whatever input has come since."""
    cause = record.cause
    return cause is not None and cause.job in jobs - {LOAD_JOB} and (cause.caused or cause.adopted)


def is_another_actions(record: Record, jobs: frozenset[int]) -> bool:
    """Whether it was traced to some other action's input, and not through a loop that might carry anyone's work."""
    cause = record.cause
    return cause is not None and cause.caused and not cause.deep and cause.job not in jobs


def is_an_extensions(record: Record) -> bool:
    """Whether only a browser extension's code led to it. The app's own calls may pass through such code too."""
    only_theirs = bool(record.stack) and all(site.url.startswith(EXTENSION_SCHEME) for site in record.stack)
    return only_theirs and not (isinstance(record, Request) and record.cause and record.cause.relayed)


def chain_of(record: Record) -> int:
    """The number that all the work of one chain of timers shares; 0 if no timer led to the record."""
    return record.cause.chain if record.cause else 0


def polls_of_a_load(requests: Iterable[Request]) -> list[Request]:
    """A poll that a fresh page starts is known for one only by its second beat; its first was no different."""

    def beat(request: Request) -> tuple[object, ...]:
        return request.born, chain_of(request), request.method, endpoint_of(request.url)

    timed = [request for request in requests if chain_of(request) and request.cause and request.cause.job == LOAD_JOB]
    beats = Counter(map(beat, timed))
    return [request for request in timed if beats[beat(request)] > 1]
