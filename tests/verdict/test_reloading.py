"""When the page after a reload says nothing of what was kept."""

import pytest
from msgspec.structs import replace

from reticle_cdp.model.proof.facts import Fact
from reticle_cdp.verdict.reloading import doubt_after_reload
from tests.support.claims import all_of, text
from tests.support.evidence import NO, YES, sent, window


@pytest.mark.parametrize(
    ("after", "requests", "doubt"),
    [(NO, [], None), (NO, [sent(status=500, method="GET")], "500"), (Fact(seen="only in hidden text"), [], "hidden")],
)
def test_an_absence(after, requests, doubt):
    claim = text("Milk", absent=True)
    (predicate, first), (_, second) = window(claim, after=NO), window(claim, *requests, after=after)
    found = doubt_after_reload(predicate, first, second, second)
    assert doubt in found if doubt else found is None


@pytest.mark.parametrize(("lost", "in_doubt"), [(["Saved"], True), (["Ada"], False), (["Saved", "Ada"], False)])
def test_a_notice_that_goes_beside_a_value_that_stays(lost, in_doubt):
    predicate, first = window(all_of(text("Saved"), text("Ada")))
    second = replace(first, after={key: NO if any(word in key for word in lost) else YES for key in first.after})
    assert bool(doubt_after_reload(predicate, first, second, second)) == in_doubt
