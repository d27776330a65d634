"""Healthy apps that look suspicious. Each must get `yes`."""

import pytest

from tests.support.claims import CLEAN, ONCE, SAVED, all_of, any_of, element, net, not_, text

from .pages import CLAIM_CLIENTS, SAVE, WITH_SERVICE_WORKER, Page, name_of, rewritten

PROOF = all_of(ONCE, SAVED, CLEAN)
# A worker's poll is known only by its rhythm, so the period must be long beside any pause of the browser's.
WORKER_POLL = "importScripts('/helpers.js'); setInterval(() => post('beat?status=500'), 250)"


def yes(name, click, until=PROOF, **rest):
    return Page(name, "yes/proved", click, until, **rest)


def reply(body, kind="application/json"):
    return f"await post('save?type={kind}&body=' + encodeURIComponent(JSON.stringify({body}))); say('Saved')"


NOISE = [
    yes(
        "failing chained poll",
        "await post('save?delay=250'); say('Saved')",
        beats="beat",
        load="(async () => { for (;;) { await sleep(40); await post('beat?status=500') } })()",
    ),
    yes(
        "poll that logs its failure",
        "await post('save?delay=250'); say('Saved')",
        beats="beat",
        load="setInterval(async () => (await get('beat?status=500')).ok || console.error('offline'), 50)",
    ),
    yes(
        "poll that throws",
        "await post('save?delay=700'); say('Saved')",
        beats="beat",
        load="setInterval(async () => { await get('beat'); throw new Error('poll ' + Date.now()) }, 200)",
    ),
    yes(
        "failing poll in a worker",
        "await post('save?delay=700'); say('Saved')",
        beats="beat",
        load="new Worker('/poll.js')",
        files={"/poll.js": WORKER_POLL},
    ),
    yes(
        "failing poll in a frame",
        "await post('save?delay=250'); say('Saved')",
        beats="beat",
        extra="<iframe src=/frame.html></iframe>",
        files={
            "/frame.html": "<script src=/helpers.js></script><script>setInterval(() => "
            "post('beat?status=503'), 50)</script>"
        },
    ),
    yes(
        "autosave to the claimed URL",
        "await post('save?delay=250', {by: 'hand'}); say('Saved')",
        beats="save",
        load="setInterval(() => post('save', {by: 'timer'}), 50)",
    ),
    yes(
        "feed that renders in frames",
        SAVE,
        extra="<i id=tick></i>",
        load="new EventSource('/events').onmessage = e => requestAnimationFrame(() => setTimeout(() => "
        "tick.textContent = e.data, 300))",
    ),
    yes(
        "the action opens a stream",
        SAVE + "; const r = (await fetch('/events')).body.getReader(); for (;;) await r.read()",
    ),
    yes("the action opens a long poll", SAVE + "; await get('updates?hang')"),
    # The delay is well over `QUICK_REPLY`, under which such a loop is a runaway.
    yes("the action loops on short reads", SAVE + "; for (;;) await get('updates?delay=120')"),
    yes(
        "the action starts a spinner",
        SAVE + "; out.animate({rotate: ['0deg', '360deg']}, {duration: 500, iterations: Infinity})",
    ),
    yes("analytics that hang", "fetch('/api/hit?hang&sentry_key=1', {method: 'POST'});" + SAVE),
    yes("broken image", SAVE + "; new Image().src = '/missing.png'"),
    yes(
        "frame of another site",
        SAVE,
        extra="<iframe src='http://ads.test:$PORT/ad.html'></iframe>",
        files={
            "/ad.html": "<script src=/helpers.js></script><script>setInterval(() => { post('save'); "
            "console.error('ad') }, 30)</script>"
        },
    ),
    yes("flood of ordinary lines", "for (let i = 0; i < 2500; i++) console.log(i);" + SAVE),
]

