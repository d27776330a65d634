"""Mocks and the viewport: what they do, how long they last, and where they stop."""

import pytest

from reticle_cdp import ReticleError
from reticle_cdp.browser.overrides import Fail, Rule, intercepting
from tests.support import eventually

SHOW = "try { const reply = await %s; say(reply.status + ' ' + await reply.text()) } catch { say('offline') }"
SAVE = SHOW % "post('save')"
MOCK = {"urlContains": "/api/save", "body": "mocked"}
READ = "fetch('/api/save').then(reply => reply.text())"


def text(contains):
    return {"kind": "text", "contains": contains}


def shows(reticle, contains):
    return reticle.assert_(action="wait", predicate=text(contains), timeout_ms=15000)["pass"]


def test_the_first_matching_mock_answers_and_the_verdict_says_so(reticle, site):
    reticle.navigate(url=site.page(click=SAVE))
    mocks = [MOCK | {"method": "get"}, MOCK | {"method": "post", "status": 201, "body": {"id": "é"}}, MOCK]
    assert reticle.network_mock(mocks=mocks) == {"applied": True, "count": 3}
    assert reticle.sessions()[0]["overrides"] == {"mocks": 3}
    reticle.navigate(reload=True)
    result = reticle.click(until=text('201 {"id":"é"}'))
    assert (result["verified"], result["honesty"]["mocked"], site.received) == ("yes", True, [])
    reticle.network_mock(clear=True)
    result = reticle.click(until=text('200 {"ok":true}'))
    assert result["verified"] == "yes" and "mocked" not in result["honesty"]
    assert "overrides" not in reticle.sessions()[0]


@pytest.mark.parametrize(
    ("mock", "shown", "reason"),
    [({"abort": True}, "offline", "evidence_incomplete"), ({"status": 599, "delayMs": 50}, "599", "contradicted")],
)
def test_a_mocked_failure_contradicts_unless_the_claim_tells_of_it(reticle, site, mock, shown, reason):
    reticle.navigate(url=site.page(click=SAVE))
    reticle.network_mock(mocks=[{"urlContains": "/api/save", **mock}])
    result = reticle.click(until=text(shown))
    assert (result["verifiedReason"], result["honesty"]["mocked"]) == (reason, True)


def test_wildcard_characters_in_a_mock_are_plain_text(reticle, site):
    reticle.navigate(url=site.page(click="say(await (await get('a?q=*')).text() + await (await get('aXq=1')).text())"))
    reticle.network_mock(mocks=[{"urlContains": "a?q=*", "body": "mocked"}])
    assert reticle.click(until=text('mocked{"ok":true}'))["verified"] == "yes"


def test_clearing_answers_a_delayed_request_rather_than_sending_it(reticle, site):
    reticle.navigate(url=site.page(click=SAVE))
    reticle.network_mock(mocks=[MOCK | {"delayMs": 600_000}])
    assert reticle.click(until=text("mocked"), timeout_ms=700)["verified"] == "unknown"
    reticle.network_mock(clear=True)
    assert shows(reticle, "200 mocked") and not site.received


def test_a_cross_origin_mock_answers_its_preflight(reticle, site):
    request = "{method: 'PUT', credentials: 'include', headers: {'x-app': '1'}}"
    reticle.navigate(url=site.page(click=SHOW % f"fetch('{site.origin_as('localhost')}/api/save?nocors', {request})"))
    reticle.network_mock(mocks=[MOCK | {"method": "PUT"}])
    assert reticle.click(until=text("200 mocked"))["verified"] == "yes"


def test_mocks_win_over_the_cache_and_a_service_worker(reticle, site):
    site.file("/kept.txt", "kept", {"Cache-Control": "max-age=3600"})
    site.file(
        "/sw.js",
        """onactivate = () => clients.claim();
        onfetch = event => { if (event.request.url.includes('/api/')) event.respondWith(new Response('worker')) }""",
    )
    script = (
        "navigator.serviceWorker.oncontrollerchange = () => say('ready'); navigator.serviceWorker.register('/sw.js')"
    )
    reticle.navigate(url=site.page(script=script, click=f"say(await {READ} + await (await fetch('/kept.txt')).text())"))
    assert shows(reticle, "ready")
    assert reticle.click(until=text("workerkept"))["verified"] == "yes"
    reticle.network_mock(mocks=[MOCK, {"urlContains": "kept.txt", "body": "fresh"}])
    assert reticle.click(until=text("mockedfresh"))["verified"] == "yes"
    reticle.network_mock(clear=True)
    assert reticle.click(until=text("workerkept"))["verified"] == "yes"


def test_new_frames_and_workers_get_the_overrides(reticle, site):
    dark = "matchMedia('(prefers-color-scheme: dark)').matches"
    site.page("", f"const dark = {dark}; {READ}.then(body => say(`frame ${{body}} ${{dark}}`))", "/inner")
    site.file("/worker.js", f"{READ}.then(postMessage)")
    reticle.navigate(url=site.page())
    reticle.network_mock(mocks=[MOCK])
    reticle.viewport(colorScheme="dark")
    frame = f"<iframe src='{site.origin_as('localhost')}/inner'></iframe>"
    reticle.navigate(url=site.page(frame, "new Worker('/worker.js').onmessage = e => say('worker ' + e.data)", "/two"))
    assert shows(reticle, "frame mocked true") and shows(reticle, "worker mocked") and not site.received


