"""Work that the browser's network events show late, twice or not at all."""

import pytest

from reticle_cdp.verdict import settling
from tests.support.claims import SAVED, net

from .pages import CLAIM_CLIENTS, SAVE, WITH_SERVICE_WORKER, Page, name_of

QUEUE = "e.waitUntil(fetch(e.request)); e.respondWith(Response.json({queued: true}))"
ONE_ROW = {"kind": "element", "query": {"role": "listitem"}, "count": 1}
XHR = "const x = new XMLHttpRequest();"
FADE = "out.animate({opacity: [0.5, 1]}, 250)"


def behind_worker(name, want, path, handler, until=SAVED):
    files = {"/sw.js": f"{CLAIM_CLIENTS} onfetch = e => {{ if (e.request.method == 'POST') {{ {handler} }} }}"}
    return Page(name, want, f"await post('{path}'); say('Saved')", until, files=files, **WITH_SERVICE_WORKER)


def swallowed(name, want, code):
    return Page(name, want, f"try {{ {code} }} catch {{}} say('Saved')", SAVED)


def leaving(name, want, on_hide="", arrival="Saved"):
    files = {"/done.html": arrival, "/login.html": "Sign in"}
    load = f"onpagehide = () => {{ {on_hide} }}"
    return Page(name, want, "location = '/done.html'", SAVED, load=load, files=files, call={"timeout_ms": 3000})


def echoed(name, want, on_message, ticks=4):
    load = (
        "const row = () => $('ul').append(Object.assign(document.createElement('li'), {textContent: 'Row'}));"
        "const feed = new EventSource('/events'); feed.onopen = () => say('Ready'); let ticks = 0;"
        f"feed.onmessage = () => {{ if ($('li') && ++ticks == {ticks}) {{ {on_message} }} }}"
    )
    return Page(name, want, "await post('save'); row()", ONE_ROW, load, "<ul></ul>", ready="Ready", waits=want != "yes")


PAGES = [
    behind_worker("worker queues a failure", "unknown/evidence_incomplete", "save?status=500&delay=200", QUEUE),
    behind_worker("worker queues for ever", "unknown/evidence_incomplete", "save?hang", QUEUE),
    behind_worker("worker queues a success", "yes", "save?delay=200", QUEUE, net(count=1)),
    behind_worker("worker passes on an unread reply", "yes", "save?nostore", "e.respondWith(fetch(e.request))"),
    behind_worker("worker answers by itself", "yes", "save", "e.respondWith(Response.json({id: 1}))"),
    swallowed("bad URL", "no/contradicted", "await fetch('http://[bad/save', {method: 'POST'})"),
    swallowed("bad scheme", "no/contradicted", "await fetch('localhost:$PORT/api/save', {method: 'POST'})"),
    swallowed("bad header", "no/contradicted", "await fetch('/api/save', {method: 'PUT', headers: {a: '€'}})"),
    swallowed(
        "used body",
        "no/contradicted",
        "const r = new Request('/api/save', {method: 'POST', body: 'a'}); await r.text(); await fetch(r)",
    ),
    swallowed("wrong receiver", "no/contradicted", "await ({fetch}).fetch('/api/save', {method: 'POST'})"),
    swallowed("bad XHR header", "no/contradicted", XHR + "x.open('PUT', '/api/save'); x.setRequestHeader('a', '€')"),
    swallowed("bad XHR scheme", "no/contradicted", XHR + "x.open('POST', 'localhost:$PORT/api/save'); x.send()"),
    swallowed(
        "XHR that does without a header",
        "yes",
        XHR + "x.open('PUT', '/api/save'); try { x.setRequestHeader('a', '€') } finally { x.send() }",
    ),
    swallowed(
        "refused, then sent properly",
        "yes",
        "const send = headers => fetch('/api/save', {method: 'PUT', body: 'a', headers});"
        "await send({a: '€'}).catch(() => send({}))",
    ),
    swallowed("WebDAV write", "no/contradicted", "await api('folder?status=500', 'MKCOL')"),
    swallowed("WebDAV read", "yes", "await api('folder', 'PROPFIND'); await api('folder', 'PROPFIND')"),
    leaving("write on pagehide", "unknown", "fetch('/api/save?status=500', {method: 'POST', keepalive: true})"),
    leaving("beacon on pagehide", "yes", "navigator.sendBeacon('/api/seen')"),
    leaving(
        "refresh that leads away", "unknown", arrival='<meta http-equiv=Refresh content="1; URL=/login.html">Saved'
    ),
    leaving("slow refresh", "yes", arrival='<meta http-equiv=refresh content="30;url=/login.html">Saved'),
    echoed("echo that is ignored", "yes", ""),
    Page(
        "awaited animations",
        "no/contradicted",
        f"say('Saved'); for (let i = 0; i < 9; i++) await {FADE}.finished; post('save?status=500')",
        SAVED,
    ),
    Page(
        "animations chained by events",
        "no/contradicted",
        f"say('Saved'); const go = n => n ? {FADE}.onfinish = () => go(n - 1) : post('save?status=500'); go(9)",
        SAVED,
    ),
    Page("animations without end", "yes", f"{SAVE}; for (;;) await {FADE}.finished", SAVED),
]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_verdict(page, reticle, site):
    page.check(reticle, site)


def test_an_echo_that_adds_the_row_again(reticle, site, monkeypatch):
    """The echo and the wait for it are stretched alike, so that a pause of the server's cannot outlast the wait."""
    stretch = 4
    monkeypatch.setattr(settling, "QUIET", settling.QUIET * stretch)
    echoed("", "unknown", "row()", ticks=4 * stretch).check(reticle, site)
