"""The log of a command that we run: `.reticle/server/<name>.log`."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from ..model.errors import ReticleError
from ..workspace.project import SERVER_FOLDER, Workspace

FOLDER = Path(SERVER_FOLDER)
MOST_BYTES = 5_000_000
"""A log that has grown to this size becomes `<name>.log.1`, in place of the one before."""
_PLAIN_WORD = re.compile(r"[A-Za-z][\w.:-]{0,19}", re.ASCII)


def name_for(command: Sequence[str]) -> str:
    """`npm-run-dev`. Options and their values are left out, since they may be secrets."""
    words = []
    for word in command:
        if word.startswith("-") and word != "-m":
            break
        if "=" not in word and _PLAIN_WORD.fullmatch(name := os.path.basename(word)):
            words.append(re.sub(r"\W", "-", name))
    return "-".join(words[:3]) or "server"


def has_ended(log: Path) -> bool:
    """Whether its writer is gone. Such a log is silent whatever the server does, so it proves no absence."""
    lock = log.with_suffix(".lock")
    try:
        if not lock.exists():
            return False
        with FileLock(lock, timeout=0):
            pass
        lock.touch()  # Some versions of filelock remove it.
    except Timeout:
        return False
    except OSError:
        pass
    return True


class LogWriter:
    """A log that cannot be written is given up with one warning, and never stops the command."""

    def __init__(self, root: Path, command: Sequence[str]) -> None:
        self._fd: int | None = None
        self._lock: FileLock | None = None
        self._size = 0
        self._open_line: int | None = None
        """The stream whose last line has no end yet."""
        try:
            self._begin(Workspace(root), name_for(command))
        except (OSError, ReticleError) as error:
            self._give_up(error)

    def _begin(self, workspace: Workspace, name: str) -> None:
        ignore = workspace.inside(FOLDER / ".gitignore")
        ignore.parent.mkdir(parents=True, exist_ok=True)
        ignore.write_text("*\n")
        for number in count(1):
            stem = name if number == 1 else f"{name}-{number}"
            lock = FileLock(workspace.inside(FOLDER / f"{stem}.lock"), timeout=0, thread_local=False)
            with suppress(Timeout):
                lock.acquire()
                self._lock, self._path = lock, workspace.inside(FOLDER / f"{stem}.log")
                break
        self._open()

    def _open(self) -> None:
        # Servers print secrets, so the file is its owner's alone.
        self._fd = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        self._size = os.fstat(self._fd).st_size

    def write(self, output: bytes, stream: int = 1) -> None:
        if self._fd is None:
            return
        # One stream's half line must not hide the start of the other's trace.
        if self._open_line not in (None, stream):
            output = b"\n" + output
        self._open_line = None if output.endswith(b"\n") else stream
        try:
            if self._size + len(output) > MOST_BYTES:
                output = self._rotate(output)
            assert self._fd is not None
            self._size += os.write(self._fd, output)
        except OSError as error:
            self._give_up(error)

    def _rotate(self, output: bytes) -> bytes:
        """Ends the old file with a whole line, and gives what is left for the new one."""
        assert self._fd is not None
        end = output.find(b"\n") + 1
        os.write(self._fd, output[:end])
        os.close(self._fd)
        self._fd = None
        with suppress(FileNotFoundError):
            self._path.replace(f"{self._path}.1")
        self._open()
        return output[end:]

    def close(self) -> None:
        if self._fd is not None:
            os.close(self._fd)
        if self._lock:
            self._lock.release()
            with suppress(OSError):
                Path(self._lock.lock_file).touch()  # It stays, to show that the log has ended.
        self._fd = self._lock = None

    def _give_up(self, error: Exception) -> None:
        self.close()
        why = error.error if isinstance(error, ReticleError) else f"{getattr(error, 'strerror', error)}."
        print(f"reticle-cdp: the output cannot be logged in .reticle/server/: {why}", file=sys.stderr)
