"""Pages on which a nearly right rule gives the wrong verdict, in either direction."""

import json
from contextlib import closing

import pytest

from tests.support import Site, eventually
from tests.support.claims import CLEAN, ONCE, SAVED, all_of, net, not_, text

from .pages import SAVE, Page, name_of

HOME = {"kind": "route", "pathname": "/"}


def answered(body, kind="application/json"):
    return f"await post('save?type={kind}&body=' + encodeURIComponent({json.dumps(body)})); say('Saved')"


WRONG_PASSES = [
    Page("a throw before the write", "unknown", "say('Saved'); await post(missing.id)", SAVED),
    Page("the word success", "no/contradicted", answered('{"success":false}'), net(bodyContains="success")),
    Page("a name in the error", "no/contradicted", answered('{"error":"Could not save Ada"}'), net(bodyContains="Ada")),
    Page("any value of ok", "no/contradicted", answered('{"ok":false}'), net(bodyMatches={"ok": "*"})),
    Page(
        "another failure than the declared",
        "no/contradicted",
        "for (const n of [1, 2]) await post('save?status=422,500', n)",
        net(status=422, ok=False),
    ),
    Page("half an emoji in the error", "no/contradicted", answered('{"error":"long \\ud83d"}'), SAVED),
    Page("NaN beside the failure", "no/contradicted", answered('{"ok":false,"score":NaN}'), SAVED),
    Page("a guarded reply", "no/contradicted", answered(')]}\',\n{"error":"x"}'), SAVED),
    Page(
        "a text row before the failure",
        "no/contradicted",
        answered('2:T6,héllo1:{"error":"x"}\n', "text/x-component"),
        SAVED,
    ),
    Page(
        "paging, then a duplicate",
        "no/assertion_failed",
        f"{SAVE}; for (let i = 0; i < 7; i++) await get('item?delay=200&i=' + i); post('save')",
        ONCE,
    ),
    Page(
        "after a foreign frame's reply",
        "no/assertion_failed",
        f"{SAVE}; onmessage = () => post('save'); frames[0].postMessage(1, '*')",
        ONCE,
        extra="<iframe src='http://pay.test:$PORT/pay.html'></iframe>",
        files={"/pay.html": "<script>onmessage = () => setTimeout(() => top.postMessage(1, '*'), 100)</script>"},
    ),
    Page(
        "needle in a nested object",
        "unknown/unclean_capture",
        "console.warn({error: {code: 'QUOTA'}})",
        {"kind": "console", "contains": "QUOTA", "absent": True},
        waits=True,
    ),
    Page(
        "already so, beside a budget",
        "no-fault/already_true",
        SAVE,
        all_of(SAVED, {"kind": "perf", "metric": "layoutShift", "max": 1}),
        load="say('Saved')",
    ),
    Page(
        "route found in the host",
        "no/assertion_failed",
        "history.pushState(0, '', '/orders/99')",
        {"kind": "route", "contains": "/12"},
        waits=True,
    ),
    Page("never left", "unknown/inconclusive", SAVE, not_(HOME)),
    Page(
        "failed download",
        "no/assertion_failed",
        "Object.assign(document.createElement('a'), {download: 'a.csv', href: '/api/a?status=500'}).click()",
        {"kind": "download"},
        waits=True,
    ),
    Page(
        "form that ends in the browser's error page",
        "no/contradicted",
        None,
        SAVED,
        html="<form method=post action='/api/save?drop'><button>Save</button></form>",
    ),
    Page(
        "number too large to compare",
        "unknown/inconclusive",
        answered("[" + "9" * 400 + "]") + "; say(1)",
        {
            "kind": "compare",
            "as": "number",
            "left": {"from": "text", "scope": "#out"},
            "right": {"from": "net", "urlContains": "save", "path": "0"},
        },
    ),
]
WRONG_BLAME = [
    Page(
        "declared failure with a toast",
        "yes",
        "await post('save?status=500'); say('Could not save'); setTimeout(() => say(''), 3000); "
        "setInterval(() => {}, 200)",
        all_of(net(status=500, count=1), text("Could not save")),
    ),
    Page(
        "declared by its message",
        "yes",
        answered('{"errors":[{"message":"Name is taken"}]}'),
        net(bodyContains="is taken"),
    ),
    Page(
        "rejection handled late",
        "yes",
        f"const p = Promise.reject(new Error('no')); await sleep(300); await p.catch(() => {{}}); {SAVE}",
        all_of(SAVED, CLEAN),
    ),
    Page(
        "failing answers to a feed",
        "yes",
        "await post('save?delay=300'); say('Saved')",
        SAVED,
        beats="ack",
        load="new EventSource('/events').onmessage = () => post('ack?status=500')",
    ),
    Page(
        "failing writes with a new id in each path, which may each be a record's",
        "unknown/evidence_incomplete",
        "await post('save?delay=300'); say('Saved')",
        SAVED,
        beats="beat",
        load="setInterval(() => { get('beat'); post(`ping/${crypto.randomUUID()}?status=500`) }, 50)",
    ),
    Page(
        "dead button, and a slide show that gets there by itself",
        "unknown/evidence_incomplete",
        "window.pressedAt = performance.now()",
        SAVED,
        load="setInterval(() => performance.now() > window.pressedAt + 2500 && say('Saved'), 1200)",
        finds="action-had-no-effect",
    ),
    Page(
        "a count that the click began",
        "yes",
        "let n = 0; const timer = setInterval(() => ++n == 6 && (say('Saved'), clearInterval(timer)), 250)",
        SAVED,
    ),
    Page(
        "poll first run at load",
        "yes",
        "await post('save?delay=1500'); say('Saved')",
        SAVED,
        load="function beat() { post('beat?status=500') }; beat(); setInterval(beat, 1200)",
    ),
    Page(
        "binary bodies that differ",
        "yes",
        "for (const n of [200, 201]) await fetch('/api/save', {method: 'POST', body: new Uint8Array([n])}); "
        "say('Saved')",
        SAVED,
    ),
    Page(
        "half an emoji in the request",
        "yes",
        "await post('save', {t: '\\ud83d', n: 1})",
        net(requestBodyMatches={"n": 1}),
    ),
    Page(
        "progress, then the figure",
        "yes",
        "say('1 of 2'); await post('save?body=[5]'); await sleep(300); say('5')",
        {
            "kind": "compare",
            "as": "number",
            "left": {"from": "text", "scope": "#out"},
            "right": {"from": "net", "urlContains": "save", "path": "0"},
        },
    ),
    Page(
        "hidden by a hover rule alone",
        "yes",
        None,
        text("Hint", absent=True),
        extra="<i>Hint</i><style>button:hover ~ i { display: none }</style>",
        call={"action": "hover"},
    ),
    Page(
        "download",
        "yes",
        "Object.assign(document.createElement('a'), {download: 'a.csv', href: '/api/a?type=text/csv'}).click()",
        {"kind": "download", "nameContains": "a.csv"},
    ),
]


