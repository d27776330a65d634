"""Which tabs are sessions, which one a call goes to, and what happens when one goes away."""

import json

import pytest

from reticle_cdp import ReticleError
from reticle_cdp.devtools.base import Command
from tests.support import eventually
from tests.support.claims import CLEAN, ONCE, SAVED, all_of, net, text

SAVE = "await post('save'); say('Saved')"


def refusal(call, **args):
    with pytest.raises(ReticleError) as refused:
        call(**args)
    assert refused.value.recovery
    return refused.value.code


def test_a_tab_that_was_open_first_is_a_session_and_its_lost_past_is_admitted(make_reticle, person, site):
    person.open(site.page(script="console.error('early'); post('boot')", click=SAVE))
    reticle = make_reticle()
    assert [(one["url"], one["title"]) for one in reticle.sessions()] == [(site.origin + "/", "Fixture")]
    assert reticle.assert_(predicate=CLEAN)["verified"] == "no"
    assert reticle.assert_(predicate=net("/api/boot"))["verifiedReason"] == "unclean_capture"
    result = reticle.click(until=all_of(ONCE, SAVED, CLEAN))
    assert (result["verified"], result["honesty"]["attribution"]) == ("yes", "window")


def test_built_ins_saved_before_we_attached_hide_no_duplicate(make_reticle, person, site):
    script = "const send = fetch.bind(window), later = setTimeout.bind(window);"
    script += "const save = () => send('/api/save', {method: 'POST'})"
    person.open(site.page(script=script, click="await save(); later(save, 150)"))
    assert make_reticle().click(until=ONCE)["verified"] == "no"


def test_a_failing_poll_from_before_we_attached_is_learned(make_reticle, person, site):
    # A beat that runs over three periods late is not known for one, so the period must allow for a stall.
    person.open(site.page(script="setInterval(() => post('beat?status=500'), 300)", click=SAVE))
    reticle = make_reticle()
    eventually(lambda: reticle.observe(action="network")["total"] >= 10, "ten beats", 20)
    assert reticle.click(until=all_of(ONCE, SAVED))["verified"] == "yes"


def test_a_shared_worker_is_heard_and_never_held_up(reticle, site):
    answer = "port.onmessage = ({data}) => post('save?status=' + data).then(() => port.postMessage('Saved'))"
    connect = f"({{ports: [port]}}) => {{ {answer}; port.postMessage('Ready') }}"
    site.file("/w.js", f"importScripts('/helpers.js'); onconnect = {connect}")
    script = "var {port} = new SharedWorker('/w.js'); port.onmessage = ({data}) => say(data)"
    url = site.page(script=script, click="port.postMessage(+location.search.slice(1))")
    for status, verdict in ((500, "unknown"), (200, "yes"), (500, "unknown")):
        reticle.navigate(url=f"{url}?{status}")
        # A worker that starts with the click's message waiting may send its request before we have attached to it.
        assert reticle.assert_(action="wait", predicate=text("Ready"), timeout_ms=20_000)["pass"]
        result = reticle.click(until=SAVED)
        assert (result["verified"], result["verdict"]["pass"]) == (verdict, True), result


def test_a_shared_worker_is_left_behind_with_its_origin(reticle, site, person):
    site.file("/w.js", "importScripts('/helpers.js'); setInterval(() => console.error(post('beat')), 100)")
    url = site.page(script="var worker = new SharedWorker('/w.js')")
    site.page(path="/other", click="await post('save?delay=400'); say('Saved')")
    reticle.navigate(url=url)
    [session] = [session["sessionId"] for session in reticle.sessions()]
    person.send("Target.createTarget", url=url)
    eventually(lambda: site.count("beat") > 5, "the worker")
    reticle.navigate(url=site.origin_as("localhost") + "/other", sessionId=session)
    assert reticle.click(until=all_of(ONCE, SAVED, CLEAN), sessionId=session)["verified"] == "yes"


def test_a_tab_that_opens_beside_many_older_ones_is_watched_at_once(make_reticle, person, site):
    def attached():
        return [tab["url"] for tab in person.tabs() if tab["attached"]]

    url = site.page()
    for _ in range(10):
        person.send("Target.createTarget", url=url)
    eventually(lambda: sum(tab["url"] == url for tab in person.tabs()) == 10, "the older tabs")
    assert len(make_reticle().sessions()) == 10
    person.send("Target.createTarget", url=url + "?new")
    eventually(lambda: url + "?new" in attached(), "the new tab to be watched")
    assert attached().count(url) == 8


def test_a_tab_that_is_still_opening_is_waited_for(reticle, person, site):
    reticle.session()
    person.send("Target.createTarget", url=site.origin + "/api/page?type=text/html&body=Opened&delay=500")
    eventually(lambda: reticle.status()["sessions"], "the session")
    assert reticle.assert_(action="wait", predicate=text("Opened"))["verified"] == "yes"


