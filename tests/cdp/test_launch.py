"""A private browser starts, and never outlives its owner."""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from reticle_cdp.cdp import launch as launching
from reticle_cdp.cdp.launch import find_browser, launch
from reticle_cdp.model.errors import Code, ReticleError
from tests.support import eventually, is_running

OWNER = """
import sys
from tests.support import Chromium
browser = Chromium()
print(browser.pid, browser.launched.profile, flush=True)
sys.stdin.read()
"""


@pytest.fixture
def fake_browser(tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))

    def write(script):
        program = tmp_path / "browser"
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        return str(program)

    yield write
    assert not list((tmp_path / "temp").iterdir()), "a profile was left behind"


def test_close_ends_the_browser_and_removes_its_profile(make_chromium):
    browser = make_chromium()
    assert is_running(browser.pid) and browser.launched.profile.is_dir()
    browser.close()
    assert not is_running(browser.pid) and not browser.launched.profile.exists()


def test_a_browser_that_died_can_still_be_closed(make_chromium):
    browser = make_chromium()
    os.kill(browser.pid, signal.SIGKILL)
    browser.close()
    assert not browser.launched.profile.exists()


@pytest.mark.slow
def test_no_orphan_when_the_owner_is_killed():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", OWNER], cwd=Path(__file__).parents[2], text=True, **pipes) as owner:
        pid, profile = owner.stdout.readline().strip().split(" ", 1)
        owner.kill()
    eventually(lambda: not is_running(int(pid)) and not Path(profile).exists(), "the browser and its profile to go")


@pytest.mark.parametrize(
    ("script", "told"),
    [("echo 'libnss3.so is missing' >&2; exit 1", "libnss3.so"), ("echo 'Missing X server' >&2; exit 1", "display")],
)
def test_a_browser_that_exits_says_why(fake_browser, script, told):
    with pytest.raises(ReticleError, match=told) as refusal:
        asyncio.run(launch(fake_browser(script), headed=True))
    assert refusal.value.code is Code.NO_BROWSER


def test_a_cancelled_launch_leaves_nothing(fake_browser, tmp_path):
    pid_file = tmp_path / "pid"

    async def give_up():
        starting = asyncio.create_task(launch(fake_browser(f"echo $$ > {pid_file}; exec sleep 60"), headed=False))
        await asyncio.to_thread(eventually, lambda: pid_file.exists() and pid_file.read_text())
        starting.cancel()
        await asyncio.wait([starting])

    asyncio.run(give_up())
    assert not is_running(int(pid_file.read_text()))


def test_a_missing_browser_says_what_to_do(tmp_path, monkeypatch):
    with pytest.raises(ReticleError, match="RETICLE_BROWSER"):
        find_browser(str(tmp_path / "absent"))
    monkeypatch.setattr(launching, "usual_programs", list)
    with pytest.raises(ReticleError, match="Install one"):
        find_browser(None)