REPLIES = [
    yes(
        "through a service worker",
        SAVE,
        files={"/sw.js": CLAIM_CLIENTS + "onfetch = e => e.respondWith(fetch(e.request))"},
        **WITH_SERVICE_WORKER,
    ),
    yes("204", "await post('save?status=204'); say('Saved')", net(count=1, status=204, ok=True)),
    yes("unread and not stored", "post('save?nostore&body={\"id\":3}')", net(count=1, bodyMatches={"id": {"$gt": 2}})),
    yes("a nested error is data", reply("{job: {error: 'old'}, errors: {}, error: ''}")),
    yes(
        "undefined in a server action's row",
        'await post(`save?type=text/x-component&body=0:{"a":"$@1"}%0A1:{"error":"$undefined"}%0A`); say("Saved")',
    ),
    yes("a file comes back", "await post('save?type=application/pdf&body=%25PDF'); say('Saved')"),
    yes("declared failing field", reply("{errors: [{code: 'TAKEN'}]}"), net(bodyMatches={"errors.0.code": "TAKEN"})),
    yes("declared 500", "await post('save?status=500'); say('Try again')", all_of(net(ok=False), text("Try again"))),
    yes(
        "retry with a long back-off",
        "say('Saved'); while (!(await post('save?status=503,200')).ok) await sleep(1300)",
        SAVED,
    ),
    yes("two writes that differ", "await post('save', {n: 1}); await post('save', {n: 2}); say('Saved')", SAVED),
    yes(
        "multipart fields",
        "const f = new FormData(); f.set('qty', 2); f.set('file', new Blob(['x']), 'a.txt');"
        "await fetch('/api/save', {method: 'POST', body: f})",
        net(count=1, requestBodyMatches={"qty": 2, "file": "a.txt"}),
    ),
    yes(
        "blob body",
        "await fetch('/api/save', {method: 'POST', body: new Blob(['{\"a\":[1,2]}'])})",
        net(requestBodyMatches={"a": {"$length": 2}}),
    ),
    yes("large body", "await post('save', {pad: 'x'.repeat(400000), last: 1})", net(requestBodyMatches={"last": 1})),
    yes(
        "form post",
        None,
        all_of(net(count=1, status=303, requestBodyMatches={"note": "a b"}), text("Thanks")),
        html="<form method=post action='/api/save?redirect=/done.html'>"
        "<input name=note value='a b'><button>Save</button></form>",
        files={"/done.html": "<h1>Thanks</h1>"},
    ),
    yes(
        "redirect left unfollowed",
        "await fetch('/api/save?redirect=/', {method: 'POST', redirect: 'manual'}); say('Saved')",
    ),
    yes(
        "export by form",
        None,
        all_of(net(count=1, status=200, url="/export"), {"kind": "download"}),
        html="<form method=post action=/export.csv><button>Save</button></form>",
        files={"/export.csv": "a,b"},
    ),
    yes(
        "synchronous request",
        "const x = new XMLHttpRequest(); x.open('POST', '/api/save', false); x.send(); say('Saved')",
    ),
    yes(
        "a search by POST is no GraphQL",
        "await post('save', {query: '{ a }'}); await post('save', {query: '{ a }'})",
        net(count=2),
    ),
]

