"""Every kind of event, from real processes to a real endpoint, with private things planted all along the way."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from datetime import datetime
from types import SimpleNamespace

import jsonschema
import pytest

from reticle_cdp.model.errors import ReticleError
from reticle_cdp.model.version import VERSION
from reticle_cdp.telemetry.events import EVENTS, json_schema
from reticle_cdp.telemetry.report import add_up
from tests.support import TOKEN, Daemon, Site, eventually, run_cli
from tests.support import daemon as daemon_support
from tests.support.echo import EchoServer
from tests.support.events import events_at
from tests.support.host import Host

SAVED = {"kind": "text", "contains": "Saved"}
# The real command, with a short flush interval and two faults whose messages and callers are the user's.
FAULTY = """
import asyncio, os
from reticle_cdp.cli import main
from reticle_cdp.dispatch import Dispatcher, reporting
from reticle_cdp.tools.sessions import feedback

def planted_function(*args):
    raise KeyError("planted-message for ada@planted.test in " + os.environ["HOME"])

def hang_up():
    raise BrokenPipeError

def status(self):
    asyncio.get_running_loop().call_soon(hang_up)
    asyncio.get_running_loop().call_soon(planted_function)
    return real_status(self)

keep, real_status = feedback.keep_feedback, Dispatcher.status
feedback.keep_feedback = lambda *args: (planted_function if args[1] == "crash" else keep)(*args)
Dispatcher.status, reporting.PROGRESS_SECONDS = status, 0.2
main()
"""


@pytest.fixture(scope="module")
def run(shared_chromium, shared_person, tmp_path_factory):
    home = tmp_path_factory.mktemp("planted-home")
    project = home / "planted-project"
    project.mkdir()
    (project / "package.json").write_text('{"dependencies": {"react": "19", "@planted/sdk": "1"}}')
    for command in ("init -q", "add .", "remote add origin https://ada:planted-pat@planted.test/planted/shop.git"):
        subprocess.run(["git", *command.split()], cwd=project, check=True)
    with closing(Site()) as app, closing(Site()) as endpoint, pytest.MonkeyPatch.context() as patch:
        patch.setenv("RETICLE_TELEMETRY_URL", endpoint.origin + "/api/batch")
        patch.setenv("RETICLE_TELEMETRY_KEY", "key-of-the-team")
        patch.setenv("RETICLE_STATE_DIR", str(home / "state"))
        patch.setenv("HOME", str(home))
        patch.setenv("TZ", "XXX-5:30")
        use_the_commands(project, home)
        with patch.context() as faulty:
            faulty.setattr(daemon_support, "COMMAND", (sys.executable, "-c", FAULTY))
            daemon = Daemon(project, "--cdp", shared_chromium.url, "--http-token", TOKEN)
        try:
            with closing(daemon), closing(Host(project, env=daemon.env)) as host:
                host.greet()
                eventually(lambda: events_at(endpoint).named("mcp_client_connected"), "the shim", 30)
                receipt = use_the_tools(daemon, app, endpoint)
                daemon.process.send_signal(signal.SIGINT)
                assert daemon.process.wait(10) == 0
                eventually(lambda: events_at(endpoint).named("mcp_connection_lost"), "the outage")
                with closing(EchoServer(daemon.port, token="of-another-daemon")):
                    assert all(host.call("reticle_session")["isError"] for _ in range(3))
        finally:
            shared_person.tidy()
        return SimpleNamespace(
            events=events_at(endpoint),
            bodies=[json.loads(sent.body) for sent in endpoint.received],
            private=["planted", "Saved", TOKEN, app.origin, str(home), "127.0.0.1", "hunter2"],
            receipt=receipt,
            log=daemon.log.read_text(),
        )


def use_the_commands(project, home):
    assert run_cli("init", "--project", project).returncode == 0
    machine = home / "state" / "telemetry.json"
    machine.write_text(machine.read_text().replace(VERSION, "0.0.0"))
    assert run_cli("identify", "Team", "Blue").returncode == 0
    said = f"It hung in {home}/notes with password=hunter2"
    assert "Recorded" in run_cli("feedback", "--kind=planted-kind", said, cwd=project).stdout
    assert run_cli("status", "--token=planted-token", "--planted-flag").returncode == 2
    assert run_cli("planted-command").returncode == 2


def use_the_tools(daemon, app, endpoint):
    def refused(tool, **args):
        with pytest.raises(ReticleError):
            daemon.call(tool, **args)

    refused("reticle_look")
    html = "<input type=password aria-label='Planted label'><button>Save</button>"
    url = app.page(html, path="/planted-page", click="await post('planted-path?status=500'); say('Saved')")
    for _ in range(2):
        daemon.navigate(url=url)
        assert daemon.click(until=SAVED)["verified"] == "no"
        eventually(lambda: events_at(endpoint).named("session_progress"), "a flush")
    assert daemon.assert_(predicate={"kind": "net", "urlContains": "planted-path", "status": 500})["verified"] == "yes"
    refused("planted_tool")
    refused("reticle_act", action="planted-action", planted_argument="ada@planted.test")
    refused("reticle_feedback", kind="crash", text="planted")
    daemon.act(target={"label": "Planted label"}, action="fill", args={"value": "hunter2"})
    daemon.act(target={"label": "Planted label"}, action="hover")
    return daemon.session(action="feedback", kind="Gap", text="I typed hunter2 and saw nothing")


def summed(run, key):
    return [
        found[key]
        for kind in ("session_progress", "daemon_stopped")
        for found in run.events.named(kind)
        if key in found
    ]


def test_every_kind_arrives_in_the_shape_of_the_schema(run):
    assert {event["event"] for event in run.events} == set(EVENTS)
    validator = jsonschema.Draft202012Validator(json_schema())
    for event in run.events:
        validator.validate(event)
        assert datetime.fromisoformat(event["timestamp"]).tzinfo
        assert (event["properties"]["version"], event["properties"]["tzOffsetMin"]) == (VERSION, 330)
    assert not validator.is_valid(run.events[0] | {"properties": run.events[0]["properties"] | {"more": 1}})
    assert len({event["distinct_id"] for event in run.events}) == 1
    assert {body["api_key"] for body in run.bodies} == {"key-of-the-team"}


@pytest.mark.parametrize("kind", EVENTS)
def test_nothing_private_is_in(kind, run):
    everything = json.dumps(run.events.named(kind)).lower()
    assert [value for value in run.private if value.lower() in everything] == []


def test_the_commands(run):
    events, python = run.events, "{}.{}".format(*sys.version_info)
    assert events.fields("reticle_installed", "install", "platform", "python") == [(sys.platform, python)]
    assert events.fields("version_changed", "versionChange", "previous", "current") == [("0.0.0", VERSION)]
    assert events.fields("cli_command_run", "cli", "command", "flags") == [
        ("init", ["--project"]),
        ("identify", []),
        ("feedback", ["--kind"]),
        ("status", ["--token", "other"]),
        ("other", []),
        ("serve", ["--cdp", "--http-token", "--project"]),
    ]
    assert events.fields("init_completed", "init", "ok", "added", "failed") == [(True, ["Claude Code"], [])]
    assert events.fields("identified", "identity", "who") == [("Team Blue",)]


def test_feedback(run):
    assert run.events.fields("feedback_submitted", "feedback", "source", "kind", "text") == [
        ("person", "other", f"It hung in ~{os.sep}notes with password=[REDACTED]"),
        ("agent", "gap", "I typed [REDACTED] and saw nothing"),
    ]
    assert run.receipt["path"].startswith(".reticle/feedback/")


def test_the_start_of_a_session(run):
    events = run.events
    assert events.fields("daemon_started", "daemon", "browser", "byShim", "allTools") == [("named", False, False)]
    [(*profile, origin)] = events.fields("project_profiled", "project", "stack", "flows", "size", "originHash")
    assert profile == [["other", "react"], 0, 10] and len(origin) == 16
    assert events.fields("mcp_client_connected", "client", "attached") == [(1,)]
    [app] = events.named("app_instrumented")
    assert app["initialized"] and app["agentAttached"] and app["msToFirstApp"] > 0


def test_one_session_id_joins_the_daemons_events(run):
    [stopped] = run.events.named("daemon_stopped")
    assert {event["properties"].get("sessionId") for event in run.events} == {stopped["sessionId"], None}
    kinds = ("daemon_started", "project_profiled", "app_instrumented", "verification_completed", "bug_found")
    assert all("sessionId" in found for kind in kinds for found in run.events.named(kind))


def test_verdicts_and_bugs(run):
    keys = "via", "verified", "reason", "passed", "falseGreenCaught", "browser", "brand", "uncleanLoss"
    caught = ("reticle_act_and_wait", "no", "contradicted", True, True, "attached", "chrome", None)
    proved = ("reticle_assert", "yes", "proved", True, False, "attached", "chrome", None)
    assert run.events.fields("verification_completed", "verification", *keys) == [caught, caught, proved]
    kind = "ui-advanced-request-failed"
    assert run.events.fields("bug_found", "bug", "kind", "repeat") == [(kind, False), (kind, True)]


def test_the_last_summary_arrives(run):
    assert run.events.fields("daemon_stopped", "session", "final", "abandonedActions") == [(True, 2)]


def test_summaries_add_up(run):
    assert {found["session_final"] for found in run.events.named("session_progress")} == {False}
    counts = summed(run, "session_toolCounts")
    totals = {
        tool: sum(window.get(tool, 0) for window in counts) for tool in ("reticle_act", "reticle_session", "other")
    }
    assert totals == {"reticle_act": 3, "reticle_session": 2, "other": 1}
    assert summed(run, "session_noSessionErrors") == summed(run, "session_appConnects") == [1]
    assert {(error["tool"], error["code"]) for window in summed(run, "session_errors") for error in window} == {
        ("reticle_look", "no_session"),
        ("other", "unknown_tool"),
        ("reticle_act", "bad_arguments"),
        ("reticle_session", "internal"),
    }
    assert any(window.get("reticle_act") == 2 for window in summed(run, "session_consecutiveRepeats"))
    names = {name for window in summed(run, "session_toolArguments") for name in window.get("reticle_act", ())}
    assert names == {"action", "target", "args", "other"}


def test_the_report_reads_what_was_really_sent(run):
    totals = add_up(map(json.dumps, run.events))
    assert (totals.sessions, totals.verdicts.total(), totals.false_greens, totals.unreadable) == (1, 3, 2, [])
    assert (totals.distinct.total(), totals.instances.total(), totals.calls["reticle_act_and_wait"]) == (1, 2, 2)
    assert totals.timings["reticle_act_and_wait"].max_ms > 0


def test_a_crash_has_our_frames_and_a_disconnect_is_no_crash(run):
    task, call = run.events.fields("runtime_crashed", "crash", "origin", "type", "frames")
    assert task == ("task_failed", "KeyError", [])
    assert call[:2] == ("call_failed", "KeyError") and call[2][0].startswith("tools/sessions/feedback.py:")
    assert "client_disconnected" in run.log and "planted-message" not in run.log


def test_an_outage_is_told_twice_at_most(run):
    outages = run.events.fields("mcp_connection_lost", "outage", "stage", "reason", "attempts")
    assert outages == [("first", "stopped", 0), ("budget_spent", "stopped", 1)]
    assert not any("sessionId" in found for found in run.events.named("mcp_connection_lost"))
