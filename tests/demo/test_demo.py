import asyncio
import io
import os
import re
import subprocess
import sys
from importlib.resources import files

import pytest
from rich.console import Console

from reticle_cdp.demo import tour
from reticle_cdp.demo.catalogue import AREAS, BUGS, HEALTHY
from reticle_cdp.demo.server import OVERRIDES
from reticle_cdp.model.daemon.settings import Settings

pytestmark = pytest.mark.slow


def demo(folder, *options, **env):
    command = [sys.executable, "-m", "reticle_cdp", "demo", *options]
    return subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, encoding="utf-8", timeout=120)


def test_the_demo_prints_each_verdict_with_its_evidence_and_leaves_nothing(project):
    done = demo(project, PYTHONIOENCODING="ascii", COLUMNS="200")
    assert (done.returncode, done.stderr) == (0, "")
    assert re.findall(r"^ +(yes|no)  A ", done.stdout, re.MULTILINE) == ["yes", "no", "no", "no", "no"]
    for evidence in (
        "POST /api/orders 200",
        "POST /api/orders 500",
        "no column named total",
        "orders.py:10",
        "Points were not awarded",
        "server-error: false-success",
        "offline: handled",
    ):
        assert evidence in done.stdout
    assert done.stdout.isascii()
    assert not list(project.iterdir())


def test_a_missing_browser_is_one_sentence(project):
    done = demo(project, "--browser", str(project / "absent"))
    assert (done.returncode, done.stdout) == (1, "")
    assert "no program" in done.stderr and "Traceback" not in done.stderr


def test_a_wrong_verdict_fails_the_demo(chromium, monkeypatch):
    monkeypatch.setattr(tour, "SCENES", (tour.Scene(HEALTHY, "A bug that is not there", "no"),))
    printed = io.StringIO()
    assert not asyncio.run(tour.give_tour(Settings(cdp=chromium.url), Console(file=printed)))
    assert "The right verdict is no." in printed.getvalue()


def test_every_variant_is_both_catalogued_and_played():
    def played(script):
        return set(re.findall(r'^  "([\w-]+)":', files("reticle_cdp.demo").joinpath("shop", script).read_text(), re.M))

    twins = {bug.twin for bug in BUGS.values()} - {HEALTHY}
    assert played("bugs.js") | (OVERRIDES.keys() - twins) == BUGS.keys()
    assert played("twins.js") | (OVERRIDES.keys() - BUGS.keys()) == twins
    assert len(BUGS) == sum(map(len, AREAS.values())) >= 40
