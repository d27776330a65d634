"""Telemetry's switches, sinks, counting and commands."""

import json
import signal
import subprocess
import sys
import threading
from base64 import b64encode
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reticle_cdp import telemetry
from reticle_cdp.model.daemon.projects import is_initialized
from reticle_cdp.model.daemon.telemetry import Destination
from reticle_cdp.model.errors import Code, ReticleError
from reticle_cdp.model.version import VERSION
from reticle_cdp.telemetry import reporting
from reticle_cdp.telemetry.events import Identified
from reticle_cdp.telemetry.profile import profile_of
from reticle_cdp.telemetry.report import add_up
from reticle_cdp.telemetry.reporting import MOST_QUEUED, Reporter
from reticle_cdp.telemetry.session import Counters
from reticle_cdp.telemetry.vocabulary import Brand, allowed
from tests.support import Reticle, eventually, free_port, run_cli
from tests.support.events import events_at, events_in
from tests.support.stranger import Stranger

SAVE = {"role": "button", "name": "Save"}
SAVED = {"kind": "text", "contains": "Saved"}


@pytest.fixture
def sink(tmp_path, monkeypatch):
    monkeypatch.setenv("RETICLE_TELEMETRY_FILE", str(tmp_path / "events.jsonl"))
    return tmp_path / "events.jsonl"


@pytest.mark.parametrize(
    ("variables", "goes"),
    [
        ({}, None),
        ({"KEY": "k"}, None),
        ({"URL": "http://a.test", "KEY": "k"}, "url"),
        ({"URL": "http://a.test", "FILE": "f"}, "file"),
        ({"URL": "http://a.test", "FILE": " "}, "url"),
        ({"URL": "http://a.test", "DO_NOT_TRACK": "1"}, None),
        ({"URL": "http://a.test", "DO_NOT_TRACK": "true"}, None),
        ({"URL": "http://a.test", "DO_NOT_TRACK": "0"}, "url"),
        ({"FILE": "f", "DO_NOT_TRACK": "1"}, "file"),
        ({"FILE": "f", "RETICLE_TELEMETRY": "0"}, None),
        ({"URL": "http://a.test", "RETICLE_TELEMETRY": "Off"}, None),
    ],
)
def test_where_events_go(monkeypatch, variables, goes):
    for name, value in variables.items():
        monkeypatch.setenv(name if "_" in name else f"RETICLE_TELEMETRY_{name}", value)
    chosen = telemetry.destination()
    assert (None if isinstance(chosen, str) else "file" if chosen.file else "url") == goes


def test_while_it_is_off_nothing_is_loaded_or_written(state_dir, project):
    script = """
import sys
from reticle_cdp.cli import main
from reticle_cdp.dispatch import Dispatcher
from reticle_cdp.model.daemon.settings import Settings
import reticle_cdp.mcp.upstream, reticle_cdp.serve.daemon
Dispatcher(Settings())
try:
    main()
finally:
    print([name for name in sys.modules if ".telemetry." in name or name.endswith("dispatch.reporting")])
"""
    done = subprocess.run([sys.executable, "-c", script, "telemetry"], cwd=project, capture_output=True, text=True)
    assert done.stdout.startswith("Telemetry is off") and done.stdout.endswith("\n[]\n"), done.stderr
    assert not [*state_dir.iterdir(), *project.iterdir()]


def test_a_sequence_is_one_verdict_and_a_plain_act_is_none(sink, reticle, site):
    reticle.navigate(url=site.page(click="await post('save?status=200,200,500'); say('Saved')"))
    posted = {"target": SAVE, "action": "click", "expect": {"kind": "net", "urlContains": "save"}}
    hover = {"target": SAVE, "action": "hover"}
    reticle.act(**hover)
    assert reticle.act(steps=[hover])["verified"] == "no-fault"
    assert reticle.act(steps=[posted, hover, posted])["verified"] == "yes"
    assert reticle.run(tool="reticle_act_sequence", args={"steps": [hover, posted]})["verified"] == "no"
    reticle.navigate(reload=True)
    assert reticle.assert_(predicate=SAVED)["verified"] == "no"
    reticle.close()
    events = events_in(sink)
    assert events.fields("verification_completed", "verification", "via", "reason", "passed", "falseGreenCaught") == [
        ("reticle_act", "proved", True, False),
        ("reticle_act", "contradicted", True, True),
        ("reticle_assert", "assertion_failed", False, False),
    ]
    assert events.fields("bug_found", "bug", "kind") == [("ui-advanced-request-failed",), ("assertion-failed",)]
    [work] = events.named("session_progress")
    assert work["session_toolCounts"] == {"reticle_navigate": 2, "reticle_act": 4, "reticle_assert": 1}
    assert work["session_toolActions"]["reticle_act"] == {"hover": 1, "steps": 3} and work["session_steps"] == 6
    assert not events.named("daemon_started") and not events.named("daemon_stopped"), "no daemon ran"


