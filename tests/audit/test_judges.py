"""The pure side of the audit."""

import random
import re

import pytest

from reticle_cdp.audit.console_error import console_errors
from reticle_cdp.audit.debris import Debris
from reticle_cdp.audit.failed_request import failed_requests
from reticle_cdp.audit.report import MOST_BYTES, joined, listed
from reticle_cdp.audit.sighting import Fault
from reticle_cdp.audit.stuck_loading import Unfinished
from reticle_cdp.audit.unreadable import Unreadable, contrast
from reticle_cdp.model.proof.events import Ending, Log
from reticle_cdp.model.proof.evidence import Evidence
from reticle_cdp.model.proof.findings import FindingKind as Kind
from reticle_cdp.model.proof.records import CallSite, Cause
from tests.support.evidence import APP, sent

WHITE, BLACK = (255, 255, 255, 1), (0, 0, 0, 1)


def is_debris(text, **facts):
    found = re.search(r"undefined|NaN|\[object \w+\]|Invalid [Dd]ate", text)
    return bool(Debris(word=found[0], before=text[: found.start()], after=text[found.end() :], **facts).fault())


@pytest.mark.parametrize(
    "text",
    ["undefined", "Welcome back, undefined!", "You have NaN items", "NaN%", "NaN/NaN/NaN", "NaNpx", "Adaundefined",
     "Your total is NaN", "Due Invalid Date", "[object Promise]", "undefined undefined", "By undefined on Friday"],
)  # fmt: skip
def test_a_value_is_debris(text):
    assert is_debris(text)


@pytest.mark.parametrize(
    "text",
    ["The result is undefined.", "It returns undefined", "undefined behaviour", "NaN stands for not a number", "isNaN",
     "NaNoWriMo", 'It prints "[object Object]"', "Invalid date", "Invalid Date format", "string | undefined",
     "An undefined variable", "NaNs"],
)  # fmt: skip
def test_a_word_in_a_sentence_is_not(text):
    assert not is_debris(text)


def test_a_documented_default_is_not_debris():
    assert is_debris("undefined", column="Owner") and not is_debris("undefined", column="Default")


def unreadable(ink, *layers, fade=1):
    return Unreadable(text="a", ink=ink, fade=fade, layers=list(layers), is_disabled=False, has_effects=False).fault()


def test_contrast_is_against_all_the_layers():
    assert contrast(WHITE, BLACK) == pytest.approx(21)
    assert "1.00: #ffffff on #ffffff" in unreadable(WHITE, [WHITE])
    assert unreadable(WHITE, [(0, 0, 0, 0.05)], [WHITE]) and not unreadable(WHITE, [(0, 0, 0, 0.6)], [WHITE])
    assert not unreadable(WHITE, [WHITE, BLACK])
    assert unreadable(BLACK, [WHITE], fade=0.1) and not unreadable((115, 135, 156, 1), [WHITE], fade=0.3)


def test_only_a_timer_that_a_person_would_wait_for_may_end_a_wait():
    assert Unfinished(timeouts=[5000]).may_end_a_wait and Unfinished(intervals=[2000]).may_end_a_wait
    assert not Unfinished(timeouts=[300_000], intervals=[30_000]).may_end_a_wait


def read(status, path="/api/me", **fields):
    return sent(status=status, url=path if "://" in path else APP + path, method="GET", **fields)


@pytest.mark.parametrize(
    ("requests", "count"),
    [
        ([read(500)], 1),
        ([read(None, ending=Ending.FAILED)], 1),
        ([read(404, f"/api/rows/{row}") for row in range(9)], 1),
        ([read(403, cause=Cause(job=1, caused=True))], 1),
        ([read(401)], 0),
        ([read(404, "/favicon.ico")], 0),
        ([read(500, "https://ads.example.com/a")], 0),
        ([read(None, ending=Ending.ABORTED)], 0),
        ([read(500, mocked=True)], 0),
        ([read(500), read(200, seq=20)], 0),
    ],
)
def test_failed_requests(requests, count):
    assert len(joined(failed_requests(Evidence(app_url=APP, requests=tuple(requests))))) == count


@pytest.mark.parametrize(
    ("text", "script", "count"),
    [
        ("Boom", APP + "/app.js", 1),
        ("Boom", "webpack-internal:///./app.js", 1),
        ("Boom", "", 1),
        ("Boom", "https://ads.example.com/a.js", 0),
        ("Boom", "chrome-extension://abc/a.js", 0),
        ("Request failed with status code 401", APP + "/app.js", 0),
    ],
)
def test_console_errors(text, script, count):
    logs = tuple(Log(seq=seq, level="error", text=text, stack=(CallSite(script, 0, 0),)) for seq in (1, 2))
    assert len(joined(console_errors(Evidence(app_url=APP, logs=logs, requests=(read(401),))))) == count


def test_a_fault_is_counted_once_across_widths():
    faults = [Fault(Kind.UNNAMED, "a", count=count, width=width) for width in (375, 768) for count in (2, 3)]
    assert [(one.desc, one.width) for one in joined(faults, [375, 768])] == [("a (5 times)", None)]
    assert [(one.desc, one.width) for one in joined(faults, [375, 768, 1280])] == [("a (5 times, also at 768)", 375)]


def test_a_long_list_is_cut_and_keeps_each_kind():
    chance = random.Random(0)
    for _ in range(20):
        faults = [Fault(chance.choice(list(Kind)), "é" * chance.randint(1, 40), number) for number in range(300)]
        shown = listed(joined(faults))
        assert sum(len(one.desc.encode()) for one in shown) < MOST_BYTES
        assert {one.kind for one in shown} == {one.kind for one in faults}


@pytest.mark.parametrize(
    ("before", "after", "quoted"),
    [
        ("Your token: Zq9x7Kw2secr, valid until ", "", "undefined"),
        ("Signed in with Zq9x7Kw2secr, which is good until ", "", "which is good until undefined"),
        ("Owner: ", " (has signed in with Zq9x7Kw2secr)", "Owner: undefined (has signed in with"),
    ],
)
def test_the_words_around_debris_hold_no_part_of_a_secret(before, after, quoted):
    said = Debris(what="<p>", word="undefined", before=before, after=after).fault()
    assert said.endswith(f'{quoted}"') and "secr" not in said and "Zq9x" not in said
