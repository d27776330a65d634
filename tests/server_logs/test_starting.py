import json
import shlex
import subprocess
import sys

import pytest

from reticle_cdp.server_logs.starting import AppFailed, StartedApp, answers
from tests.support.daemon import COMMAND, run_cli
from tests.support.waiting import eventually, free_port, is_running

pytestmark = pytest.mark.slow
APP = """import subprocess, sys, traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

class Shop(BaseHTTPRequestHandler):
    def do_GET(self, status=200, body=b"<button onclick=\\"fetch('/', {method: 'POST'})\\">Save</button>"):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        try:
            {}["price"]
        except KeyError:
            traceback.print_exc()
        self.do_GET(500, b"<b>The order was lost</b><title>Out of order</title>")

with open("pids", "a") as pids:
    print(subprocess.Popen(["sleep", "60"], start_new_session=True).pid, file=pids)
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Shop).serve_forever()
"""


@pytest.fixture
def app(project):
    """Its command and its URL."""
    port = free_port()
    (project / "shop.py").write_text(APP)
    step = {"tool": "reticle_act", "anchor": {"kind": "role", "role": "button", "name": "Save"}, "action": "click"}
    flow = {"version": 2, "name": "save", "startPath": "/", "steps": [step | {"expect": {"kind": "net", "ok": True}}]}
    flow["steps"][0]["expect"] |= {"method": "POST", "count": 1}
    (project / ".reticle/flows").mkdir(parents=True)
    (project / ".reticle/flows/save.json").write_text(json.dumps(flow))
    return f"{shlex.quote(sys.executable)} shop.py {port}; true", f"http://127.0.0.1:{port}"


def has_ended(project, url):
    """It was started once, and neither it nor the process that left its group is running."""
    [pid] = (project / "pids").read_text().split()
    return not answers(url, 5) and not is_running(pid)


def test_an_app_that_answers_already_is_left_alone(project, app):
    with StartedApp(*app, project):
        with StartedApp(*app, project):
            pass
        assert answers(app[1], 5)
    assert has_ended(project, app[1])


def test_an_app_that_never_answers_is_ended_and_quoted(project):
    command = "echo $$ > pid; printf '\\033[31mwaiting\\033[0m password=made-up-9f31c\\n'; exec sleep 60"
    started = StartedApp(command, f"http://127.0.0.1:{free_port()}", project, seconds=2)
    with pytest.raises(AppFailed, match="did not answer") as failure, started:
        pass
    assert "9f31c" not in str(failure.value) and "\x1b" not in str(failure.value)
    assert not (project / "pid").exists() or not is_running((project / "pid").read_text().strip())


def test_verify_quotes_an_app_that_dies(project):
    done = run_cli("verify", f"http://127.0.0.1:{free_port()}", "--start", "seq 100; exit 3", cwd=project)
    assert done.returncode == 1
    assert done.stderr.split("\n    ") == [
        "The app ended with status 3. Its last lines:",
        *map(str, range(81, 100)),
        "100\n",
    ]


def test_the_app_ends_though_verify_is_killed(project, app):
    unanswered = f"http://127.0.0.1:{free_port()}"
    with subprocess.Popen([*COMMAND, "verify", unanswered, "--start", app[0]], cwd=project) as verify:
        eventually(lambda: answers(app[1], 5), "the app", 60)
        verify.kill()
    eventually(lambda: has_ended(project, app[1]), "the app to end", 30)


def test_verify_reports_the_servers_side_beside_the_step(project, app, chromium):
    done = run_cli("verify", app[1], "--start", app[0], "--cdp", chromium.url, "--html", "report.html", cwd=project)
    assert done.returncode == 1 and has_ended(project, app[1])
    for line in ("POST / 500 (Out of order)", "The server threw: KeyError: 'price' (shop.py:13)", "source: shop.py:13"):
        assert line in done.stdout
    assert "Server: KeyError: &#39;price&#39; (shop.py:13)" in (project / "report.html").read_text()


def test_pytest_starts_it_once_for_all_workers(project, app, chromium):
    options = ["-n", "1", "--reticle-url", app[1], "--reticle-start", app[0], "--reticle-cdp", chromium.url]
    done = subprocess.run([sys.executable, "-m", "pytest", *options], cwd=project, capture_output=True, text=True)
    assert done.returncode == 1 and "The server threw: KeyError: 'price' (shop.py:13)" in done.stdout, done
    assert has_ended(project, app[1])
