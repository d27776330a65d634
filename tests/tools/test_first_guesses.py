"""Other spellings of a call mean the same, and the pure parts of the harder controls."""

import json

import pytest

from reticle_cdp.browser.input.segments import Segment, parts_for
from reticle_cdp.capture.errors import gist
from reticle_cdp.model.errors import ReticleError
from reticle_cdp.model.support.danger import needs_consent, unsafe_to_crawl
from reticle_cdp.model.wire import decode
from reticle_cdp.tools.registry import registry
from reticle_cdp.workspace.flows import read_flow
from reticle_cdp.workspace.project import Workspace
from tests.support.claims import SAVED, all_of, element, not_

CLICK = {"action": "click", "ref": "e1"}


def understood(tool, args):
    operation, rest = registry().find(tool).select(args)
    return operation, decode(rest, operation.args)


@pytest.mark.parametrize(
    ("tool", "guess", "usual"),
    [
        ("look", {"role": "button", "scope": "nav"}, {"action": "find", "role": "button", "scope": "nav"}),
        ("look", {"scope": "nav", "limit": 100.0}, {"action": "page", "scope": "nav", "limit": 100}),
        ("look", {"action": "", "role": None, "name": "", "ref": ""}, {"action": "page"}),
        ("look", {"text": "a", "mode": "full", "diff": False}, {"action": "find", "text": "a"}),
        ("look", {"ref": "e1"}, {"action": "element", "ref": "e1"}),
        ("look", {"ref": "e1", "expression": "1"}, {"action": "evaluate", "ref": "e1", "expression": "1"}),
        ("observe", {"urlContains": "/a"}, {"action": "network", "urlContains": "/a"}),
        ("act", {"action": "click", "target": "e1", "steps": None}, CLICK),
        ("act", CLICK | {"args": {"target": "e2"}}, CLICK | {"args": {"toRef": "e2"}}),
        ("assert", {"predicate": {"type": "allOf", "of": [SAVED]}}, {"predicate": all_of(SAVED)}),
        ("assert", {"predicate": {"type": "not", "of": SAVED}}, {"predicate": not_(SAVED)}),
        (
            "assert",
            {"predicate": {"kind": "console", "textContains": "a"}},
            {"predicate": {"kind": "console", "contains": "a"}},
        ),
        (
            "assert",
            {"predicate": element(query={"role": "link", "attrs": ["href"]})},
            {"predicate": element(role="link")},
        ),
    ],
)
def test_a_guess_means_the_usual_call(tool, guess, usual):
    assert understood(tool, guess) == understood(tool, usual)


def test_what_would_change_the_meaning_is_kept_or_refused():
    assert understood("act", CLICK | {"args": {"value": ""}})[1].args.value == ""
    assert understood("assert", {"predicate": element(role="textbox", value="")})[1].predicate.query.value == ""
    for tool, args in (
        ("look", {"limit": 1.5}),
        ("look", {"role": "button", "diff": True}),
        ("assert", {"predicate": element(query={"role": "link", "attrs": {"href": "/a"}})}),
    ):
        with pytest.raises(ReticleError):
            understood(tool, args)


def test_a_flow_of_reticles_is_found_in_its_projects_folder_and_may_hold_a_state(project):
    state = {"path": "count", "equals": {"hold": True}}
    flow = {"version": 1, "projectId": "shop-1a2b", "steps": [], "success": {"state": state | {"hold": True}}}
    for folder, name in (("shop-1a2b", "pay"), ("cart", "coupon")):
        (home := project / ".reticle/flows" / folder).mkdir(parents=True)
        (home / f"{name}.json").write_text(json.dumps(flow))
    settled, held = read_flow(Workspace(project), "pay")[0].success.predicates
    assert (settled.in_words(), held.equals) == ("settled {}", {"hold": True})
    with pytest.raises(ReticleError, match="no flow"):
        read_flow(Workspace(project), "coupon")


@pytest.mark.parametrize(
    ("name", "consent", "uncrawled"),
    [
        *((name, False, False) for name in ("Remove filters", "Remove all filters", "Clear search", "Save")),
        *((name, False, True) for name in ("Sign out", "Purchase", "Deleted items")),
        *((name, True, True) for name in ("Remove", "Pay now", "Delete filter", "Remove filter and delete rows")),
    ],
)
def test_the_crawl_skips_all_that_needs_consent_and_more(name, consent, uncrawled):
    assert (needs_consent(name), unsafe_to_crawl(name)) == (consent, uncrawled)


def test_a_date_is_split_as_the_field_shows_it_or_from_iso():
    segments = [
        Segment(1, "Month", "MM", most=12),
        Segment(2, "Day", "DD", most=28),
        Segment(3, "Year", "Y", most=9999),
    ]
    assert parts_for("12/31/2031", segments, "") == parts_for("2031-12-31", segments, "") == ["12", "31", "2031"]
    for wrong in ("31/12/2031", "12/31", "tomorrow"):
        with pytest.raises(ReticleError, match="Month, Day, Year"):
            parts_for(wrong, segments, "MM/DD/YYYY")


def test_a_long_hydration_error_keeps_its_component_and_its_difference():
    tree = "".join(f"{'  ' * depth}<Layout{depth}>\n" for depth in range(1, 120))
    error = f"Hydration failed\n- A branch\n{tree}{' ' * 240}<Stats>\n+{' ' * 242}client\n-{' ' * 242}server"
    short = gist(error, 500)
    assert short.startswith("Hydration failed") and short.endswith("<Stats>\n+  client\n-  server")
    assert gist("x" * 600, 500) == "x" * 500 + "…"
