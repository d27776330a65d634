"""A Chromium that stands for the user's own browser."""

import asyncio
import os
import shlex
from urllib.parse import urlsplit

from reticle_cdp.cdp.launch import find_browser, launch

# Names under .test play the outside world and lead to the fixture site. Nothing else resolves.
OFFLINE = (
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
)


class Chromium:
    """`url` is its http endpoint and `ws` its WebSocket. Pass a closed one's `port` to bring it back.

    It is headless, unless given a `Desktop` to open on.
    """

    def __init__(self, port=0, extra=(), desktop=None):
        flags = [*OFFLINE, f"--remote-debugging-port={port}", *(desktop.flags if desktop else ()), *extra]
        self.launched = asyncio.run(launch(os.environ.get("RETICLE_BROWSER"), headed=bool(desktop), extra=flags))
        self.ws, self.pid = self.launched.url, self.launched.pid
        self.port = urlsplit(self.ws).port
        self.url = f"http://127.0.0.1:{self.port}"

    def close(self):
        asyncio.run(self.launched.close())


class NotedBrowser:
    """A program for `--browser`: the real browser, kept headless and offline, which notes each process id."""

    def __init__(self, folder):
        self.program, self._notes = folder / "noted-browser", folder / "noted-browser.pids"
        real = shlex.join([find_browser(os.environ.get("RETICLE_BROWSER")), "--headless", *OFFLINE])
        self.program.write_text(f'#!/bin/sh\necho $$ >> {shlex.quote(str(self._notes))}\nexec {real} "$@"\n')
        self.program.chmod(0o755)
        self._notes.touch()

    def pids(self):
        return [int(line) for line in self._notes.read_text().split()]
