"""`reticle-cdp verify`, and the pytest plugin."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from xml.etree import ElementTree

import pytest

import reticle_cdp
from tests.support import free_port, run_cli

from .making import BROKEN, HEALTHY, click, contexts, flow, keep

# The plugin is named here, so these tests need no installed entry point.
pytestmark = pytest.mark.slow
ENVIRONMENT = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": str(Path(reticle_cdp.__file__).parents[1])}
PYTEST = (sys.executable, "-m", "pytest", "-q", "-p", "reticle_cdp.pytest_plugin")
FIXTURE_TEST = """
def test_saving(reticle):
    claim = {"kind": "text", "contains": "Saved"}
    result = reticle.call("reticle_act_and_wait", target={"text": "Save"}, action="click", until=claim)
    assert result["verified"] == "yes"
"""


def test_verify_writes_reports_and_exits_by_the_verdict(chromium, person, site, project):
    site.page(click=HEALTHY)
    site.page(click=BROKEN, path="/bad")
    for one in (flow("good"), flow("bad", start="/bad"), flow("idle", click()), flow("later", status="draft")):
        keep(project, one)
    reports = ("--junit", "out/junit.xml", "--html", "out/report.html")
    done = run_cli("verify", site.origin, "--cdp", chromium.url, *reports, cwd=project)
    assert done.returncode == 1 and "FAIL: 1 passed, 1 failed, 1 unverifiable, 1 skipped" in done.stdout, done.stderr
    cases = ElementTree.parse(project / "out/junit.xml").iter("testcase")
    outcomes = {case.get("name"): [child.tag for child in case] for case in cases}
    assert outcomes == {"good": [], "bad": ["failure"], "idle": ["error"], "later": ["skipped"]}
    report = (project / "out/report.html").read_text(encoding="utf-8")
    assert "POST /api/save?status=500" in report and not re.search(r'(src|href)="(?!data:|#)', report)
    assert not contexts(person)


def test_expect_judges_a_load_that_starts_from_a_storage_state(chromium, site, project):
    state = {
        "cookies": [{"name": "sid", "value": "7", "domain": "127.0.0.1", "path": "/", "expires": -1}],
        "origins": [{"origin": site.origin, "localStorage": [{"name": "user", "value": "ada"}]}],
    }
    (project / "state.json").write_text(json.dumps(state), encoding="utf-16")
    url = site.page(script="say(`${localStorage.user} ${document.cookie}`)", path="/account")
    claim = json.dumps({"kind": "text", "contains": "ada sid=7"})
    options = ("--cdp", chromium.url, "--storage-state", "state.json", "--expect", claim, "--json")
    done = run_cli("verify", url, *options, cwd=project)
    assert (done.returncode, json.loads(done.stdout)["run"]["verdict"]["status"]) == (0, "pass")


@pytest.mark.parametrize("wrong", [("--expect", '{"kind": "txet"}'), ("--storage-state", __file__)])
def test_wrong_usage_exits_2(site, project, wrong):
    done = run_cli("verify", site.origin, *wrong, cwd=project)
    assert done.returncode == 2 and wrong[0] in done.stderr


def run_pytest(project, *options):
    return subprocess.run(
        [*PYTEST, *options], cwd=project, env=os.environ | ENVIRONMENT, capture_output=True, text=True, timeout=240
    )


def test_the_plugin_is_inert_without_a_url(project):
    keep(project, flow())
    loaded = "[name for name in sys.modules if name.startswith(('reticle_cdp.', 'msgspec'))]"
    (project / "test_x.py").write_text(f"import sys\ndef test_x(): assert {loaded} == ['reticle_cdp.pytest_plugin']")
    assert "1 passed in" in run_pytest(project).stdout


def test_flows_spread_over_socket_gateways(chromium, site, project):
    site.page(click=HEALTHY)
    site.page(click=BROKEN, path="/bad")
    for one in (flow("a"), flow("shop/b"), flow("bad", start="/bad"), flow("later", status="quarantined")):
        keep(project, one)
    (project / "test_own.py").write_text(FIXTURE_TEST)
    with ExitStack() as stack:
        gateways = []
        for _ in range(2):
            address = f"127.0.0.1:{free_port()}"
            command = [sys.executable, "-u", "-m", "execnet.script.socketserver", address]
            host = subprocess.Popen(
                command, cwd=project, env=os.environ | ENVIRONMENT, stdout=subprocess.PIPE, text=True
            )
            stack.enter_context(host)
            stack.callback(host.kill)
            assert any("Entering Accept loop" in line for line in host.stdout)
            gateways += ["--tx", f"socket={address}//chdir={project}"]
        where = (f"--reticle-url={site.origin}", f"--reticle-cdp={chromium.url}")
        done = run_pytest(project, "-p", "xdist.plugin", "-vv", "--dist", "load", *gateways, *where)
    assert "1 failed, 3 passed, 1 skipped" in done.stdout, done.stdout + done.stderr
    assert "[gw0]" in done.stdout and "[gw1]" in done.stdout and "500" in done.stdout
