"""Where the page's text and a person's reading of it part, or we answered a dialog ourselves, nobody is blamed."""

from tests.support.claims import SAVED, element, text

PAGE = """<p>11 items</p><p>Apple 10</p><p>Apple 1</p><p>Total <b>5</b>0</p><p id=price>$12<sup>99</sup></p>
<p><span style="display: inline-block; margin: 9px">7</span><span style="display: inline-block">3 boxes</span></p>
<input readonly value="Link ready"><input value="Milk"><input id=new>
<p><span style="margin-right: 8px">Sum:</span><b>$5</b></p>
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
