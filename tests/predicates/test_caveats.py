"""Where the page's text and a person's reading of it part, or we answered a dialog ourselves, nobody is blamed."""

import pytest

from tests.support.claims import SAVED, element, not_, text

PAGE = """<p>11 items</p><p>Apple 10</p><p>Apple 1</p><p>Total <b>5</b>0</p><p id=price>$12<sup>99</sup></p>
<p><span style="display: inline-block; margin: 9px">7</span><span style="display: inline-block">3 boxes</span></p>
<input readonly value="Link ready"><input value="Milk"><input id=new>
<p><span style="margin-right: 8px">Sum:</span><b>$5</b></p>
<p>Due $10.50</p><p>Paid $25.00</p><p>Owed -$60</p><p>SKU-77</p><p>Left: -4 seats</p>
<p>Disconnected</p><p>It could not be sent</p><p><i>check</i>Stored</p><p>未保存的更改</p>
<p class=done></p><style>.done::after { content: "Done" }</style>"""
CLAIMS = {
    "11 items": "yes",
    "1 item": "unknown",
    "Apple 1": "yes",
    "Total 50": "yes",
    "Total 5": "unknown",
    "73 boxes": "unknown",
    "$1299": "unknown",
    "Link ready": "unknown",
    "Done": "unknown",
    "Milk": "unknown",
    "Sum: $5": "yes",
    "Due $10": "unknown",
    "Paid $25": "yes",
    "$60": "unknown",
    "77": "yes",
    "4 seats": "unknown",
    "connected": "unknown",
    "Disconnect": "yes",
    "sent": "unknown",
    "not be sent": "yes",
    "Stored": "yes",
    "更改": "yes",
}


def test_text_that_a_person_would_read_otherwise(reticle, site):
    reticle.navigate(url=site.page(PAGE))
    assert {words: reticle.assert_(predicate=text(words))["verified"] for words in CLAIMS} == CLAIMS
    assert reticle.assert_(predicate=text("Milk", absent=True))["verified"] == "unknown"
    reticle.act(action="fill", target={"css": "#new"}, args={"value": "Bread"})
    assert [reticle.assert_(predicate=text("Bread", absent=gone))["pass"] for gone in (False, True)] == [False, True]


def test_what_a_modal_makes_inert_is_not_absent(reticle, site):
    reticle.navigate(url=site.page("<ul aria-hidden=true><li>Milk</ul><a href=/ aria-hidden=true hidden>Home</a>"))
    verdicts = [reticle.assert_(predicate=element(role=role, absent=True))["verified"] for role in ("listitem", "link")]
    assert verdicts == ["unknown", "yes"]


def test_a_dialog_that_we_dismissed_unasked_is_not_the_apps_fault(reticle, site):
    reticle.navigate(url=site.page(click="confirm('Sure?') && say('Saved')"))
    unasked = reticle.click(until=SAVED)
    assert (unasked["verified"], '"accept"' in unasked["advice"]) == ("unknown", True)
    assert reticle.click(until=SAVED, args={"dialog": "dismiss"}, timeout_ms=300)["verified"] == "no"
    assert reticle.click(until=text("Sure?"), args={"dialog": "accept"}, timeout_ms=300)["verified"] == "unknown"


def test_a_read_that_answers_only_an_error_is_fetched_and_seen(reticle, site):
    reticle.navigate(url=site.page(click="""await get('delete?body={"success":false}'); say('Saved')"""))
    assert reticle.click(until=SAVED)["contradictions"][0]["kind"] == "own-read-failed"


FLAWED = """<img id=broken alt=Avatar src=/none.png width=40 height=40><ul id=list><li>Milk</ul>
<img id=whole alt=Dot src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>">
<style>.disabled, .deaf { pointer-events: none }</style>
<a id=off class="btn disabled" href=/a>Next</a><a id=deaf class=deaf href=/b>Back</a>
<button id=later hidden>Pay</button><b id=badge>11</b><p role=alert>Saved</p><button>Jam <i>&times;</i></button>
<table><tr><td>Tea<td>2</table><p id=wrapper><input disabled></p><label><input type=checkbox checked>Agree</label>
<p role=tab aria-selected=true class=inactive>You&rsquo;re in</p><label>Email * <input id=typed value=Ada></label>
<p style="width: 40px; height: 20px"><input type=checkbox role=switch style="all: unset; position: absolute"></p>
<div><div><div><h2>Todo</h2></div><p>Rye</p></div><div><h2>Done</h2></div></div><p hidden>Twin</p><p>Twin</p>
<p style="position: fixed; top: 0; right: 20px; padding: 16px; translate: 100%">Parked</p>
<p style="overflow: hidden; max-height: 0; padding: 8px">Folded</p><p id=vacant role=alert style="height: 1em"></p>
<svg><path d="M0 50H99" stroke=red /></svg>"""