def flow(name, path, button="Save", **step):
    click = {"tool": "reticle_act", "anchor": {"kind": "role", "role": "button", "name": button}, "action": "click"}
    return {"version": 2, "name": name, "startPath": path, "steps": [click | step], "success": SAVED}


def test_a_run_is_one_verdict_and_each_failed_flow_one_defect(sink, reticle, site):
    url = site.page(click="await post('save'); say('Saved')")
    site.page(path="/broken", click="await post('save?status=500'); say('Saved')")
    refused = {"kind": "net", "urlContains": "save", "status": 500}
    healthy = [flow("fine", "/"), flow("refusal", "/broken", expect=refused)]
    failing = [flow("lying", "/broken", expect=SAVED), flow("drifted", "/", "Store", timeoutMs=100)]
    for flows, status in ((healthy, "pass"), (healthy + failing, "fail"), ([], "unknown")):
        run = reticle.post_verify({"project": {"previewUrl": url}, "flows": flows})["run"]
        assert run["verdict"]["status"] == status
    reticle.close()
    events = events_in(sink)
    assert events.fields("verification_completed", "verification", "via", "verified", "reason", "falseGreenCaught") == [
        ("reticle_verify", "yes", None, False),
        ("reticle_verify", "no", None, True),
        ("reticle_verify", "unknown", None, False),
    ]
    assert events.fields("bug_found", "bug", "kind") == [("ui-advanced-request-failed",), ("flow-failed",)]


def test_saved_flows_and_a_crawl(sink, reticle, site, project):
    reticle.navigate(url=site.page("<button>Save</button><button>Idle</button>", click="await post('s'); say('Saved')"))
    (project / ".reticle" / "flows").mkdir(parents=True)
    saved = flow("save", "/", expect={"kind": "net", "urlContains": "/api/s", "status": 200})
    (project / ".reticle" / "flows" / "save.json").write_text(json.dumps(saved))
    assert reticle.flow_replay(flowName="save")["status"] == "ok"
    assert reticle.verify(action="flows")["status"] == "pass"
    assert reticle.verify(action="mutate", flowName="save")["outcome"] == "killed"
    assert [anomaly["kind"] for anomaly in reticle.verify(action="crawl")["anomalies"]] == ["dead-control"]
    reticle.close()
    verdicts = events_in(sink).fields("verification_completed", "verification", "via", "verified")
    assert verdicts == [("reticle_flow_replay", "yes"), ("reticle_verify", "yes")]
    assert events_in(sink).fields("bug_found", "bug", "kind", "via") == [("dead-control", "reticle_verify")]


def test_a_late_correction_is_a_defect_and_no_second_verdict(sink, reticle, site):
    reticle.navigate(url=site.page(click="say('Saved'); setTimeout(post, 2500, 'late?status=500')"))
    assert reticle.click(until=SAVED)["verified"] == "yes"
    eventually(lambda: "revised" in reticle.look(mode="status"), "the correction", 20)
    reticle.close()
    assert events_in(sink).fields("bug_found", "bug", "kind", "tier") == [("pass-revised", "no")]
    assert len(events_in(sink).named("verification_completed")) == 1


def test_a_page_that_never_loads_is_no_app(sink, make_reticle, site):
    reticle = make_reticle(port=free_port())
    with pytest.raises(ReticleError):
        reticle.navigate(url=site.origin + "/api/down?drop")
    reticle.close()
    assert events_in(sink).named("daemon_stopped") and not events_in(sink).named("app_instrumented")
    with closing(Reticle(reticle.settings)) as again:
        again.navigate(url=site.page())
        again.navigate(reload=True)
    assert [found["agentAttached"] for found in events_in(sink).named("app_instrumented")] == [False]


