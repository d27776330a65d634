"""What passes between the person and the agent: the score, messages, pause, end and marks."""

import json

import pytest
from hypothesis import given, strategies

from reticle_cdp.actions.core.registry import Gesture
from reticle_cdp.engine.control import controller, inbox
from reticle_cdp.engine.control.transcript import describe_action
from reticle_cdp.engine.proving.proof import ActionRecord
from reticle_cdp.model.errors import Code, ReticleError
from reticle_cdp.model.page.actions import ActionArgs, Effect
from tests.support import eventually
from tests.support.watcher import Watcher, watch

SAVES = "await post('save'); say('Saved')"
SAVE = {"role": "button", "name": "Save"}
ONCE = {"kind": "net", "method": "POST", "urlContains": "/api/save", "count": 1}
PATIENT = {"timeout_ms": 20_000}


def text(words):
    return {"kind": "text", "contains": words}


@pytest.fixture
def reticle(make_reticle):
    return make_reticle(present=True)


@pytest.fixture
def watcher(reticle, person, site):
    return watch(reticle, person, site.page(click=SAVES))


def test_a_headless_browser_has_no_panel_and_the_tools_say_so(make_reticle, person, site):
    reticle = make_reticle()
    reticle.navigate(url=site.page(click=SAVES))
    assert reticle.session(action="narrate", text="hello") == {"ok": True, "shown": False}
    assert reticle.session(action="messages") == {"messages": []}
    assert reticle.session(action="review") == {"marks": []}
    assert reticle.end_session()["replacedBy"] == {"tool": "reticle_session", "action": "end"}
    assert reticle.click(until=ONCE, **PATIENT)["verified"] == "yes"
    assert person.tab_at(site.origin).evaluate("document.querySelector('reticle-cdp-panel')") is None


def test_the_panel_waits_for_the_first_call_and_can_leave_out_flagging(make_reticle, person, site):
    watcher = Watcher(person.open(site.page()))
    reticle = make_reticle(present=True, annotate=False)
    eventually(reticle.sessions, "the session")
    assert not watcher.control("region", "Reticle")
    reticle.look()
    watcher.box("log", "Transcript")
    assert not watcher.control("button", "Flag a bug")


def test_each_verdict_counts_once_and_outlives_a_reload(reticle, watcher):
    reticle.act(target=SAVE, action="click")
    reticle.click()
    watcher.sees("Click “Save” Click “Save”")
    assert "✓" not in watcher.text()
    step = {"target": SAVE, "action": "click", "expect": ONCE}
    assert reticle.act(steps=[step, step], **PATIENT)["verified"] == "yes"
    reticle.assert_(predicate=text("Refunded"))
    watcher.sees("✓2 ✗1 Pause")
    assert reticle.assert_(predicate={"kind": "signal", "name": "never"})["verified"] == "unknown"
    reticle.navigate(reload=True)
    watcher.sees("✓2 ✗1 ?1")
    watcher.sees("Refunded")


def test_a_late_correction_moves_the_point(reticle, person, site):
    watcher = watch(reticle, person, site.page(click="await post('save'); setTimeout(() => post('save'), 3000)"))
    assert reticle.click(until=ONCE, **PATIENT)["verified"] == "yes"
    watcher.sees("✓1 ✗0")
    eventually(lambda: "revised" in reticle.look(), "the correction", 20)
    watcher.sees("✓0 ✗1")


def test_the_transcript_is_text_with_secrets_masked(reticle, person, site):
    watcher = watch(reticle, person, site.page("<input type=password aria-label=Pin><input aria-label=Name>"))
    reticle.act(target={"label": "Pin"}, action="fill", args={"value": "q7z"})
    reticle.act(target={"label": "Pin"}, action="press", args={"key": "§"})
    reticle.act(target={"label": "Name"}, action="fill", args={"value": "<i>Ada</i>"})
    reticle.narrate(text="<img src=x> with token=abc123def")
    watcher.sees("Fill “Pin”: [REDACTED] Press [REDACTED] on “Pin” Fill “Name”: “<i>Ada</i>”")
    watcher.sees("<img src=x> with token=[REDACTED]")


@given(strategies.text(min_size=1), strategies.sampled_from(["fill", "type"]), strategies.booleans())
def test_no_line_depends_on_a_secret(secret, action, dispatched):
    def line(value):
        gesture = Gesture(action=action, ref="e1", args=ActionArgs(value=value))
        return describe_action(ActionRecord(1, gesture, Effect(dispatched), "", secret=dispatched), str)

    assert line(secret) == line("another")


