"""`serve`, `call`, `status`, `stop` and `version`, and how options become settings."""

import json
import signal
import stat
import subprocess
import sys

import pytest

from reticle_cdp import Client
from reticle_cdp.cli.options import settings_from
from reticle_cdp.model.daemon.state_dir import kept_token, token_file
from reticle_cdp.model.version import VERSION
from tests.support import eventually, is_running, run_cli
from tests.support.stranger import Stranger

pytestmark = pytest.mark.slow


def test_version():
    assert run_cli("version").stdout == f"reticle-cdp {VERSION}\n"


def test_the_command_loads_nothing_heavy_to_start():
    script = "import sys; from reticle_cdp.cli import build_app; build_app(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"aiohttp", "mcp", "PIL", "jinja2", "structlog", "websockets", "pychrome"} & set(loaded)


def test_an_option_beats_its_variable(monkeypatch):
    for name, value in {"PORT": "1", "VERIFY_TOKEN": "a", "CDP_URL": "localhost:2", "MAX_CONTEXTS": "9"}.items():
        monkeypatch.setenv(f"RETICLE_{name}", value)
    plain = settings_from(daemon=True)
    assert (plain.port, plain.token, plain.cdp, plain.max_contexts) == (1, "a", "http://localhost:2", 9)
    chosen = settings_from(daemon=True, port=3, token="b", launch=True)
    assert (chosen.port, chosen.token, chosen.cdp) == (3, "b", None)


@pytest.mark.parametrize(
    "options",
    [
        ["--cdp", "http://127.0.0.1:1"],
        ["--allow-origin", "staging.test"],
        ["--allow-origin", "https://*.test"],
        ["--drive", "file:///"],
        ["--port", "70000"],
    ],
)
def test_wrong_usage_names_the_option(options):
    done = run_cli("serve", "--launch", *options)
    assert done.returncode == 2 and options[0] in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("result", "status"),
    [({"text": "保存"}, 0), ({"verified": "yes"}, 0), ({"verified": "no-fault"}, 1), ({"paused": True}, 1)],
)
def test_call_exits_by_the_verdict(echo, result, status):
    done = run_cli("call", "give", json.dumps(result), env=echo.env | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, json.loads(done.stdout)) == (status, result)


def test_a_refused_call_prints_its_error(echo):
    done = run_cli("call", "give", "{oops", env=echo.env)
    assert done.returncode == 1 and json.loads(done.stdout)["code"] == "bad_arguments"
    assert done.stderr.count("\n") == 1


def test_with_no_daemon():
    status = run_cli("status")
    assert status.returncode == 1 and "reticle-cdp serve" in status.stderr and status.stderr.count("\n") == 1
    assert run_cli("stop").returncode == 0
    assert "RETICLE_PORT" in run_cli("status", env={"RETICLE_PORT": "soon"}).stderr


def test_a_taken_port_is_one_line():
    with Stranger() as other:
        done = run_cli("serve", "--launch", "--port", other.port)
    assert done.returncode == 1 and str(other.port) in done.stderr and done.stderr.count("\n") == 1


def test_a_daemon_with_a_generated_token_from_start_to_stop(make_daemon, site, person):
    daemon = make_daemon("--http", token=None)
    token = kept_token(daemon.port)
    assert stat.S_IMODE(token_file(daemon.port).stat().st_mode) == 0o600
    Client(daemon.url).call("reticle_navigate", url=site.page())
    assert site.origin in run_cli("status", env=daemon.env).stdout
    assert json.loads(run_cli("status", "--json", env=daemon.env).stdout)["daemon"]["pid"] == daemon.process.pid
    assert run_cli("stop", "--token", "wrong", env=daemon.env).returncode == 1
    assert run_cli("stop", env=daemon.env).returncode == 0
    assert daemon.process.wait(5) == 0 and person.tabs()
    assert not token_file(daemon.port).exists() and token not in daemon.log.read_text()


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 0), (signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_a_signal_ends_the_daemon_and_the_browser_that_it_launched(make_daemon, noted_browser, site, number, status):
    daemon = make_daemon("--launch", "--browser", noted_browser.program)
    daemon.navigate(url=site.page())
    daemon.process.send_signal(number)
    assert daemon.process.wait(5) == status
    [browser] = noted_browser.pids()
    eventually(lambda: not is_running(browser), "the browser to exit")
    assert "Traceback" not in daemon.log.read_text()
