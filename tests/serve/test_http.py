"""The HTTP routes: guards, limits and the shape of every error."""

import http.client
import json
from contextlib import closing
from urllib.parse import quote

import pytest
from structlog.testing import capture_logs

from reticle_cdp.model.daemon.headers import (
    COMMAND_ROUTE,
    HOLD_ROUTE,
    NEAREST_PROJECT_HEADER,
    PROJECT_HEADER,
    STOP_ROUTE,
)
from reticle_cdp.model.version import VERSION
from tests.support import TOKEN, eventually
from tests.support.echo import EchoServer

ECHO = "/tools/echo"
GUARDED = [
    ("GET", "/status"),
    ("GET", "/tools"),
    ("GET", "/openapi.json"),
    ("POST", ECHO),
    ("POST", "/verify"),
    ("GET", HOLD_ROUTE),
    ("POST", STOP_ROUTE),
    ("GET", "/nowhere"),
]


def assert_refused(reply, status, code):
    assert (reply.status, reply.body["code"]) == (status, code)
    assert set(reply.body) == {"error", "code", "recovery"} and all(reply.body.values())


def open_request(server, method, path):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request(method, path, headers={"x-reticle-token": TOKEN})
    return closing(connection)


def test_each_route_answers(echo):
    assert echo.http("GET", "/health", headers={"x-reticle-token": None}).body == {"ok": True, "version": VERSION}
    assert echo.http("GET", "/tools").body["tools"][0]["name"] == "echo"
    assert echo.http("GET", "/openapi.json").body == {"openapi": "3.1.0"}
    assert echo.http("POST", "/verify", {"flows": []}).body == {"run": {"flows": []}}
    status = echo.http("GET", "/status").body
    assert status["daemon"]["port"] == echo.port and status["sessions"] == []


def test_status_holds_no_credentials():
    with closing(EchoServer(cdp="wss://ada:hunter2@browsers.test/hunter2?token=hunter2")) as server:
        shown = str(server.http("GET", "/status").body)
    assert "browsers.test:443" in shown and "hunter2" not in shown and TOKEN not in shown


@pytest.mark.parametrize(("method", "path"), GUARDED)
def test_all_but_health_need_the_token(echo, method, path):
    for token in (None, "", "wrong", TOKEN + "x", "caf\xe9"):
        assert_refused(echo.http(method, path, headers={"x-reticle-token": token}), 401, "unauthorized")
    assert not echo.dispatch.calls


def test_the_token_may_be_a_bearer(echo):
    assert (
        echo.http("GET", "/tools", headers={"x-reticle-token": None, "authorization": f"bearer {TOKEN}"}).status == 200
    )


@pytest.mark.parametrize(("method", "path"), [*GUARDED, ("GET", "/health"), ("OPTIONS", ECHO)])
def test_every_route_refuses_a_foreign_host_or_origin(echo, method, path):
    hosts = [f"rebound.test:{echo.port}", f"localhost.test:{echo.port}", "localhost:1", ""]
    origins = ["http://localhost:3000", "http://127.0.0.1", "null", f"http://rebound.test:{echo.port}", ""]
    for headers in [{"host": host} for host in hosts] + [{"origin": origin} for origin in origins]:
        assert_refused(echo.http(method, path, headers=headers), 403, "forbidden")


def test_its_own_names_pass(echo):
    assert echo.http("GET", "/tools", headers={"host": f"LocalHost:{echo.port}"}).status == 200
    assert echo.http("GET", "/tools", headers={"origin": echo.url}).status == 200


BAD_BODIES = {
    "broken": (b"{oops", 400, "bad_arguments"),
    "not UTF-8": (b'{"a": "\xff"}', 400, "bad_arguments"),
    "lone surrogate": (rb'{"a": "\ud83d"}', 400, "bad_arguments"),
    "NaN": (b'{"a": NaN}', 400, "bad_arguments"),
    "huge number": (b'{"a": 1e999}', 400, "bad_arguments"),
    "deep": (b"[" * 200_000 + b"]" * 200_000, 400, "bad_arguments"),
    "large": (b'"' + b"x" * 1_200_000 + b'"', 413, "too_large"),
    "large, in chunks": ([b" " * 100_000] * 12, 413, "too_large"),
}


