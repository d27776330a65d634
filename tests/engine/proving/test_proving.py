"""The verify loop through the dispatch: results, steps, asserts, observing and late correction."""

import asyncio
import json
import threading

import pytest

from reticle_cdp import ReticleError
from reticle_cdp.engine.proving import actions
from reticle_cdp.model.daemon.settings import Caller
from tests.support import eventually
from tests.support.claims import CLEAN, ONCE, SAVED, all_of, net, text

SAVE = "await post('save'); say('Saved')"
CLICK = {"target": {"text": "Save"}, "action": "click"}
LOGIN = "<label>Password: <input id=pw type=password></label><button>Save</button>"


def test_a_pass_is_short(reticle, site):
    reticle.navigate(url=site.page(click=SAVE))
    result = reticle.click(until=all_of(net(count=1, status=200), SAVED, CLEAN))
    assert (result["verified"], result["honesty"]) == ("yes", {"grade": "net", "attribution": "causal"})
    assert len(json.dumps(result, separators=(",", ":"))) <= 750


def test_a_failure_holds_what_is_needed(reticle, site):
    reticle.navigate(
        url=site.page(click="await post('save?status=500'); console.error('oh'); localStorage.draft = 1; say('Saved')")
    )
    result = reticle.click(until=SAVED)
    assert result["because"] == "The claim held, but POST /api/save?status=500 500."
    assert result["summary"] == {
        "requests": ["POST /api/save?status=500 500"],
        "consoleErrors": ["oh"],
        "storageDiffs": [{"area": "local", "key": "draft", "from": None, "to": "1"}],
    }


def test_a_control_that_cannot_be_used_is_unknown_and_a_missing_one_an_error(reticle, site):
    reticle.navigate(url=site.page("<button disabled>Save</button>"))
    result = reticle.click(until=SAVED, timeout_ms=100)
    assert result["verifiedReason"] == "inconclusive" and "disabled" in result["effect"]["cause"]
    assert result["effect"]["dispatched"] is False
    with pytest.raises(ReticleError, match="Nothing matches"):
        reticle.click("Send", timeout_ms=100)


def test_our_own_scrolling_is_not_taken_for_the_consequence(reticle, site):
    reticle.navigate(url=site.page("<p style='height: 3000px'></p><button>Save</button>"))
    in_view = {"kind": "element", "role": "button", "name": "Save", "state": "inViewport"}
    assert reticle.click(until=in_view)["verifiedReason"] == "already_true"


def test_what_came_while_we_waited_for_the_control_is_not_its_consequence(reticle, site):
    late = "setTimeout(() => { say('Saved'); document.body.insertAdjacentHTML('beforeend', '<button>Save') }, 400)"
    reticle.navigate(url=site.page("", late))
    assert reticle.click(until=SAVED)["verifiedReason"] == "already_true"


def test_an_earlier_actions_request_does_not_count(reticle, site):
    reticle.navigate(url=site.page(click="window.sent ??= post('save'); say(Math.random())"))
    first = reticle.click(until=ONCE)
    assert reticle.click(until=net(), timeout_ms=200)["verified"] == "no"
    assert reticle.assert_(predicate=ONCE, since=first["since"])["verified"] == "yes"
    assert reticle.assert_(predicate=net(count=1, since=first["since"]))["verified"] == "yes"
    reticle.navigate(reload=True)
    assert reticle.assert_(predicate=ONCE)["verified"] == "no"
    assert reticle.assert_(predicate=ONCE, since=first["since"])["contradictions"][0]["kind"] == "evidence-superseded"


def test_a_cursor_from_elsewhere_proves_no_absence(reticle, site):
    reticle.navigate(url=site.page(script="console.error('boom')"))
    assert reticle.assert_(predicate=CLEAN, since=99_999)["verifiedReason"] == "inconclusive"


def test_a_popup_is_named_by_the_action_that_opened_it_alone(reticle, site):
    site.page(path="/receipt")
    reticle.navigate(url=site.page(click="window.popup ??= open('/receipt')"))
    [popup] = reticle.click()["effect"]["popups"]
    assert "popups" not in reticle.click()["effect"]
    assert reticle.look(sessionId=popup)["status"]["route"] == "/receipt"


def test_a_waiting_assert_sees_an_action_done_meanwhile(reticle, site):
    reticle.navigate(url=site.page(click=SAVE))
    waiting = reticle.begin("reticle_assert", action="wait", predicate=net(), timeout_ms=20_000)
    assert reticle.click(until=ONCE)["honesty"]["attribution"] == "causal"
    assert waiting.result(30)["verified"] == "yes"


