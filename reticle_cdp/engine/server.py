"""Ties the server's log to a tab's windows."""

import asyncio
import time
from pathlib import Path

from msgspec.structs import replace

from ..capture.journal import Journal
from ..capture.timeline import Timeline
from ..model.proof.events import ServerEntry
from ..model.proof.evidence import Channel, Coverage, Evidence
from ..predicates import Predicate
from ..predicates.server import server_claims
from ..server_logs.following import LONG_AGO
from ..server_logs.project_log import BUSY_POLL, ProjectLog
from ..verdict.questions import earliest_cursor
from .call import Call, CallRecord, Observer

MOST_PROJECTS = 16
# Servers often print after they reply. The log is quiet once it has not grown for this many seconds...
QUIET = 0.3
# ...or for this many, if the error that we were waiting for has come.
QUIET_AFTER_AN_ERROR = 0.06
# A busy server is never quiet.
LONGEST_WAIT = 1.0
LONGEST_READING = 5.0


class _Logs(dict[Path, ProjectLog]):
    """By project, the most recently used last."""

    def of(self, root: Path) -> ProjectLog:
        self[root] = self.pop(root) if root in self else ProjectLog(root)
        if len(self) > MOST_PROJECTS:
            self.pop(next(iter(self))).close()
        return self[root]


def log_of(call: Call) -> ProjectLog:
    return call.services.state(_Logs).of(call.workspace.root)


class ServerLogs(Observer):
    """Looks at the logs before each drive, so that what was printed earlier is not dated as the drive's."""

    async def start(self) -> None:
        self.services.state(_Logs).of(self.services.settings.project).look()

    async def admit(self, record: CallRecord) -> None:
        if record.drives:
            log_of(record.call).begin_action()

    async def close(self) -> None:
        for log in self.services.state(_Logs).values():
            log.close()


def entries_since(
    log: ProjectLog, journal: Journal, since: int | None, *, errors_only: bool
) -> tuple[list[ServerEntry], dict[Channel, Coverage]]:
    """Copies that bear the journal's cursors, and whether any others were lost. With no cursor, all that is kept."""
    timeline = Timeline(journal, since or 0)
    found = log.entries(LONG_AGO if since is None else timeline.began, errors_only=errors_only)
    entries = [replace(entry, seq=timeline.cursor_after(entry.at)) for entry in found]

    def coverage(lost_at: float) -> Coverage:
        lost = log.is_behind or timeline.cursor_after(lost_at) > (since or 0)
        return Coverage.BUFFER_LOSS if lost else Coverage.BLIND_SPOT if log.missing() else Coverage.OBSERVED

    kept = {Channel.SERVER_ERRORS: log.errors} | ({} if errors_only else {Channel.SERVER_LINES: log.lines})
    return (
        [entry for entry in entries if since is None or entry.seq > since],
        {channel: coverage(ring.lost_at) for channel, ring in kept.items()},
    )


def with_entries(call: Call, predicate: Predicate | None, evidence: Evidence) -> Evidence:
    """Adds the window's errors; and its other lines, if the claim may be about one."""
    log, claims = log_of(call), server_claims(predicate)
    log.catch_up()
    if not log.is_followed:
        return evidence
    entries, coverage = entries_since(
        log,
        call.tab.journal,
        earliest_cursor(predicate, evidence.since),
        errors_only=all(claim.wanted_level == "error" for claim in claims),
    )
    if not (claims and log.is_connected()):
        coverage = dict.fromkeys(coverage, Coverage.UNAVAILABLE)
    return replace(evidence, server=tuple(entries), coverage=evidence.coverage | coverage)


async def await_quiet(call: Call, evidence: Evidence, *, expects_error: bool) -> None:
    """The wait runs from the last thing that the page did, so it is already over for a window that ended long ago."""
    log = log_of(call)
    opened = Timeline(call.tab.journal, evidence.since).began
    asked = [request.ended_at or request.at for request in evidence.requests if request.attribution.counts]
    last = max([call.tab.journal.marks[-1].at, *asked, *(message.at for message in evidence.messages)])
    await read_to_end(call)
    while log.is_connected():
        has_come = expects_error and bool(log.entries(opened, errors_only=True))
        quiet_at = max(last, log.grew_at) + (QUIET_AFTER_AN_ERROR if has_come else QUIET)
        if time.monotonic() >= min(quiet_at, last + LONGEST_WAIT):
            return
        await asyncio.sleep(BUSY_POLL)
        await read_to_end(call)


async def read_to_end(call: Call) -> None:
    """It gives up on a server that prints faster than we read."""
    log, deadline = log_of(call), time.monotonic() + call.seconds(LONGEST_READING * 1000)
    log.catch_up()
    while log.is_behind and time.monotonic() < deadline:
        await asyncio.sleep(0)
        log.catch_up()
