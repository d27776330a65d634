"""Which browser is used, and Chrome's own prompt behind the chrome://inspect switch."""

import json
import os
import signal
import subprocess
from contextlib import suppress

import pytest

from reticle_cdp.browser import browser
from reticle_cdp.cdp import endpoint
from reticle_cdp.cdp.launch import find_browser
from reticle_cdp.model.daemon.state_dir import lasting_profile
from reticle_cdp.model.errors import ReticleError
from tests.support import eventually, free_port, run_cli
from tests.support.chromium import OFFLINE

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

    def prompts(self):
        return (self._desktop.ask("search", "--onlyvisible", "--name", "Allow remote debugging") or "").split()

    def answer(self, button):
        """Chrome ignores a press just after the prompt appears, so it is repeated until the prompt goes."""
        [window] = eventually(self.prompts, "the prompt", 30)
        size = dict(line.split("=") for line in self._desktop.ask("getwindowgeometry", "--shell", window).split())
        x, y = int(size["WIDTH"]) - {"Allow": 60, "Cancel": 140}[button], int(size["HEIGHT"]) - 45

        def answered():
            self._desktop.ask("mousemove", "--window", window, x, y, "sleep", 0.6, "click", 1, "sleep", 0.2)
            return window not in self.prompts()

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
    late = make_reticle(cdp=switched.url)
    eventually(switched.prompts, "the prompt", 30)
    for _ in range(3):
        assert "Allow remote debugging?" in late.session()["why"]
    assert late.status()["browser"]["approval"] == "waiting" and len(switched.prompts()) == 1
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
    assert not switched.prompts()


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
