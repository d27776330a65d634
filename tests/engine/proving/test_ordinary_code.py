"""Everyday code, on which a claim that is literally true or false would still mislead."""

import os
import time

import pytest

from tests.support import eventually
from tests.support.claims import CLEAN, ONCE, SAVED, all_of, text
from tests.support.site import DEFAULT_HTML

from .pages import Page, name_of

TABS = "<nav><a href=#>Shipped</a></nav>"
SHIPPED = text("Shipped")
SOCKET = "new WebSocket('ws://' + location.host + '/nowhere')"
ON_HOVER = "<style>li button { visibility: hidden } li:hover button { visibility: visible }</style>"
NESTED = "<style>.tool { display: none; &:is(:where(li):hover *) { display: inline } }</style>"
ROW = "<li>Milk <span class=tool><button>Save</button></span></li>"
VIRTUAL = "<div id=view style='height: 100px; overflow: auto'><div id=rows></div></div>"
DRAW = """const names = Array.from({length: 100}, (_, at) => `Row ${at}.`);
function draw() {
  rows.style.height = names.length * 20 + 'px';
  rows.innerHTML = names.slice(0, 8).map((name) => `<div>${name}</div>`).join('');
}
draw()"""
IN_A_VIRTUAL_LIST = {"extra": VIRTUAL, "load": DRAW, "waits": True}
FIRST_ROW_GONE = text("Row 0.", absent=True)
TOASTS = "<ol id=toasts aria-live=polite><li id=old>Saved</li></ol>"
BUSY, LOADING_HIDDEN_TOO = "<p id=busy>Loading</p>", all_of(ONCE, text("Loading", visible=False))

