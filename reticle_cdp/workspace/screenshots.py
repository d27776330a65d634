"""The screenshots of fault trials, of which only the latest are kept."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from .project import Workspace

MOST_KEPT = 100


def save_screenshot(workspace: Workspace, png: bytes) -> Path:
    path = workspace.path("screenshots", datetime.now(UTC).strftime("trial-%Y%m%d-%H%M%S-%f"), ".png")
    workspace.write(path, png)
    for old in sorted(path.parent.glob("trial-*.png"))[:-MOST_KEPT]:
        with suppress(OSError):  # A viewer may hold it open.
            old.unlink()
    return path