@pytest.mark.parametrize("page", WRONG_PASSES + WRONG_BLAME, ids=name_of)
def test_a_close_call(page, reticle, site):
    page.check(reticle, site)


def test_a_countdown_that_ends_in_a_duplicate_corrects_the_pass(reticle, site):
    countdown = "const t = setInterval(() => window.now && (clearInterval(t), post('save')), 100)"
    reticle.navigate(url=site.page(script="onkeydown = () => window.now = 1", click=f"{SAVE}; {countdown}"))
    assert reticle.click(until=ONCE)["verified"] == "yes"
    pressed = reticle.act(action="press", args={"text": "a"})
    [revision] = pressed.get("revised") or eventually(lambda: reticle.look().get("revised"), "the correction")
    assert revision["now"] == "no"


def test_a_slow_failed_write_is_still_the_actions_after_it_navigates(reticle, site):
    site.page("Thanks", "get('landed')", path="/done")
    reticle.navigate(url=site.page(click="await post('save?status=500&hang'); location = '/done'"))
    reticle.act(target={"text": "Save"}, action="click", timeout_ms=300)
    site.release()
    eventually(lambda: site.count("landed", "GET"), "the next page")
    assert reticle.assert_(action="wait", predicate=text("Thanks"))["verifiedReason"] == "contradicted"


def test_secrets_that_we_did_not_type_are_masked(reticle, site):
    html = "<input id=pw type=password value=hunter2xx><button>Save</button>"
    click = "await post('save', {pw: pw.value}); console.log(document.cookie)"
    reticle.navigate(url=site.page(html, headers={"Set-Cookie": "visitor=c00k1e-va1ue"}, click=click))
    reticle.click(until=ONCE)
    shown = json.dumps([reticle.observe(action="network", bodies=True), reticle.observe(action="console")])
    assert "visitor=" in shown and "hunter2xx" not in shown and "c00k1e" not in shown


@pytest.fixture
def other():
    with closing(Site()) as started:
        yield started


def test_a_frame_that_is_not_the_apps_is_not_quoted(make_reticle, site, other):
    denied = other.origin
    socket = f"const ws = new WebSocket('ws://127.0.0.1:{site.port}/ws'); ws.onopen = () => ws.send('private');"
    other.page("", socket + "ws.onmessage = () => get('echoed'); onmessage = () => alert('private')", path="/frame")
    site.page(f"<button>Save</button><iframe src='{denied}/frame'></iframe>", click="frames[0].postMessage(1, '*')")
    reticle = make_reticle(deny_origins=(denied,))
    reticle.navigate(url=site.origin)
    eventually(lambda: other.count("echoed", "GET"), "the frame's socket")
    assert "private" not in json.dumps([reticle.click(until=net(count=0)), reticle.observe(since=0)])
