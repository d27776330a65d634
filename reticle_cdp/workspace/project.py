"""A project's `.reticle/` folder. Nothing is read or written outside it."""

import json
import os
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from ..model.errors import Code, ReticleError, bad_arguments
from ..model.proof.evidence import ProjectConfig
from ..model.support.files import write_whole
from .formats.flow import NAME_PATTERN
from .formats.parsing import StepCheck

MOST_FILE_BYTES = 5_000_000
SERVER_FOLDER = "server"
_NAME = re.compile(NAME_PATTERN)


@dataclass(frozen=True)
class Workspace:
    root: Path
    check_step: StepCheck | None = None
    """Applied to each step of a flow that is read. The daemon gives it, since it knows the actions."""

    def path(self, folder: str, name: str, suffix: str) -> Path:
        """`.reticle/<folder>/<name><suffix>`, for a name that a user gave."""
        if not _NAME.fullmatch(name):
            raise bad_arguments(
                f"{name!r:.80} is not a valid name.", "Use letters, digits, - and _, in parts joined by /."
            )
        return self.inside(Path(folder, name + suffix))

    def inside(self, relative: Path) -> Path:
        home = self.root.resolve() / ".reticle"
        if not Path(os.path.realpath(home / relative)).is_relative_to(home):
            error = f".reticle/{relative.as_posix()} is a link that leads out of .reticle/."
            raise ReticleError(Code.OUTSIDE_PROJECT, error, "Replace the link with a real file or folder.")
        return home / relative

    def shown(self, path: Path) -> str:
        return path.relative_to(self.root.resolve()).as_posix()

    def write(self, path: Path, content: bytes) -> None:
        try:
            write_whole(path, content)
        except OSError as error:
            raise ReticleError(
                Code.BAD_FILE,
                f"{self.shown(path)} could not be written: {error.strerror}.",
                "Check the folder's permissions and free space.",
            ) from None

    def read_json(self, path: Path) -> Any:
        """As people save it: any line ends, a byte order mark, UTF-16."""
        try:
            if path.stat().st_size > MOST_FILE_BYTES:
                raise ValueError(f"it is larger than {MOST_FILE_BYTES:,} bytes")
            return json.loads(path.read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            raise self.broken(path, getattr(error, "strerror", None) or str(error)) from None

    def broken(self, path: Path, fault: str) -> ReticleError:
        return ReticleError(
            Code.BAD_FILE, f"{self.shown(path)} is not valid: {fault}.", "Mend the file at that place, or delete it."
        )

    def config(self) -> ProjectConfig:
        try:
            stat = os.stat(os.path.join(self.root, ".reticle", "config.json"))  # Every action asks; Path is slow.
        except OSError:
            return ProjectConfig()
        return _read_config(self, stat.st_mtime_ns, stat.st_size, stat.st_ino)


@lru_cache(maxsize=16)
def _read_config(workspace: Workspace, *version: int) -> ProjectConfig:
    path = workspace.inside(Path("config.json"))
    try:
        config = msgspec.convert(workspace.read_json(path), ProjectConfig)
    except msgspec.ValidationError as error:
        raise workspace.broken(
            path, f"{error} (it takes the lists ownOrigins, ignoreRequests and serverLogs)"
        ) from None
    root = os.path.realpath(workspace.root)
    for name in config.server_logs:
        if "\0" in name or not Path(os.path.realpath(Path(root, name))).is_relative_to(root):
            raise workspace.broken(path, f"serverLogs names {name!r:.80}, which is not inside the project")
    return config
