"""Next.js server actions, under its development server."""

import pytest

from reticle_cdp.engine import server
from reticle_cdp.model.errors import ReticleError
from reticle_cdp.server_logs.project_log import ProjectLog
from tests.support.claims import all_of, net, text

from .pages import PATIENT_MS, check, open_ready

pytestmark = pytest.mark.xdist_group("next")
TOO_SHORT = "The title is too short"


@pytest.fixture
def notes(reticle, next_app):
    open_ready(reticle, next_app.origin)
    return reticle


def fill(reticle, title):
    reticle.act(target={"label": "Title"}, action="fill", args={"value": title})


@pytest.mark.parametrize(
    ("title", "claim", "want"),
    [
        (
            "Grüße",
            all_of(
                text("Note: Grüße"), net("/", count=1, requestBodyMatches={"title": "Grüße"}, bodyMatches={"id": "*"})
            ),
            "yes",
        ),
        ("leave", text("About these notes"), "yes"),
        ("a", text("Sent"), "partial-failure-in-ok-response"),
        ("a", text(TOO_SHORT), "yes"),
        ("a", net("/", bodyMatches={"error": TOO_SHORT}), "yes"),
        ("crash", net("/", count=1), "ui-advanced-request-failed"),
    ],
)
def test_a_form_with_a_server_action(notes, title, claim, want):
    fill(notes, title)
    result = notes.click(until=claim, timeout_ms=PATIENT_MS)
    check(result, want)
    assert "__nextjs" not in result["because"]


def test_a_double_click_is_a_duplicate_though_the_previous_state_differs(notes):
    fill(notes, "Twice")
    save = {"role": "button", "name": "Save"}
    check(
        notes.act_and_wait(target=save, action="dblclick", until=text("Sent"), timeout_ms=PATIENT_MS),
        "duplicate-request",
    )


def test_one_action_bound_to_two_records_is_no_duplicate(notes):
    check(notes.click("Pin both", until=net("/", bodyMatches={"pinned": 2}), timeout_ms=PATIENT_MS), "yes")


@pytest.mark.parametrize("button", ["Save", "Save quietly"], ids=["uncaught", "caught by the page"])
def test_a_server_action_that_throws_is_located_at_its_own_line(make_reticle, next_app, button):
    reticle = make_reticle(project=next_app.root)
    open_ready(reticle, next_app.origin)
    fill(reticle, "crash")
    result = reticle.click(button, until=net("/", ok=True, count=1), timeout_ms=PATIENT_MS)
    assert (result["verified"], result["source"]) == ("no", "app/actions.js:9"), result
    assert "500 (Error: The disk is full)" in result["because"]


def test_a_route_that_throws_is_located_by_the_log(make_reticle, next_app, monkeypatch):
    monkeypatch.setattr(server, "QUIET", 20)
    monkeypatch.setattr(server, "LONGEST_WAIT", 20)
    reticle = make_reticle(project=next_app.root)
    with pytest.raises(ReticleError) as refusal:
        reticle.navigate(url=next_app.origin + "/total", timeout_ms=PATIENT_MS)
    assert "The server says: Error: No price (app/total/route.js:2)" in refusal.value.error


def test_a_component_that_throws_is_located_with_no_log(make_reticle, next_app, monkeypatch):
    monkeypatch.setattr(ProjectLog, "look", lambda log: None)
    reticle = make_reticle(project=next_app.root)
    reticle.navigate(url=next_app.origin + "/broken", timeout_ms=PATIENT_MS)
    reticle.assert_(action="wait", predicate={"kind": "console", "contains": "No price"}, timeout_ms=PATIENT_MS)
    result = reticle.assert_(predicate=text("Total"))
    assert (result["verified"], result["source"]) == ("no", "app/broken/page.js:4"), result
