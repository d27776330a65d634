"""Follows one log file through growth, truncation and rotation, in bounded memory."""

import codecs
import math
import os
import stat
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..model.proof.events import ServerEntry
from ..server_text.entries import Emit, EntryReader

CHUNK = 16_384
HISTORY_BYTES = 64_000
"""How much is read of a file that was there before we looked."""
MOST_BACKLOG = 32_000_000
LONG_AGO = -math.inf
_SAMPLE = 64


class _OpenFile:
    """Noting that it has grown is cheap, and dates the new bytes. They are read afterwards, a chunk at a time."""

    def __init__(self, path: Path, emit: Emit, lose: Callable[[float], None]) -> None:
        self._file = open(path, "rb", buffering=0)  # noqa: SIM115
        self.identity = os.fstat(self._file.fileno())
        self.entries, self._lose = EntryReader(emit), lose
        self.unread: deque[tuple[int, float]] = deque()
        """Each size that it has been seen to have, and when."""
        self._rewind()

    def _rewind(self) -> None:
        self._offset = self._size = 0
        self._start = self._end = b""
        self._decoder: codecs.IncrementalDecoder | None = None
        self.unread.clear()

    def note_growth(self, now: float) -> bool:
        size = os.fstat(self._file.fileno()).st_size
        # A file that was truncated may have grown past its old size since, so its old bytes are compared too.
        if (
            size < self._size
            or self._read(0, len(self._start)) != self._start
            or self._read(self._size - len(self._end), len(self._end)) != self._end
        ):
            self._lose(now)
            self.entries.finish()
            self._rewind()
        if size == self._size:
            return False
        sample = min(size, _SAMPLE)
        self._size, self._start, self._end = size, self._read(0, sample), self._read(size - sample, sample)
        self.unread.append((size, now))
        if size - self._offset > (HISTORY_BYTES if now == LONG_AGO else MOST_BACKLOG):
            self._lose(now)
            self.entries.finish()
            self._offset, self.unread = (size - HISTORY_BYTES) // 2 * 2, deque([(size, now)])
        return True

    def read_chunk(self) -> int:
        end, at = self.unread[0]
        chunk = self._read(self._offset, min(CHUNK, end - self._offset))
        if self._decoder is None:
            # PowerShell's `>` writes UTF-16.
            marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
            self._decoder = codecs.getincrementaldecoder(marks.get(self._start[:2], "utf-8"))("replace")
        text = self._decoder.decode(chunk)
        # An error may be hidden in what is not text, or in what was truncated before we read it.
        if "\0" in text or not chunk:
            self._lose(at)
        self.entries.feed(text.removeprefix("\ufeff").replace("\0", ""), at)
        self._offset = self._offset + len(chunk) if chunk else end
        if self._offset >= end:
            self.unread.popleft()
        return len(chunk)

    def _read(self, offset: int, count: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(count)

    def close(self) -> None:
        if self.unread:
            self._lose(self.unread[-1][1])
        self.entries.finish()
        self._file.close()


class FollowedLog:
    """`lose` is told the time up to which some output may have gone unread."""

    def __init__(self, root: Path, path: Path, emit: Emit, lose: Callable[[float], None]) -> None:
        self._root, self.path, self._emit, self._lose = root, path, emit, lose
        self._files: list[_OpenFile] = []
        """The one before the last rotation too, since a server may go on writing to it."""
        self.present = False

    def note_growth(self, now: float) -> bool:
        try:
            self._find(now)
        except FileNotFoundError:
            self.present = self._was_just_rotated() is True
        except (OSError, ValueError):
            self.present = False
        grown = False
        for file in self._files:
            try:
                grown |= file.note_growth(now)
            except OSError:
                self.present = False
        return grown

    def _find(self, now: float) -> None:
        status = os.stat(self.path)
        if self._files and os.path.samestat(status, self._files[-1].identity):
            self.present = True
            return
        self.present = stat.S_ISREG(status.st_mode) and self.path.resolve().is_relative_to(self._root)
        if not self.present:
            return
        if self._was_just_rotated() is False:  # Then it has been rotated more than once since we looked.
            self._lose(now)
        self._files.append(_OpenFile(self.path, self._emit, self._lose))
        if len(self._files) > 2:
            self._files.pop(0).close()

    def _was_just_rotated(self) -> bool | None:
        """Whether `<name>.1` is the file that we were reading. None if there is no such file."""
        with suppress(OSError, IndexError):
            return os.path.samestat(os.stat(f"{self.path}.1"), self._files[-1].identity)
        return None

    @property
    def is_behind(self) -> bool:
        return any(file.unread for file in self._files)

    def read(self, most_bytes: int) -> None:
        for file in self._files:
            while file.unread and most_bytes > 0:
                try:
                    most_bytes -= file.read_chunk()
                except OSError:
                    self._lose(file.unread.popleft()[1])

    def unfinished(self) -> list[ServerEntry]:
        return [entry for file in self._files for entry in file.entries.unfinished()]

    def finish_entries_before(self, time: float) -> None:
        for file in self._files:
            if not file.unread and file.entries.last_at < time:
                file.entries.finish()

    def close(self) -> None:
        for file in self._files:
            file.close()