def test_a_message_is_delivered_once_in_the_next_answer_of_any_kind(reticle, watcher):
    watcher.tell("first")
    watcher.begin_message("use token=abc123def")
    watcher.press("Send")
    watcher.sees("you: first Sent you: use token=abc123def Sent")
    with pytest.raises(ReticleError) as refusal:
        reticle.act(ref="e999999", action="click")
    assert refusal.value.body.control == {"state": "active", "guidance": ["first", "use token=abc123def"]}
    watcher.sees("token=abc123def Read")
    assert "control" not in reticle.look()
    watcher.tell("on any tool")
    assert reticle.session(action="list")["control"]["guidance"] == ["on any tool"]
    assert reticle.context()["control"]["guidance"] == ["on any tool"]
    watcher.tell("password=third3rd")
    assert reticle.session(action="messages") == {"messages": [{"text": "password=third3rd"}]}


def test_a_message_and_a_flag_outlive_their_tab(reticle, person, site):
    html = "<style>:disabled { pointer-events: none }</style><form><input> <button disabled>Join</button></form>"
    watcher = watch(reticle, person, site.page(html))
    [session] = reticle.sessions()
    watcher.press("Flag a bug")
    watcher.press("Join")
    watcher.note("token=abc123def is refused")
    watcher.tell("see the flag")
    watcher.tab.close()
    eventually(lambda: not reticle.sessions(), "the tab to go")
    assert "control" not in reticle.call_as("stranger", "reticle_navigate", url=site.page(path="/other"))
    flag = {"id": "m1", "label": 'button "Join"', "sessionId": session["sessionId"]}
    flags = [flag | {"note": "token=abc123def is refused"}]
    assert reticle.look()["control"] == {"state": "active", "guidance": ["see the flag"], "flags": flags}
    assert "control" not in reticle.look()


@given(strategies.lists(strategies.tuples(strategies.integers(0, 2), strategies.integers(1, 1000)), max_size=40))
def test_letters_come_once_and_in_order_in_portions_that_fit(written):
    inboxes, received = [inbox.Inbox(lambda: None) for _ in range(3)], []
    for tab, length in written:
        inboxes[tab].add("🙂" * length)
    while portion := inbox.next_portion(inboxes):
        assert sum(letter.size for letter in portion) < 10_000
        received += [len(letter.text) for letter in portion]
        for one in inboxes:
            one.mark_read(portion)
    assert received == [length for _, length in written]


def test_refusals_and_mishaps_are_failures_and_the_ending_says_so(reticle, person, site, monkeypatch):
    monkeypatch.setattr(controller, "ENDED_SECONDS", 0)
    html = """<button>Save</button><p id=out></p><button disabled>Pay</button>
    <button onclick="post('sync?status=500')">Sync</button><button onclick="console.error('oh')">Log</button>"""
    watcher = watch(reticle, person, site.page(html, click=SAVES))
    reticle.click(until=ONCE, **PATIENT)
    with pytest.raises(ReticleError):
        reticle.act(target={"text": "Checkout"}, action="click", timeout_ms=0)
    watcher.sees("Click “Checkout” Failed · Nothing matches it")
    reticle.act(steps=[{"target": {"text": "Checkout"}, "action": "click"}], timeout_ms=0)
    reticle.act_and_wait(target={"text": "Pay"}, action="click", until=ONCE, timeout_ms=0)
    for name in ("Sync", "Log"):
        reticle.act(target={"text": name}, action="click")
    watcher.sees("Click “Sync” Failed")
    reticle.session(action="end", summary="all good")
    watcher.sees("Session ended · all good · 1 passed, 5 failed")
    assert watcher.control("log", "Transcript")


def test_a_message_past_the_limits_waits_in_its_box(reticle, person, site, monkeypatch):
    monkeypatch.setattr(inbox, "MOST_MESSAGES", 1)
    watcher = watch(reticle, person, site.page())
    watcher.begin_message("")
    watcher.tab.send("Input.insertText", text="x" * 5000)
    watcher.key("Enter")
    watcher.sees("Your messages are waiting")
    watcher.type("later")
    watcher.key("Enter")
    assert reticle.messages()["messages"] == [{"text": "x" * controller.LONGEST_TEXT}]
    watcher.stops_seeing("Your messages are waiting")
    watcher.key("Enter")
    watcher.sees("you: later")


