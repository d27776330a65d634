"""Logins, actors, popups and fresh data."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from reticle_cdp.model.errors import ReticleError
from reticle_cdp.workspace.formats.flow import PLACEHOLDER

from .making import SAVED, SHORT, click, contexts, flow, keep, run, saved, statuses

FIXTURES = Path(__file__).parents[2] / "fixtures"
SIGN_IN = "<input id=who aria-label=Name><input id=pw type=password aria-label=Password><button>Sign in</button>"
DATABASE = """
const done = request => new Promise(resolve => request.onsuccess = () => resolve(request.result));
const opening = indexedDB.open('auth', 3);
opening.onupgradeneeded = () => opening.result.createObjectStore('users', {keyPath: 'id'}).createIndex('by', 'who');
const opened = done(opening);
const users = async mode => (await opened).transaction('users', mode).objectStore('users');
"""
KEEP_LOGIN = """
await post('login', pw.value);
document.cookie = `who=${who.value};path=/`;
localStorage.who = sessionStorage.who = who.value;
await done((await users('readwrite')).put({id: 1, who: who.value, at: new Map([[new Date(5), new Uint8Array([7])]])}));
say('Welcome');
"""
GREET = """
const user = await done((await users()).index('by').get(localStorage.who)), [[date, bytes]] = user.at;
const agree = document.cookie == `who=${user.who}` && sessionStorage.who == user.who && date.getTime() + bytes[0] == 12;
say(agree && `Hello ${user.who}`);
"""


def text(words):
    return {"kind": "text", "contains": words}


def fill(label, value):
    return {"anchor": {"kind": "query", "label": label}, "action": "fill", "args": {"value": value}}


def greeting(name, who, **fields):
    return flow(name, click(expect=text(f"Hello {who}")), needs=who, **fields)


@pytest.fixture
def office(site, project, monkeypatch):
    site.page(SIGN_IN, DATABASE, "/login", click=KEEP_LOGIN)
    for path in ("/", "/home"):
        site.page(script=DATABASE + "if (!document.cookie) location = '/login'", path=path, click=GREET)
    monkeypatch.setenv("RETICLE_SECRET_PASSWORD", "made-up-for-all")
    monkeypatch.setenv("RETICLE_SECRET_BOB_PASSWORD", "made-up-for-bob")
    for who in ("ann", "bob"):
        steps = fill("Name", who), fill("Password", PLACEHOLDER), click("Sign in", text("Welcome"))
        keep(project, flow(who, *steps, start="/login"))


def passwords(site):
    return sorted(json.loads(one.body) for one in site.received if one.name == "login")


def test_each_login_runs_once_and_a_flow_runs_above_the_cap(make_reticle, site, project, office, person):
    keep(project, greeting("a-first", "ann"))
    steps = [click(expect=text(f"Hello {who}"), actor=who) for who in ("ann", "bob")]
    keep(project, flow("deal", *steps, actors={who: {"needs": who} for who in ("ann", "bob")}))
    result = run(make_reticle(max_contexts=1), site)
    assert set(statuses(result).values()) == {"pass"}, result["verdict"]
    assert passwords(site) == ["made-up-for-all", "made-up-for-bob"] and not contexts(person)
    assert not any(b"who=" in path.read_bytes() for path in project.rglob("*.json"))


def test_a_login_that_fails_is_named_and_the_rest_still_run(reticle, site):
    site.page(click="say('Saved')")
    broken = flow("in", click(expect=text("Never"), timeoutMs=SHORT))
    needing = [flow(name, needs=other) for name, other in {"a": "in", "b": "gone", "hen": "egg", "egg": "hen"}.items()]
    result = run(reticle, site, broken, *needing, flow("free", click(expect=SAVED)))
    assert list(statuses(result).values()) == ["fail", "unverifiable", "unverifiable", "fail", "fail", "pass"]
    reasons = [one.get("failureReason") for one in result["flows"]]
    assert "flow in," in reasons[1] and "Never" in reasons[1] and "gone" in reasons[2] and "cycle" in reasons[3]


def test_a_lost_login_advises_needs_and_saving_takes_it(reticle, site, project, office):
    reticle.navigate(url=site.origin + "/login")
    quiet = {"tool": "reticle_assert", "expect": {"kind": "console", "absent": True}}
    lost = flow("lost", click(expect=SAVED, timeoutMs=SHORT)), flow("quiet", quiet, start="/home")
    for one in run(reticle, site, *lost)["flows"]:
        assert one["status"] == "unverifiable" and "sign-in page /login" in one["failureReason"]
        assert "`needs`" in one["nextAction"] and "heal" not in one["nextAction"]
    assert reticle.flow_replay(flowName="ann")["status"] == "ok"
    reticle.navigate(url="/")
    reticle.record(action="start")
    reticle.click(until=text("Hello"))
    with pytest.raises(ReticleError, match="cycle"):
        reticle.flow_save(flowName="greet", needs="greet")
    reticle.flow_save(flowName="greet", needs="bob")
    assert reticle.flow_replay(flowName="greet")["status"] == "ok" and "made-up-for-bob" in passwords(site)
    exported = reticle.storage(export="state.json")
    state = json.loads((project / "state.json").read_bytes())
    assert "ignore" in exported["warning"] and "ann" not in json.dumps(exported)
    assert [(one["name"], one["value"], one["sameSite"]) for one in state["cookies"]] == [("who", "ann", "Lax")]
    assert state["origins"] == [{"origin": site.origin, "localStorage": [{"name": "who", "value": "ann"}]}]


def test_under_xdist_a_login_runs_at_most_once_on_each_worker(chromium, site, project, office):
    (project / ".reticle/flows/bob.json").unlink()
    for name in ("a1", "a2", "z1", "z2", "z3"):
        keep(project, greeting(name, "ann"))
    command = [sys.executable, "-m", "pytest", "-n2", "--reticle-url", site.origin, "--reticle-cdp", chromium.url]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True, timeout=120)
    assert "6 passed" in done.stdout and site.count("login") <= 2, done.stdout


def shop(site):
    site.page("<button>Allow</button>", path="/consent", click="opener.say('Allowed'); window.close()")
    html = (
        "<input id=item aria-label=Item><button>Save</button><button onclick=\"window.open('/consent')\">Link</button>"
    )
    add = "await post('save', item.value); document.body.append(Object.assign(document.createElement('a'), "
    return site.page(html, click=add + "{href: '#made', textContent: item.value}))")


def test_a_recording_keeps_leases_popups_and_unique(reticle, site, project):
    one, two = (reticle.lease(action="acquire", url=shop(site))["sessionId"] for _ in range(2))
    reticle.record(action="start", sessionId=one)
    reticle.act(sessionId=one, target={"label": "Item"}, action="fill", args={"value": "Fig {{unique}}"})
    assert reticle.click(sessionId=one, until=text("Fig {{unique}}"))["verified"] == "yes"
    link = reticle.look(sessionId=one, action="find", role="link", name="Fig {{unique}}")["elements"][0]
    reticle.act(sessionId=one, ref=link["ref"], action="click")
    [popup] = reticle.click("Link", sessionId=two)["effect"]["popups"]
    reticle.click("Allow", sessionId=popup)
    reticle.assert_(sessionId=two, action="wait", predicate=text("Allowed"))
    reticle.flow_save(flowName="pair", sessionId=one)
    written = saved(project, "pair")
    played = [(step["actor"][-1], step.get("tab")) for step in written["steps"]]
    assert played == [("1", None)] * 3 + [("2", None), ("2", 1), ("2", None)] and written["version"] == 4
    assert written["steps"][2]["anchor"]["name"] == written["steps"][0]["args"]["value"] == "Fig {{unique}}"
    assert statuses(result := run(reticle, site)) == {"pair": "pass"}, result["verdict"]
    first, second = (one.body for one in site.received)
    assert first != second and re.fullmatch('"Fig [a-z]{8}"', second)


def test_the_flows_of_release_0_1_replay_as_they_did(reticle, site, project, monkeypatch):
    shutil.copytree(FIXTURES / "release-0.1", project / ".reticle")
    monkeypatch.setenv("RETICLE_SECRET_PASSWORD", "made-up-for-all")
    handlers = {
        "Sign in": "post('login', {password: pw.value})",
        "Order": "post('orders').then(() => say('Thanks'))",
        "Apply coupon": "post('coupon?status=500').then(() => say('Coupon applied'))",
        "Wishes list": "",
    }
    buttons = "".join(f'<button onclick="{handler}">{name}</button>' for name, handler in handlers.items())
    fields = "<input aria-label=Email><input id=pw type=password data-testid=password><p id=a>5<p id=b>5</p>"
    site.page(fields + buttons, path="/cart")
    [then] = (json.loads(path.read_bytes()) for path in FIXTURES.glob("release-0.1/runs/*.json"))

    def essence(result):
        return [
            (one["name"], one["status"], one.get("drift"), one["digest"], [s["verified"] for s in one["stepResults"]])
            for one in result["flows"]
        ]

    assert essence(run(reticle, site)) == essence(then)


def test_the_version_4_fixture_replays(reticle, site, project, office):
    shutil.copytree(FIXTURES / "version-4/flows", project / ".reticle/flows", dirs_exist_ok=True)
    site.page("<button>Allow</button>", path="/consent", click="opener.say('Allowed'); window.close()")
    row = "`<tr><td>${item.value}<td><button onclick=\"window.open('/consent')\">Link</button>`"
    html = "<input id=item aria-label=Item><button>Save</button><table><tr><td>Old<td><button>Link</button></table>"
    site.page(html, path="/market", click=f"$('table').insertAdjacentHTML('beforeend', {row})")
    assert statuses(result := run(reticle, site, names=["market"])) == {"market": "pass"}, result["verdict"]
