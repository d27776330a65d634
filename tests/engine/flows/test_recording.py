import json

import pytest

from reticle_cdp.model.errors import Code, ReticleError
from reticle_cdp.model.wire import MAX_NESTING

from .making import HEALTHY, ONCE, PROOF, SAVED, flow, keep, saved

FORM = """<button>Save</button><label>Email <input id=email></label>
    <label>Pass word <input id=pw type=password></label><p id=out data-testid=status>Draft</p>"""


def test_a_journey_is_recorded_without_refs_cursors_or_secrets(reticle, site, project, monkeypatch):
    site.page("<h1>Orders</h1>", path="/orders")
    url = site.page(FORM, path="/login", click="await post('save', {email: email.value, pw: pw.value}); say('Saved')")
    reticle.record(action="start", recordingName="shop/login")
    reticle.navigate(url=url + "?from=mail")
    status = reticle.look(action="find", testid="status")["elements"][0]["ref"]
    reticle.act(
        steps=[
            {"target": {"label": "Email"}, "action": "fill", "args": {"value": "demo@example.test"}},
            {"target": {"css": "#pw"}, "action": "fill", "args": {"value": "demo"}},
        ]
    )
    reticle.click(until=ONCE | {"requestBodyMatches": {"pw": "demo"}}, intent="signs in")
    assert not reticle.assert_(predicate={"kind": "text", "contains": "Refunded"})["pass"]
    reticle.assert_(predicate=SAVED | {"scope": status})
    reticle.navigate(url="/orders")
    assert reticle.record(action="stop")["stepCount"] == 5
    result = reticle.flow_save(flow="shop/login", success={"kind": "text", "contains": "Orders"})
    assert result["path"] == ".reticle/flows/shop/login.json" and "RETICLE_SECRET_PASS_WORD" in result["warning"]

    file = saved(project, "shop/login")
    email, password, press, check, leave = file["steps"]
    assert (file["version"], file["startPath"], file["intent"]) == (2, "/login?from=mail", "signs in")
    assert (email["args"]["value"], password["args"]["value"]) == ("demo@example.test", "<redacted: supply at replay>")
    assert press["expect"]["requestBodyMatches"] == {"pw": "*"}
    assert check["expect"]["scope"] == '[data-testid="status"]' and leave["args"] == {"url": "/orders"}

    unset = reticle.flow_replay(flowName="shop/login")
    assert unset["status"] == "unverifiable" and "RETICLE_SECRET_PASS_WORD" in unset["decision"]["whatChanged"]
    monkeypatch.setenv("RETICLE_SECRET_PASS_WORD", "from-the-vault")
    assert reticle.flow_replay(flowName="shop/login")["status"] == "ok"
    assert json.loads(site.received[-1].body)["pw"] == "from-the-vault"


def test_saving_again_keeps_what_a_person_added(reticle, site, project):
    keep(project, flow(labels=["smoke"], owner="billing", files=["old.js"]))
    reticle.navigate(url=site.page(click=HEALTHY))
    reticle.record_start(recordingName="save")
    reticle.click()
    assert "proves nothing" in reticle.flow_save(flowName="save")["warning"]
    file = saved(project, "save")
    assert (file["labels"], file["owner"], "files" in file) == (["smoke"], "billing", False)

    sides = {"left": {"from": "text", "scope": "#out"}, "right": {"from": "text", "scope": "button"}}
    reticle.flow_save(flowName="other", recordingName="save", success={"kind": "compare", **sides})
    assert reticle.flow(action="load", flowName="other")["flow"]["version"] == 3
    reticle.flow(action="delete", flowName="other")
    assert [one["name"] for one in reticle.flow()["flows"]] == ["save"]
    with pytest.raises(ReticleError) as refusal:
        reticle.flow_save(flowName="never-recorded")
    assert refusal.value.code is Code.NOT_FOUND


def test_a_file_with_a_typo_is_not_saved_over(reticle, site, project):
    torn = json.dumps(flow(labels=["smoke"])).encode()[:-1] + b",}"
    path = keep(project, torn, "save")
    reticle.navigate(url=site.page(click=HEALTHY))
    reticle.record_start(recordingName="save")
    reticle.click(until=PROOF)
    with pytest.raises(ReticleError) as refusal:
        reticle.flow_save(flowName="save")
    assert refusal.value.code is Code.BAD_FILE and path.read_bytes() == torn
    path.write_bytes(torn.replace(b",}", b"}"))
    assert reticle.flow_save(flowName="save")["stepCount"] == 1 and saved(project, "save")["labels"] == ["smoke"]


