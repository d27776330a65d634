"""All that a project's servers have printed lately, from every log that is connected."""

import asyncio
import os
import time
from contextlib import suppress
from itertools import count
from operator import attrgetter
from pathlib import Path

from ..capture.ring import Ring
from ..model.errors import ReticleError
from ..model.proof.events import ServerEntry
from ..server_text.entries import Noise
from ..workspace.project import SERVER_FOLDER, Workspace
from .following import CHUNK, LONG_AGO, FollowedLog

MOST_LOGS = 32
# Seconds between looks at a log that has grown within BUSY_FOR seconds, and at one that has not.
BUSY_POLL, IDLE_POLL, BUSY_FOR = 0.02, 0.25, 1.0
# The most that is read while a verdict waits for it.
MOST_BYTES_AT_ONCE = 8 * CHUNK
# An action's output is not joined to an entry that was this many seconds old when the action began.
SHORT_PAUSE = 0.05


class _Kept(Ring[ServerEntry | Noise]):
    """Entries are tied to actions by time, so this also knows when the last one that it lost was printed."""

    def __init__(self, most_records: int, most_bytes: int) -> None:
        super().__init__(most_records, most_bytes)
        self.lost_at = LONG_AGO

    def evicted(self, record: ServerEntry | Noise) -> None:
        super().evicted(record)
        self.lost_at = max(self.lost_at, record.at)


class ProjectLog:
    """Times are on the monotonic clock, as a journal's are."""

    def __init__(self, root: Path) -> None:
        self.workspace, self._root = Workspace(root), root.resolve()
        self._folder = str(self._root / ".reticle" / SERVER_FOLDER)
        self.errors, self.lines = _Kept(500, 2_000_000), _Kept(2000, 500_000)
        self.grew_at = LONG_AGO
        self._numbers = count(1)
        self._logs: dict[str, FollowedLog] = {}
        self._configured: tuple[str, ...] = ()
        self._looked = False
        self._task: asyncio.Task[None] | None = None

    def look(self) -> None:
        """Finds the logs, and dates what they have gained as printed by now."""
        with suppress(ReticleError):  # A call that needs the config reports its fault.
            self._configured = self.workspace.config().server_logs
        configured = [os.path.join(self._root, name) for name in self._configured]
        # One of ours has no name for a moment as it is rotated, so it is never forgotten for being unlisted.
        known = [path for path in self._logs if os.path.dirname(path) == self._folder]
        paths, now = list(dict.fromkeys([*configured, *known, *self._written_by_us()])), time.monotonic()
        for path in self._logs.keys() - set(paths[:MOST_LOGS]):
            self._logs.pop(path).close()
        for path in paths[:MOST_LOGS]:
            if path not in self._logs:
                log = self._logs[path] = FollowedLog(self._root, Path(path), self._keep, self._lose)
                # What a file held before we knew of it may have been printed at any time.
                if (path in configured or not self._looked) and log.note_growth(LONG_AGO):
                    self._lose(now)
            if self._logs[path].note_growth(now):
                self.grew_at = now
        if len(paths) > MOST_LOGS:
            self._lose(now)
        self._looked = True
        if self._logs and (self._task is None or self._task.done()):
            self._task = asyncio.create_task(self._keep_up())

    def begin_action(self) -> None:
        for log in self._logs.values():
            log.finish_entries_before(time.monotonic() - SHORT_PAUSE)
        self.look()

    def catch_up(self) -> None:
        self.look()
        for log in self._logs.values():
            log.read(MOST_BYTES_AT_ONCE)

    @property
    def is_followed(self) -> bool:
        return bool(self._logs)

    @property
    def is_behind(self) -> bool:
        return any(log.is_behind for log in self._logs.values())

    def missing(self) -> list[str]:
        """The files named in the config that cannot be read."""
        logs = {name: self._logs.get(os.path.join(self._root, name)) for name in self._configured}
        return [name for name, log in logs.items() if not (log and log.present)]

    def is_connected(self) -> bool:
        """Whether some server's output would reach us now."""
        if not (present := [log.path for log in self._logs.values() if log.present]):
            return False
        from .writing import has_ended  # Its lock is slow to import.

        return any(str(path.parent) != self._folder or not has_ended(path) for path in present)

    def entries(self, after: float, *, errors_only: bool) -> list[ServerEntry]:
        """Oldest first, and with those that are still being printed."""
        kept = [*self.errors.since(0), *(() if errors_only else self.lines.since(0))]
        records = sorted((record for record in kept if record.at >= after), key=attrgetter("seq"))
        found = [entry for one in records for entry in (one.entries if isinstance(one, Noise) else (one,))]
        found += [entry for log in self._logs.values() for entry in log.unfinished() if entry.at >= after]
        return sorted((entry for entry in found if entry.level == "error" or not errors_only), key=attrgetter("at"))

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        while self._logs:
            self._logs.popitem()[1].close()

    def _written_by_us(self) -> list[str]:
        try:
            return sorted(
                os.path.join(self._folder, name) for name in os.listdir(self._folder) if name.endswith(".log")
            )
        except OSError:
            return []

    def _keep(self, record: ServerEntry | Noise) -> None:
        record.seq = next(self._numbers)
        ring = self.errors if isinstance(record, ServerEntry) and record.level == "error" else self.lines
        ring.add(record, len(record.text) + 100 * (record.text.count("\n") + 1))

    def _lose(self, at: float) -> None:
        for ring in (self.errors, self.lines):
            ring.lost_at = max(ring.lost_at, at)

    async def _keep_up(self) -> None:
        """Reads between calls too, before a log is rotated away, and in pieces too small to hold a call up."""
        while self._logs:
            await asyncio.sleep(BUSY_POLL if time.monotonic() < self.grew_at + BUSY_FOR else IDLE_POLL)
            self.look()
            while self.is_behind:
                for log in self._logs.values():
                    log.read(CHUNK)
                await asyncio.sleep(0)
                self.look()