def test_a_question_shows_until_it_is_answered(reticle, watcher):
    reticle.session(action="yield", mode="ask", note="Which card?")
    watcher.sees("The agent asks: Which card? Flag a bug")
    watcher.tell("the declined one")
    watcher.sees("The agent asks: Which card? you:")
    reticle.session(action="yield", mode="waiting")
    watcher.sees("waiting for you")
    reticle.click()
    watcher.stops_seeing("waiting for you")


def test_a_pause_stops_drives_leaves_reads_and_outlives_a_navigation(reticle, watcher, site):
    watcher.pause()
    watcher.tell("not that one")
    watcher.tab.goto(site.page(click=SAVES, path="/next"))
    watcher.sees("PAUSED")
    result = reticle.click(until=ONCE)
    assert (result.pop("hint") != "", result) == (True, {"paused": True, "guidance": ["not that one"]})
    assert reticle.navigate(reload=True)["guidance"] == []
    asserted = reticle.assert_(predicate=text("Save"))
    assert (asserted["verified"], asserted["control"]) == ("yes", {"state": "paused", "guidance": []})
    assert not site.received
    assert reticle.session(action="resume") == {"ok": True, "state": "active"}
    watcher.stops_seeing("PAUSED")
    assert reticle.click(until=ONCE, **PATIENT)["verified"] == "yes"


def test_a_pause_stops_a_sequence_between_steps(reticle, person, site):
    watcher = watch(reticle, person, site.page(click="await post('save?hang')"))
    running = reticle.begin("reticle_act", steps=[{"target": SAVE, "action": "click", "expect": ONCE}] * 3, **PATIENT)
    eventually(lambda: site.count("save"), "the first step")
    watcher.pause()
    site.release()
    result = running.result(60)
    assert (result["verified"], result["stopped_at"], result["paused"], site.count("save")) == ("unknown", 1, True, 1)


def test_replayed_steps_count_and_a_pause_stops_a_replay_a_suite_and_a_lease(reticle, person, site, project):
    def step(anchor):
        return {"tool": "reticle_act", "anchor": anchor, "action": "click", "expect": ONCE, "timeoutMs": 20_000}

    (project / ".reticle/flows").mkdir(parents=True)
    flow = {"version": 2, "name": "twice", "startPath": "/", "steps": [step({"kind": "role", **SAVE})] * 2}
    (project / ".reticle/flows/twice.json").write_text(json.dumps(flow))
    watcher = watch(reticle, person, site.page(click="await post('save?hang')"))
    running = reticle.begin("reticle_flow_replay", flowName="twice")
    eventually(lambda: site.count("save"), "the first step", 30)
    watcher.pause()
    site.release()
    result = running.result(60)
    assert (result["status"], result["paused"], site.count("save")) == ("unverifiable", True, 1)
    assert reticle.verify(action="flows")["paused"] and reticle.lease(action="acquire", url=site.origin)["paused"]
    reticle.resume()
    assert reticle.verify(action="flows")["verified"] == "yes"
    watcher.sees("✓3 ✗0")


def test_a_pause_stops_an_action_that_was_waiting_for_its_element(reticle, person, site):
    watcher = watch(reticle, person, site.page("<button hidden>Save</button>", click=SAVES))
    running = reticle.begin("reticle_act", target=SAVE, action="click", **PATIENT)
    [tab] = reticle.dispatcher.services.browser.sessions()
    eventually(tab.drive_lock.locked, "the action to begin")
    watcher.pause()
    watcher.tab.evaluate("$('button').hidden = false")
    assert running.result(60)["paused"] and not site.received


def test_a_pause_binds_the_tabs_clients_everywhere_until_the_tab_closes(reticle, watcher, person, site):
    person.open(site.page(click=SAVES, path="/other"))
    eventually(lambda: len(reticle.sessions()) == 2, "the other session")
    click = {"sessionId": reticle.sessions()[1]["sessionId"], "target": SAVE, "action": "click"}
    watcher.tab.send("Page.bringToFront")
    watcher.pause()
    watcher.tell("wait")
    assert reticle.act(**click)["guidance"] == ["wait"]
    assert reticle.call_as("stranger", "reticle_act", **click)["dispatched"]
    other = Watcher(person.tab_at(site.origin + "/other"))
    other.tab.send("Page.bringToFront")
    other.press("Resume")
    other.box("button", "Pause")
    watcher.tab.send("Page.bringToFront")
    watcher.pause()
    watcher.tab.close()
    eventually(lambda: len(reticle.sessions()) == 1, "the tab to go")
    assert reticle.act(**click)["dispatched"]
    other.stops_seeing("PAUSED")