def test_a_private_tab_is_never_attached_or_listed(reticle, person, site):
    site.page(path="/inbox")
    target = person.send("Target.createTarget", url=site.origin_as("mail.test") + "/inbox")["targetId"]
    reticle.navigate(url=site.page())
    assert len(reticle.sessions()) == 1
    assert not person.send("Target.getTargetInfo", targetId=target)["targetInfo"]["attached"]


def test_a_popup_on_another_origin_is_no_session(reticle, person, site):
    site.page(path="/inbox", script="get('opened')")
    reticle.navigate(url=site.page(click=f"open('{site.origin_as('mail.test')}/inbox')"))
    result = reticle.click()
    eventually(lambda: site.count("opened", "GET"), "the popup")
    assert "popups" not in result["effect"] and len(reticle.sessions()) == 1


def test_a_session_that_wanders_off_records_nothing_until_it_is_back(reticle, person, site):
    site.page("<h1>Private</h1>", "console.error('private'); get('private')", path="/inbox", title="Private")
    home = site.page(click=f"location = '{site.origin_as('mail.test')}/inbox?private'")
    reticle.navigate(url=home)
    left = reticle.click()
    eventually(lambda: site.count("private", "GET"), "the other site")
    seen = [left, reticle.session()]
    assert refusal(reticle.look) == refusal(reticle.navigate, reload=True) == "session_away"
    assert reticle.navigate(history="back")["confirmed"]
    assert refusal(reticle.navigate, history="forward") == "origin_not_allowed"
    seen += [reticle.observe(since=0), reticle.look()]
    assert left["verifiedReason"] == "observation_lost" and "private" not in json.dumps(seen).lower()


def test_a_page_restored_from_history_is_driven_and_repeats_no_old_error(reticle, site):
    site.page(path="/next")
    reticle.navigate(
        url=site.page(script="if (!sessionStorage.seen) console.error(sessionStorage.seen = 'old')", click=SAVE)
    )
    reticle.navigate(url="/next")
    reticle.navigate(history="back")
    assert reticle.assert_(predicate=CLEAN)["verified"] == "yes"
    assert reticle.click(until=all_of(ONCE, SAVED))["verified"] == "yes"


@pytest.mark.parametrize(
    "url",
    [
        "http://mail.test/",
        "http://localhost.test/",
        "http://localhost@mail.test/",
        "http://mail.test\\@localhost/",
        "//mail.test/",
        "javascript:void(0)",
        "file:///",
        "chrome://version",
        "http://127.0.0.1.test/",
    ],
)
def test_navigate_takes_only_allowed_urls(reticle, site, url):
    reticle.navigate(url=site.page())
    assert refusal(reticle.navigate, url=url) == "origin_not_allowed"


def test_origins_can_be_allowed_and_denied(make_reticle, site, chromium):
    site.page(click=SAVE)
    reticle = make_reticle(allow_origins=(site.origin_as("Staging.test"),), deny_origins=(site.origin,))
    assert (
        refusal(reticle.navigate, url=site.origin)
        == refusal(reticle.navigate, url=chromium.url)
        == "origin_not_allowed"
    )
    reticle.navigate(url=site.origin_as("staging.test"))
    assert reticle.click(until=ONCE)["honesty"]["attribution"] == "causal"


def test_a_page_that_fails_to_load_gives_the_reason_and_leaves_no_tab(reticle, site):
    with pytest.raises(ReticleError, match="ERR_"):
        reticle.navigate(url=site.origin + "/api/page?drop")
    assert reticle.session()["why"]


def test_navigate_tells_where_it_landed(reticle, site):
    site.page(path="/login")
    landed = reticle.navigate(url=site.origin + "/api/go?redirect=/login")
    assert (landed["status"], landed["landedOn"]) == (200, site.origin + "/login")
    assert reticle.navigate(url="#help")["url"] == site.origin + "/login#help"
    assert reticle.navigate(url="/nowhere")["status"] == 404


def test_each_client_keeps_its_own_tab_and_is_never_moved_to_another(reticle, person, site):
    tabs = [person.open(site.page(f"<h1>{name}</h1>", path=f"/{name}")) for name in ("one", "two")]
    ids = {
        one["url"].rpartition("/")[2]: one["sessionId"]
        for one in eventually(lambda: reticle.sessions()[1:] and reticle.sessions())
    }
    assert refusal(reticle.look) == "ambiguous_session"
    for name in ids:
        reticle.call_as(name, "reticle_look", sessionId=ids[name])
    assert all(name in reticle.call_as(name, "reticle_look")["tree"] for name in ids)
    tabs[0].close()
    eventually(lambda: len(reticle.sessions()) == 1, "the tab to close")
    assert refusal(lambda: reticle.call_as("one", "reticle_look")) == "session_gone"
    assert reticle.call_as("one", "reticle_navigate", url=site.origin + "/one")["sessionId"] not in ids.values()


