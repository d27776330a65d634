"""Broken apps that look fine, and claims that prove nothing. None may get `yes`."""

import pytest

from tests.support.claims import CLEAN, ONCE, SAVED, all_of, any_of, element, net, not_, text

from .pages import CLAIM_CLIENTS, SAVE, WITH_SERVICE_WORKER, Page, name_of, rewritten

AGAIN = "setTimeout(() => post('save'), 150)"
HELPED = "<script src=/helpers.js></script>"
AWAY = (
    "<form method=post target=_blank action=api/save?status=500 onsubmit=\"say('Saved')\"><button>Save</button></form>"
)
FOREIGN_FRAME = {"extra": "<iframe src='http://ads.test:$PORT/ad.html'></iframe>", "files": {"/ad.html": "Ad"}}


def twice(way, then, **rest):
    """The page saves, and then saves again by a way that a tracker could lose."""
    return Page(f"second write by {way}", "no/assertion_failed", f"{SAVE}; {then}", ONCE, **rest)


def sent_away(form, html, **rest):
    name, html = f"failed in {form} that opened another tab", html + "<p id=out></p>"
    return Page(name, "unknown/evidence_incomplete", None, SAVED, html=html, finds="request-never-settled", **rest)


DUPLICATES = [
    twice("a timer at the horizon", "setTimeout(() => post('save'), 1000)"),
    twice("an interval", "const t = setInterval(() => { clearInterval(t); post('save') }, 400)"),
    twice("an idle callback", f"requestIdleCallback(() => {AGAIN})"),
    twice("a long chain of awaits", f"for (let i = 0; i < 2000; i++) await 0; {AGAIN}"),
    twice("many short timers", "for (let i = 0; i < 30; i++) await sleep(10); post('save')"),
    twice("a slow read", "await get('stock?delay=1200'); post('save')"),
    twice(
        "a scheduler's message",
        f"const c = new MessageChannel(); c.port1.onmessage = () => {AGAIN}; c.port2.postMessage(null)",
    ),
    twice("a window message", f"onmessage = () => {AGAIN}; postMessage(1)"),
    twice(
        "a broadcast", f"new BroadcastChannel('c').onmessage = () => {AGAIN}; new BroadcastChannel('c').postMessage(1)"
    ),
    twice("a posted task", "scheduler.postTask(() => post('save'), {delay: 200})"),
    twice(
        "IndexedDB",
        f"const r = indexedDB.open('d'); r.onupgradeneeded = () => r.result.createObjectStore('s');"
        f"r.onsuccess = () => r.result.transaction('s').objectStore('s').get(1).onsuccess = () => {AGAIN}",
    ),
    twice("a file reader", f"const r = new FileReader(); r.onload = () => {AGAIN}; r.readAsText(new Blob(['x']))"),
    twice("a digest", f"await crypto.subtle.digest('SHA-256', new Uint8Array(5e6)); {AGAIN}"),
    twice(
        "a stream of the reply", f"const r = (await get('x')).body.getReader(); while (!(await r.read()).done); {AGAIN}"
    ),
    twice("an observer", f"new IntersectionObserver(() => {AGAIN}).observe(out)"),
    twice(
        "a transition's end",
        "out.ontransitionend = () => post('save'); out.style.opacity = .5",
        extra="<style>#out { transition: opacity .3s }</style>",
    ),
    twice("an animation's end", "await out.animate({opacity: [0, 1]}, 300).finished; post('save')"),
    twice("a hash change", f"onhashchange = () => {AGAIN}; location.hash = 'done'"),
    twice("a scroll", f"onscroll = () => {AGAIN}; scrollTo(0, 500)", extra="<div style='height: 5000px'></div>"),
    twice("an image's load", f"Object.assign(new Image(), {{onerror: () => {AGAIN}, src: '/api/pixel?delay=200'}})"),
    twice(
        "a script tag",
        "document.body.append(Object.assign(document.createElement('script'), {src: '/more.js'}))",
        files={"/more.js": AGAIN},
    ),
    twice(
        "a socket's reply",
        f"ws.onmessage = () => {AGAIN}; ws.send('x')",
        ready="Ready",
        load="var ws = new WebSocket('ws://' + location.host + '/ws'); ws.onopen = () => say('Ready')",
    ),
    twice("a new socket", f"new WebSocket('ws://' + location.host + '/ws').onopen = () => {AGAIN}"),
    twice("a new worker", "new Worker('/w.js')", files={"/w.js": f"importScripts('/helpers.js'); {AGAIN}"}),
    twice(
        "the next page",
        "location = '/next.html'",
        files={"/next.html": f"{HELPED}<script>setTimeout(() => post('save'), 800)</script>"},
    ),
    twice(
        "a new frame",
        "document.body.append(Object.assign(document.createElement('iframe'), {src: '/f.html'}))",
        files={"/f.html": f"{HELPED}<script>{AGAIN}</script>"},
    ),
    twice(
        "a cross-site frame",
        "frames[0].postMessage(1, '*')",
        extra="<iframe src='http://localhost:$PORT/f.html'></iframe>",
        files={"/f.html": f"{HELPED}<script>onmessage = () => {AGAIN}</script>"},
    ),
    twice("a beacon", "navigator.sendBeacon('/api/save')"),
    twice(
        "a form into a frame",
        "$('form').submit()",
        extra="<form method=post action=/api/save target=f></form><iframe name=f></iframe>",
    ),
]

