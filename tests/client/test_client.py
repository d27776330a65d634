"""`reticle_cdp.Client`."""

import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from reticle_cdp import Client, ReticleError
from reticle_cdp.model.daemon.state_dir import generate_token
from tests.support import TOKEN, eventually, free_port
from tests.support.echo import EchoServer
from tests.support.stranger import Stranger


def refusal_of(client, tool="echo", **args):
    with pytest.raises(ReticleError) as refusal:
        client.call(tool, **args)
    return refusal.value


def test_a_result_or_a_refusal(echo, tmp_path):
    client = Client(echo.url, TOKEN)
    assert client.call("give", tool="保存", path=tmp_path) == {"tool": "保存", "path": str(tmp_path)}
    refusal = refusal_of(client, "no/such tool")
    assert (refusal.code, refusal.status, refusal.recovery) == ("unknown_tool", 404, "List the tools.")
    assert refusal_of(client, value=object()).code == "bad_arguments"
    assert refusal_of(Client(echo.url, "wrong")).code == "unauthorized"


@pytest.mark.parametrize("megabytes", [1.5, 30])
def test_a_body_past_the_limit_is_refused_as_such(echo, megabytes):
    client = Client(echo.url, TOKEN)
    assert refusal_of(client, "give", text="x" * int(megabytes * 2**20)).code == "too_large"
    assert client.call("give", n=1) == {"n": 1}


def test_it_finds_the_local_daemon_and_follows_its_restart(monkeypatch):
    port = free_port()
    monkeypatch.setenv("RETICLE_PORT", str(port))
    client = Client()
    for _ in range(2):
        with closing(EchoServer(port, generate_token(port))):
            assert client.call("give", n=1) == {"n": 1}
    eventually(lambda: refusal_of(client).code == "no_daemon")


def test_it_works_in_an_event_loop_and_from_many_threads(echo):
    client = Client(echo.url, TOKEN)

    async def inside():
        return client.call("give", n=0)

    assert asyncio.run(inside()) == {"n": 0}
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda n: client.call("give", n=n)["n"], range(40))) == list(range(40))


def test_proxies_are_ignored(echo, monkeypatch):
    with Stranger() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert Client(echo.url, TOKEN).call("give") == {} and not proxy.requests


def test_another_program_on_the_port_is_not_taken_for_a_daemon():
    with Stranger(200, b'{"verified": "yes"}') as other:
        assert refusal_of(Client(other.url)).code == "port_taken"


def test_a_call_cut_short_says_that_it_may_have_acted(echo):
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(refusal_of, Client(echo.url, TOKEN), "hang")
        eventually(lambda: echo.dispatch.calls)
        echo.close()
        assert outcome.result().code == "interrupted" and echo.dispatch.calls == ["hang"]


def test_a_dropped_client_leaves_no_thread(echo):
    before = set(threading.enumerate())
    Client(echo.url, TOKEN).call("give")
    assert not set(threading.enumerate()) - before


def test_importing_is_light_and_exiting_is_quiet(echo):
    script = f"""
import sys, reticle_cdp
assert "aiohttp" not in sys.modules
client = reticle_cdp.Client({echo.url!r}, {TOKEN!r})
client.call("give")
"""
    done = subprocess.run([sys.executable, "-X", "dev", "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