def test_overrides_are_lifted_on_another_site_and_back_for_the_apps_first_request(reticle, site, person):
    tab = person.open(url := site.page(script=f"const first = {READ}, born = Date.now()"))
    width = tab.evaluate("innerWidth")
    eventually(reticle.sessions, "the session")
    reticle.network_mock(mocks=[MOCK])
    reticle.viewport(width=333, height=444)
    reticle.clock(advanceMs=10**9)
    ahead = tab.evaluate("Date.now()")
    tab.goto(site.origin_as("mail.test"))
    assert tab.evaluate("first") == '{"ok":true}' and tab.evaluate("born") < ahead
    eventually(lambda: tab.evaluate("innerWidth") == width, "the real viewport")
    tab.goto(url)
    assert (tab.evaluate("first"), tab.evaluate("born")) == ("mocked", ahead)
    eventually(lambda: tab.evaluate("innerWidth") == 333, "the emulated viewport")


def test_detaching_undoes_everything(reticle, site, person):
    tab = person.open(site.page())
    width = tab.evaluate("innerWidth")
    eventually(reticle.sessions, "the session")
    reticle.network_mock(mocks=[MOCK])
    reticle.viewport(width=333, height=444)
    reticle.clock(advanceMs=10**9)
    ahead = tab.evaluate("""var ran = [], doomed = setTimeout(() => ran.push('cleared'), 1100), kept = sleep(1200);
        setTimeout(() => clearTimeout(doomed), 1000); Date.now()""")
    reticle.close()
    assert tab.evaluate("kept.then(() => ran)") == []
    assert tab.evaluate(READ) == '{"ok":true}' and tab.evaluate("Date.now()") < ahead
    eventually(lambda: tab.evaluate("innerWidth") == width, "the real viewport")


def test_a_rule_keeps_writes_from_the_server(reticle, site):
    reticle.navigate(url=site.page(click="await get('list');" + SAVE))
    [tab] = reticle.dispatcher.services.browser.sessions()
    rule = Rule(lambda request: request.method == "POST", Fail("BlockedByClient"))
    block = intercepting(tab, rule)
    reticle.wait_on(block.__aenter__())
    reticle.click(timeout_ms=500)
    eventually(lambda: rule.hits, "the write")
    reticle.wait_on(block.__aexit__(None, None, None))
    reticle.assert_(action="wait", predicate=text("offline"))
    assert "offline" in reticle.look()["tree"] and [request.name for request in site.received] == ["list"]


def test_viewport_settings_add_up_outlive_a_reload_and_reset(reticle, site):
    facts = (
        "innerWidth, devicePixelRatio, navigator.maxTouchPoints > 0, matchMedia('(prefers-color-scheme: dark)').matches"
    )
    html = "<meta name=viewport content='width=device-width'><button>Save</button>"
    reticle.navigate(url=site.page(html, click=f"say([{facts}].join(' '))"))
    reticle.viewport(width=390, height=700, deviceScaleFactor=2, mobile=True)
    assert reticle.viewport(colorScheme="dark")["width"] == 390
    assert reticle.sessions()[0]["overrides"]["viewport"]["colorScheme"] == "dark"
    reticle.navigate(reload=True)
    assert reticle.click(until=text("390 2 true true"))["verified"] == "yes"
    assert reticle.viewport(reset=True) == {"applied": True}
    assert reticle.click(until=text(" 1 false false"))["verified"] == "yes"


@pytest.mark.parametrize(
    ("tool", "args", "named"),
    [
        ("network_mock", {}, "mocks"),
        ("network_mock", {"mocks": [MOCK], "clear": True}, "clear"),
        ("network_mock", {"mocks": [{"status": 500}]}, "urlContains"),
        ("network_mock", {"mocks": [MOCK | {"status": 42}]}, "status"),
        ("network_mock", {"mocks": [MOCK | {"abort": True}]}, "abort"),
        ("network_mock", {"mocks": [MOCK | {"contentType": "a\r\nSet-Cookie: b"}]}, "contentType"),
        ("network_mock", {"mocks": [MOCK] * 101}, "100"),
        ("viewport", {}, "width"),
        ("viewport", {"width": 400}, "height"),
        ("viewport", {"width": 0, "height": 400}, "width"),
        ("clock", {"advanceMs": -1}, "advanceMs"),
        ("clock", {"reset": True, "freeze": True}, "one call"),
    ],
)
def test_a_bad_override_is_refused_by_name(reticle, tool, args, named):
    with pytest.raises(ReticleError, match=named) as refused:
        reticle.call("reticle_" + tool, **args)
    assert refused.value.status == 400