FAILURES = [
    Page(
        "late failure in a rewritten document",
        "no/contradicted",
        None,
        SAVED,
        load=rewritten("say('Saved'); setTimeout(() => post('save?status=500'), 300)"),
        ready="Rewritten",
    ),
    Page(
        "failed XHR",
        "no/contradicted",
        "const x = new XMLHttpRequest(); x.open('PUT', '/api/save?status=502'); x.send(); say('Saved')",
        SAVED,
        finds="ui-advanced-request-failed",
    ),
    Page(
        "refused by CORS",
        "no/contradicted",
        "await fetch('http://localhost:$PORT/api/save?nocors', {method: 'POST'}).catch(() => {}); say('Saved')",
        SAVED,
    ),
    Page(
        "failed in a worker",
        "no/contradicted",
        "worker.postMessage(1); say('Saved')",
        SAVED,
        load="var worker = new Worker('/w.js')",
        files={"/w.js": "importScripts('/helpers.js'); onmessage = () => post('save?status=500&delay=700')"},
    ),
    Page(
        "failed, then another page",
        "no/contradicted",
        "await post('save?status=500'); location = '/done.html'",
        SAVED,
        files={"/done.html": "Saved"},
    ),
    Page(
        "every retry fails",
        "no/contradicted",
        "say('Saved'); for (const wait of [0, 100, 1100]) { await sleep(wait); await post('save?status=500') }",
        SAVED,
    ),
    Page(
        "a twin is no retry",
        "no/contradicted",
        "await Promise.all([1, 2].map(() => post('save?status=500,200&delay=50'))); say('Saved')",
        SAVED,
    ),
    Page(
        "unread reply that says so",
        "no/contradicted",
        "post('save?nostore&body={\"success\":false}'); say('Saved')",
        SAVED,
        finds="partial-failure-in-ok-response",
    ),
    Page(
        "JSON served as text",
        "no/contradicted",
        "await post('save?type=text/plain&body={\"type\":\"failure\"}'); say('Saved')",
        SAVED,
    ),
    Page(
        "GraphQL mutation with errors",
        "no/contradicted",
        "await post('graphql?body={\"errors\":[1]}', {query: 'fragment F on T { a } mutation { save }'}); say('Saved')",
        SAVED,
    ),
    Page(
        "one failure declared, another not",
        "no/contradicted",
        "await post('save?status=500'); await post('audit?status=500')",
        net(status=500),
    ),
    Page(
        "signal beside a failure",
        "no/contradicted",
        "await post('save?status=500'); __reticle.signal('saved')",
        {"kind": "signal", "name": "saved"},
        finds="signal-contradicted",
    ),
    Page(
        "failure among a thousand reads",
        "no/contradicted",
        "await post('save?status=500'); await Promise.allSettled(Array.from({length: 1100}, () => "
        "fetch('/helpers.js', {cache: 'force-cache'}))); say('Saved')",
        SAVED,
    ),
    Page(
        "error in a frame",
        "no/assertion_failed",
        SAVE + "; frames[0].postMessage(1, '*')",
        all_of(SAVED, CLEAN),
        extra="<iframe srcdoc='<script>onmessage = () => missing()</script>'></iframe>",
    ),
    Page(
        "error in a worker",
        "no/assertion_failed",
        SAVE + "; worker.postMessage(1)",
        all_of(SAVED, CLEAN),
        load="var worker = new Worker('/w.js')",
        files={"/w.js": "onmessage = () => console.error('boom')"},
    ),
    Page(
        "rejected fetch that nobody catches",
        "no/assertion_failed",
        "get('list?drop'); say('Saved')",
        all_of(SAVED, CLEAN),
    ),
    Page(
        "route that bounces",
        "no/assertion_failed",
        "history.pushState(0, '', '/orders'); await sleep(200); history.replaceState(0, '', '/login')",
        {"kind": "route", "pathname": "/orders"},
        waits=True,
    ),
    Page(
        "route that was already there",
        "no-fault/already_true",
        "history.replaceState(1, '', '/'); say('Hm')",
        {"kind": "route", "pathname": "/"},
        waits=True,
    ),
    Page(
        "late banner under a not",
        "no/assertion_failed",
        SAVE + "; await sleep(500); out.after('Oops')",
        all_of(ONCE, not_(text("Oops"))),
        waits=True,
    ),
    Page(
        "true is not one",
        "no/assertion_failed",
        "await post('save', {qty: true})",
        net(requestBodyMatches={"qty": 1}),
        waits=True,
    ),
    Page(
        "layout shift",
        "no/assertion_failed",
        # Only what a frame has drawn can shift, and the click may come before the first.
        "await new Promise(requestAnimationFrame); await sleep(50); document.body.style.marginTop = '300px'",
        {"kind": "perf", "metric": "layoutShift", "max": 0.001},
        extra="<div style='height: 300px; background: gray'></div>",
    ),
    Page(
        "animation of another element",
        "no/assertion_failed",
        "out.animate({opacity: [0, 1]}, 50)",
        {"kind": "animation", "target": "#save"},
        waits=True,
    ),
    Page(
        "result in another tab",
        "unknown/inconclusive",
        "open('/done.html')",
        SAVED,
        files={"/done.html": "Saved"},
        finds="consequence-elsewhere",
    ),
]