def test_an_end_outlives_its_tab_until_a_new_page_resumes(reticle, watcher, person, site):
    watcher.press("End")
    watcher.tell("enough")
    watcher.tab.close()
    eventually(lambda: not reticle.sessions(), "the tab to go")
    opened = reticle.navigate(url=site.origin + "/")
    assert opened["ended"] and opened["control"] == {"state": "ended", "guidance": ["enough"]}
    assert reticle.click()["ended"] and "sessionId" not in reticle.navigate(url=site.origin + "/")
    assert reticle.session(action="resume")["state"] == "ended" and not site.received
    again = Watcher(person.tab_at(site.origin))
    again.sees("Session ended")
    again.press("Resume")
    again.box("button", "Pause")
    assert reticle.click(until=ONCE, **PATIENT)["verified"] == "yes"


def test_only_the_person_lifts_their_end(reticle, watcher, site, monkeypatch):
    monkeypatch.setattr(controller, "ENDED_SECONDS", 0.5)
    reticle.click(until=ONCE, **PATIENT)
    watcher.press("End")
    eventually(lambda: not watcher.control("log", "Transcript"), "the panel to fade")
    watcher.sees("✓1 ✗0")
    reticle.session(action="end", summary="done")
    assert reticle.session(action="resume")["state"] == "ended"
    assert reticle.click()["control"]["state"] == "ended" and site.count("save") == 1
    # The agent's end opens the card again for a moment, and moves its buttons. This read reaches the page after that.
    reticle.look()
    watcher.stops_seeing("Session ended")
    watcher.press("Resume")
    watcher.box("button", "Pause")
    assert reticle.click(until=ONCE, **PATIENT)["verified"] == "yes"


def test_after_its_own_end_the_agent_starts_afresh(reticle, watcher):
    reticle.assert_(predicate=text("Refunded"))
    reticle.session(action="end", summary="all done")
    watcher.sees("Session ended · all done")
    assert "control" not in reticle.click(until=ONCE, **PATIENT)
    watcher.sees("✓1 ✗0")
    assert "Session ended" not in watcher.text() and "Refunded" not in watcher.text()


def test_a_flag_goes_through_review_to_fixed(reticle, person, site):
    html = '<button data-reticle-source="src/Form.tsx:41:6"><b>Save</b></button>'
    script = "for (const type of ['pointerdown', 'mouseup', 'click']) addEventListener(type, () => post(type), true)"
    watcher = watch(reticle, person, site.page(html, script))
    watcher.press("Flag a bug")
    watcher.press("Save")
    watcher.note("wrong colour")
    pin = watcher.box("note", "Flag 1")
    assert not site.received and reticle.sessions()[0]["pendingMarks"] == 1

    site.page("<p style='height: 100px'></p>" + html)
    reticle.navigate(reload=True)
    eventually(lambda: watcher.box("note", "Flag 1")[1] > pin[1] + 50, "the pin to find its element", 20)
    [mark] = reticle.session(action="review")["marks"]
    assert (mark["id"], mark["note"], mark["label"], mark["anchor"]) == ("m1", "wrong colour", 'button "Save"', SAVE)
    assert mark["source"] == {"file": "src/Form.tsx", "line": 41} and "src/Form.tsx:41" in mark["fix"]
    assert reticle.look(action="element", ref=mark["ref"])["tag"] == "button"

    with pytest.raises(ReticleError) as refusal:
        reticle.session(action="review", resolve="m2")
    assert refusal.value.code is Code.NOT_FOUND
    assert reticle.session(action="review", resolve="m1") == {"marks": [], "resolved": "m1"}
    watcher.sees("✓ fixed: wrong colour")
    assert reticle.sessions()[0]["pendingMarks"] == 0 and not watcher.control("note", "Flag 1")
    assert reticle.session(action="review", all=True)["marks"][0]["resolved"]


def test_a_flag_reaches_into_a_frame_and_escape_backs_out(reticle, person, site):
    inner = site.page("<button style='position: fixed; inset: 0; width: 100%'>Inner</button>", path="/in", click=SAVES)
    watcher = watch(reticle, person, site.page(f"<iframe src='{inner}'></iframe>"))
    watcher.press("Flag a bug")
    watcher.tab.click("iframe")
    watcher.box("textbox", "What is wrong?")
    watcher.type("never mind")
    watcher.key("Escape")
    assert not watcher.control("textbox", "What is wrong?")
    watcher.press("Flag a bug")
    watcher.tab.click("iframe")
    watcher.note("too wide")
    marks = reticle.session(action="review")["marks"]
    assert [(mark["note"], mark["label"]) for mark in marks] == [("too wide", 'button "Inner"')] and not site.received