PAGES = [
    yes(
        "app that wraps the built-ins",
        SAVE,
        load="""for (const name of ['fetch', 'setTimeout']) {
        const inner = window[name]; window[name] = (...args) => inner(...args) }; window.event = 1""",
    ),
    yes("app that replaces Promise", SAVE, load="window.Promise = class extends Promise {}"),
    yes(
        "save after aborting a poll",
        "poll.abort(); await polling; " + SAVE,
        ready="Polling",
        load="var poll = new AbortController(), polling; "
        "setTimeout(() => { polling = fetch('/api/list?hang', poll).catch(() => {}); say('Polling') })",
    ),
    yes("beside a frame that runs no script", SAVE, extra="<iframe sandbox srcdoc='<p>Preview'></iframe>"),
    yes("beside a sandboxed frame", SAVE, extra="<iframe sandbox=allow-scripts srcdoc='<p>Preview'></iframe>"),
    yes(
        "beside a lazy and a broken frame",
        SAVE,
        extra="<iframe src='http://127.0.0.1:1/' hidden></iframe>"
        "<div style='height: 20000px'></div><iframe loading=lazy src=/frame.html></iframe>",
        files={"/frame.html": "Late"},
    ),
    yes(
        "constructors keep their identity",
        "const w = new WebSocket('ws://' + location.host + '/ws'); class Mine extends Image {};"
        "if (w.constructor === WebSocket && new Mine() instanceof Mine && /native code/.test(fetch)) say('Saved')",
        SAVED,
    ),
    yes("alert on the way", "await post('save'); alert('Done'); say('Saved')"),
    yes(
        "the frame that saved is removed",
        "await frames[0].post('save'); $('iframe').remove(); say('Saved')",
        extra="<iframe src=/frame.html></iframe>",
        files={"/frame.html": "<script src=/helpers.js></script>"},
    ),
    yes("consequence beyond the horizon", "await post('save'); await sleep(1400); say('Saved')"),
    yes(
        "row fades, then goes",
        "row.style.opacity = 0; row.ontransitionend = () => row.remove()",
        element(testid="row", state="present", absent=True),
        extra="<p id=row data-testid=row style='transition: opacity .3s'>Milk</p>",
    ),
    yes("toast that fades in", "out.animate({opacity: [0, 0, 1]}, 300); say('Saved')", SAVED),
    yes("brief toast", "say('Saved'); await sleep(100); say('')", text("Saved", transient=True)),
    yes(
        "toast, then another page",
        "say('Saved'); location = '/done.html'",
        text("Saved", transient=True),
        files={"/done.html": "Done"},
    ),
    yes(
        "back in history",
        "history.back()",
        {"kind": "route", "pathname": "/"},
        load="history.pushState(0, '', '/edit')",
    ),
    yes("route with accents", "history.pushState(0, '', '/café')", {"kind": "route", "pathname": "/café"}),
    yes(
        "absence scoped away from a foreign frame",
        "$('#note').remove()",
        text("Draft", absent=True, scope="main"),
        extra="<main><p id=note>Draft</p>.</main><iframe src='http://ads.test:$PORT/ad.html'></iframe>",
        files={"/ad.html": "Ad"},
    ),
    yes("either of two", SAVE, any_of({"kind": "state", "path": "a"}, SAVED)),
    yes("not sent", SAVE, all_of(SAVED, not_(net("/api/track")))),
    yes(
        "cookie", "document.cookie = 'plan=pro'", {"kind": "storage", "area": "cookies", "key": "plan", "equals": "pro"}
    ),
    yes(
        "JSON in storage",
        "sessionStorage.cart = '[1,2]'",
        {"kind": "storage", "area": "session", "key": "cart", "equals": {"$length": 2}},
    ),
    yes(
        "server-sent event",
        "new EventSource('/events')",
        {"kind": "stream", "urlContains": "/events", "contains": "tick 2"},
    ),
    yes(
        "animation on a target",
        "out.className = 'pop'",
        {"kind": "animation", "target": "#out", "completed": True},
        extra="<style>.pop { animation: pop .1s } @keyframes pop { from { opacity: 0 } }</style>",
    ),
    yes("no shift", SAVE, all_of(ONCE, {"kind": "perf", "metric": "layoutShift", "max": 0.01})),
    yes(
        "price agrees",
        "await post('save?body={\"total\":1234.5}'); say('1.234,50 €')",
        {
            "kind": "compare",
            "as": "number",
            "left": {"from": "text", "scope": "#out"},
            "right": {"from": "net", "urlContains": "/api/save", "path": "total"},
        },
    ),
    yes(
        "kept over a reload",
        "await post('save'); localStorage.done = 1; say('Saved')",
        call={"durable": True},
        load="if (localStorage.done) get('note?delay=200').then(() => say('Saved'))",
    ),
    yes("rewritten document", None, load=rewritten("post('save').then(() => say('Saved'))"), ready="Rewritten"),
    yes(
        "form that is only read for a preview",
        "new FormData($('form')); open($('form').action);" + SAVE,
        extra="<form method=post target=_blank action=/preview.html></form>",
        files={"/preview.html": "Preview"},
    ),
    yes("a throw does not overrule", SAVE + "; missing()", all_of(ONCE, SAVED), finds="uncaught-exception"),
    yes(
        "nor does a third party",
        "await fetch('http://stats.test:$PORT/api/hit?status=500', {method: 'POST'});" + SAVE,
        finds="third-party-request-failed",
    ),
    yes(
        "nor reads out of order",
        "get('find?q=a&delay=1000'); await get('find?q=ab');" + SAVE,
        finds="stale-response-applied",
    ),
]


@pytest.mark.parametrize("page", NOISE + REPLIES + PAGES, ids=name_of)
def test_a_healthy_page_is_never_blamed(page, reticle, site):
    page.check(reticle, site)
