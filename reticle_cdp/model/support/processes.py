"""Start a child that signals meant for its parent do not reach."""

import subprocess
import sys
from collections.abc import Sequence
from typing import Any


def spawn_apart(command: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Run `command` in a process group of its own. Streams that `options` does not name go nowhere."""
    streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    else:
        options["start_new_session"] = True
    return subprocess.Popen(command, **streams | options)
