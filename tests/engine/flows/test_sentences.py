import pytest

from reticle_cdp.engine.flows.sentences import as_sentence
from reticle_cdp.model.wire import decode
from reticle_cdp.predicates import Predicate

from .making import PROOF, SAVED

ROW = {"role": "button", "name": "Go", "scope": {"role": "row", "text": "Fig"}}


@pytest.mark.parametrize(
    ("claim", "sentence"),
    [
        (PROOF, 'One POST request to "/api/save" with status 200 is sent, and the page shows "Saved".'),
        ({"kind": "console", "level": "error", "absent": True}, "No error message is logged in the console."),
        ({"kind": "element", "query": ROW}, 'The button named "Go" in the row with text "Fig" is visible.'),
        ({"kind": "net", "count": {"$gte": 2}}, "At least 2 requests are sent."),
        ({"kind": "not", "predicate": SAVED}, 'It is not so that the page shows "Saved".'),
        ({"kind": "route", "pathname": "/a"}, 'The page goes to "/a".'),
        ({"kind": "audit", "widths": [320]}, "The audit check holds with widths (320)."),
    ],
)
def test_a_claim_reads_as_a_sentence(claim, sentence):
    assert as_sentence(decode(claim, Predicate)) == sentence


def test_an_expected_secret_is_not_said():
    assert "hunter" not in as_sentence(
        decode({"kind": "storage", "area": "cookies", "key": "a", "equals": "hunter"}, Predicate)
    )
