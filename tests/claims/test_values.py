"""Matchers, paths, numbers, and what the predicate decoder refuses."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reticle_cdp.claims.amounts import amounts_in
from reticle_cdp.claims.values import MISSING, Text, at_path, matches
from reticle_cdp.model.errors import ReticleError
from reticle_cdp.model.wire import decode
from reticle_cdp.predicates import Predicate
from tests.support.claims import SAVED, all_of, net


@pytest.mark.parametrize(
    ("actual", "expected", "fits"),
    [
        (1, 1.0, True),
        (1, True, False),
        ("1", 1, False),
        (Text("1"), 1, True),
        (Text("1"), "1", True),
        (None, None, True),
        (MISSING, None, False),
        (0, "*", True),
        (None, "*", False),
        (3, {"$gt": 2, "$lte": 3}, True),
        ("3", {"$gt": 2}, False),
        ([1, {"a": 2}], {"$contains": {"a": 2}}, True),
        ("milk", {"$contains": "il"}, True),
        ([1], {"$length": {"$gte": 2}}, False),
        (Text("[1,2]"), {"$length": 2}, True),
        ({"a": 1, "b": 2}, {"a": 1}, False),
        ({"a": 5}, {"a": {"$gt": 1}}, True),
    ],
)
def test_matching(actual, expected, fits):
    assert matches(actual, expected) is fits


@pytest.mark.parametrize(
    ("path", "value"), [("a.1.b", 2), ("a[1].b", 2), ("a.length", 2), ("x.y", 3), ("a.2", MISSING), ("a.0.b", MISSING)]
)
def test_paths(path, value):
    assert at_path({"a": [0, {"b": 2}], "x.y": 3}, path) == value


def numbers_in(written):
    return [amount.value for amount in amounts_in(written)]


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        ("$1,234.50", [1234.5]),
        ("1.234,50 €", [1234.5]),
        ("1\u202f234,5", [1234.5]),
        ("1,234", [1234]),
        ("0,125", [0.125]),
        ("12,5", [12.5]),
        ("1.234.567", [1234567]),
        ("-$5", [-5]),
        ("Total: \u22127.", [-7]),
        ("Order-7", [7]),
        ("SKU-7", [None]),
        ("CHF-5.00", [-5]),
        ("-CA$5.00", [-5]),
        ("-R$\u00a05,00", [-5]),
        ("€ 5,00-", [-5]),
        ("kr 5,-", [5]),
        ("a 5-day trial", [5]),
        ("($5.00)", [-5]),
        ("Pay now ($5.00)", [None]),
        ("Cart (5)", [5]),
        ("(5 items)", [5]),
        ("Total - $5", [None]),
        ("$1.2K", [None]),
        ("\u061c-\u0661\u066c\u0662\u0663\u0664\u066b\u0665", [-1234.5]),
        ("₹12,34,567.50", [1234567.5]),
        (".5", [0.5]),
        ("2 items, $30", [2, 30]),
        ("none", []),
    ],
)
def test_numbers_as_people_write_them(written, numbers):
    assert numbers_in(written) == numbers


@settings(max_examples=200)
@given(st.integers(-(10**11), 10**11))
def test_a_price_reads_back_in_either_convention(cents):
    english = f"{cents / 100:,.2f}"
    assert numbers_in(english) == numbers_in(english.translate(str.maketrans(",.", ".,"))) == [cents / 100]


@pytest.mark.parametrize(
    ("alias", "plain"),
    [
        ({"kind": "text", "value": "Saved"}, SAVED),
        ({"kind": "net", "method": "POST", "url": "/api/save"}, net()),
        ({"kind": "element", "by": "testid", "value": "a"}, {"kind": "element", "query": {"testid": "a"}}),
        ({"kind": "route", "path": "/a", "url": "b"}, {"kind": "route", "pathname": "/a", "contains": "b"}),
        ({"kind": "allOf", "predicates": '[{"kind": "text", "text": "Saved", "scope": null}]'}, all_of(SAVED)),
    ],
)
def test_aliases(alias, plain):
    assert decode(alias, Predicate) == decode(plain, Predicate)


@pytest.mark.parametrize(
    ("claim", "named"),
    [
        (all_of(net(stauts=200)), "stauts"),
        ({"kind": "network"}, "network"),
        (all_of(), "length"),
        (net(count=-1), "count"),
        (net(bodyMatches={"a": {"$regex": "x"}}), "$regex"),
        ({"kind": "element", "query": {}}, "at least one"),
        ({"kind": "text", "text": "a", "contains": "b"}, "twice"),
        ({"kind": "state", "path": "a", "satisfies": {"property": "oneOf"}}, "values"),
        ({"kind": "state", "path": "a", "satisfies": {"property": "matchesPattern", "pattern": "("}}, "pattern"),
        (
            {"kind": "state", "path": "a", "satisfies": {"property": "matchesPattern", "pattern": "(a{999}){999}"}},
            "repeats",
        ),
        (all_of(*[SAVED] * 101), "100"),
    ],
)
def test_a_bad_predicate_is_refused_by_name(claim, named):
    with pytest.raises(ReticleError) as refusal:
        decode(claim, Predicate)
    assert refusal.value.status == 400 and named in refusal.value.error
