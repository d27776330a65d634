"""Storage, scroll_to, capabilities, intent, context and map."""

import json

import pytest

from reticle_cdp import ReticleError
from reticle_cdp.model.daemon.settings import Caller
from tests.support import eventually

POSTED = {"kind": "net", "method": "POST", "urlContains": "/api/save", "count": 1}
LIST = """<div id=list style='height: 300px; overflow: auto'>
    <div id=rows style='height: 3000px; box-sizing: border-box'></div></div>"""
VIRTUAL = """function draw() {
    const first = list.scrollTop / 30 | 0; rows.style.paddingTop = first * 30 + 'px';
    rows.innerHTML = Array.from({length: 10}, (_, n) => `<div style='height: 30px'>Row ${first + n}.</div>`).join('');
} draw();"""


def route(pathname):
    return {"kind": "route", "pathname": pathname}


def save_flow(project, name, expect=POSTED):
    step = {"tool": "reticle_act", "anchor": {"kind": "role", "role": "button"}, "action": "click", "expect": expect}
    (project / ".reticle/flows").mkdir(parents=True, exist_ok=True)
    flow = {"version": 2, "name": name, "startPath": "/", "steps": [step]}
    (project / f".reticle/flows/{name}.json").write_text(json.dumps(flow))


def test_storage_lists_each_area_and_masks_what_is_secret(reticle, site):
    script = """Object.assign(localStorage, {theme: 'dark', empty: '', authToken: 'hush-1', big: 'x'.repeat(1e6),
        image: JSON.stringify({apiKey: 'hush-2'})}); sessionStorage.step = 2; document.cookie = 'plain=hush-3'"""
    reticle.navigate(url=site.page(script=script, headers={"Set-Cookie": "sid=hush-4; HttpOnly"}))
    stored = reticle.storage()
    assert (stored["local"]["theme"], stored["session"]) == ("dark", {"step": "2"}) and "was cut" in stored["note"]
    assert stored["cookies"] == {"plain": "[REDACTED]", "sid": "[REDACTED]"}
    by_key = {
        key: reticle.storage(key=key) for key in ("authToken", "image", "sid", "step", "empty", "big", "toString")
    }
    assert "hush" not in json.dumps([stored, by_key])
    assert (by_key["step"]["area"], by_key["empty"]["value"], by_key["toString"]["found"]) == ("session", "", False)
    assert "1,000,000" in by_key["big"]["note"] and not reticle.storage(area="local", key="step")["found"]


@pytest.mark.parametrize("container", ["#list", None])
def test_scroll_to_finds_a_row_below_or_above(reticle, site, container):
    reticle.navigate(url=site.page(LIST, VIRTUAL + "list.onscroll = draw"))
    for row in ("Row 44.", "Row 2."):
        element = reticle.scroll_to(text=row, container=container)["element"]
        assert not reticle.look(action="element", ref=element["ref"])["occluded"]
    short, whole = (reticle.scroll_to(text="Row 999.", container=container, maxScrolls=most) for most in (2, 50))
    assert (short["found"], short["exhausted"], short["scrolls"]) == (False, False, 2)
    assert (whole["found"], whole["exhausted"]) == (False, True)


def test_scroll_to_waits_for_the_next_page_of_an_endless_list(reticle, site):
    script = """let count = 0; new IntersectionObserver(async ([entry]) => {
        if (!entry.isIntersecting) return;
        await get('page?delay=150');
        end.insertAdjacentHTML('beforebegin', `<p style='height: 120vh'>Page ${++count}.</p>`);
    }).observe(end)"""
    reticle.navigate(url=site.page("<p style='height: 120vh'>Top</p><p id=end>More</p>", script))
    assert reticle.scroll_to(text="Page 3.")["found"]
    with pytest.raises(ReticleError, match="container"):
        reticle.scroll_to(text="Page 3.", container="#nothing")


def test_capabilities_are_discovered(reticle, site, project):
    site.page("<i data-testid=framed></i>", path="/inner")
    script = """(window.__reticleStores ??= new Map()).set('cart', () => ({items: []}));
        __reticle.signal('ready'); __reticle.signal('ready');
        host.attachShadow({mode: 'open'}).innerHTML = '<b data-testid=shadowed></b>'"""
    html = "<p data-testid=row></p><p data-testid=row id=host></p><iframe src=/inner></iframe>"
    reticle.navigate(url=site.page(html, script))
    save_flow(project, "checkout")
    found = reticle.capabilities()
    assert found["testids"] == ["row", "shadowed", "framed"]
    assert (found["signals"], found["stores"], found["flows"]) == (["ready"], ["cart"], ["checkout"])


