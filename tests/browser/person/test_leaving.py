"""A tab on another origin: whose it is, and waiting for it to come back."""

import asyncio
import base64
import json

import pytest

from reticle_cdp.engine.proving.readings import Readings
from reticle_cdp.model.errors import ReticleError
from tests.support import eventually
from tests.support.claims import text


def take_away(reticle, tab, url):
    """The person goes there. The daemon hears of it over another connection, so that is waited for."""
    [session] = reticle.dispatcher.services.browser.sessions()
    tab.goto(url)
    eventually(lambda: session.main_frame.url == url, "the daemon to hear of the navigation")


def test_nothing_is_done_in_a_tab_that_the_person_took_away(reticle, person, site):
    first = reticle.navigate(url=site.page())["sessionId"]
    site.page("<p>Inbox</p>", path="/inbox")
    tab = person.tab_at(site.origin)
    take_away(reticle, tab, site.origin_as("mail.test") + "/inbox")
    asked = []
    tab.on("Page.javascriptDialogOpening", lambda **dialog: asked.append(dialog))
    tab.send("Page.enable")
    tab.evaluate("setTimeout(() => post('answer', confirm('Send it?')))")
    eventually(lambda: asked, "the question")
    for call in (reticle.click, lambda: reticle.navigate(reload=True), lambda: reticle.viewport(width=400, height=400)):
        with pytest.raises(ReticleError, match="left alone"):
            call()
    tab.send("Page.handleJavaScriptDialog", accept=True)
    eventually(lambda: ("POST", "answer", "true") in site.received, "the person's own answer")
    assert reticle.navigate(url="/")["sessionId"] != first
    assert tab.evaluate("location.hostname") == "mail.test"


def test_a_tab_that_an_action_took_away_is_brought_back_until_the_person_moves_it(reticle, person, site):
    site.page("<p>Sign in</p>", path="/login")
    login = site.origin_as("id.test") + "/login"
    first = reticle.navigate(url=site.page(click=f"location = '{login}'"))["sessionId"]
    reticle.click()
    assert reticle.navigate(url="/")["sessionId"] == first
    reticle.click()
    take_away(reticle, person.tab_at(login), site.origin_as("mail.test") + "/login")
    assert reticle.navigate(url="/")["sessionId"] != first


def test_a_reload_by_the_person_proves_nothing(reticle, person, site):
    reticle.navigate(url=site.page(click="get('pressed')"))
    click = {"target": {"text": "Save"}, "action": "click", "until": text("Saved"), "timeout_ms": 30_000}
    call = reticle.begin("reticle_act_and_wait", **click)
    eventually(lambda: site.count("pressed", "GET"), "the click")
    site.page("<p>Saved</p>")
    person.tab_at(site.origin).send("Page.reload")
    assert "A person used the tab" in call.result(40)["because"]


def test_nor_does_one_that_comes_between_the_events_and_the_reading(reticle, person, site, monkeypatch):
    reticle.navigate(url=site.page(click="say('Pressed')"))
    site.page("<p>Saved</p>")
    take, reloads = Readings.take, [person.tab_at(site.origin)]

    async def take_after_a_reload(self):
        if reloads:
            tab, document = self._tab, self._tab.main_frame.document
            await asyncio.to_thread(reloads.pop().send, "Page.reload")
            await tab.until(lambda: not document.alive and tab.main_frame.loading_since is None, 30)
        return await take(self)

    monkeypatch.setattr(Readings, "take", take_after_a_reload)
    assert "A person used the tab" in reticle.click(until=text("Saved"), timeout_ms=30_000)["because"]


def test_wait_sits_out_a_sign_in(reticle, site):
    site.page("<h1>Signed in</h1>", path="/welcome")
    site.page("", f"get('key?hang').then(() => location = '{site.origin}/welcome')", path="/login")
    reticle.navigate(url=site.page(click=f"location = '{site.origin_as('id.test')}/login'"))
    reticle.click()
    with pytest.raises(ReticleError, match="left the allowed origins"):
        reticle.assert_(action="wait", predicate=text("Signed in"), timeout_ms=50)
    waiting = reticle.begin("reticle_assert", action="wait", predicate=text("Signed in"), timeout_ms=30_000)
    site.release()
    assert waiting.result(40)["verified"] == "yes"


def test_a_popup_on_another_origin_is_mentioned_by_its_origin_alone(reticle, site):
    site.page("<p>Sign in</p>", path="/login")
    reticle.navigate(url=site.page(click=f"open('{site.origin_as('id.test')}/login?user=ada')"))
    # The popup's address is known only once a new renderer has started, which must be before the deadline.
    said = json.dumps(reticle.click(until=text("Signed in"), timeout_ms=4000))
    assert f"a popup opened on {site.origin_as('id.test')}," in said and "ada" not in said


def test_our_scripts_are_on_devtools_ignore_list(reticle, person, site):
    reticle.navigate(url=site.page())
    reticle.look()
    tab, scripts = person.tab_at(site.origin), []
    tab.on("Debugger.scriptParsed", lambda **script: scripts.append(script))
    tab.send("Debugger.enable")
    main = eventually(lambda: [script for script in scripts if script["url"] == "reticle-cdp://main.js"], "our script")
    source_map = json.loads(base64.b64decode(main[0]["sourceMapURL"].partition(",")[2]))
    assert source_map["ignoreList"] == [0] and len(source_map["sources"]) == 1


@pytest.mark.parametrize("reply", ["status=204", "type=application/zip"])
def test_a_navigation_that_brought_no_page_does_not_make_the_persons_next_one_ours(reticle, person, site, reply):
    site.page("<p>Inbox</p>", path="/inbox")
    first = reticle.navigate(url=site.page(click=f"location = '/api/export?{reply}'"))["sessionId"]
    reticle.click()
    take_away(reticle, person.tab_at(site.origin), site.origin_as("mail.test") + "/inbox")
    assert reticle.navigate(url="/")["sessionId"] != first


@pytest.mark.parametrize("method", ["get", "post"])
def test_a_tab_that_a_form_and_a_redirect_took_away_is_brought_back(reticle, site, method):
    site.page("<p>Sign in</p>", path="/login")
    login = site.origin_as("id.test") + "/login"
    form = f"<form method={method} action='/api/go?redirect={login}#top'><input name=redirect value={login}>"
    first = reticle.navigate(url=site.page(form + "<button>Save</button></form>"))["sessionId"]
    reticle.click()
    eventually(lambda: reticle.sessions()[0].get("away"), "the tab to leave")
    assert reticle.navigate(url="/")["sessionId"] == first