@pytest.mark.parametrize("case", BAD_BODIES)
def test_a_bad_body_is_refused(echo, case):
    body, status, code = BAD_BODIES[case]
    assert_refused(echo.http("POST", ECHO, body), status, code)
    assert not echo.dispatch.calls


def test_other_refusals_have_the_same_shape(echo):
    assert_refused(echo.http("POST", ECHO, "{}", {"content-type": "text/plain"}), 415, "not_json")
    assert_refused(echo.http("GET", "/nowhere"), 404, "unknown_route")
    assert_refused(echo.http("POST", "/tools/%ff"), 404, "unknown_tool")
    assert_refused(wrong := echo.http("GET", ECHO), 405, "method_not_allowed")
    assert wrong.headers["Allow"] == "POST"


def test_bodies_as_shells_send_them(echo):
    assert echo.http("POST", ECHO, headers={"content-type": None}).body["args"] == {}
    marked = '\ufeff{"a": "é"}'.encode()
    assert echo.http("POST", ECHO, marked, {"content-type": "application/json; charset=utf-8"}).body["args"] == {
        "a": "é"
    }


def test_half_a_surrogate_pair_leaves_as_valid_utf8(echo):
    assert echo.http("POST", "/tools/half").body == {"text": "a?"}


def test_headers_name_the_caller(echo, tmp_path):
    (project := tmp_path / "café 100%").mkdir()
    told = echo.http("POST", ECHO, headers={"x-reticle-client": "ada", "x-reticle-project": quote(str(project))}).body
    assert (told["client"], told["project"], told["sees"]) == ("ada", str(project), False)
    for wrong in ("relative", quote(str(tmp_path / "absent")), "/%00"):
        assert_refused(echo.http("POST", ECHO, headers={"x-reticle-project": wrong}), 400, "bad_arguments")


def test_a_bug_is_a_500_that_quotes_no_argument(echo):
    reply = echo.http("POST", "/tools/crash", {"value": "hunter2"})
    assert_refused(reply, 500, "internal")
    assert "hunter2" not in str(reply.body)


def test_a_client_that_hangs_up_cancels_its_call_and_is_logged(echo):
    with capture_logs() as logs:
        with open_request(echo, "POST", "/tools/hang"):
            eventually(lambda: echo.dispatch.calls)
        eventually(lambda: any(line["event"] == "client_disconnected" for line in logs))
    assert echo.dispatch.cancelled == 1 and echo.http("GET", "/health").status == 200


def test_it_idles_out_only_when_nobody_holds_it():
    with closing(EchoServer(idle_after=lambda: 0)) as server:
        with open_request(server, "GET", HOLD_ROUTE) as held:
            held.getresponse()
            assert [server.http("GET", "/status").body["daemon"]["shims"] for _ in range(3)] == [1, 1, 1]
            assert not server.lifetime.stopping.is_set()
        eventually(server.lifetime.stopping.is_set)
        assert_refused(server.http("POST", ECHO), 503, "no_daemon")


def test_a_short_command_keeps_it_for_the_next_one():
    with closing(EchoServer(idle_after=lambda: 0)) as server:
        printout = server.http("POST", COMMAND_ROUTE, {"tool": "give", "args": {"verified": "yes", "because": "So."}})
        assert printout.body == {"status": 0, "out": "yes: So.\n", "err": ""}
        assert [server.http("GET", "/status").status for _ in range(3)] == [200] * 3


@pytest.mark.parametrize("started_by_hand", [True, False])
def test_call_and_the_short_commands_are_one_client_in_each_project(tmp_path, started_by_hand):
    with closing(EchoServer(idle_after=None if started_by_hand else lambda: 60)) as server:
        command = {"tool": "echo", "args": {}, "json": True}
        short = json.loads(server.http("POST", COMMAND_ROUTE, command, {PROJECT_HEADER: str(tmp_path)}).body["out"])
        called = server.http("POST", ECHO, {}, {NEAREST_PROJECT_HEADER: str(tmp_path)}).body
        assert short["client"] and short["project"] == str(tmp_path)
        assert called == (short | {"client": "", "project": "None"} if started_by_hand else short)
