"""Notice that the client which started the shim has died.

Its death closes our standard input, unless another of its children inherited the pipe.
"""

import os
import sys
import time
from contextlib import suppress

CHECK_SECONDS = 1.0


def wait_for_death(parent: int) -> None:
    if sys.platform == "win32":
        _wait_on_windows(parent, sys.argv[1:])
    else:
        while os.getppid() == parent:
            time.sleep(CHECK_SECONDS)


def _wait_on_windows(parent: int, arguments: list[str]) -> None:
    """There an orphan keeps its parent's id. The parent is often a launcher too, which lives for as long as we do."""
    import psutil

    try:
        watched = [psutil.Process(parent)]
    except psutil.NoSuchProcess:
        return
    # A launcher, such as a script's .exe or a virtual environment's python.exe, was given our own arguments.
    with suppress(psutil.Error):
        while watched[-1].cmdline()[-len(arguments) :] == arguments and (above := watched[-1].parent()):
            watched.append(above)
    while all(process.is_running() for process in watched):
        time.sleep(CHECK_SECONDS)
