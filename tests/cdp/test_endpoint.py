"""From what the user gives, or what is on the machine, to a browser's WebSocket URL."""

import asyncio
import json
import platform
import socket

import pytest

from reticle_cdp.cdp import endpoint, installs
from reticle_cdp.cdp.endpoint import discover, resolve
from reticle_cdp.model.errors import Code, ReticleError
from tests.support import free_port
from tests.support.stranger import Stranger


@pytest.fixture(autouse=True)
def _no_real_profiles(monkeypatch):
    monkeypatch.setattr(endpoint, "usual_profiles", list)


def profile_announcing(folder, port, path="/devtools/browser/abc"):
    folder.mkdir(exist_ok=True)
    (folder / "DevToolsActivePort").write_text(f"{port}\n{path}")
    return folder


def refusal_of(url):
    with pytest.raises(ReticleError) as refusal:
        asyncio.run(resolve(url))
    assert refusal.value.code is Code.NO_BROWSER
    return refusal.value


@pytest.mark.parametrize(
    "form",
    [
        "http://127.0.0.1:{}",
        "http://localhost:{}/",
        "localhost:{}",
        "ws://localhost:{}",
        "http://localhost:{}/json/version",
    ],
)
def test_each_spelling_leads_to_the_socket(shared_chromium, form):
    assert asyncio.run(resolve(form.format(shared_chromium.port))) == shared_chromium.ws


def test_a_host_name_is_replaced_by_the_address_that_answers(shared_chromium, monkeypatch):
    real = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest, **named: real("127.0.0.1", *rest, **named))
    for url in (shared_chromium.url, shared_chromium.ws):
        assert asyncio.run(resolve(url.replace("127.0.0.1", "browser.test"))) == shared_chromium.ws


def test_a_browser_behind_a_tunnel_is_reached_where_we_found_it():
    told = json.dumps({"webSocketDebuggerUrl": "ws://inside.test:1/devtools/browser/abc"}).encode()
    with Stranger(200, told) as tunnel:
        assert asyncio.run(resolve(tunnel.url)) == f"ws://127.0.0.1:{tunnel.port}/devtools/browser/abc"


def test_proxies_are_ignored(shared_chromium, monkeypatch):
    with Stranger() as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        assert asyncio.run(resolve(shared_chromium.url)) == shared_chromium.ws
        assert not proxy.requests


def test_a_dead_port_is_named_without_its_credentials():
    port = free_port()
    said = str(refusal_of(f"http://ada:hunter2@127.0.0.1:{port}/?token=hunter2"))
    assert str(port) in said and "reticle-cdp open" in said and "hunter2" not in said


@pytest.mark.parametrize(("status", "body"), [(200, b"<html>"), (200, b"{}"), (404, b"Not found"), (500, b"")])
def test_another_kind_of_server_is_told_apart(status, body):
    with Stranger(status, body) as app:
        assert "not a browser" in refusal_of(app.url).error


def test_a_port_that_never_answers_times_out(monkeypatch):
    monkeypatch.setattr(endpoint, "RESOLVE_TIMEOUT", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        refusal_of(f"http://127.0.0.1:{mute.getsockname()[1]}")


@pytest.mark.parametrize("url", ["", "9222", "ftp://localhost", "http://", "http://localhost:port"])
def test_what_is_no_endpoint_is_refused(url):
    assert "not an http" in refusal_of(url).error


def test_discovery_skips_stale_and_broken_files(shared_chromium, tmp_path):
    stale = [
        f"http://127.0.0.1:{free_port()}",
        tmp_path / "absent",
        profile_announcing(tmp_path / "closed", free_port()),
        profile_announcing(tmp_path / "garbled", "port"),
        profile_announcing(tmp_path / "reused", shared_chromium.port),
    ]
    assert asyncio.run(discover(stale)) is None
    assert asyncio.run(discover([*stale, shared_chromium.launched.profile])) == shared_chromium.ws


def test_the_websocket_only_endpoint_is_found_with_no_websocket(tmp_path, state_dir):
    with Stranger(404) as chrome:
        base = f"ws://127.0.0.1:{chrome.port}/devtools/browser"
        assert asyncio.run(discover([profile_announcing(tmp_path, chrome.port)])) == f"{base}/abc"
        assert asyncio.run(resolve(chrome.url)) == base
        profile_announcing(state_dir / "profile", chrome.port)
        assert asyncio.run(resolve(chrome.url)) == f"{base}/abc"
        assert not any("upgrade" in headers for _, headers in chrome.requests)


@pytest.mark.parametrize("system", ["Linux", "Darwin", "Windows"])
def test_four_browsers_are_known_on_each_system(system, monkeypatch, tmp_path):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    for places in (installs.usual_programs(), installs.usual_profiles()):
        assert all(brand in str(places).lower() for brand in ("chrome", "chromium", "edge", "brave"))
