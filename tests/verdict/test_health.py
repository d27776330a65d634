"""A page that did not build, load or start gives no `yes`, and a healthy one is not blamed."""

import pytest

from reticle_cdp.model.proof.events import Ending, Log, Route
from reticle_cdp.model.proof.facts import Fact
from reticle_cdp.model.proof.records import Attribution, CallSite
from tests.support.claims import CLEAN, ONCE, SAVED, all_of, net, not_, text
from tests.support.evidence import APP, NO, OPEN, YES, judge, sent

THERE = {"kind": "route", "pathname": "/edit"}
MOVED = {"app_url": APP + "/edit", "routes": (Route(seq=5, url=APP + "/edit", previous=APP + "/"),)}
GONE = sent(4, 404, APP + "/edit", method="GET", resource_type="Document")


def thrown(text="TypeError: null", script=APP + "/main.js", **fields):
    return {"logs": (Log(seq=6, level="error", text=text, uncaught=True, stack=(CallSite(script, 0, 0),), **fields),)}


def read(seq=10, status=500, path="/api/list", **fields):
    return sent(seq, status, path if "//" in path else APP + path, method="GET", **fields)


@pytest.mark.parametrize("claim", [SAVED, CLEAN, ONCE, None])
def test_a_build_error_contradicts_any_claim(claim):
    judgement = judge(claim, sent(), build_error="Unexpected token (src/App.jsx:3)", outdated="The edit did not build.")
    assert judgement.verified == "no" and "src/App.jsx:3" in judgement.because


@pytest.mark.parametrize("after", [YES, NO])
def test_older_code_neither_proves_nor_refutes(after):
    judgement = judge(SAVED, after=after, outdated="The page runs the code from before src/App.jsx was saved.")
    assert judgement.verified == "unknown" and "src/App.jsx" in judgement.because


@pytest.mark.parametrize(
    ("claim", "fields", "verified"),
    [
        (THERE, {}, "yes"),
        (THERE, {"load_failures": (GONE,), "requests": (GONE,)}, "no"),
        (THERE, {"requests": (read(4, 404, "/edit?_rsc=1"),)}, "no"),
        (THERE, {"requests": (read(4, 401, "/api/me"),)}, "yes"),
        (THERE, thrown(), "no"),
        (not_(not_(THERE)), thrown(), "no"),
        (ONCE, thrown() | {"requests": (sent(),)}, "no"),
        (all_of(THERE, text("Error", absent=True)), thrown() | {"before": YES, "after": NO}, "no"),
        (all_of(THERE, SAVED), thrown(), "yes"),
        (all_of(THERE, {"kind": "console", "contains": "TypeError"}), thrown(), "yes"),
        (all_of(THERE, net("/edit", method="GET", status=404)), {"load_failures": (GONE,), "requests": (GONE,)}, "yes"),
        (THERE, thrown("AbortError: signal is aborted without reason"), "yes"),
        (THERE, thrown(script="https://ads.example/tag.js"), "yes"),
        (THERE, thrown(attribution=Attribution.BACKGROUND), "yes"),
    ],
)
def test_arriving_is_not_working(claim, fields, verified):
    assert judge(claim, **MOVED | fields).verified == verified


def test_a_page_that_failed_to_load_earlier_passes_only_what_it_shows():
    broken = {"since": 8, "load_failures": (read(1, 404, "/main.js", resource_type="Script"),)}
    assert [judge(claim, sent(), **broken).verified for claim in (ONCE, all_of(ONCE, SAVED))] == ["unknown", "yes"]
    theirs = read(1, 404, "https://ads.example/tag.js", resource_type="Script")
    assert judge(ONCE, sent(), since=8, load_failures=(theirs,)).verified == "yes"


@pytest.mark.parametrize(
    ("claim", "reads", "verified"),
    [
        (SAVED, [read()], "unknown"),
        (SAVED, [read(status=None, ending=Ending.FAILED)], "unknown"),
        (SAVED, [read(), read(20, 200)], "yes"),
        (SAVED, [read(), read(20, 200, "/api/other")], "unknown"),
        (SAVED, [read(), read(20, **OPEN)], "unknown"),
        (all_of(SAVED, net("/api/list", method="GET", status=500)), [read()], "yes"),
        (SAVED, [read(status=None, ending=Ending.ABORTED)], "yes"),
        (SAVED, [read(status=404)], "yes"),
        (SAVED, [read(path="https://maps.example/tile")], "yes"),
        (SAVED, [read(attribution=Attribution.DOUBTFUL)], "yes"),
        (None, [read()], "no-fault"),
    ],
)
def test_an_own_read_that_failed(claim, reads, verified):
    assert judge(claim, *reads).verified == verified


def test_a_wait_that_we_cut_short_blames_nobody():
    cut = {"cut_short": "We cut the wait to 55 s of the 90 s asked for"}
    judgement = judge(SAVED, after=NO, **cut)
    assert (judgement.reason, judgement.because) == ("window_closed_early", cut["cut_short"] + ".")
    assert judge(SAVED, sent(status=500), after=NO, **cut).verified == "no"


def test_a_claim_that_holds_while_the_action_still_works_is_not_proved():
    assert judge(SAVED, settled=False).reason == "unsettled"


def test_unchanged_is_proved_only_by_an_action_that_did_something():
    claim, three = {"kind": "state", "path": "n", "satisfies": {"property": "unchanged"}}, Fact(found=True, value=3)
    assert judge(claim, sent(), before=three, after=three).verified == "yes"
    assert judge(claim, before=three, after=three, page_changed=False).verified == "unknown"
    assert judge(all_of(claim, SAVED), before=three, after=three, page_changed=False).verified == "no-fault"
