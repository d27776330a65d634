"""`style`, `box` and `attrs` of an element claim."""

import pytest

from reticle_cdp.model.errors import ReticleError
from reticle_cdp.model.wire import decode
from reticle_cdp.predicates import Predicate
from tests.support.claims import element

PAGE = """<style>button { color: #f00; width: 120px; font-size: 16px; background: #0000ff80; --gap: 4px }</style>
    <button data-rows=3>One</button><button style="color: oklch(0.452 0.313 264.05)">Two</button>
    <input type=password value=hunter2>"""
CASES = [
    ({"style": {"color": "hsl(0 100% 50%)", "backgroundColor": "rgb(0 0 255 / 50%)", "--gap": 4}}, "yes"),
    ({"style": {"color": "blue"}, "nth": 1}, "yes"),
    ({"style": {"color": "blue"}, "nth": 0}, "no"),
    ({"style": {"color": "red"}, "count": 2}, "no"),
    ({"style": {"font-size": {"$gte": 16}}, "box": {"width": 120}, "count": 2}, "yes"),
    ({"box": {"height": {"$lt": 5}}, "absent": True}, "yes"),
    ({"attrs": {"data-rows": {"$gt": 2}, "disabled": None}}, "yes"),
    ({"attrs": {"href": "*"}}, "no"),
    ({"style": {"colour": "red"}, "absent": True}, "unknown"),
    ({"css": "input", "attrs": {"value": "hunter2"}}, "unknown"),
]


def test_looks(reticle, site):
    reticle.navigate(url=site.page(PAGE))
    results = [reticle.assert_(predicate=element(**{"css": "button"} | fields)) for fields, _ in CASES]
    assert [result["verified"] for result in results] == [verdict for _, verdict in CASES]
    assert 'its color is "rgb(255, 0, 0)"' in results[2]["because"]


@pytest.mark.parametrize("fields", [{"box": {"left": 1}}, {"box": {"x": "1px"}}, {"style": {"top": {"$near": 1}}}])
def test_what_cannot_match_is_refused(fields):
    with pytest.raises(ReticleError):
        decode(element(css="a", **fields), Predicate)
