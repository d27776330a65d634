"""A claim matches what the app meant, however the wire spells it, and never half of a number."""

from urllib.parse import urlencode

import pytest

from reticle_cdp.claims.containing import contains, in_url
from reticle_cdp.model.proof.facts import Fact
from tests.support.claims import SAVED
from tests.support.evidence import APP, judge, sent


@pytest.mark.parametrize(
    ("needle", "url", "found"),
    [
        ("/orders/1", "/orders/12", False),
        ("/orders/1", "/orders/1/edit", True),
        ("/orders/1", "/orders/1.json", True),
        ("page=1", "/s?page=10", False),
        ("page=1", "/s?page=1&size=10", True),
        ("ORD-20", "/orders/ORD-2026", True),
        ("q=red shoes", "/s?q=red+shoes", True),
        ("q=red shoes", "/s?q=red%20shoes", True),
        ("a b", "/a+b", False),
    ],
)
def test_in_a_url(needle, url, found):
    assert in_url(needle, url) is found


@pytest.mark.parametrize(("quantity", "found"), [(1, True), (10, False), (1.5, False)])
def test_a_number_in_a_body(quantity, found):
    assert contains('"qty":1', f'{{"qty":{quantity}}}', "application/json", ({"qty": quantity},)) is found


@pytest.mark.parametrize(
    ("wanted", "verified"),
    [
        ({"user.name": "Al", "ids.length": 2, "ids.1": 8, "rows.0.qty": 3}, "yes"),
        ({"user[name]": "Al"}, "yes"),
        ({"ids.length": 3}, "no"),
    ],
)
def test_bracketed_form_fields(wanted, verified):
    form = urlencode([("user", ""), ("user[name]", "Al"), ("ids[]", 7), ("ids[]", 8), ("rows[0][qty]", 3)])
    write = sent(request_body=form, request_type="application/x-www-form-urlencoded")
    assert judge({"kind": "net", "requestBodyMatches": wanted}, write).verified == verified


@pytest.mark.parametrize(("area", "verified"), [("cookies", "yes"), ("local", "no")])
def test_a_percent_encoded_value(area, verified):
    claim = {"kind": "storage", "area": area, "key": "em", "equals": "a@b.c"}
    assert judge(claim, before=Fact(), after=Fact(found=True, value="a%40b.c")).verified == verified


def test_a_read_whose_data_is_its_complaint():
    body = '{"success": false, "data": "Permission denied"}'
    read = sent(url=APP + "/ajax", method="GET", resource_type="XHR", content_type="application/json", body=body)
    assert judge(SAVED, read).verified == "unknown"
