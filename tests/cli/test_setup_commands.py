"""`init`, `open` and `doctor`."""

import asyncio
import json
import os
import signal
import subprocess
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from typer.testing import CliRunner

from reticle_cdp.cdp import endpoint
from reticle_cdp.cli import build_app
from reticle_cdp.cli.setup import jsonc
from reticle_cdp.model.daemon.state_dir import lasting_profile
from tests.support import Person, free_port, run_cli
from tests.support.stranger import Stranger

OTHER = '{\n  "mcpServers": {\n    "café": {"command": "http://other // , }"}\n  }\n}\n'


@pytest.fixture
def run(project, monkeypatch):
    """Run a command in this process, where discovery has no candidates."""
    monkeypatch.chdir(project)
    monkeypatch.setattr(endpoint, "usual_candidates", list)
    monkeypatch.setenv("no_proxy", "")  # doctor sets it, and this restores it.
    return lambda *args, **env: CliRunner().invoke(build_app(), list(map(str, args)), env=env, catch_exceptions=False)


def only_adds(before, after):
    rest = iter(after)
    return all(character in rest for character in before)


def test_init_writes_a_command_that_runs(run, project):
    assert run("init").exit_code == 0
    assert sorted(path.name for path in project.iterdir()) == [".claude", ".mcp.json"]
    entry = json.loads((project / ".mcp.json").read_text())["mcpServers"]["reticle"]
    assert subprocess.run([entry["command"], *entry["args"], "--help"], capture_output=True).returncode == 0


def test_init_serves_each_editor_in_use(run, project):
    for folder in (".cursor", ".vscode"):
        (project / folder).mkdir()
    assert run("init").exit_code == 0 and not (project / ".mcp.json").exists()
    assert "reticle" in json.loads((project / ".cursor/mcp.json").read_text())["mcpServers"]
    assert "reticle" in json.loads((project / ".vscode/mcp.json").read_text())["servers"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (OTHER, "utf-8"),
        (OTHER, "utf-8-sig"),
        (OTHER, "utf-16"),
        (OTHER.replace("\n", "\r\n").replace("  ", "\t"), "utf-8"),
        ('// "mcpServers": {\n{"mcpServers": { /* none } */ }} // end', "utf-8"),
        ('{"mcpServers": {\n  "a": {}, // first\n},}', "utf-8"),
        ('{"mcpServers": {"a": {} // first\n}}', "utf-8"),
        ('{"inputs": [{"mcpServers": {}}], "n": 1.10}', "utf-8"),
        ('{"mcpServers": {}, "x": "mcpServers", "mcpServers": {"a": {}}}', "utf-8"),
        ("// nothing yet", "utf-8"),
        ("", "utf-8"),
    ],
)
def test_init_keeps_what_is_there(run, project, text, encoding):
    file = project / ".mcp.json"
    file.write_bytes(text.encode(encoding))
    file.chmod(0o600)
    assert run("init").exit_code == 0
    once = file.read_bytes()
    after = once.decode(encoding)
    assert only_adds(text, after) and "mcp" in jsonc.parse(after)["mcpServers"]["reticle"]["args"]
    assert "\r" not in text or after.count("\n") == after.count("\r\n")
    assert run("init").exit_code == 0 and file.read_bytes() == once and file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b'{\n"mcpServers": {oops}}', "line 2"),
        (b"[]", "not an object"),
        (b'{"mcpServers": []}', "not an object"),
        (b'{"mcpServers": {"reticle": {"command": "npx"}}}', "another server"),
        (OTHER.encode("cp1252"), "UTF-8"),
    ],
)
def test_init_leaves_alone_what_it_cannot_edit(run, project, saved, cause):
    (project / ".mcp.json").write_bytes(saved)
    done = run("init")
    assert done.exit_code == 1 and cause in done.stderr and (project / ".mcp.json").read_bytes() == saved


def test_init_follows_no_link_out_of_the_project(run, project, tmp_path):
    (project / ".cursor").symlink_to(tmp_path)
    assert run("init").exit_code == 1 and not (tmp_path / "mcp.json").exists()


def test_open_starts_one_lasting_browser_that_discovery_finds(noted_browser, site):
    try:
        for path in ("/", "/second"):
            done = run_cli("open", site.page(path=path), "--browser", noted_browser.program)
            assert done.returncode == 0, done.stderr
        found = asyncio.run(endpoint.discover([lasting_profile()]))
        with closing(Person(SimpleNamespace(ws=found, port=urlsplit(found).port))) as person:
            person.tab_at(f"{site.origin}/second")
            assert len(person.tabs()) == 2 and len(noted_browser.pids()) == 1
    finally:
        for pid in noted_browser.pids():
            os.killpg(pid, signal.SIGKILL)


def test_doctor_passes_a_live_endpoint_whatever_the_proxy(run, shared_chromium, echo):
    with Stranger() as proxy:
        done = run("doctor", "--cdp", shared_chromium.url, HTTP_PROXY=proxy.url, **echo.env)
        assert done.exit_code == 0 and "Chrome/" in done.stdout and str(echo.port) in done.stdout
        assert not proxy.requests


@pytest.mark.slow
def test_doctor_tries_a_private_browser_when_none_is_open(run):
    done = run("doctor")
    assert done.exit_code == 0 and "private" in done.stdout


def test_doctor_opens_no_websocket_that_the_user_would_have_to_approve(run):
    with Stranger(404) as chrome:
        done = run("doctor", "--cdp", chrome.url)
        assert done.exit_code == 0 and "chrome://inspect" in done.stdout
        assert not any("upgrade" in headers for _, headers in chrome.requests)


def test_doctor_says_how_to_mend_each_fault(run, shared_chromium, echo, tmp_path):
    (tmp_path / "file").touch()
    live, dead = ["--cdp", shared_chromium.url], free_port()
    with Stranger(200, b"hello") as other:
        faults = {
            str(dead): run("doctor", "--cdp", f"http://127.0.0.1:{dead}"),
            "earlier run": run("doctor", "--cdp", shared_chromium.ws + "0"),
            "No browser answers": run("doctor", "--cdp", f"ws://127.0.0.1:{other.port}/socket"),
            "RETICLE_BROWSER": run("doctor", "--browser", tmp_path / "absent"),
            "another port": run("doctor", *live, "--port", other.port),
            "RETICLE_TOKEN": run("doctor", *live, "--port", echo.port),
            "RETICLE_STATE_DIR": run("doctor", *live, RETICLE_STATE_DIR=str(tmp_path / "file")),
        }
    for advice, done in faults.items():
        assert done.exit_code == 1 and advice in done.stdout and done.stdout.count("FAIL") == 1, done.stdout
