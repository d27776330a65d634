"""Start a browser: a private one that never outlives us, or one on a lasting profile that does."""

import asyncio
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from websockets.exceptions import WebSocketException

from ..devtools import Browser
from ..model.errors import ReticleError, no_browser
from ..model.support.processes import spawn_apart
from . import reaper
from .connection import Connection
from .installs import usual_programs

START_TIMEOUT = 30.0
CLOSE_TIMEOUT = 3.0
_LOG = "reticle-browser.log"
_LISTENING = re.compile(r"DevTools listening on (ws://\S+)\s")
_PRIVATE_FLAGS = (
    "--remote-debugging-port=0",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1280,900",
    # Each window, and so each context, would otherwise load the address bar's own pages, even headless,
    # and start spare renderers that the next context cannot use. On macOS each launch would leave a copy of the app.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,MacAppCodeSignClone",
    # Otherwise the first cookie waits for the system's keyring, which may prompt.
    "--password-store=basic",
    "--use-mock-keychain",
)


class Launched:
    """A private browser. It belongs to no event loop, so any may close it."""

    url = ""

    def __init__(self, process: "subprocess.Popen[bytes]", profile: Path) -> None:
        self.pid, self.profile = process.pid, profile
        self._process = process
        watch = [sys.executable, "-I", "-S", reaper.__file__, str(self.pid), str(profile)]
        self._reaper = spawn_apart(watch, stdin=subprocess.PIPE)

    async def close(self) -> None:
        """End the browser and remove its profile. Safe to repeat, and after the browser has died."""
        try:
            # On Linux a killed browser leaves nothing that the reaper does not remove.
            if sys.platform != "linux" and self.url and self._process.poll() is None:
                await self._ask_to_close()
        finally:
            await asyncio.to_thread(self._close)

    async def _ask_to_close(self) -> None:
        with suppress(OSError, WebSocketException, subprocess.TimeoutExpired):
            connection = await Connection.open(self.url, CLOSE_TIMEOUT)
            try:
                connection.root.send(Browser.Close())
                await asyncio.to_thread(self._process.wait, CLOSE_TIMEOUT)
            finally:
                await connection.close()

    def _close(self) -> None:
        # The reaper does the work, so it is finished even if we are killed halfway.
        assert self._reaper.stdin
        self._reaper.stdin.close()
        if self._reaper.wait() != 0 and self._process.returncode is None:
            reaper.end_browser(self.pid)
            reaper.remove_profile(str(self.profile))
        self._process.wait()


def find_browser(path: str | None) -> str:
    """The program that `path` names, or else the first Chrome, Chromium, Edge or Brave on this machine."""
    if path:
        if program := shutil.which(os.path.expanduser(path)):
            return os.path.abspath(program)
        raise no_browser(
            f"There is no program to run at {path}.",
            "Point --browser or RETICLE_BROWSER at the program of Chrome, Chromium, Edge or Brave.",
        )
    if program := next(filter(None, map(shutil.which, usual_programs())), None):
        return program
    raise no_browser(
        "No Chrome, Chromium, Edge or Brave was found.",
        "Install one (on Debian: apt install chromium), or name it with --browser or RETICLE_BROWSER.",
    )


async def launch(browser: str | None, *, headed: bool, extra: Sequence[str] = ()) -> Launched:
    """Start a private browser on a fresh profile, with one blank tab."""
    program = find_browser(browser)
    profile = _fresh_profile()
    try:
        process = _start(
            program, profile, [*_PRIVATE_FLAGS, *([] if headed else ["--headless"]), *extra, "about:blank"]
        )
    except ReticleError:
        shutil.rmtree(profile)
        raise
    launched = Launched(process, profile)
    try:
        launched.url = await _listening(process, profile)
    except BaseException:
        await launched.close()
        raise
    return launched


async def launch_lasting(browser: str | None, profile: Path, url: str) -> str:
    """Start a visible browser that stays when we exit, and give its WebSocket URL."""
    program = find_browser(browser)
    profile.mkdir(mode=0o700, parents=True, exist_ok=True)  # noqa: ASYNC240
    # Port 0 would set navigator.webdriver, at which sign-in pages balk. With any other, announcing it falls to us.
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    found = await _listening(_start(program, profile, [f"--remote-debugging-port={port}", url]), profile)
    (profile / "DevToolsActivePort").write_text(f"{port}\n{urlsplit(found).path}", encoding="utf-8")
    return found


def _fresh_profile() -> Path:
    profile = Path(tempfile.mkdtemp(prefix="reticle-cdp-profile-"))
    preferences = {
        # The password manager's warnings are modal, and swallow input after a test account signs in.
        "credentials_enable_service": False,
        "profile": {"password_manager_leak_detection": False},
        "download": {"default_directory": str(profile / "Downloads")},
    }
    (profile / "Default").mkdir()
    (profile / "Default/Preferences").write_text(json.dumps(preferences), encoding="utf-8")
    return profile


def _start(program: str, profile: Path, arguments: Sequence[str]) -> "subprocess.Popen[bytes]":
    flags = [f"--user-data-dir={profile}", "--no-first-run", "--no-default-browser-check"]
    if sys.platform == "win32":
        flags.append("--do-not-de-elevate")  # From an elevated shell it would exit, and start again out of our sight.
    elif os.geteuid() == 0:
        flags.append("--no-sandbox")  # Chromium refuses to run as root with it.
    try:
        with (profile / _LOG).open("wb") as log:
            return spawn_apart([program, *flags, *arguments], stderr=log)
    except OSError as error:
        raise no_browser(
            f"{program} could not be run: {error.strerror}.", "Name a working Chrome with --browser or RETICLE_BROWSER."
        ) from None


async def _listening(process: "subprocess.Popen[bytes]", profile: Path) -> str:
    # The log, unlike DevToolsActivePort, reaches us from a snap, whose /tmp is its own.
    deadline = time.monotonic() + START_TIMEOUT
    while True:
        exited = process.poll() is not None
        said = (profile / _LOG).read_text(encoding="utf-8", errors="replace")
        if found := _LISTENING.search(said):
            return found[1]
        if exited or time.monotonic() > deadline:
            raise _did_not_start(said, exited)
        await asyncio.sleep(0.01)


def _did_not_start(said: str, exited: bool) -> ReticleError:
    if re.search(r"Missing X server|cannot open display|platform failed to initialize", said):
        return no_browser(
            "A visible browser needs a display, and there is none.",
            "Run this in a desktop session, or use a headless browser: --launch without --headed.",
        )
    outcome = "exited before it opened its debugging port" if exited else f"did not start in {START_TIMEOUT:.0f} s"
    last_line = said.strip().rpartition("\n")[2][-200:]
    return no_browser(
        f"The browser {outcome}{f' ({last_line})' if last_line else ''}.",
        "Check that it starts by hand, or name another with --browser or RETICLE_BROWSER.",
    )
