"""The stdio shim, and the life of the daemon behind it."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, closing

import mcp
import psutil
import pytest

from reticle_cdp.model.daemon.state_dir import kept_token
from tests.support import COMMAND, eventually, free_port, is_running, run_cli
from tests.support.daemon import exchange, is_healthy
from tests.support.echo import EchoServer
from tests.support.host import Host
from tests.support.stranger import Stranger

pytestmark = pytest.mark.slow


@pytest.fixture
def make_host(project):
    with ExitStack() as stack:
        yield lambda *options, **rest: stack.enter_context(closing(Host(project, *options, **rest)))


@pytest.fixture
def port():
    """A port on which a shim may start a daemon."""
    chosen = free_port()
    yield chosen
    if is_healthy(chosen):
        assert run_cli("stop", "--port", chosen).returncode == 0


def daemon_on(port):
    return exchange(port, "GET", "/status", headers={"x-reticle-token": kept_token(port)}).body["daemon"]


def test_the_shim_passes_calls_through(echo, make_host, project):
    host = make_host(env=echo.env | {"PYTHONIOENCODING": "cp1252"}).greet()
    assert all(word in host.hello["instructions"] for word in ("reticle_act_and_wait", "paused", "guidance"))
    assert host.ask("tools/list")["result"]["tools"] == echo.dispatch.tools()
    told = host.call("echo", text="保存 ✓")
    assert told["args"] == {"text": "保存 ✓"} and told["project"] == str(project) and told["client"] and told["sees"]
    refused = host.call("absent")
    assert refused["isError"] and refused["code"] == "unknown_tool" and refused["recovery"]

    picture = {"mimeType": "image/png", "data": "aGk="}
    text, image = host.ask("tools/call", name="give", arguments={"path": "a.png", "image": picture})["result"][
        "content"
    ]
    assert json.loads(text["text"]) == {"path": "a.png"} and image == {"type": "image", **picture}
    assert host.call("give", state={"image": 1})["state"] == {"image": 1}

    hung = host.begin_call("hang")
    eventually(lambda: "hang" in echo.dispatch.calls)
    assert not host.call("give")["isError"], "one call does not hold up the next"
    host.tell(method="notifications/cancelled", params={"requestId": hung})
    eventually(lambda: echo.dispatch.cancelled)

    host.begin_call("hang")
    assert host.close() == 0


def test_the_official_client_proves_an_action(chromium, site, project, port):
    url = site.page(click="await post('save'); say('Saved')")
    options = [*COMMAND[1:], "mcp", "--port", str(port), "--cdp", chromium.url]
    shim = mcp.StdioServerParameters(command=COMMAND[0], args=options, cwd=project, env=dict(os.environ))

    async def journey():
        async with mcp.Client(shim) as client:
            assert "reticle_act_and_wait" in {tool.name for tool in (await client.list_tools()).tools}
            await client.call_tool("reticle_navigate", {"url": url})
            once = {"kind": "net", "method": "POST", "urlContains": "/api/save", "count": 1}
            click = {"target": {"text": "Save"}, "action": "click", "until": once}
            return await client.call_tool("reticle_act_and_wait", click)

    assert json.loads(asyncio.run(journey()).content[0].text)["verified"] == "yes"


def test_a_killed_daemon_comes_back_and_no_action_is_repeated(make_host, chromium, site, port):
    host = make_host("--port", port, "--cdp", chromium.url).greet()
    host.call("reticle_navigate", url=site.page(click="await post('save?hang'); say('Saved')"))
    saved = {"kind": "text", "contains": "Saved"}
    click = host.begin_call(
        "reticle_act_and_wait", target={"text": "Save"}, action="click", until=saved, timeout_ms=30000
    )
    eventually(lambda: site.count("save"))
    os.kill(daemon_on(port)["pid"], signal.SIGKILL)
    assert host.outcome_of(click)["code"] == "interrupted"
    eventually(lambda: host.call("reticle_session")["sessions"], "the tab to be a session again")

    os.kill(pid := daemon_on(port)["pid"], signal.SIGKILL)
    eventually(lambda: not is_running(pid))
    assert not host.call("reticle_session")["isError"] and site.count("save") == 1


def test_two_shims_at_once_share_one_daemon(make_host, chromium, port, state_dir):
    hosts = [make_host("--port", port, "--cdp", chromium.url) for _ in range(2)]
    assert not any(host.greet().call("reticle_session")["isError"] for host in hosts)
    eventually(lambda: daemon_on(port)["shims"] == 2)
    log = (state_dir / f"daemon-{port}.log").read_text()
    assert log.count("listening") == 1 and "in use" not in log and kept_token(port) not in log
    hosts[0].close()
    assert not hosts[1].call("reticle_session")["isError"]


def test_a_private_browser_goes_with_the_last_shim(make_host, site, port, noted_browser):
    host = make_host("--port", port, "--launch", "--browser", noted_browser.program).greet()
    assert host.call("reticle_navigate", url=site.page())["ok"]
    started = [daemon_on(port)["pid"], *noted_browser.pids()]
    host.process.kill()
    eventually(lambda: not any(map(is_running, started)), "the daemon and its browser to exit", 15)


def test_the_daemon_is_no_descendant_of_the_shim(make_host, chromium, port):
    host = make_host("--port", port, "--cdp", chromium.url).greet()
    assert not host.call("reticle_session")["isError"]
    assert host.process.pid not in [parent.pid for parent in psutil.Process(daemon_on(port)["pid"]).parents()]


def test_a_long_call_reports_progress_to_a_client_that_asks(echo, make_host):
    host = make_host(env=echo.env).greet()
    host.begin_call("hang")
    host.begin("tools/call", name="hang", arguments={}, _meta={"progressToken": "mine"})
    notice = host.answer_to(None)
    assert (notice["method"], notice["params"]["progressToken"]) == ("notifications/progress", "mine")


def test_the_shim_leaves_when_its_host_dies_though_the_pipe_stays_open(echo):
    script = "import subprocess, sys; shim = subprocess.Popen(sys.argv[1:]); print(shim.pid, flush=True); shim.wait()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, *COMMAND, "mcp"], env=os.environ | echo.env, **pipes) as host:
        shim = int(host.stdout.readline())
        eventually(lambda: echo.http("GET", "/status").body["daemon"]["shims"], "the shim to connect", 30)
        host.kill()
        eventually(lambda: not is_running(shim), "the shim to exit")


def test_a_taken_port_is_explained_and_is_not_shown_the_token(make_host):
    with Stranger(200, b'{"ok": true}') as other:
        host = make_host("--port", other.port, "--token", "hunter2", "--launch").greet()
        assert "--port" in host.ask("tools/list")["error"]["message"]
        assert host.call("reticle_look")["code"] == "port_taken"
        assert "hunter2" not in str(other.requests)


@pytest.mark.parametrize(
    ("options", "difference"),
    [
        (["--launch"], "another browser"),
        (["--cdp", "http://127.0.0.1:2"], "another browser"),
        (["--allow-origin", "https://other.test"], "other origins"),
        (["--deny-origin", "http://localhost:5432"], "other origins"),
        (["--cdp", "ws://localhost:1/devtools/browser/a", "--allow-origin", "HTTPS://staging.test:443/"], None),
    ],
)
def test_a_daemon_that_holds_something_else_is_not_used(make_host, options, difference):
    with closing(EchoServer(cdp="http://127.0.0.1:1", allow_origins=("https://staging.test",))) as server:
        told = make_host(*options, env=server.env).greet().call("give")
        if difference:
            assert difference in told["error"] and "--port" in told["recovery"] and not server.dispatch.calls
        else:
            assert not told["isError"]