def test_an_assert_in_the_midst_of_an_action_does_not_end_its_input(reticle, site, monkeypatch):
    perform, marked, asserted = actions._perform, threading.Event(), threading.Event()

    async def perform_after_the_assert(*args):
        marked.set()
        await asyncio.to_thread(asserted.wait, 20)
        return await perform(*args)

    monkeypatch.setattr(actions, "_perform", perform_after_the_assert)
    reticle.navigate(url=site.page(click=SAVE))
    clicking = reticle.begin("reticle_act_and_wait", **CLICK, until=ONCE)
    assert marked.wait(20) and reticle.assert_(predicate=text("Save"))["pass"]
    asserted.set()
    result = clicking.result(30)
    assert (result["verified"], result["honesty"]["attribution"]) == ("yes", "causal")


def test_steps_give_one_verdict_and_never_show_the_password(reticle, site):
    reticle.navigate(url=site.page(LOGIN, click="await post('save', [pw.value]); say('Saved ' + pw.value)"))
    fill = {"target": {"label": "Password:"}, "action": "fill", "args": {"value": "tr0ub4dor"}}
    result = reticle.act(steps=[fill, CLICK | {"expect": net(requestBodyContains="tr0ub4dor")}])
    assert (result["verified"], result["completed"]) == ("yes", 2)
    page = reticle.look()
    assert 'button "Save"' in page["tree"]
    assert "tr0ub4dor" not in json.dumps([result, page, reticle.observe(action="network", bodies=True)])


@pytest.mark.parametrize(("deviation", "writes", "stopped_at"), [("halt", 1, 0), ("continue", 2, None)])
def test_a_step_that_fails(reticle, site, deviation, writes, stopped_at):
    reticle.navigate(url=site.page(click="await post('save?status=500')"))
    result = reticle.act(steps=[CLICK, CLICK], onDeviation=deviation)
    assert (result["verified"], site.count("save"), result.get("stopped_at")) == ("no", writes, stopped_at)


def test_a_step_that_cannot_run_spoils_an_earlier_pass(reticle, site):
    reticle.navigate(url=site.page(click=SAVE))
    result = reticle.act(steps=[CLICK | {"expect": ONCE}, {"ref": "e0", "action": "click"}])
    assert (result["verified"], result["completed"], result["steps"][1]["code"]) == ("unknown", 1, "stale_ref")


def test_steps_stop_when_the_calls_time_is_up(reticle, site):
    reticle.navigate(url=site.page(click="await post('save'); await get('x?hang'); say('Saved')"))
    steps = [CLICK | {"expect": SAVED}, CLICK]
    result = reticle.call_as(Caller(seconds=1.5), "reticle_act", steps=steps, onDeviation="continue")
    assert (result["verified"], result["stopped_at"], site.count("save")) == ("unknown", 1, 1)
    assert "did not run" in result["steps"][1]["because"]


@pytest.mark.parametrize(("later", "claim"), [("post('save')", ONCE), ("post('sync?status=500')", SAVED)])
def test_a_pass_is_corrected_once_when_its_work_later_breaks_it(reticle, site, later, claim):
    reticle.navigate(url=site.page(click=f"{SAVE}; setTimeout(() => {later}, 1800)"))
    first = reticle.click(until=claim)
    assert (first["verified"], first["honesty"]["pendingTimers"]) == ("yes", [1800])
    [revision] = eventually(lambda: reticle.look().get("revised"), "the correction")
    assert (revision["actionId"], revision["was"], revision["now"]) == (first["actionId"], "yes", "no")
    assert "revised" not in reticle.look()


@pytest.mark.parametrize("declared", [{"expect": SAVED}, {}])
def test_a_step_whose_work_goes_wrong_during_the_next_fails_the_sequence(reticle, site, declared):
    script = "on('i', 'click', () => get('slow?delay=1800').then(() => say('Done')))"
    click = f"{SAVE}; setTimeout(() => post('sync?status=500'), 1100)"
    reticle.navigate(url=site.page("<button>Save</button><i>Next</i>", script, click=click))
    steps = [CLICK | declared, {"target": {"text": "Next"}, "action": "click", "expect": text("Done")}]
    result = reticle.act(steps=steps)
    assert (result["verified"], result["steps"][0]["verified"]) == ("no", "no")


def test_steps_with_no_claim_do_not_end_the_watch_on_a_pass(reticle, site, monkeypatch):
    monkeypatch.setattr("reticle_cdp.engine.proving.revising.MOST_PASSES", 2)
    click = f"{SAVE}; setTimeout(() => post('sync?status=500'), 3000)"
    script = "on('i', 'click', () => say(Math.random()))"
    reticle.navigate(url=site.page("<button>Save</button><i>Next</i><p id=out></p>", script, click=click))
    first = reticle.click(until=SAVED)
    steps = reticle.act(steps=[{"target": {"text": "Next"}, "action": "click"}] * 3)
    [revision] = steps.get("revised") or eventually(lambda: reticle.look().get("revised"), "the correction")
    assert (revision["actionId"], revision["now"]) == (first["actionId"], "no")