def test_a_tab_that_closes_mid_wait_is_unknown(reticle, person, site):
    reticle.navigate(url=site.page(click="post('save')"))
    waiting = reticle.begin(
        "reticle_act_and_wait", target={"text": "Save"}, action="click", until=SAVED, timeout_ms=50_000
    )
    eventually(lambda: site.received, "the click")
    person.tab_at(site.origin).close()
    result = waiting.result(20)
    assert result["verifiedReason"] == "observation_lost" and "source" not in result


class Crash(Command):
    METHOD = "Page.crash"


def test_a_crashed_tab_says_so_and_a_reload_revives_it(reticle, site):
    reticle.navigate(url=site.page(click=SAVE))
    [tab] = reticle.dispatcher.services.browser.sessions()

    async def crash():
        tab.session.send(Crash())

    reticle.wait_on(crash())
    eventually(lambda: "crashed" in reticle.sessions()[0].get("away", ""), "the crash", 30)
    assert refusal(reticle.look) == "session_away"
    reticle.navigate(reload=True)
    assert reticle.click(until=ONCE)["verified"] == "yes"


def test_a_page_stuck_in_a_loop_is_unknown_and_a_reload_frees_it(reticle, site):
    reticle.navigate(url=site.page(click=f"if (!sessionStorage.stuck) for (sessionStorage.stuck = 1;;); {SAVE}"))
    assert reticle.click(until=SAVED, timeout_ms=200)["verifiedReason"] == "inconclusive"
    reticle.navigate(reload=True)
    assert reticle.click(until=SAVED)["verified"] == "yes"


def test_a_dialog_between_calls_is_left_to_the_person_until_the_next_drive(reticle, site):
    reticle.navigate(url=site.page(script="get('go?hang').then(() => alert('Hello'))", click=SAVE))
    site.release()
    eventually(lambda: reticle.dispatcher.services.browser.sessions()[0].dialogs.showing, "the dialog")
    assert refusal(reticle.look) == "page_unresponsive"
    assert reticle.click(until=SAVED)["verified"] == "yes"


def test_a_hidden_tab_gets_the_same_verdict_and_its_refetch_on_waking_is_not_the_actions(reticle, person, site):
    script = "document.onvisibilitychange = () => document.hidden || setTimeout(() => post('refetch?status=500'))"
    reticle.navigate(
        url=site.page(script=script, click=f"await new Promise(requestAnimationFrame); await sleep(20); {SAVE}")
    )
    person.open("data:text/html,in front").send("Page.bringToFront")
    eventually(lambda: reticle.sessions()[0]["hidden"], "the tab to hide")
    assert refusal(reticle.click, refuseWhenThrottled=True) == "throttled"
    # Chromium slows the frames of a tab that nobody sees only once it has drawn a few.
    for _ in range(3):
        result = reticle.click(until=ONCE)
        assert result["verified"] == "yes" and result["warning"], result


def test_a_tab_that_the_browser_has_frozen_is_woken_for_a_drive(reticle, person, site):
    reticle.navigate(url=site.page(click=f"await sleep(20); {SAVE}"))
    person.open("data:text/html,in front").send("Page.bringToFront")
    eventually(lambda: reticle.sessions()[0]["hidden"], "the tab to hide")
    person.tab_at(site.origin).send("Page.setWebLifecycleState", state="frozen")
    assert "Save" in reticle.look()["tree"]
    assert reticle.click(until=all_of(ONCE, SAVED))["verified"] == "yes"


def test_the_daemon_follows_a_browser_that_quits_and_returns(make_reticle, make_chromium, site):
    first = make_chromium()
    reticle = make_reticle(cdp=first.url)
    reticle.navigate(url=site.page(click=SAVE))
    first.close()
    eventually(lambda: not reticle.status()["browser"]["connected"], "the connection to drop")
    assert refusal(reticle.look) == "no_browser"
    make_chromium(first.port)
    reticle.navigate(url=site.origin)
    assert reticle.click(until=ONCE)["verified"] == "yes"


def test_detaching_leaves_the_page_as_it_was_and_a_new_daemon_starts_clean(make_reticle, person, site):
    tab = person.open(site.page(script="var original = fetch", click=SAVE))
    first = make_reticle()
    assert first.click(until=ONCE)["verified"] == "yes"
    first.close()
    assert tab.evaluate("[fetch === original, typeof __reticle]") == [True, "undefined"]
    assert make_reticle().click(until=ONCE)["verified"] == "yes"


def test_drive_opens_the_app(make_reticle, site):
    site.page("<h1>Driven</h1>")
    assert make_reticle(drive=site.origin_as("staging.test")).assert_(predicate=text("Driven"))["pass"]
