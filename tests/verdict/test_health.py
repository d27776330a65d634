"""A page that did not build, load or start gives no `yes`, and a healthy one is not blamed."""

import pytest

from reticle_cdp.model.page.actions import Dialog
from reticle_cdp.model.proof.events import Ending, Log, Route
from reticle_cdp.model.proof.facts import Fact
from reticle_cdp.model.proof.records import Attribution
from tests.support.claims import CLEAN, ONCE, SAVED, all_of, net, not_, text
from tests.support.evidence import (
    APP,
    GONE_MILK,
    MOVED,
    NO,
    OPEN,
    SHELL,
    SIGN_IN,
    THERE,
    YES,
    judge,
    page,
    read,
    sent,
    thrown,
)

GONE = sent(4, 404, APP + "/edit", method="GET", resource_type="Document")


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
        (SAVED, [read(resource_type="Document")], "unknown"),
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


def logged(text):
    return {"logs": (Log(seq=6, level="error", text=text),)}


@pytest.mark.parametrize(
    ("claim", "fields", "verified"),
    [
        (text("Milk", absent=True), thrown() | {"before": YES, "after": NO}, "unknown"),
        (not_(text("Milk")), logged("TypeError: l.map is not a function") | {"before": YES, "after": NO}, "unknown"),
        (text("Milk", absent=True), logged("Each child needs a key") | {"before": YES, "after": NO}, "yes"),
        (THERE, MOVED | logged("React Router caught the following error TypeError: x"), "unknown"),
        (THERE, MOVED | logged("Error: useAuth must be used within AuthProvider"), "unknown"),
        (all_of(THERE, SAVED), MOVED | logged("TypeError: x"), "yes"),
    ],
)
def test_a_crash_does_not_prove_an_absence_or_a_route(claim, fields, verified):
    assert judge(claim, **fields).verified == verified


@pytest.mark.parametrize(
    ("status", "words", "before", "verified"),
    [
        (404, "Nothing here", NO, "yes"),
        (404, "Edit", NO, "unknown"),
        (404, "Home", YES, "unknown"),
        (500, "Your orders", NO, "unknown"),
        (500, "Something went wrong", NO, "yes"),
    ],
)
def test_an_error_page_is_proved_only_by_its_own_words(status, words, before, verified):
    page = read(4, status, "/edit", resource_type="Document")
    loaded = {"load_failures": (page,), "document_began": page.seq + 1}
    assert judge(all_of(THERE, text(words)), page, before=before, **MOVED | loaded).verified == verified


def answering(body, **fields):
    return read(status=200, content_type="application/json", body=body, **fields)


@pytest.mark.parametrize(
    ("claim", "request_", "verified"),
    [
        (SAVED, answering('{"data": null, "errors": [{"message": "boom"}]}'), "unknown"),
        (SAVED, answering('{"data": {"a": 1}, "errors": [{"message": "boom"}]}'), "yes"),
        (SAVED, answering('{"success": false}'), "unknown"),
        (text("No such order"), answering('{"error": "No such order"}'), "yes"),
        (SAVED, answering('{"id": 1, "name": "job", "error": "timeout"}'), "yes"),
        (THERE, read(status=404), "unknown"),
        (all_of(THERE, SAVED), read(status=404), "yes"),
        (net("/api/list", method="GET"), read(status=404), "unknown"),
        (net("/api/list", method="GET", status=404), read(status=404), "yes"),
    ],
)
def test_a_read_that_was_refused_or_answered_an_error(claim, request_, verified):
    assert judge(claim, request_, **MOVED).verified == verified


@pytest.mark.parametrize(
    ("claim", "write", "verified"),
    [
        (SAVED, page("<h1>Sign in</h1><input type=password>", **SIGN_IN), "unknown"),
        (text("Sign in"), page("<h1>Sign in</h1><input type=password>", **SIGN_IN), "yes"),
        (SAVED, sent(hops=(301,), final_url=APP + "/api/save/"), "unknown"),
        (SAVED, sent(hops=(302,), final_url=APP + "/api/save"), "yes"),
        (SAVED, page(SHELL, request_type="application/json"), "unknown"),
        (SAVED, page("<p>Thanks</p>", request_type="application/json"), "yes"),
        (SAVED, sent(body='{"code": 500, "msg": "boom"}'), "unknown"),
        (text("Name is required"), page("<h1>New</h1><p>Name is required</p>", 422), "yes"),
        (text("New"), page("<h1>New</h1><p>Name is required</p>", 422), "unknown"),
    ],
)
def test_a_good_status_is_no_proof_that_a_write_was_done(claim, write, verified):
    assert judge(claim, write).verified == verified


@pytest.mark.parametrize(("record", "verified"), [(1, "yes"), (2, "unknown")])
def test_an_aborted_write_is_excused_only_for_its_own_record(record, verified):
    dropped = sent(status=None, ending=Ending.ABORTED, request_body='{"id": 1, "title": "a"}')
    assert judge(SAVED, dropped, sent(20, request_body=f'{{"id": {record}, "title": "ab"}}')).verified == verified


def test_a_records_number_in_a_url_is_matched_whole():
    verdicts = [
        judge(net("/api/todos/1"), sent(url=f"{APP}/api/todos/{rest}")).verified for rest in ("1", "1/done", "12")
    ]
    assert verdicts == ["yes", "yes", "no"]


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        (read(status=200), "proved"),
        (read(**OPEN), "window_closed_early"),
        (read(status=404), "evidence_incomplete"),
        (page("<input type=password>", resource_type="Document", **SIGN_IN), "evidence_incomplete"),
    ],
)
def test_an_absence_needs_a_page_that_has_its_data(request_, reason):
    assert judge(GONE_MILK, request_, before=YES, after=NO).reason == reason


@pytest.mark.parametrize(("before", "verified"), [(YES, "yes"), (NO, "unknown")])
def test_an_alert_spoils_an_absence_unless_it_names_what_was_removed(before, verified):
    alert = Dialog("alert", "Milk is gone", "dismiss")
    assert judge(all_of(ONCE, GONE_MILK), sent(), before=before, after=NO, dialogs=(alert,)).verified == verified


def test_a_route_is_not_reached_by_a_bounce_or_without_its_script():
    bounced = (Route(seq=5, url=APP + "/login?next=/orders"),)
    claims = [{"kind": "route", "contains": words} for words in ("/orders", "next=/orders", "/login")]
    assert [judge(claim, routes=bounced).verified for claim in claims] == ["unknown", "yes", "yes"]
    chunk = read(status=200, path="/chunk.js", resource_type="Script", content_type="text/html")
    assert judge(THERE, chunk, **MOVED).verified == "no"


def test_a_claim_lets_no_failure_through_that_it_did_not_mean():
    beacon = sent(status=500, resource_type="Ping")
    assert [judge(claim, beacon).verified for claim in (SAVED, net())] == ["yes", "no"]
    rejected, crashed = sent(status=422), sent(20, 500, APP + "/api/save/audit")
    assert [judge(net(ok=False), *writes).verified for writes in ([crashed], [rejected, crashed])] == ["yes", "no"]


def test_a_read_that_the_claim_names_is_not_met_by_a_refusal():
    named = net("/api/list", method="GET")
    verdicts = [judge(all_of(named, text(words)), read(status=404)).verified for words in ("Results", "No such list")]
    assert verdicts == ["unknown", "yes"]