def test_the_last_summary_is_awaited(make_reticle, site, monkeypatch):
    """An endpoint that is still holding an earlier request must not cost the last one."""
    monkeypatch.setenv("RETICLE_TELEMETRY_URL", site.origin + "/api/batch?hang")
    reticle = make_reticle(port=free_port())
    eventually(lambda: events_at(site), "the first request")
    reticle.navigate(url=site.page(click="say('Saved')"))
    assert reticle.click(until=SAVED)["verified"] == "yes"
    assert reticle.feedback(text="Slow")["sent"] is False
    reticle.close()
    assert events_at(site).fields("daemon_stopped", "session", "final") == [(True,)]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_waits_for_the_last_summary_but_not_for_ever(make_daemon, site, number):
    daemon = make_daemon(env={"RETICLE_TELEMETRY_URL": site.origin + "/api/batch?hang"})
    eventually(lambda: events_at(site), "the first request")
    daemon.process.send_signal(number)
    assert daemon.process.wait(10) == 0
    eventually(lambda: events_at(site).named("daemon_stopped"), "the summary", 3)


@pytest.mark.parametrize(("name", "sent"), [(None, False), ("events.jsonl", True), ("", False), ("no/such", False)])
def test_feedback_is_kept_whatever_the_sink(make_reticle, project, tmp_path, monkeypatch, name, sent):
    monkeypatch.setattr("reticle_cdp.dispatch.reporting.RECEIPT_SECONDS", 30)
    if name is not None:
        monkeypatch.setenv("RETICLE_TELEMETRY_FILE", str(tmp_path / name))
    reticle = make_reticle()
    told = reticle.feedback(kind="bug", text="保存 fails with token=abc123")
    assert told["sent"] is sent and told["replacedBy"] == {"tool": "reticle_session", "action": "feedback"}
    note = json.loads((project / told["path"]).read_bytes())
    assert (note["kind"], note["text"]) == ("bug", "保存 fails with token=[REDACTED]")
    for text in (" ", "x" * 10_001):
        with pytest.raises(ReticleError) as refusal:
            reticle.session(action="feedback", text=text)
        assert refusal.value.code is Code.BAD_ARGUMENTS


def test_the_queue_is_bounded_and_keeps_the_newest(monkeypatch):
    taken, release, batches = threading.Event(), threading.Event(), []

    def deliver(destination, batch):
        taken.set()
        release.wait(30)
        batches.append(batch)

    monkeypatch.setattr(reporting, "deliver", deliver)
    reporter = Reporter(Destination(file="unused"))
    reporter.emit(Identified("first"))
    assert taken.wait(30)
    receipts = [reporter.emit(Identified(str(number))) for number in range(MOST_QUEUED + 50)]
    release.set()
    assert [receipt.result(30) for receipt in receipts] == [False] * 50 + [True] * MOST_QUEUED
    assert (len(batches[1]), reporter.take_lost(), reporter.take_lost()) == (MOST_QUEUED, 50, 0)


@pytest.mark.parametrize(("status", "arrives"), [(200, True), (302, False), (500, False)])
def test_an_endpoint_with_credentials_behind_no_proxy(monkeypatch, capsys, status, arrives):
    with Stranger(status) as endpoint, Stranger(200) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        reporter = Reporter(Destination(url=f"http://ada:p%40ss@127.0.0.1:{endpoint.port}/batch/"))
        assert [reporter.emit(Identified("me")).result(30) for _ in range(2)] == [arrives] * 2
        assert endpoint.requests[0][1]["authorization"] == "Basic " + b64encode(b"ada:p@ss").decode()
        assert not proxy.requests and capsys.readouterr().err.count("is being lost") == (not arrives)


def test_a_url_that_is_not_http_is_not_opened(tmp_path):
    for url in ((tmp_path / "x").as_uri(), "nonsense", "http://["):
        assert Reporter(Destination(url=url)).emit(Identified("me")).result(30) is False


def test_with_no_state_directory_events_still_arrive(sink, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("RETICLE_STATE_DIR", str(tmp_path / "file"))
    assert telemetry.reporter().emit(Identified("me")).result(30)
    assert [event["event"] for event in events_in(sink)] == ["identified"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["a", "b", "flush"]), max_size=30))
def test_flushes_lose_no_call_and_forget_no_defect(steps):
    session, summaries, firsts = Counters(), [], []
    for step in steps:
        if step == "flush":
            summaries.append(session.flush(final=False, lost_events=0))
            assert session.idle
        else:
            session.count(step, None, (), 0.001, None)
            firsts += [] if session.is_repeat(step) else [step]
    summaries.append(session.flush(final=True, lost_events=0))
    assert sorted(firsts) == sorted(set(steps) - {"flush"})
    assert sum(summary.tool_counts.get("a", 0) for summary in summaries) == steps.count("a")


