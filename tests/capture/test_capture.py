"""Buffers, the request ledger and redaction, with no browser."""

import json
from itertools import accumulate

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reticle_cdp.capture.console import console_line
from reticle_cdp.capture.ledger import Ledger
from reticle_cdp.capture.recurrence import Recurrence
from reticle_cdp.capture.redact import Redactor
from reticle_cdp.capture.ring import Ring
from reticle_cdp.cdp.decoding import parse
from reticle_cdp.devtools import Network, Runtime
from reticle_cdp.dispatch.sizing import fit
from reticle_cdp.model.proof.events import Ending, Log, Request
from reticle_cdp.model.proof.records import CallSite, Record
from reticle_cdp.model.support.printing import clip

seeded = settings(max_examples=200)


@seeded
@given(st.permutations(range(1, 16)), st.lists(st.integers(1, 40), min_size=15, max_size=15), st.integers(0, 16))
def test_a_ring_gives_a_whole_window_or_says_that_it_cannot(order, sizes, cursor):
    ring = Ring(6, 100)
    for seq, size in zip(order, sizes, strict=True):
        ring.add(Record(seq=seq), size)
    whole = sorted(record.seq for record in ring.since(cursor)) == list(range(cursor + 1, 16))
    assert whole != ring.lost_since(cursor) and len(ring) <= 6 and len(ring) + ring.dropped == 15


def event(kind, **fields):
    return msgspec.convert({"timestamp": 0, "type": "Fetch", "executionContextId": 1} | fields, kind)


def begun(**fields):
    ledger, request = (
        Ledger(lambda: 2, lambda: 0),
        Request(seq=1, id="r", method="POST", url="http://localhost/save", **fields),
    )
    ledger.begin(request, "frame", "first load")
    return ledger, request


@pytest.mark.parametrize(
    ("status", "error", "ending", "ok"),
    [
        (204, "net::ERR_ABORTED", Ending.FINISHED, True),
        (None, "net::ERR_ABORTED", Ending.ABORTED, False),
        (200, "net::ERR_CONTENT_LENGTH_MISMATCH", Ending.FAILED, False),
        (None, "net::ERR_BLOCKED_BY_CLIENT", Ending.BLOCKED, False),
    ],
)
def test_how_a_failure_event_ends_a_request(status, error, ending, ok):
    ledger, request = begun(status=status)
    ledger.fail(event(Network.LoadingFailed, requestId="r", errorText=error))
    assert (request.ending, request.ok) == (ending, ok)


def test_a_reload_abandons_what_is_in_flight():
    ledger, request = begun()
    ledger.abandon_frame("frame", "second load")
    assert request.ending is Ending.ABANDONED and not request.open


def test_a_service_workers_relay_is_one_request_and_its_repeat_another():
    ledger, request = begun()
    for seq in (2, 3):
        ledger.begin(Request(seq=seq, id=str(seq), method="POST", url=request.url, via_service_worker=True), None, "")
    assert [found.seq for found in ledger.since(0)] == [1, 3]


def test_a_console_line_is_formatted_as_devtools_would():
    words = [{"type": "string", "value": text} for text in ("%c%s is 100%% low", "color: red", "stock")]
    preview = {"overflow": False, "properties": [{"name": "left", "type": "number", "value": "3"}]}
    line = console_line(
        event(
            Runtime.ConsoleAPICalled,
            type="warning",
            args=[*words, {"type": "object", "preview": {"type": "object", **preview}}],
        ),
        1,
    )
    assert (line.level, line.text) == ("warn", "stock is 100% low {left: 3}")


def test_half_an_emoji_is_replaced():
    assert parse(rb'{"text": "cut \ud83d, whole \ud83d\ude00"}') == {"text": "cut ?, whole 😀"}