def test_what_the_markup_says_and_a_person_would_deny(reticle, site):
    reticle.navigate(url=site.page(FLAWED, "typed.value = ''"))
    claims = [
        (element(css="#whole"), "yes"),
        (element(css="#broken"), "unknown"),
        (element(css="#broken", state="present"), "yes"),
        (element(css="#broken", absent=True), "unknown"),
        (element(css="img"), "yes"),
        (element(css="img", count=2), "unknown"),
        (element(css="#off", state="enabled"), "no"),
        (element(css="#off", state="disabled"), "yes"),
        (element(css="#deaf", state="enabled"), "unknown"),
        (element(css="#deaf", state="disabled"), "unknown"),
        (element(css="#later", state="enabled"), "unknown"),
        (element(css="#badge", text="1"), "unknown"),
        (element(css="#badge", text="11"), "yes"),
        (element(role="listitem", name="Milk"), "yes"),
        (element(role="alert", name="Saved"), "yes"),
        (element(role="row", name="Tea", absent=True), "no"),
        (element(role="row", name="Te", absent=True), "yes"),
        (element(role="button", name="Jam", absent=True), "unknown"),
        (element(css="#wrapper", state="disabled"), "yes"),
        (element(text="Agree", state="checked"), "yes"),
        (element(role="tab", state="checked"), "unknown"),
        (element(role="text", name="Agree"), "yes"),
        (element(label="Email"), "yes"),
        (element(role="switch"), "yes"),
        (element(css="#typed", attrs={"value": "Ada"}), "unknown"),
        (element(role="tab", attrs={"class": {"$contains": "active"}}), "no"),
        (element(css="#badge", style={"fontWeight": "bold"}), "yes"),
        (text("You're in"), "unknown"),
        (text("Rye", scope={"text": "Todo"}), "yes"),
        (text("Rye", scope={"text": "Done"}), "no"),
        (text("Parked"), "no"),
        (text("Folded"), "no"),
        (element(css="#vacant"), "no"),
        (element(css="path"), "yes"),
        (element(text="Twin", state="hidden"), "unknown"),
        (text("Milk", scope="#lsit", absent=True), "unknown"),
        (not_(element(css="li", scope="#lsit")), "unknown"),
        (text("Error", scope=".toast", absent=True), "yes"),
    ]
    assert [(claim, reticle.assert_(predicate=claim)["verified"]) for claim, _ in claims] == claims


def test_a_scope_that_the_action_removes_holds_nothing(reticle, site):
    reticle.navigate(url=site.page("<button>Save</button><p id=cart>Milk</p><p>Milk", click="cart.remove()"))
    assert reticle.click(until=text("Milk", scope="#cart", absent=True))["verified"] == "yes"


FIELDS = """<input id=locked onkeydown="event.preventDefault()"><input id=digits><input id=masked><input id=freed>
<input id=enter onkeydown="if (event.key === 'Enter') event.preventDefault()">"""
HANDLERS = """on('#digits', 'keydown', (event) => /\\d/.test(event.key) || event.preventDefault());
on('#masked', 'keydown', (event) => { event.preventDefault(); masked.value += event.key });
const cancel = (event) => event.preventDefault();
on('#freed', 'keydown', cancel); freed.removeEventListener('keydown', cancel)"""


def test_fill_enters_nothing_that_a_person_could_not(reticle, site):
    reticle.navigate(url=site.page(FIELDS, HANDLERS))

    def fills(name, value):
        field = {"css": f"#{name}"}
        claim = element(**field, value=value)
        return reticle.act_and_wait(target=field, action="fill", args={"value": value}, until=claim)["verified"]

    assert [fills("locked", "12"), fills("digits", "ab")] == ["unknown"] * 2
    assert [fills(name, "12") for name in ("digits", "masked", "freed", "enter")] == ["yes"] * 4


