"""Run as `python supervisor.py COMMAND`, it runs a shell command and ends all of its processes afterwards.

That is when the command exits, or when our standard input closes, which happens however our parent dies.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

GRACE_SECONDS = 5.0
POLL_SECONDS = 0.05


def supervise(command: str) -> int:
    process = subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, start_new_session=True)
    orphaned = threading.Event()

    def await_parent() -> None:
        os.read(0, 1)
        orphaned.set()

    threading.Thread(target=await_parent, daemon=True).start()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: orphaned.set())
    # A process whose parent has died is nobody's child any more, so each is noted while it can be found.
    tree: set[psutil.Process] = set()
    while process.poll() is None:
        with suppress(psutil.Error):
            top = psutil.Process(process.pid)
            tree = {one for one in tree if one.is_running()} | {top, *top.children(recursive=True)}
        if orphaned.is_set():
            break
        orphaned.wait(10 * POLL_SECONDS)
    _signal(process.pid, tree, force=False)
    deadline = time.monotonic() + GRACE_SECONDS
    while any(map(_is_alive, tree)) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    _signal(process.pid, tree, force=True)
    status = process.wait()
    return status if status >= 0 else 128 - status


def _signal(group: int, tree: set[psutil.Process], *, force: bool) -> None:
    """Each process gets it once: with its group, or by itself if it has left that."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL if force else signal.SIGTERM)
    for process in tree:
        with suppress(psutil.Error, ProcessLookupError):
            if sys.platform == "win32" or os.getpgid(process.pid) != group:
                (process.kill if force else process.terminate)()


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


if __name__ == "__main__":
    sys.exit(supervise(sys.argv[1]))