PAGES = [
    Page("a virtual row that is deleted", "yes", "names.shift(); draw()", FIRST_ROW_GONE, **IN_A_VIRTUAL_LIST),
    Page("a virtual row that only moves", "unknown", "names.reverse(); draw()", FIRST_ROW_GONE, **IN_A_VIRTUAL_LIST),
    Page("a virtual row that only moves, as an element", "unknown", "names.reverse(); draw()",
         {"kind": "element", "query": {"text": "Row 0."}, "absent": True}, **IN_A_VIRTUAL_LIST),
    Page("a virtual row that is added out of view", "unknown", "names.push('Tea'); draw()", text("Tea"),
         **IN_A_VIRTUAL_LIST),
    Page("a virtual row that is never added", "no", "say('Oops')", text("Tea"), **IN_A_VIRTUAL_LIST),
    Page("a renamed row in a list that is drawn whole", "yes", "rows.firstChild.textContent = 'Tea'", FIRST_ROW_GONE,
         extra=VIRTUAL, load=DRAW.replace(".slice(0, 8)", "")),
    Page("a virtual row that is edited in place", "yes", "names[3] = 'Tea'; draw()", text("Row 3.", absent=True),
         **IN_A_VIRTUAL_LIST),
    Page("a virtual row that moves to the end", "unknown", "names.push(...names.splice(3, 1)); draw()",
         text("Row 3.", absent=True), **IN_A_VIRTUAL_LIST),
    Page("a virtual list that is only drawn again", "no", "draw()", SAVED, **IN_A_VIRTUAL_LIST),
    Page("a virtual list outside the scope", "no", "names.push('Tea'); draw()", text("Saved", scope="#out"),
         **IN_A_VIRTUAL_LIST),
    Page("no error beside a virtual list", "yes", "names.push('Tea'); draw(); await post('save')",
         all_of(ONCE, {"kind": "not", "predicate": text("Oops")}), **IN_A_VIRTUAL_LIST),
    Page("a pane of charts is no virtual list", "yes", "busy.remove()", text("Loading", absent=True),
         extra=f"<main style='height: 100px; overflow: auto'>{BUSY}{'<p>Sales' * 6}<canvas height=900></main>"),
    Page("old words that a new line pushes down", "no-fault",
         "old.textContent = 'Title is required'; toasts.append('Saved')", SAVED, extra=TOASTS),
    Page("another ellipsis", "unknown", "say('Saving…')", text("Saving..."), waits=True),
    Page("another apostrophe", "unknown", "say(`It's in`)", text("It\u2019s in"), waits=True),
    Page("a toast that covers the last", "yes", "old.style.opacity = 0; toasts.append('Saved')", SAVED, extra=TOASTS),
    Page("a toast that is only drawn again", "no-fault", "toasts.innerHTML += ''", SAVED, extra=TOASTS),
    Page("visible: false, of what stays on show", "unknown", "await post('save')", LOADING_HIDDEN_TOO, extra=BUSY,
         waits=True),
    Page("visible: false, of what has gone", "unknown", "await post('save'); busy.remove()", LOADING_HIDDEN_TOO,
         extra=BUSY, waits=True),
    Page("visible: false, beside a failed write", "no", "await post('save?status=500')", LOADING_HIDDEN_TOO,
         extra=BUSY, waits=True),
    Page("visible: false, of what is hidden", "yes", "await post('save'); busy.hidden = true", LOADING_HIDDEN_TOO,
         extra=BUSY),
    Page("a page where JSON was wanted", "unknown", "say('Saved'); await (await fetch('/rows')).json().catch(() => {})",
         SAVED, files={"/rows": "<!doctype html>Home"}, finds="own-read-failed"),
    Page("a read of JSON that is called off with no reason", "yes",
         "const stop = new AbortController(); (await fetch('/events', stop)).json().catch(() => say('Saved'));"
         "stop.abort(null)", SAVED),
    Page("a page that is read as text", "yes", "say('Saved'); await (await fetch('/rows')).text()", SAVED,
         files={"/rows": "<!doctype html>Home"}),
    Page("a frame that fails to load", "unknown", "out.innerHTML = 'Saved<iframe src=/api/view?status=500></iframe>'",
         SAVED, finds="own-read-failed"),
    Page("a browser error under a wrapper of ours", "unknown", "say('Saved'); send.click()", all_of(SAVED, CLEAN),
         extra="<form><input required hidden name=a><input type=submit id=send></form>", waits=True),
    Page("only a tab says so", "unknown", "await post('save')", all_of(ONCE, SHIPPED), extra=TABS, waits=True),
    Page("the row says so too", "yes", "await post('save'); say('Shipped')", SHIPPED, extra=TABS),
    Page("a denial is no second occurrence", "no-fault", "say('Not Saved')", SAVED, extra="<p>Saved</p>"),
    Page("a second toast", "yes", "say('Saved')", SAVED, extra="<p>Saved</p>"),
    Page("a crash that leaves the link", "no", "history.pushState(0, '', '/shipped'); null.x",
         all_of({"kind": "route", "pathname": "/shipped"}, SHIPPED), extra=TABS),
    Page("a router's own 404", "unknown", "history.pushState(0, '', '/x'); out.outerHTML = '<h1>Page not found</h1>'",
         {"kind": "route", "pathname": "/x"}),
    Page("a switch of no size", "yes", None, SAVED, call={"action": "check", "target": {"role": "switch"}},
         html="<p style='width: 40px; height: 20px' onclick='this.firstChild.checked = true; say(`Saved`)'>"
         "<input type=checkbox role=switch style='all: unset; position: absolute'></p>"),
    Page("a row that comes back", "unknown", "row.hidden = true; await sleep(1000); row.hidden = false",
         text("Milk", absent=True), extra="<p id=row>Milk</p>", waits=True),
    Page("a message that gives way to an error", "unknown", "say('Saved'); await sleep(1000); say('It failed')", SAVED),
    Page("a handler that comes with the data", "yes", None, SAVED,
         load="get('config?delay=300').then(() => save.onclick = () => say('Saved'))"),
    Page("a toast that names what has gone", "unknown", "row.remove(); out.role = 'status'; say('Deleted Milk')",
         text("Milk", absent=True), extra="<p id=row>Milk</p>", waits=True),
    Page("a script that the browser refuses", "unknown", "say('Saved'); import('/page.html').catch(() => {})",
         all_of(SAVED, CLEAN), files={"/page.html": "<p>"}, waits=True),
    Page("a click on a backdrop", "yes", None, SAVED, call={"target": {"css": "#veil"}},
         html="<div id=veil style='position: fixed; inset: 0; padding: 20vh 20vw'><p style='height: 100%'></p></div>",
         load="veil.onclick = (event) => event.target === veil && say('Saved')"),
    Page("absent only by its case", "unknown", "await post('save')", all_of(ONCE, text("milk", absent=True)),
         extra="<p>Milk</p>", waits=True),
    Page("a socket that is refused", "unknown", f"say('Saved'); {SOCKET}", SAVED, finds="own-read-failed", waits=True),
    Page("a socket that the app gives up", "yes", f"say('Saved'); {SOCKET}.close()", SAVED),
    Page("a send on a closed socket", "unknown", "socket.send('Hi'); say('Saved')", SAVED, ready="Ready", waits=True,
         load=f"const socket = {SOCKET}; socket.onclose = () => say('Ready')"),
    Page("still loading by a timer", "unknown", "say('Loading'); await sleep(60000); say('Saved')", SAVED, waits=True),
    Page("loading for good", "no", "say('Loading')", SAVED, waits=True),
    Page("the wrong toast", "no", "say('Oops'); setTimeout(say, 60000, '')", SAVED, waits=True),
    Page("a button on hover", "yes", "say('Saved')", SAVED, html=ON_HOVER + ROW),
    Page("a button on hover, by a nested rule", "yes", "say('Saved')", SAVED, html=NESTED + ROW),
    Page("a handler on the submit button", "yes", "event.preventDefault(); say('Saved')", SAVED,
         html="<form><input><button>Save</button></form>", call={"action": "submit", "target": {"css": "form"}}),
]  # fmt: skip


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_verdict(page, reticle, site):
    page.check(reticle, site)