@settings(max_examples=60)
@given(st.text() | st.none())
def test_only_our_own_words_pass(text):
    assert allowed(text, ["click"]) == ("click" if text == "click" else "other")


def test_brands():
    products = ("HeadlessChrome/156.0", "Edg/150.0", "Planted/1", "")
    assert list(map(Brand.of, products)) == ["chrome", "edge", "other", None]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_profile_reads_files_as_people_save_them(project, encoding):
    (project / "package.json").write_text('{\r\n"devDependencies": {"vue": "3"}}', encoding=encoding)
    assert profile_of(project).stack == ["vue"] and not is_initialized(project)
    (project / ".mcp.json").write_text('{"command": "reticle-cdp"}', encoding=encoding)
    assert is_initialized(project)
    (project / "package.json").write_text("[1", encoding=encoding)
    assert profile_of(project).stack == []


def test_each_spelling_of_an_origin_has_one_hash(project):
    def hash_of(url):
        (project / ".git" / "config").write_text(f'[core]\n[remote "origin"]\n\turl = {url}\n')
        return profile_of(project / "app").origin_hash

    subprocess.run(["git", "init", "-q"], cwd=project, check=True)
    assert hash_of("git@a.test:b/c.git") == hash_of("https://me:pat@a.test/b/c") != hash_of("https://a.test/b/d")


def line(event, **properties):
    return json.dumps({"event": event, "properties": properties})


def verdict(verified, reason):
    fields = {"verified": verified, "reason": reason, "falseGreenCaught": verified == "no", "fromTheFuture": 1}
    return line("verification_completed", **{f"verification_{key}": value for key, value in fields.items()})


def summary(event, calls, total_ms):
    return line(
        event,
        session_toolCounts={"reticle_look": calls},
        session_toolTimings={"reticle_look": {"totalMs": total_ms, "maxMs": total_ms / 2}},
    )


REPORTED = [
    line("daemon_started"),
    *[verdict("no", "contradicted")] * 3,
    verdict("yes", "proved"),
    *(line("bug_found", bug_kind="k\x1b[2J", bug_repeat=repeat) for repeat in (False, True, True)),
    summary("session_progress", 3, 60),
    summary("daemon_stopped", 1, 20),
    '{"event": "cut off',
]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_the_report(tmp_path, encoding, newline):
    (tmp_path / "events").write_text("\n".join(REPORTED), encoding=encoding, newline=newline)
    done = run_cli("telemetry", "report", tmp_path / "events")
    assert [" ".join(row.split()) for row in done.stdout.splitlines() if row] == [
        "Sessions: 1",
        "Verdicts: 4, false greens caught: 3",
        "no contradicted 3 75%",
        "yes proved 1 25%",
        "Defects: 1 distinct, 3 instances",
        "k [2J 1 distinct 3 instances",
        "Defects per verification: 0.25 distinct, 0.75 instances",
        "Slowest tools:",
        "reticle_look 4 calls 20.0 ms mean 30.0 ms longest",
    ]
    assert done.returncode == 0 and "line 11" in done.stderr


def test_the_report_on_what_is_no_file_of_events(tmp_path):
    (tmp_path / "notes").write_text("Dear diary")
    for name, cause in (("notes", "holds no events"), ("absent", "cannot be read")):
        done = run_cli("telemetry", "report", tmp_path / name)
        assert done.returncode == 1 and cause in done.stderr
    assert add_up(["[]", "", line("bug_found", bug_kind=1)]).unreadable == [1, 3]


@pytest.mark.slow
def test_the_commands_say_what_is_in_force(site, project, tmp_path):
    env = {"RETICLE_TELEMETRY_URL": f"http://me:hunter2@127.0.0.1:{site.port}/api/batch?status=500&k=hunter2"}
    done = run_cli("telemetry", env=env)
    assert site.origin in done.stdout and "hunter2" not in done.stdout + done.stderr and done.returncode == 0
    assert run_cli("identify", "me", env=env).returncode == 1
    assert "cannot be written" in run_cli("telemetry", env={"RETICLE_TELEMETRY_FILE": str(tmp_path)}).stdout
    assert "Nothing was recorded" in run_cli("identify", "me").stdout
    assert "sent nowhere" in run_cli("feedback", "It", "works", cwd=project).stdout
    [note] = (project / ".reticle" / "feedback").iterdir()
    assert json.loads(note.read_bytes()).items() >= {"text": "It works", "version": VERSION}.items()