@pytest.mark.parametrize(
    "text",
    [
        "https://ada:hunter2x@shop.example/",
        "/cb?a=1&Access_Token=hunter2x#top",
        "user=ada&user%5Bpassword%5D=hunter2x",
        '{"apiKey": "hunter2x"}',
        '{"secret":"a\\"hunter2x"}',
        '{"tokens": {"access": ["hunter2x"]}, "kept": 1}',
        '{"password":"hunter2x',
        json.dumps(json.dumps({"password": "hunter2x"})),
        "{API_KEY: 'hunter2x'}",
        "Authorization: Bearer hunter2x",
        "token: hunter2x",
        "Authorization: Token hunter2x",
        "Authorization: Basic dXNlcjpwYXNz",
        "password = hunter2x",
        '[["accept","*/*"],["x-api-key","hunter2x"]]',
        json.dumps('[["token", "hunter2x"]]'),
        "postgres://app:p@hunter2x@db/x",
        '--b\r\nContent-Disposition: form-data; name="password"\r\n\r\nhunter2x\r\n--b--',
        "/q?v=%7B%22token%22%3A%22hunter2x%22%7D",
    ],
)
def test_a_secret_in_text_is_masked_once(text):
    masked = Redactor().text(text)
    assert "hunter2x" not in masked and "[REDACTED]" in masked and Redactor().text(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Password: required",
        "Unexpected token '<'",
        'textbox "Password:" (ref=e3)\n- button "Log in"',
        '{"label":"Token:"}',
        "a@b.example",
        "Authorization: token required",
        "const token = getToken()",
        '{"missing":["password","email"]}',
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert Redactor().text(text) == text


def test_a_typed_password_is_masked_wherever_it_turns_up():
    redactor = Redactor()
    for secret in ("p@ss word!", "test"):
        redactor.remember(secret)
    masked = redactor.value(
        {"url": "/test?p=p%40ss+word%21", "text": 'a test of {"p":"test"}', "tokens": 3, "value": "test"}
    )
    assert masked == {
        "url": "/test?p=[REDACTED]",
        "text": 'a test of {"p":"[REDACTED]"}',
        "tokens": 3,
        "value": "[REDACTED]",
    }


@seeded
@given(st.integers(1, 400), st.integers(1, 3000), st.booleans())
def test_a_result_is_cut_to_its_budget_and_says_so(count, length, nested):
    rows = [{"text": "é" * length}] * count
    result = fit({"verified": "no", "rows": {"inner": rows} if nested else rows})
    size = len(json.dumps(result, ensure_ascii=False, separators=(",", ":")).encode())
    assert size <= 20_000 and result["verified"] == "no"
    assert ("truncated" in result) == (result["rows"] != ({"inner": rows} if nested else rows))


def test_keys_and_pairs_are_masked_too():
    redactor, jwt = Redactor(), "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTY3ODkwIn0.abcdefghijk"
    for secret in ("hunter2x", "value"):
        redactor.remember(secret)
    masked = redactor.value({"value": {"hunter2x": 1, jwt: 2}, "tokens": {jwt: 3}, "map": [["token", "abc12345"]]})
    assert masked == {
        "value": {"[REDACTED]": 1, "[REDACTED] 1": 2},
        "tokens": {"[REDACTED]": 3},
        "map": [["token", "[REDACTED]"]],
    }


@pytest.mark.parametrize("kept", range(4, 22))
def test_what_a_cut_leaves_of_a_secret_is_masked(kept):
    redactor, secret, lead = Redactor(), "Loading-4nd-3-horses!", "x" * 150 + " "
    redactor.remember(secret)
    assert redactor.text(clip(lead + secret + " more", len(lead) + kept) + ".") == lead + "[REDACTED]…."
    assert redactor.text(lead + '\n- status "Loading…"').endswith('"Loading…"')


@pytest.mark.parametrize(
    ("idle_gaps_ms", "gap_ms", "recurring"),
    [
        ([173, 27, 31, 64, 32, 0, 62], 200, True),
        ([55, 119, 14, 49, 5, 41, 59], 187, True),
        ([60] * 7, 400, False),
        ([1, 1, 3000, 1, 1], 1000, False),
        ([2] * 7, 5, False),
    ],
    ids=["jitter", "bursts", "poll that has stopped", "two bursts", "one burst"],
)
def test_an_untraced_error_is_the_backgrounds_only_if_it_keeps_a_beat(idle_gaps_ms, gap_ms, recurring):
    habits, stack = Recurrence(), (CallSite("app.js", 1, 1, "1"),)
    *idle, during = [
        Log(seq=0, level="error", text="poll", stack=stack, at=at / 1000)
        for at in accumulate([1000, *idle_gaps_ms, gap_ms])
    ]
    for log in idle:
        habits.observe(log, log.text, at=log.at, job=0, acting=False, last_input=0)
    assert habits.observe(during, during.text, at=during.at, job=1, acting=True, last_input=0) is recurring