def test_an_error_that_echoes_what_we_typed_does_not_show_it(reticle, site):
    reticle.navigate(url=site.page(DEFAULT_HTML + "<input>", click="out.innerHTML = 'No results for <b>Milk</b>'"))
    reticle.act(target={"css": "input"}, action="fill", args={"value": "Milk"})
    assert reticle.click(until=text("Milk"), timeout_ms=300)["verified"] == "unknown"
    assert reticle.assert_(predicate=text("No results for Milk"))["verified"] == "yes"


def test_a_frozen_clock_is_not_the_apps_fault(reticle, site):
    reticle.navigate(url=site.page(click="setTimeout(say, 300, 'Saved')"))
    reticle.clock(freeze=True)
    assert "frozen" in reticle.click(until=SAVED, timeout_ms=300)["because"]


def test_a_cookie_that_the_browser_refuses(reticle, site):
    site.file("/login", "", {"Set-Cookie": "sid=abc; SameSite=None"})
    reticle.navigate(url=site.page(click="await fetch('/login', {method: 'POST'}); say('Saved')"))
    assert "cookie sid" in reticle.click(until=SAVED)["because"]


def test_an_edited_script_with_no_hot_reload(reticle, site, project):
    def save(folder, source, seconds_ahead):
        (file := project / folder / "app.js").parent.mkdir(exist_ok=True)
        file.write_text(source)
        os.utime(file, (0, time.time() + seconds_ahead))

    first = "save.onclick = () => say('Saved ' + (window.n = (window.n ?? 0) + 1))"
    site.file("/app.js", first)
    save("public", first, -60)
    save("server", "listen(3000)", 60)
    reticle.navigate(url=site.page(DEFAULT_HTML + "<script src=/app.js></script>"))
    assert reticle.click(until=text("Saved 1"))["verified"] == "yes"
    site.file("/app.js", "broken")
    save("public", "broken", 60)
    result = reticle.click(until=text("Saved 2"))
    assert result["verified"] == "unknown" and "public/app.js" in result["because"]


def test_an_early_step_does_not_carry_the_last(reticle, site):
    reticle.navigate(url=site.page(click="say('Saved')"))
    step = {"action": "click", "target": {"css": "#save"}, "expect": SAVED}
    assert reticle.act(steps=[step, step])["verified"] == "no-fault"


@pytest.mark.parametrize(("statuses", "verified"), [("500", "unknown"), ("500,200", "yes")])
def test_a_step_with_no_expect_answers_for_its_read(reticle, site, statuses, verified):
    reticle.navigate(url=site.page(click=f"if (out.textContent) await get('rows?status={statuses}'); say('Saved')"))
    click = {"action": "click", "target": {"css": "#save"}}
    result = reticle.act(steps=[click | {"expect": SAVED}, click, click])
    assert (result["verified"], result["completed"]) == (verified, 3), result


def test_a_write_that_a_frozen_clock_held_back_corrects_the_pass(reticle, site):
    reticle.navigate(url=site.page(click="setTimeout(post, 300, 'save?status=500'); say('Saved')"))
    reticle.clock(freeze=True)
    assert reticle.click(until=SAVED)["honesty"]["pendingTimers"]
    revised = reticle.clock(advanceMs=300).get("revised") or eventually(lambda: reticle.look().get("revised"), "news")
    assert [one["now"] for one in revised] == ["no"]
