"""Which files of a project have been saved, and when. The methods block, so call them in a thread."""

import os
import stat
import sys
import tempfile
import threading
import time
import zlib
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..model.sources import is_code

MOST_FOLDERS = 4000
MOST_FILES = 40_000
MOST_EDITS = 2000
MOST_FILE_BYTES = 1_000_000
MOST_BYTES_READ = 30_000_000
MOST_DIGESTS = 3000
SYNC_SECONDS = 0.5
_DEPENDENCIES = frozenset({"node_modules", "bower_components", "__pycache__", "site-packages", "venv"})
# Only beside a manifest: deeper in, `build` may be a route and `vendor` a folder of the app's own modules.
_OUTPUT = frozenset({"dist", "build", "out", "target", "vendor", "coverage", "tmp"})
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "composer.json", "Gemfile", "pom.xml")
# Linux needs a watch for each folder, so there we choose them. Other systems watch a whole tree for the price of one.
_BY_FOLDER = sys.platform == "linux"


@dataclass(frozen=True)
class Edit:
    file: Path
    name: str
    """Its path in the project."""
    at: float
    """Seconds since the epoch."""
    changed_at: float = 0
    """When a save last changed what it holds. 0 if none has, or if the file is gone."""


class ProjectWatcher:
    """Nothing runs between calls: the system queues the changes, and `edits` collects them."""

    def __init__(self, root: Path, since: float) -> None:
        """Files that were saved between `since` and the start of the watch are found by their times."""
        self._root, self._since = Path(os.path.realpath(root)), since
        self._edits: dict[Path, Edit] = {}
        self._digests: dict[Path, int | None] = {}
        self._folders: set[Path] = set()
        self._changes: Generator[set[Any], None, None] | None = None
        self._markers: tempfile.TemporaryDirectory[str] | None = None
        self._syncs = 0
        self._closed = False
        self._lock = threading.Lock()

    def edits(self) -> list[Edit]:
        """The last save of each file, up to this very moment. Raises `OSError` if the system refuses the watch."""
        with self._lock:
            if self._closed:
                return []
            began = time.time()
            try:
                if self._changes is None or self._collect():
                    self._start()
            except (OSError, RuntimeError) as error:
                self._stop()
                raise OSError(str(error)) from error
            # File times come from a coarser clock, which lags this one.
            self._since = began - 0.02
            return list(self._edits.values())

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._stop()

    def _stop(self) -> None:
        if self._changes:
            self._changes.close()
        if self._markers:
            self._markers.cleanup()
        self._changes = self._markers = None

    def _start(self) -> None:
        import watchfiles

        self._stop()
        self._markers = tempfile.TemporaryDirectory(prefix="reticle-cdp-watch-")
        folders = list(self._walk())
        self._folders = set(folders)
        self._changes = watchfiles.watch(
            os.path.realpath(self._markers.name),
            *(folders if _BY_FOLDER else folders[:1]),
            recursive=not _BY_FOLDER,
            watch_filter=None,
            debounce=0,
            step=0,
            rust_timeout=2,
            yield_on_timeout=True,
            force_polling=False,
            ignore_permission_denied=True,
        )
        next(self._changes)  # The watch begins here, so the scan below leaves no gap.
        self._scan(folders)

    def _walk(self) -> Iterator[Path]:
        """Breadth first, so that a huge tree loses only its depths."""
        queue, room = deque([self._root]), MOST_FOLDERS - 1
        while queue:
            with suppress(OSError), os.scandir(folder := queue.popleft()) as entries:
                yield folder
                for entry in entries if room else ():
                    if room and entry.is_dir(follow_symlinks=False) and self._may_hold_sources(Path(entry)):
                        queue.append(Path(entry))
                        room -= 1

    def _may_hold_sources(self, folder: Path) -> bool:
        if folder.name.startswith(".") or folder.name in _DEPENDENCIES:
            return False
        return folder.name not in _OUTPUT or not (
            folder.parent == self._root or any(os.path.exists(folder.parent / name) for name in _MANIFESTS)
        )

    def _scan(self, folders: list[Path]) -> None:
        """Find the saves that no watch saw, and learn what the code holds, to know a save that changes nothing."""
        files_left, bytes_left = MOST_FILES, MOST_BYTES_READ
        for folder in folders:
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if (files_left := files_left - 1) < 0:
                        return
                    if not entry.is_file(follow_symlinks=False):
                        continue
                    status = entry.stat()
                    if _saved_at(status) >= self._since:
                        self._note(Path(entry))
                    elif bytes_left > 0 and len(self._digests) < MOST_DIGESTS and is_code(entry.name):
                        self._digests[Path(entry)] = _digest(Path(entry), status)
                        bytes_left -= min(status.st_size, MOST_FILE_BYTES)

    def _collect(self) -> bool:
        """Note the queued changes, and say whether the folders have changed.

        Changes arrive late but in order. So we make one of our own, and once it arrives all earlier ones have.
        """
        assert self._changes and self._markers
        self._syncs += 1
        name = f"reticle-cdp-marker-{self._syncs}"
        marker = Path(self._markers.name, name)
        marker.touch()
        marker.unlink()
        paths: set[str] = set()
        deadline = time.monotonic() + SYNC_SECONDS
        while not any(path.endswith(name) for path in paths) and time.monotonic() < deadline:
            paths.update(path for _, path in next(self._changes))
        regrown = False
        for path in map(Path, paths):
            if path.parent not in self._folders:
                continue
            if not os.path.isdir(path):
                self._note(path)
            elif self._may_hold_sources(path) and (path in self._folders or len(self._folders) < MOST_FOLDERS):
                regrown = True
        return regrown

    def _note(self, file: Path) -> None:
        earlier, name = self._edits.pop(file, None), file.relative_to(self._root).as_posix()
        try:
            status = file.stat()
        except OSError:
            with suppress(OSError):
                self._edits[file] = Edit(file, name, min(time.time(), _saved_at(file.parent.stat())))
        else:
            at, digest = min(time.time(), _saved_at(status)), _digest(file, status)
            same = self._digests.get(file) == digest and (digest is not None or (earlier and earlier.at == at))
            self._digests[file] = digest
            self._edits[file] = Edit(file, name, at, (earlier.changed_at if earlier else 0) if same else at)
        if len(self._edits) > MOST_EDITS:
            self._digests.pop(self._edits.pop(next(iter(self._edits))).file, None)


def _saved_at(status: os.stat_result) -> float:
    """A rename, as in an editor's atomic save, leaves mtime old."""
    return status.st_mtime if sys.platform == "win32" else status.st_ctime


def _digest(file: Path, status: os.stat_result) -> int | None:
    if stat.S_ISREG(status.st_mode) and status.st_size <= MOST_FILE_BYTES:
        with suppress(OSError):
            return zlib.crc32(file.read_bytes())
    return None