UNPROVED = [
    Page(
        "failure kept back by a service worker",
        "unknown/evidence_incomplete",
        "await post('save?status=500'); say('Saved')",
        SAVED,
        files={"/sw.js": CLAIM_CLIENTS + "onfetch = e => e.respondWith(fetch(e.request).then(() => Response.json(1)))"},
        **WITH_SERVICE_WORKER,
    ),
    sent_away("a form", AWAY),
    sent_away("a form that logs", AWAY, load="on('form', 'formdata', () => console.log('Sending'))"),
    sent_away("a form in a shadow root", f"<div><template shadowrootmode=open>{AWAY}</template></div>"),
    sent_away("a script's form", AWAY, load="on('form', 'submit', e => { e.preventDefault(); e.target.submit() })"),
    sent_away(
        "a button's own form",
        "<form onsubmit=\"say('Saved')\"><button formmethod=POST formtarget=_blank formaction='api/save?status=500#a'>"
        "Save</button><input name=action></form>",
    ),
    Page(
        "queue drained by an older timer",
        "unknown/evidence_incomplete",
        "await post('save'); queue.push(1)",
        ONCE,
        load="var queue = []; setInterval(() => queue.splice(0).forEach(() => post('save')), 400)",
    ),
    Page(
        "queue filled by a slow reply",
        "unknown/evidence_incomplete",
        "await post('save?delay=900'); queue.push(1)",
        ONCE,
        load="var queue = []; setInterval(() => queue.splice(0).forEach(() => post('save')), 400)",
    ),
    Page(
        "form whose reply hangs",
        "unknown/window_closed_early",
        None,
        net(ok=True),
        waits=True,
        html="<form method=post action='/api/save?hang'><button>Save</button></form>",
    ),
    Page(
        "aborted write",
        "unknown/evidence_incomplete",
        "await fetch('/api/save?hang', {method: 'POST', signal: AbortSignal.timeout(100)}).catch(() => {}); "
        "say('Saved')",
        SAVED,
        finds="ui-advanced-unsignalled",
    ),
    Page(
        "left before the reply",
        "unknown/evidence_incomplete",
        "post('save?hang'); await sleep(50); location = '/done.html'",
        SAVED,
        files={"/done.html": "Saved"},
    ),
    Page(
        "write that hangs",
        "unknown/evidence_incomplete",
        "post('save?hang'); say('Saved')",
        SAVED,
        waits=True,
        finds="request-never-settled",
    ),
    Page(
        "rejected form",
        "unknown/evidence_incomplete",
        "await post('save?type=text/html&body=<input aria-invalid=true>')",
        net(status=200),
        finds="write-answered-by-form",
    ),
    Page(
        "repeated upload",
        "unknown/evidence_incomplete",
        "const f = new FormData(); f.set('a', 1);"
        "for (const _ of [1, 2]) await fetch('/api/save', {method: 'POST', body: f}); say('Saved')",
        SAVED,
        finds="duplicate-request",
    ),
    Page(
        "optimistic, then undone",
        "no/contradicted",
        "say('Saved'); await get('list?delay=100'); say('')",
        SAVED,
        finds="consequence-reverted",
    ),
    Page("dead button", "unknown/evidence_incomplete", "", all_of(CLEAN, net(count=0)), finds="action-had-no-effect"),
    Page("accepted for later", "unknown/outcome_pending", "await post('save?status=202')", SAVED, waits=True),
    Page(
        "absence beside a foreign frame",
        "unknown/absence_blind_spot",
        "$('i').remove()",
        text("Draft", absent=True),
        html="<button>Save</button><i>Draft</i>",
        **FOREIGN_FRAME,
    ),
    Page(
        "line lost in a flood",
        "unknown/unclean_capture",
        "console.log('needle'); for (let i = 0; i < 2500; i++) console.log(i)",
        {"kind": "console", "level": "log", "contains": "needle", "absent": True},
    ),
    Page(
        "no signal on this page",
        "unknown/capability_absent",
        SAVE,
        not_({"kind": "signal", "name": "failed"}),
        waits=True,
    ),
    Page("bad selector", "unknown/inconclusive", SAVE, element(css="p[", absent=True)),
    Page("left for a sign-in", "unknown/observation_lost", "location = 'http://login.test:$PORT/'", SAVED),
    Page("cannot fail", "unknown/vacuous_grade", SAVE, any_of(net(), not_(net()))),
    Page(
        "blank view",
        "unknown/evidence_incomplete",
        "history.pushState(0, '', '/next'); document.body.replaceChildren()",
        None,
        finds="route-rendered-nothing",
    ),
    Page(
        "reply that nothing uses", "unknown/evidence_incomplete", "await post('save')", None, finds="response-ignored"
    ),
    Page("said before", "no-fault/already_true", SAVE, all_of(SAVED, CLEAN), load="say('Saved')"),
    Page("only settled", "no-fault/nothing_declared", SAVE, {"kind": "settled", "quietMs": 200}),
]


@pytest.mark.parametrize("page", DUPLICATES + FAILURES + UNPROVED, ids=name_of)
def test_a_broken_or_unproved_page_never_passes(page, reticle, site):
    page.check(reticle, site)
