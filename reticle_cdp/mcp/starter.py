"""Start a daemon for the shim or a short command, unless something listens on its port."""

import pickle
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

from filelock import FileLock, Timeout

from ..model.daemon.headers import HOST
from ..model.daemon.settings import Settings
from ..model.daemon.state_dir import daemon_log, make_state_dir
from ..model.errors import Code, ReticleError
from ..model.support.processes import spawn_apart

START_TIMEOUT = 30.0
# Some clients end all their descendants as they quit. The daemon is started by this go-between, which is then ended,
# so that the daemon descends from nobody.
_GO_BETWEEN = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:], stdin=0, stdout=1, stderr=2))"


def ensure_listening(settings: Settings) -> bool:
    """Return once the port takes connections, well before a new daemon has loaded. Tell whether we started one."""
    port = settings.port
    assert port
    if _is_listening(port):
        return False
    try:
        with FileLock(make_state_dir() / f"daemon-{port}.lock", timeout=START_TIMEOUT):
            if _is_listening(port):
                return False
            _start(settings, port)
    except Timeout:
        raise did_not_start(port) from None
    return True


def did_not_start(port: int) -> ReticleError:
    said = ""
    with suppress(OSError):
        said = daemon_log(port).read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2][-300:]
    return ReticleError(
        Code.NO_DAEMON,
        f"The daemon did not start on port {port}{f' ({said})' if said else ''}.",
        f"Run `reticle-cdp doctor`; the daemon's log is {daemon_log(port)}.",
    )


def _start(settings: Settings, port: int) -> None:
    # -P keeps the project's own modules from shadowing ours.
    command = [sys.executable, "-P", "-m", "reticle_cdp.serve"]
    with daemon_log(port).open("wb") as log:
        go_between = spawn_apart(
            [sys.executable, "-I", "-S", "-c", _GO_BETWEEN, *command], stdin=subprocess.PIPE, stdout=log, stderr=log
        )
    # It then waits for the go-between, so that no zombie is left.
    threading.Thread(target=go_between.communicate, args=[pickle.dumps(settings)], daemon=True).start()
    deadline = time.monotonic() + START_TIMEOUT
    try:
        while not _is_listening(port):
            if go_between.returncode is not None or time.monotonic() > deadline:
                raise did_not_start(port)
            time.sleep(0.02)
    finally:
        go_between.kill()


def _is_listening(port: int) -> bool:
    try:
        # Windows retries a refused connection for two seconds, while loopback accepts at once.
        socket.create_connection((HOST, port), timeout=0.25).close()
    except OSError:
        return False
    return True