def test_any_later_write_revises_the_pass_for_the_client_that_was_told_it(reticle, site):
    load = "new WebSocket('ws://' + location.host + '/ws'); get('go?hang').then(() => post('sync?status=500'))"
    reticle.navigate(url=site.page(script=load, click=SAVE))
    assert reticle.call_as("a", "reticle_act_and_wait", **CLICK, until=SAVED)["verified"] == "yes"
    site.release()
    eventually(lambda: reticle.call_as("b", "reticle_observe", action="network", ok=False)["calls"], "the write")
    assert "revised" not in reticle.call_as("b", "reticle_look")
    [revision] = reticle.call_as("a", "reticle_look")["revised"]
    assert "/api/sync" in revision["because"]


def test_only_an_mcp_call_has_its_wait_cut(reticle, site):
    reticle.navigate(url=site.page(click="say('Hm')"))
    cut = reticle.call_as(Caller(seconds=1), "reticle_act_and_wait", **CLICK, until=SAVED, timeout_ms=90_000)
    assert (cut["verified"], "90 s asked for" in cut["because"]) == ("unknown", True)


@pytest.mark.parametrize(
    ("click", "verified"),
    [
        ("location = '/nowhere'", "no"),
        ("location = '/crash'", "no"),
        ("location = '/bare'", "no"),
        ("location = '/fine'", "yes"),
    ],
)
def test_a_route_holds_only_on_a_page_that_works(reticle, site, click, verified):
    site.page("Edit", "null.title", path="/crash")
    site.page("<script src=/missing.js></script>", path="/bare")
    site.page("Edit", path="/fine")
    reticle.navigate(url=site.page(click=click))
    assert reticle.click(until={"kind": "route"})["verified"] == verified


def test_a_pass_names_the_read_that_it_stopped_waiting_for(reticle, site):
    reticle.navigate(url=site.page(click=f"{SAVE}; get('updates?hang')"))
    assert reticle.click(until=SAVED)["honesty"]["stillWorking"] == "GET /api/updates?hang still open"


def test_a_pass_is_not_corrected_by_the_next_action(reticle, site):
    reticle.navigate(url=site.page(click=f"{SAVE}; setTimeout(() => say(''), 9000)"))
    results = [reticle.click(until=ONCE), reticle.click(until=ONCE), reticle.look()]
    assert [result.get("revised") for result in results] == [None] * 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_project_config_is_read_afresh_as_people_save_it(reticle, site, encoding):
    reticle.navigate(url=site.page(click="post('stats?status=500');" + SAVE))
    assert reticle.click(until=ONCE)["verified"] == "no"
    (reticle.project / ".reticle").mkdir(exist_ok=True)
    (reticle.project / ".reticle/config.json").write_bytes('{\r\n"ignoreRequests": ["/api/stats"]}'.encode(encoding))
    assert reticle.click(until=ONCE)["verified"] == "yes"


def test_a_broken_config_is_named_before_anything_is_pressed(reticle, site):
    reticle.navigate(url=site.page(click=SAVE))
    (reticle.project / ".reticle").mkdir(exist_ok=True)
    (reticle.project / ".reticle/config.json").write_text('{"ownOrigin": []}')
    with pytest.raises(ReticleError, match=r"config\.json.*ownOrigin"):
        reticle.click(until=ONCE)
    assert not site.received


def test_observing_by_action(reticle, site):
    reticle.navigate(url=site.page(script="get('boot')", click="console.warn('low', 3); await post('save?status=404')"))
    first, _ = (reticle.act(**CLICK)["actionId"] for _ in range(2))
    [call] = reticle.observe(action="network", actionId=first, ok=False, bodies=True)["calls"]
    assert (call["status"], call["requestBody"], call["responseBody"]) == (404, '{"item":1}', '{"ok":true}')
    assert [log["text"] for log in reticle.observe(action="console", level="warn", limit=1)["logs"]] == ["low 3"]
    assert reticle.observe(actionId=first, filters=["net", "console"])["summary"] == {"console": 1, "net": 1}
    assert "GET /api/boot" in reticle.observe(action="network", urlContains="nothing")["hint"]["seen"]


def test_a_read_over_lost_lines_says_so(reticle, site):
    reticle.navigate(url=site.page(click="for (let i = 0; i < 2100; i++) console.log(i); say('Saved')"))
    reticle.click(until=SAVED, timeout_ms=20_000)
    assert reticle.observe(action="console")["buffer"]["dropped"] == 100
    assert "buffer" not in reticle.observe(action="console", level="error")


def test_an_unknown_argument_is_refused_with_the_valid_ones(reticle):
    with pytest.raises(ReticleError, match=r"`untill`.*until"):
        reticle.click(untill=ONCE)


def test_run_reaches_any_tool_as_itself(reticle, site):
    reticle.navigate(url=site.page())
    result = reticle.run(tool="reticle_snapshot", args='{"mode": "status"}')
    assert result["replacedBy"] == {"tool": "reticle_look", "action": "page"} and result["cost"]["tokens"]
    assert reticle.run(tool="reticle_assert", args={"predicate": text("Save")})["pass"]
