"""What later work does to a pass."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reticle_cdp.model.proof.events import Route
from reticle_cdp.model.proof.records import Attribution
from reticle_cdp.verdict.decide import decide
from reticle_cdp.verdict.revision import Sequel, judge_again
from tests.support.claims import ONCE, SAVED
from tests.support.evidence import APP, OPEN, sent, window

BEAT = APP + "/api/beat"


def again(claim, *late, judged=None, **fields):
    judged = judged or sent()
    return judge_again(*window(claim, judged), Sequel(requests=late, **fields))[0].verified


def untraced(seq=20, status=500, attribution=Attribution.UNTRACED, **fields):
    return sent(seq, status, APP + "/api/sync", attribution=attribution, **fields)


@pytest.mark.parametrize(
    ("late", "fields", "verified"),
    [
        (untraced(), {}, "no"),
        (untraced(attribution=Attribution.UNLABELLED), {}, "no"),
        (untraced(attribution=Attribution.DOUBTFUL), {}, "unknown"),
        (untraced(attribution=Attribution.BACKGROUND), {}, "yes"),
        (untraced(), {"next_input": 15}, "yes"),
        (untraced(attribution=Attribution.ACTION), {"next_input": 15, "traced": frozenset({20})}, "no"),
        (untraced(status=200), {}, "yes"),
        (untraced(method="GET"), {"traced": frozenset({20})}, "yes"),
        (untraced(**OPEN), {}, "yes"),
        (untraced(**OPEN), {"final": True}, "unknown"),
        (untraced(status=200), {"writes_lost": True}, "unknown"),
    ],
)
def test_any_own_write_with_no_input_in_between_is_judged(late, fields, verified):
    assert again(SAVED, late, **fields) == verified


def test_a_late_repeat_is_a_duplicate():
    assert [again(claim, sent(20, at=3)) for claim in (ONCE, SAVED)] == ["no", "unknown"]


def test_a_late_failure_that_was_made_good_stands_with_its_retry():
    assert again(SAVED, untraced(), untraced(30, 200, at=2)) == "yes"


def test_a_heartbeat_is_no_double_submit():
    assert again(SAVED, sent(20, url=BEAT, at=3), sent(30, url=BEAT, at=6)) == "yes"
    assert again(SAVED, sent(20, url=BEAT), sent(30, url=BEAT), skips=(25,)) == "yes"
    assert again(SAVED, sent(20, url=BEAT), sent(30, url=BEAT)) == "unknown"
    assert again(SAVED, sent(20, url=BEAT, at=3), sent(30, 500, url=BEAT, at=6)) == "no"


@pytest.mark.parametrize(
    ("answered", "repeated", "verified"),
    [(3.6, 3.61, "unknown"), (3.6, 3.59, "unknown"), (3.6, 4, "yes"), (9, 4, "yes"), (28, 28.01, "yes")],
    ids=["on the reply", "on its headers", "after a pause", "before the reply", "a long poll"],
)
def test_a_slow_reply_is_no_pause_between_beats(answered, repeated, verified):
    assert again(SAVED, sent(20, url=BEAT, at=3, ended_at=answered), sent(30, url=BEAT, at=repeated)) == verified


def test_a_request_that_was_still_open_is_judged_once_it_ends():
    stream = {"content_type": "text/event-stream"}
    working = sent(ending=None, body="data: one\n\n", **stream)
    assert decide(*window(SAVED, working)).verified == "yes"
    assert (
        again(SAVED, sent(body='event: error\ndata: {"error":1}\n\n', **stream), judged=working, next_input=11) == "no"
    )


@settings(max_examples=200)
@given(st.lists(st.sampled_from([200, 422, 500]), max_size=4), st.sampled_from([SAVED, ONCE]))
def test_distinct_writes_get_the_same_verdict_early_or_late(statuses, claim):
    late = [sent(20 + 10 * n, status, f"{APP}/api/w{n}") for n, status in enumerate(statuses)]
    assert again(claim, *late) == decide(*window(claim, sent(), *late)).verified


@pytest.mark.parametrize(("at", "verified"), [(3.1, "no"), (9, "yes")])
def test_a_redirect_that_a_slow_read_brings_takes_back_a_route(at, verified):
    me, there = {"url": APP + "/me", "method": "GET"}, Route(seq=5, url=APP + "/orders")
    first = window({"kind": "route", "pathname": "/orders"}, sent(**me | OPEN), routes=(there,))
    sequel = Sequel(requests=(sent(ended_at=3, **me),), routes=(there, Route(seq=30, at=at, url=APP + "/login")))
    assert judge_again(*first, sequel)[0].verified == verified