def test_an_intent_follows_its_latest_verdict(reticle, site):
    def proved():
        return [one["proved"] for one in reticle.intent(action="list")["intents"]]

    reticle.navigate(url=site.page(click="await post('save?status=200,500,200')"))
    reticle.intent(action="declare", intents=[{"id": "save", "statement": "it saves"}, {"id": "b", "statement": "b!"}])
    assert proved() == [False, False]
    for name, expected in (("save", True), ("it saves", False), ("it saves", True)):
        reticle.click(until=POSTED, intent=name)
        assert proved() == [expected, False]
    reticle.intent(action="declare", intents=[{"id": "save", "statement": "it saves twice"}])
    assert proved() == [False, False]
    with pytest.raises(ReticleError, match="Declared: save, b"):
        reticle.intent(action="bind", id="c", binding="flow")


def test_a_bound_flow_proves_its_intent_until_it_is_edited(reticle, site, project):
    reticle.navigate(url=site.page(click="await post('save')"))
    reticle.intent(action="declare", intents=[{"id": "save", "statement": "it saves"}])
    assert "no flow saving" in reticle.intent(action="bind", id="save", binding="saving")["intents"][0]["because"]
    save_flow(project, "saving")
    assert reticle.verify(action="flows")["verified"] == "yes" and reticle.intent()["intents"][0]["proved"]
    save_flow(project, "saving", POSTED | {"status": 200})
    assert not reticle.intent()["intents"][0]["proved"]
    assert reticle.flow_replay(flowName="saving")["status"] == "ok" and reticle.intent()["intents"][0]["proved"]
    assert {"verify flows", "replay saving"} <= {one["did"] for one in reticle.context()["proved"]}


def test_the_context_sorts_a_runs_verdicts_and_keeps_it_from_others(reticle, site, tmp_path):
    html = "<button>Save</button><input aria-label=Password type=password>"
    reticle.navigate(url=site.page(html, click="await post('save?status=500,200')"))
    reticle.act(target={"label": "Password"}, action="fill", args={"value": "hunter22"})
    reticle.click(until=POSTED, intent="the draft is kept")
    with pytest.raises(ReticleError):
        reticle.click("Publish", until=POSTED, timeout_ms=0)
    context = reticle.context()
    assert [one["intent"] for one in context["failed"]] == ["the draft is kept"] and not context["proved"]
    assert [one["verified"] for one in context["unproved"]] == ["unknown", "no-fault"]
    assert "hunter22" not in json.dumps(context)
    reticle.click(until=POSTED, intent="the draft is kept")
    context = reticle.context()
    assert [(one["did"], one["at"]) for one in context["proved"]] == [('click button "Save"', "/")]
    assert not context["failed"]
    for other in (Caller("another"), Caller(project=tmp_path)):
        assert not reticle.call_as(other, "reticle_context")["proved"]


def test_a_late_correction_takes_back_what_was_proved(reticle, site):
    reticle.navigate(url=site.page(click="post('save'); await sleep(60_000); post('save')"))
    reticle.intent(action="declare", intents=[{"id": "once", "statement": "it saves once"}])
    reticle.clock(freeze=True)
    assert reticle.click(until=POSTED, intent="once")["verified"] == "yes"
    reticle.clock(advanceMs=60_000)
    context = eventually(lambda: reticle.look() and (seen := reticle.context())["failed"] and seen, "the correction")
    assert not context["proved"] and not context["intents"][0]["proved"]
    assert "proved" not in reticle.map()["screens"][0]


def test_the_map_knows_the_screens_the_frontier_and_a_path(reticle, site):
    assert reticle.map()["screens"] == []
    site.page("<a href=/orders/7>Open</a><button>Export</button>", path="/orders")
    site.page("<h1>Order</h1>", path="/orders/7")
    reticle.navigate(url=site.page("<a href='/orders?token=hush'>Orders</a>"))
    reticle.look()
    reticle.act_and_wait(target={"role": "link"}, action="click", until=route("/orders"))
    reticle.look()
    reticle.act(ref=reticle.look(action="find", role="link")["elements"][0]["ref"], action="click")
    chart = reticle.map(to="/orders/12")
    assert chart["screens"] == [
        {"route": "/", "pressed": ['link "Orders"'], "proved": ['link "Orders"'], "leadsTo": ["/orders"]},
        {"route": "/orders", "pressed": ['link "Open"'], "leadsTo": ["/orders/7"]},
        {"route": "/orders/7"},
    ]
    frontier = [{"route": "/orders", "controls": ['button "Export"']}, {"route": "/orders/7", "notLookedAt": True}]
    assert chart["frontier"] == frontier
    reticle.navigate(url="/")
    steps = [{"action": move["action"], "target": move["target"]} for move in chart["path"]]
    assert reticle.act(steps=steps)["completed"] == 2 and reticle.look()["status"]["route"] == "/orders/7"
    assert "No way there" in reticle.map(to="/", **{"from": "/orders"})["note"]
    assert "not been seen" in reticle.map(to="/admin")["note"]
