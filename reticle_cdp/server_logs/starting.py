"""Starts the app for a run, waits until it answers, and ends it afterwards."""

import http.client
import os
import ssl
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Self

from yarl import URL

from ..capture.secret_shapes import mask_shapes
from ..model.support.printing import printable
from ..model.support.processes import spawn_apart
from ..server_text.lines import plain
from .writing import LogWriter

START_SECONDS = 60.0
POLL_SECONDS = 0.05
LAST_BYTES, LAST_LINES = 16_000, 20
# A proxy gives these while the app behind it is still starting.
_NOT_YET = (502, 503, 504)


class AppFailed(Exception):
    """Its text runs over several lines, and is safe to print."""


def answers(url: str, seconds: float) -> bool:
    """An error page counts: the app is there, and the flows will say what is wrong with it."""
    address = URL(url)
    # Browsers know that `*.localhost` is this machine; resolvers may not.
    host = "localhost" if (address.raw_host or "").endswith(".localhost") else address.raw_host or ""
    connection = http.client.HTTPConnection(host, address.port, timeout=seconds)
    if address.scheme == "https":
        # A development server's certificate is self-signed, and we send nothing and read only the status.
        context = ssl.create_default_context()
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        connection = http.client.HTTPSConnection(host, address.port, timeout=seconds, context=context)
    with suppress(OSError, http.client.HTTPException), closing(connection):
        connection.request("GET", address.raw_path_qs, headers={"Host": address.with_user(None).raw_authority})
        return connection.getresponse().status not in _NOT_YET
    return False


class StartedApp:
    """As a context manager, it runs a shell command in the project, unless the URL answers already."""

    def __init__(self, command: str, url: str, root: Path, seconds: float = START_SECONDS) -> None:
        self._command, self._url, self._root, self._seconds = command, url, root, seconds
        self._process: subprocess.Popen[bytes] | None = None
        self._last = b""

    def __enter__(self) -> Self:
        deadline = time.monotonic() + self._seconds
        if answers(self._url, self._seconds):
            return self
        log = LogWriter(self._root, self._command.split())
        self._process = process = spawn_apart(
            [sys.executable, "-P", str(Path(__file__).with_name("supervisor.py")), self._command],
            cwd=self._root,
            # Python would hold back what it prints to a pipe.
            env={"PYTHONUNBUFFERED": "1"} | dict(os.environ),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self._copier = threading.Thread(target=self._copy, args=(process, log), daemon=True)
        self._copier.start()
        try:
            while not answers(self._url, max(deadline - time.monotonic(), 1)):
                self.require_running()
                if time.monotonic() > deadline:
                    raise self._failure(f"did not answer at {self._url} within {self._seconds:g} s")
                time.sleep(POLL_SECONDS)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()
            self._process.wait()
            self._copier.join(1)

    def require_running(self) -> None:
        """Raises `AppFailed`, with the last lines of its output, if the app that we started has ended."""
        if self._process and (status := self._process.poll()) is not None:
            self._copier.join(1)
            raise self._failure(f"ended with status {status}")

    def _copy(self, process: "subprocess.Popen[bytes]", log: LogWriter) -> None:
        assert process.stdout is not None
        with closing(log), process.stdout:
            while output := os.read(process.stdout.fileno(), 65_536):
                log.write(output)
                self._last = (self._last + output)[-LAST_BYTES:]

    def _failure(self, what: str) -> AppFailed:
        text = mask_shapes(plain(self._last.decode(errors="replace")))
        lines = [f"\n    {printable(line)}" for line in text.split("\n") if line.strip()][-LAST_LINES:]
        said = f"Its last lines:{''.join(lines)}" if lines else "It printed nothing."
        return AppFailed(f"The app {printable(what)}. {said}")