@pytest.mark.parametrize(
    ("work", "verified"),
    [
        ("(async () => { for (;;) if (await get('poll?delay=50') && window.asked) say('Saved') })()", "unknown"),
        ("setInterval(() => window.asked && say('Saved'), 1000)", "unknown"),
        (
            "get('config').then(() => setInterval(() => window.asked && (++window.asked > 5) && say('Saved'), 20))",
            "yes",
        ),
    ],
)
def test_only_a_quick_loop_may_be_drawing_the_actions_result(reticle, site, work, verified):
    reticle.navigate(url=site.page(script=work, click="window.asked = 1"))
    assert reticle.click(until=SAVED)["verified"] == verified


def test_a_double_submit_under_new_uuids(reticle, site):
    click = "for (const _ of [1, 2]) await post('save', {id: crypto.randomUUID(), title: 'Milk'}); say('Saved')"
    reticle.navigate(url=site.page(click=click))
    assert reticle.click(until=SAVED)["contradictions"][0]["kind"] == "duplicate-request"


def test_stored_values_as_apps_write_them(reticle, site):
    cookie = {"Set-Cookie": "refresh=abc; Path=/api/auth; HttpOnly"}
    reticle.navigate(
        url=site.page(script="localStorage.token = undefined; localStorage.theme = '\"dark\"'", headers=cookie)
    )
    claims = [
        ({"area": "local", "key": "token"}, "unknown"),
        ({"area": "local", "key": "theme", "equals": "dark"}, "yes"),
        ({"area": "cookies", "key": "refresh", "equals": "abc"}, "yes"),
    ]
    assert [(one, reticle.assert_(predicate={"kind": "storage", **one})["verified"]) for one, _ in claims] == claims


def test_a_download_that_is_the_apps_own_page(reticle, site):
    site.file("/report.pdf", "<!doctype html><div id=root></div>", {"Content-Type": "text/html"})
    lease = reticle.lease(action="acquire", url=site.page("<a href=/report.pdf download=report.pdf>Get</a>"))
    until = {"kind": "download", "nameContains": "report"}
    result = reticle.act_and_wait(sessionId=lease["sessionId"], target={"text": "Get"}, action="click", until=until)
    assert result["verified"] == "unknown" and "web page" in result["because"]


@pytest.mark.parametrize(("click", "verified"), [("say(box.innerText); box.innerText = ''", "yes"), ("", "unknown")])
def test_our_own_draft_in_an_editor_is_not_the_posted_comment(reticle, site, click, verified):
    reticle.navigate(url=site.page("<button>Save</button><div id=box contenteditable></div>", click=click))
    comment = text("Nice post")
    assert (
        reticle.act_and_wait(target={"css": "#box"}, action="fill", args={"value": "Nice post"}, until=comment)[
            "verified"
        ]
        == "yes"
    )
    assert reticle.click(until=comment)["verified"] == verified


def test_what_the_action_removes_is_hidden(reticle, site):
    reticle.navigate(url=site.page("<div role=dialog id=box><button>Save</button></div>", click="box.remove()"))
    hidden = element(role="dialog", state="hidden")
    assert reticle.click(until=hidden)["verified"] == "yes"
    assert "`absent`" in reticle.assert_(predicate=hidden)["because"]


ROW = "<h1>List</h1><button>Save</button><p id=row></p>"
REMEMBERED = "row.textContent = sessionStorage.again ? '' : 'Milk'"
LATE = "row.textContent = 'Loading'; setTimeout(() => row.textContent = 'Milk', sessionStorage.again ? 1300 : 0)"
DROP = "row.remove(); sessionStorage.again = 1"


@pytest.mark.parametrize(
    ("load", "click", "verified"),
    [
        (REMEMBERED, DROP, "yes"),
        (REMEMBERED.replace("''", "'Sign in'"), DROP, "unknown"),
        (LATE, DROP, "no"),
        (REMEMBERED, "row.remove(); setTimeout(() => sessionStorage.again = 1, 4000)", "yes"),
    ],
)
def test_an_absence_is_durable_only_on_the_same_view(reticle, site, load, click, verified):
    gone = text("Milk", absent=True)
    reticle.navigate(url=site.page(ROW, load, click=click))
    assert reticle.assert_(action="wait", predicate=text("Milk"))["pass"]
    assert reticle.click(until=gone, durable=True, timeout_ms=3000)["verified"] == verified
