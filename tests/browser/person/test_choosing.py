"""Which browser is used, and Chrome's own prompt behind the chrome://inspect switch."""

import json
import os
import signal
import subprocess
from contextlib import suppress

import pytest
from PIL import ImageGrab

from reticle_cdp.browser import browser
from reticle_cdp.cdp import endpoint
from reticle_cdp.cdp.connection import Connection
from reticle_cdp.cdp.launch import find_browser
from reticle_cdp.model.daemon.state_dir import lasting_profile
from reticle_cdp.model.errors import ReticleError
from tests.support import eventually, free_port, run_cli
from tests.support.chromium import OFFLINE
from tests.support.desktop import HEIGHT, WIDTH

WHITE = (255, 255, 255)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


class Switched:
    """A visible Chromium with no debugging flag, on a profile whose chrome://inspect switch is on."""

    def __init__(self, desktop, profile, url):
        self._desktop, port = desktop, free_port()
        state = {"devtools": {"remote_debugging": {"user-enabled": True}}}
        (profile / "Local State").write_text(json.dumps(state))
        # Chrome takes the port that it had last time, and would otherwise take 9222.
        (profile / "DevToolsActivePort").write_text(f"{port}\n/devtools/browser/earlier")
        flags = [f"--user-data-dir={profile}", "--no-first-run", "--disable-sync", "--password-store=basic"]
        flags += [*QUIET, *OFFLINE, *desktop.flags, *["--no-sandbox"] * (os.geteuid() == 0)]
        program = find_browser(os.environ.get("RETICLE_BROWSER"))
        self._process = subprocess.Popen([program, *flags, url], stderr=subprocess.DEVNULL, start_new_session=True)
        self.url = f"http://127.0.0.1:{port}"
        self._profile = profile

    def await_start(self):
        eventually(lambda: "earlier" not in (self._profile / "DevToolsActivePort").read_text(), "the port", 30)
        eventually(lambda: "Fixture" in self._desktop.active_title(), "the window", 30)
        eventually(lambda: not self.is_asking(), "the page to be drawn", 30)

    def _screen(self):
        return ImageGrab.grab(xdisplay=self._desktop.display).convert("RGB")

    def is_asking(self):
        """The prompt is no window of its own, but it dims the page."""
        return self._screen().getpixel((WIDTH // 2, HEIGHT - 100)) != WHITE

    def answer(self, button):
        """Chrome ignores a press just after the prompt appears, so it is repeated until the prompt goes."""
        eventually(self.is_asking, "the prompt", 30)

        def answered():
            screen, margin = self._screen(), WIDTH // 2 - 215
            bottom = max((y for y in range(HEIGHT) if screen.getpixel((margin, y)) == WHITE), default=HEIGHT)
            x = WIDTH // 2 + {"Allow": 165, "Cancel": 75}[button]
            self._desktop.do("mousemove", x, bottom - 39, "sleep", 0.6, "click", 1, "sleep", 0.2)
            return not self.is_asking()

        eventually(answered, f"{button} to be taken", 30)

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()


@pytest.fixture
def switched(desktop, site, tmp_path_factory):
    started = Switched(desktop, tmp_path_factory.mktemp("profile"), site.page())
    try:
        started.await_start()
        yield started
    finally:
        started.close()


def test_allow_connects_at_once_or_late(switched, make_reticle, monkeypatch):
    first = make_reticle(cdp=switched.url)
    listing = first.begin("reticle_session")
    switched.answer("Allow")
    assert listing.result(40)["sessions"]
    first.close()

    monkeypatch.setattr(browser, "APPROVAL_SECONDS", 0.2)
    handshakes, shake_hands = [], Connection.open
    monkeypatch.setattr(Connection, "open", lambda *args: handshakes.append(args) or shake_hands(*args))
    late = make_reticle(cdp=switched.url)
    eventually(lambda: late.status()["browser"].get("approval") == "waiting", "the prompt", 30)
    for _ in range(3):
        assert "Allow remote debugging?" in late.session()["why"]
    assert len(handshakes) == 1
    switched.answer("Allow")
    eventually(lambda: late.status()["sessions"], "the session", 30)


def test_cancel_sticks_and_is_shown(switched, make_daemon, site):
    daemon = make_daemon("--cdp", switched.url)
    switched.answer("Cancel")
    with pytest.raises(ReticleError, match="refused the connection"):
        daemon.navigate(url=site.origin)
    assert "approval: refused" in run_cli("status", env=daemon.env).stdout
    doctor = run_cli("doctor", "--cdp", switched.url, env=daemon.env)
    assert doctor.returncode == 1 and "refused the connection" in doctor.stdout
    assert not switched.is_asking()


def test_open_takes_over_from_a_private_browser_which_never_comes_back(
    make_reticle, make_chromium, noted_browser, site, monkeypatch
):
    monkeypatch.setattr(endpoint, "usual_candidates", lambda: [lasting_profile()])
    agent, url = make_reticle(cdp=None, browser=str(noted_browser.program)), site.page()
    assert "a private one was started" in agent.navigate(url=url)["warning"]
    assert "warning" not in agent.look()

    theirs = make_chromium()
    lasting_profile().mkdir()
    (lasting_profile() / "DevToolsActivePort").write_text(f"{theirs.port}\n/{theirs.ws.split('/', 3)[3]}")
    agent.navigate(url=url)
    assert agent.status()["browser"]["mode"] == "attached"

    theirs.close()
    eventually(lambda: not agent.status()["browser"]["connected"], "the browser to go")
    with pytest.raises(ReticleError, match="browser has gone"):
        agent.navigate(url=url)
    assert len(noted_browser.pids()) == 1
