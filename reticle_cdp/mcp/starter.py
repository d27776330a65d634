"""Start a daemon for the shim, unless something listens on its port."""

import os
import socket
import sys
import threading
import time
from contextlib import suppress

from filelock import FileLock, Timeout

from ..model.daemon import HOST
from ..model.errors import Code, ReticleError
from ..model.processes import spawn_apart
from ..model.settings import Settings
from ..model.state import daemon_log, make_state_dir

START_TIMEOUT = 30.0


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
    # These may hold credentials, which a command line would show to every user of the machine.
    private = {"RETICLE_TOKEN": settings.token or "", "RETICLE_CDP_URL": settings.cdp or ""}
    # -P keeps the project's own modules from shadowing ours.
    command = [sys.executable, "-P", "-m", "reticle_cdp", "serve", "--exit-when-idle", *_options(settings)]
    with daemon_log(port).open("wb") as log:
        daemon = spawn_apart(command, stdout=log, stderr=log, env=os.environ | private)
    threading.Thread(target=daemon.wait, daemon=True).start()  # So that it leaves no zombie.
    deadline = time.monotonic() + START_TIMEOUT
    while not _is_listening(port):
        if daemon.returncode is not None or time.monotonic() > deadline:
            daemon.kill()
            raise did_not_start(port)
        time.sleep(0.02)


def _options(settings: Settings) -> list[str]:
    values = [
        ("--port", settings.port),
        ("--project", settings.project),
        ("--browser", settings.browser),
        ("--drive", settings.drive),
        *(("--allow-origin", origin) for origin in settings.allow_origins),
        *(("--deny-origin", origin) for origin in settings.deny_origins),
    ]
    switches = {
        "--launch": settings.launch,
        "--headed": settings.headed,
        "--present": settings.present is True,
        "--no-present": settings.present is False,
        "--no-annotate": not settings.annotate,
    }
    return [f"{name}={value}" for name, value in values if value] + [name for name, on in switches.items() if on]


def _is_listening(port: int) -> bool:
    try:
        # Windows retries a refused connection for two seconds, while loopback accepts at once.
        socket.create_connection((HOST, port), timeout=0.25).close()
    except OSError:
        return False
    return True