def test_consent_is_not_saved(reticle, site):
    reticle.navigate(url=site.page("<button>Pay</button>", click=HEALTHY))
    reticle.record(action="start", recordingName="pay")
    reticle.click("Pay", args={"confirmDangerous": True}, until=PROOF)
    assert "confirmDangerous" in reticle.flow_save(flowName="pay")["warning"]
    assert reticle.flow_replay(flowName="pay")["status"] == "unverifiable" and site.count("save") == 1
    assert reticle.flow_replay(flowName="pay", confirmDangerous=True)["status"] == "ok"


def test_an_assert_over_several_steps_keeps_its_window(reticle, site):
    reticle.navigate(url=site.page(script="let n = 0", click="await post('save', {n: ++n}); say('Saved ' + n)"))
    reticle.record(action="start", recordingName="twice")
    since = reticle.click()["since"]
    reticle.click()
    assert reticle.assert_(predicate=ONCE | {"count": 2}, since=since)["verified"] == "yes"
    reticle.flow_save(flowName="twice")
    assert reticle.flow_replay(flowName="twice")["status"] == "ok"


def test_a_secret_that_the_page_shows_is_not_saved(reticle, site, project, monkeypatch):
    script = "pw.oninput = () => document.querySelector('button').textContent = 'Use ' + pw.value"
    reticle.navigate(url=site.page(FORM, script, click="await post('save'); say('Your key is ' + pw.value)"))
    reticle.record(action="start", recordingName="key")
    reticle.act(target={"css": "#pw"}, action="fill", args={"value": "hunter2"})
    shown = {"kind": "text", "contains": "Your key is hunter2"}
    reticle.click("Use hunter2", until={"kind": "allOf", "predicates": [ONCE, shown]})
    assert "RETICLE_SECRET_TARGET_1" in reticle.flow_save(flowName="key")["warning"]
    assert "hunter2" not in json.dumps(saved(project, "key"))
    monkeypatch.setenv("RETICLE_SECRET_PASS_WORD", "from-the-vault")
    monkeypatch.setenv("RETICLE_SECRET_TARGET_1", "Use from-the-vault")
    assert reticle.flow_replay(flowName="key")["status"] == "ok"


def test_a_flow_that_denies_a_leak_fails_when_the_app_leaks(reticle, site, project, monkeypatch):
    reticle.navigate(url=site.page(FORM, path="/login", click=HEALTHY))
    reticle.record(action="start", recordingName="tight")
    reticle.act(target={"css": "#pw"}, action="fill", args={"value": "hunter2"})
    no_leak = {"kind": "net", "urlContains": "/api/track", "requestBodyContains": "hunter2", "count": 0}
    reticle.click(until={"kind": "allOf", "predicates": [ONCE, no_leak]})
    assert "never pass" not in reticle.flow_save(flowName="tight")["warning"]
    unsaved = {"kind": "text", "contains": "Wrong: hunter2", "absent": True}
    assert "never pass" in reticle.flow_save(flowName="b", recordingName="tight", success=unsaved)["warning"]
    monkeypatch.setenv("RETICLE_SECRET_PASS_WORD", "from-the-vault")
    assert [reticle.flow_replay(flowName=name)["status"] for name in ("tight", "b")] == ["ok", "unverifiable"]
    site.page(FORM, path="/login", click=f"await post('track', {{pw: pw.value}}); {HEALTHY}")
    leaked = reticle.flow_replay(flowName="tight")
    assert leaked["status"] == "error" and "from-the-vault" not in json.dumps(leaked)


def test_a_claim_too_deep_for_a_file_is_refused(reticle, site):
    claim = SAVED
    for _ in range(MAX_NESTING - 2):
        claim = {"kind": "not", "predicate": claim}
    reticle.navigate(url=site.page(click=HEALTHY))
    reticle.record(action="start", recordingName="deep")
    reticle.click(until=claim)
    with pytest.raises(ReticleError) as refusal:
        reticle.flow_save(flowName="deep")
    assert refusal.value.code is Code.BAD_ARGUMENTS


def test_an_intent_proved_by_a_replay_over_a_mock_says_so(reticle, site, project):
    keep(project, flow())
    reticle.navigate(url=site.page(click=HEALTHY))
    reticle.intent(action="declare", intents=[{"id": "save", "statement": "it saves"}])
    reticle.network_mock(mocks=[{"urlContains": "/api/save", "body": {}}])
    assert reticle.flow_replay(flowName="save")["status"] == "ok"
    [intent] = reticle.intent(action="bind", id="save", binding="save")["intents"]
    assert intent["proved"] and intent["mocked"]
