"""The audit, in a real browser."""

from pathlib import Path

import pytest

from reticle_cdp.model.errors import Code, ReticleError
from tests.support.claims import all_of, text

from .pages import BROKEN, GALLERIES, ORDINARY, SPINNER

AXE = Path(__file__).parents[2] / "node_modules/axe-core"


def audit(reticle, **args):
    return reticle.verify(action="audit", **args)


def kinds(result):
    return [finding["kind"] for finding in result["findings"]]


def test_each_fault_is_found_and_nothing_else(reticle, site):
    parts = [f"<section id=part{index}>{html}</section>" for index, (_, html) in enumerate(BROKEN)]
    reticle.navigate(url=site.page("".join(parts)))
    found = [audit(reticle, scope=f"#part{index}") for index in range(len(BROKEN))]
    # The image's request is a finding of its own wherever the image is not.
    assert [[kind for kind in kinds(one) if kind != "failed-request"] for one in found] == [[k] for k, _ in BROKEN]
    assert kinds(found[0]) == ["broken-image"]
    assert reticle.look(action="element", ref=found[-1]["findings"][-1]["ref"])["role"] == "button"


def test_what_is_ordinary_passes_and_the_page_is_left_as_it_was(reticle, site, person):
    reticle.navigate(url=site.page("".join(f"<section>{html}</section>" for html in ORDINARY)))
    tab, state = person.tab_at(site.origin), "[innerWidth, document.body.clientWidth, scrollY, document.body.innerHTML]"
    tab.evaluate("scrollTo(0, 900)")
    before = tab.evaluate(state)
    assert audit(reticle, widths=[375, 1280]) == {
        "verified": "yes",
        "because": "Found nothing wrong at 375 and 1280 px.",
        "findings": [],
    }
    assert tab.evaluate(state) == before
    for gallery in GALLERIES:
        reticle.navigate(url=site.page(gallery))
        assert audit(reticle)["verified"] == "yes"


def test_a_pinned_bar_covers_only_what_cannot_be_scrolled_from_under_it(reticle, site):
    rows = "".join(f"<div style='height: 30px'><button>Row {row}</button></div>" for row in range(100))
    bar = "<div id=bar style='position: fixed; inset: auto 0 0; height: 35px; background: #ccc'></div>"
    reticle.navigate(url=site.page(rows + bar))
    assert [one["desc"] for one in audit(reticle)["findings"]] == ['<button> "Row 99" is under <div id="bar">']


def test_repeats_are_one_finding_at_the_width_that_shows_them(reticle, site):
    html = "<style>@media (width < 500px) { td { color: #fff } }</style><table>" + "<tr><td>Fern" * 40
    reticle.navigate(url=site.page(html))
    [finding] = audit(reticle, widths=[1280, 375])["findings"]
    assert (finding["kind"], finding["width"]) == ("unreadable", 375) and "40 times" in finding["desc"]


def test_a_spinner_that_may_yet_end_is_neither_a_fault_nor_a_pass(reticle, site):
    reticle.navigate(url=site.page("<h1>Orders</h1>" + SPINNER, "get('rows?hang').then(() => $('.spinner').remove())"))
    assert reticle.assert_(predicate={"kind": "audit"})["verified"] == "unknown"
    waiting = reticle.begin("reticle_verify", action="audit")
    site.release()
    assert waiting.result(30)["verified"] == "yes"


def test_a_page_whose_load_was_not_seen_does_not_pass(make_reticle, site, person):
    person.open(site.page())
    result = audit(make_reticle())
    assert result["verified"] == "unknown" and "reload" in result["because"]


def test_a_blank_page_does_not_pass(reticle, site):
    reticle.navigate(url=site.page("<div id=root></div>"))
    assert audit(reticle)["because"] == "Found nothing, but the page is blank."


def test_an_error_page_is_a_failed_request(reticle, site):
    reticle.navigate(url=site.origin + "/gone")
    assert [one["desc"] for one in audit(reticle)["findings"]] == ["GET /gone 404"]


def test_a_failed_request_says_what_the_server_threw_and_where(reticle, site, project):
    (project / "orders.py").write_text("rows[3]\n" * 9)
    trace = f'Traceback (most recent call last):\n  File "{project}/orders.py", line 7, in rows\nKeyError: 3'
    site.file("/orders.txt", trace, status=500)
    reticle.navigate(url=site.page("<h1>Orders</h1>", "fetch('/orders.txt').then(reply => reply.text())"))
    [finding] = audit(reticle)["findings"]
    assert (finding["desc"], finding["source"]) == ("GET /orders.txt 500 (KeyError: 3)", "orders.py:7")


def test_a_phones_width_loses_nothing_to_a_scrollbar(reticle, site, person):
    html = "<body style='margin: 0; height: 3000px'><p style='width: calc(100% + 10px)'>Banner</p>"
    reticle.navigate(url=site.page(html))
    tab = person.tab_at(site.origin)
    before = tab.evaluate("document.body.clientWidth")
    [finding] = audit(reticle, widths=[375])["findings"]
    assert finding["desc"].endswith("sticks out by 10 px")
    assert tab.evaluate("document.body.clientWidth") == before


def test_a_scope_that_matches_nothing_is_refused(reticle, site):
    reticle.navigate(url=site.page())
    with pytest.raises(ReticleError) as refusal:
        audit(reticle, scope="#gone")
    assert refusal.value.code is Code.NO_MATCH
    assert reticle.assert_(predicate={"kind": "audit", "scope": "#gone"})["verified"] == "unknown"


def test_wcag_needs_the_projects_axe_and_keeps_it_from_the_app(reticle, site, project, person):
    policy = {"Content-Security-Policy": "script-src 'self'; style-src 'unsafe-inline'"}
    reticle.navigate(url=site.page("<p style='color: #aaa'>Faint</p>", headers=policy))
    missing = audit(reticle, wcag=True)
    assert missing["verified"] == "unknown" and "npm install" in missing["because"]
    (project / "node_modules").mkdir()
    (project / "node_modules/axe-core").symlink_to(AXE)
    [finding] = audit(reticle, wcag=True, scope="p")["findings"]
    assert finding["kind"] == "wcag" and finding["desc"].startswith("color-contrast: ")
    assert person.tab_at(site.origin).evaluate("typeof axe") == "undefined"


def test_as_a_claim(reticle, site):
    reticle.navigate(url=site.page(click="say(window.again ? 'Total: NaN' : 'Saved'); window.again = true"))
    assert reticle.click(until=all_of(text("Saved"), {"kind": "audit", "widths": [375]}))["verified"] == "yes"
    failed = reticle.click(until={"kind": "audit"}, timeout_ms=300)
    assert failed["verified"] == "no" and "Total: NaN" in failed["because"]
    assert reticle.assert_(predicate={"kind": "audit", "ignore": ["debris"]})["verified"] == "yes"


def test_no_claim_hides_no_mishap_unless_it_is_a_step(reticle, site):
    html = """<button onclick="say('a'); get('rows?status=404')">Reads</button>
        <button onclick="say('b'); console.error('Out of step')">Logs</button>
        <button onclick="say('c')" style="opacity: 0">Ghost</button>"""
    reticle.navigate(url=site.page(html))
    for name, words in ("Reads", "404"), ("Logs", "Out of step"):
        result = reticle.click(name)
        assert result["verified"] == "unknown" and words in result["because"]
    assert reticle.act(steps=[{"action": "click", "target": {"text": "Logs"}}])["verified"] == "no-fault"
    assert "paints nothing" in reticle.click("Ghost")["effect"]["note"]
