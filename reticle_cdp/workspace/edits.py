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

import structlog

from ..model.support.sources import is_code

MOST_FOLDERS = 4000
MOST_FILES = 40_000
MOST_EDITS = 2000
MOST_FILE_BYTES = 1_000_000
MOST_BYTES_READ = 30_000_000
MOST_DIGESTS = 3000
SYNC_MS = 20
_DEPENDENCIES = frozenset({"node_modules", "bower_components", "__pycache__", "site-packages", "venv"})
# Only beside a manifest: deeper in, `build` may be a route and `vendor` a folder of the app's own modules.
_OUTPUT = frozenset({"dist", "build", "out", "target", "vendor", "coverage", "tmp"})
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "composer.json", "Gemfile", "pom.xml")
# Linux needs a watch for each folder, so there we choose them. Other systems watch a whole tree for the price of one.
_BY_FOLDER = sys.platform == "linux"

log = structlog.get_logger()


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
        self._digests: dict[str, int | None] = {}
        self._folders: dict[Path, None] = {}
        """Nearest the root first."""
        self._changes: Generator[set[Any], None, None] | None = None
        self._markers: tempfile.TemporaryDirectory[str] | None = None
        self._syncs = 0
        self._closed = self._was_refused = False
        self._lock = threading.Lock()

    def edits(self) -> list[Edit]:
        """The last save of each file, up to this very moment."""
        with self._lock:
            if self._closed:
                return []
            began = time.time()
            try:
                if self._changes is None or self._collect():
                    self._start()
            except (OSError, RuntimeError) as error:
                # The system may be out of watches. File times tell the same, more slowly.
                if not self._was_refused:
                    log.warning("project_not_watched", project=str(self._root), error=str(error))
                self._was_refused = True
                self._stop()
                self._scan()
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
        folders = list(self._walk())
        self._folders, self._syncs = dict.fromkeys(folders), 1
        self._markers = tempfile.TemporaryDirectory(prefix="reticle-cdp-watch-")
        self._changes = watchfiles.watch(
            os.path.realpath(self._markers.name),
            *(folders if _BY_FOLDER else folders[:1]),
            recursive=not _BY_FOLDER,
            watch_filter=None,
            debounce=0,
            step=0,
            rust_timeout=SYNC_MS,
            yield_on_timeout=True,
            force_polling=False,
            ignore_permission_denied=True,
        )
        next(self._changes)  # The watch begins here, so the scan below leaves no gap.
        self._scan()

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

    def _scan(self) -> bool:
        """Find by their times the saves that the watch may have missed, and say whether there is a new folder.

        It also learns what the code holds, to know a save that changes nothing.
        """
        files_left, bytes_left, grown = MOST_FILES, MOST_BYTES_READ, False
        for folder in self._folders:
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if (files_left := files_left - 1) < 0:
                        return grown
                    status = entry.stat(follow_symlinks=False)
                    if stat.S_ISDIR(status.st_mode):
                        grown |= _saved_at(status) >= self._since and self._is_new_folder(Path(entry))
                    elif _saved_at(status) >= self._since:
                        self._note(Path(entry))
                    elif bytes_left > 0 and self._lacks_digest(entry):
                        self._digests[entry.path] = _digest(Path(entry), status)
                        bytes_left -= min(status.st_size, MOST_FILE_BYTES)
        return grown

    def _lacks_digest(self, entry: os.DirEntry[str]) -> bool:
        return len(self._digests) < MOST_DIGESTS and entry.path not in self._digests and is_code(entry.name)

    def _is_new_folder(self, folder: Path) -> bool:
        return folder not in self._folders and len(self._folders) < MOST_FOLDERS and self._may_hold_sources(folder)

    def _collect(self) -> bool:
        """Note the queued changes, and say whether the folders have changed.

        Changes arrive late but in order, so we make a marker change: a batch that holds it holds all earlier ones.
        If it is missing we scan instead, because watchfiles may drop changes that arrive between two batches.
        """
        assert self._changes and self._markers
        # A folder is made and removed in turn, since each of those is exactly one change.
        self._syncs += 1
        marker = Path(os.path.realpath(self._markers.name), str(self._syncs // 2))
        (marker.rmdir if self._syncs % 2 else marker.mkdir)()
        ours = ("deleted" if self._syncs % 2 else "added", str(marker))
        changes = {(kind.name, path) for kind, path in next(self._changes)}
        grown = False
        if ours not in changes:
            changes |= {(kind.name, path) for kind, path in next(self._changes)}
            grown = self._scan()
        for kind, path in ((kind, Path(path)) for kind, path in changes):
            if path.parent not in self._folders:
                continue
            if not os.path.isdir(path):
                self._note(path)
            else:
                # A folder that was removed and made again has lost its watch.
                grown |= self._is_new_folder(path) or (kind == "added" and path in self._folders)
        return grown

    def _note(self, file: Path) -> None:
        earlier, name = self._edits.pop(file, None), file.relative_to(self._root).as_posix()
        try:
            status = file.stat()
        except OSError:
            with suppress(OSError):
                self._edits[file] = Edit(file, name, min(time.time(), _saved_at(file.parent.stat())))
        else:
            at, digest = min(time.time(), _saved_at(status)), _digest(file, status)
            same = self._digests.get(str(file)) == digest and (digest is not None or (earlier and earlier.at == at))
            self._digests[str(file)] = digest
            self._edits[file] = Edit(file, name, at, (earlier.changed_at if earlier else 0) if same else at)
        if len(self._edits) > MOST_EDITS:
            self._digests.pop(str(self._edits.pop(next(iter(self._edits))).file), None)


def _saved_at(status: os.stat_result) -> float:
    """A rename, as in an editor's atomic save, leaves mtime old."""
    return status.st_mtime if sys.platform == "win32" else status.st_ctime


def _digest(file: Path, status: os.stat_result) -> int | None:
    if stat.S_ISREG(status.st_mode) and status.st_size <= MOST_FILE_BYTES:
        with suppress(OSError):
            return zlib.crc32(file.read_bytes())
    return None
