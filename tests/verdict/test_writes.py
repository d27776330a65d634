"""What excuses or asserts a write's failure, and which requests count."""

import pytest
from msgspec.structs import replace

from reticle_cdp.claims.containing import contains
from reticle_cdp.claims.requests import is_ignored, is_unread, picked_by
from reticle_cdp.model.proof.events import Ending
from reticle_cdp.model.proof.evidence import Evidence, ProjectConfig
from reticle_cdp.predicates.net import NetClaim
from reticle_cdp.protocols import call_of, reply_to
from reticle_cdp.protocols.sameness import header_marks
from reticle_cdp.verdict.writes import write_objections
from tests.protocols.making import NOW, action, answered, events, sent
from tests.protocols.test_calls import FORM, MUTATION, QUERY, persisted, rpc

APP = Evidence(app_url="http://app.test/", acted=True, config=ProjectConfig(ignore_requests=("/stats",)))
MISS = {"errors": [{"message": "PersistedQueryNotFound"}]}


def kinds(*requests, claim=None):
    writes = [request for request in requests if not request.known_read]
    return [finding.kind for finding in write_objections(writes, claim, replace(APP, requests=requests))]


@pytest.mark.parametrize(
    ("url", "named", "ignored"),
    [
        ("https://o1.ingest.sentry.io/api/1", None, True),
        ("https://o1.ingest.sentry.io/api/1", "sentry.io", False),
        ("https://notsentry.io/api/1", None, False),
        ("https://sentry.io.app.test/api/1", None, False),
        ("/api/domains/sentry.io", None, False),
        ("https://www.facebook.com/tr?id=1", None, True),
        ("https://www.facebook.com/translate", None, False),
        ("https://www.google-analytics.com/g?page=/api/save", "/api/save", True),
        ("/__nextjs_original-stack-frames", "/", True),
        ("/files/__nextjs", None, False),
        ("/files/a.hot-update.js", None, False),
        ("/api/stats", None, True),
        ("/api/stats", "/api/stats", False),
    ],
)
def test_which_requests_are_ignored(url, named, ignored):
    request = sent(path=url)
    assert is_ignored(request, APP, NetClaim(url_contains=named)) == ignored
    assert bool(picked_by("POST", named, 0, replace(APP, requests=(request,)))) != ignored


def test_only_the_same_request_makes_a_failure_good():
    def then(first, second):
        return kinds(answered({}, status=503, to=first), answered({}, to=second))

    assert then(sent(rpc(id=1)), sent(rpc(id=2))) == []
    assert then(sent({"id": 1}), sent({"id": 2})) == ["ui-advanced-request-failed"]
    assert then(action(name="empty"), action(name="load")) == ["ui-advanced-request-failed"]


@pytest.mark.parametrize(
    ("status", "first", "second", "excused"),
    [
        (500, sent({"token": "a", "do": "revoke"}), sent({"token": "b", "do": "revoke"}), False),
        (401, sent({"token": "a", "do": "revoke"}), sent({"token": "b", "do": "revoke"}), True),
        (500, sent({"csrfToken": "a", "n": 1}), sent({"csrfToken": "b", "n": 1}), True),
        (500, sent({"timestamp": NOW - 9000, "dose": 5}), sent({"timestamp": NOW - 900, "dose": 5}), False),
        (500, sent({"timestamp": NOW, "dose": 5}), sent({"timestamp": NOW + 1, "dose": 5}), True),
        (500, sent(path="/a?token=a"), sent(path="/a?token=b"), False),
        *(
            (500, *(sent({}, header_marks=header_marks({name: value})) for value in "12"), excused)
            for name, excused in {"hx-trigger": False, "x-request-id": True, "x-retry-count": True}.items()
        ),
    ],
)
def test_a_success_that_may_be_another_records_leaves_the_failure_in_doubt(status, first, second, excused):
    found = kinds(answered({}, status=status, to=first), answered({}, to=second))
    assert found == ([] if excused else ["ui-advanced-unsignalled"])


UUIDS = ("6f1c2a90-1111-4222-8333-0123456789ab", "0b7e55d1-4444-4555-9666-ba9876543210")
TAILS = tuple(one[-8:] for one in UUIDS)


@pytest.mark.parametrize(
    ("ids", "draws", "status", "doubled"),
    [
        (UUIDS, TAILS, 200, True),
        (UUIDS, (16, 16), 200, True),
        (UUIDS, ("00000000", "11111111"), 201, False),
        (("V1StGXR8_Z5jdHi6B-myT", "ku-qLNv1wDmIS5_EcT3j7"), (21, 21), 200, True),
        ((NOW * 1000, NOW * 1000 + 3), (), 200, True),
        ((f"tmp-{NOW}000", f"tmp-{NOW}003"), (), 200, True),
        (((NOW - 900) * 1000, (NOW - 800) * 1000), (), 200, False),
        (("k3j9x0a2q", "p8d7f6g5h"), (), 201, True),
        (("k3j9x0a2q", "p8d7f6g5h"), (), 200, False),
        ((1, 2), TAILS, 201, False),
    ],
)
def test_a_double_submit_under_ids_that_the_page_made_up(ids, draws, status, doubled):
    def found(make, claim=None):
        writes = [answered({}, status=status, to=make(one)) for one in ids]
        return [one.kind for one in write_objections(writes, claim, replace(APP, draws=draws))]

    assert found(lambda one: sent({"id": one, "title": "Milk"})) == ["duplicate-request"] * doubled
    assert found(lambda one: sent({"id": one, "title": "Milk"}), NetClaim(count=2)) == []
    assert found(lambda one: sent({"id": one, "title": f"Item {one}"})) == []
    assert found(lambda one: sent({"id": one})) == []
    if status == 200:
        assert found(lambda one: sent({"title": "Milk"}, f"/a/{one}", method="PUT")) == ["duplicate-request"] * doubled


def test_only_its_own_operation_makes_an_aborted_write_good():
    def then(method):
        return kinds(sent({"text": "a"}, ending=Ending.ABORTED), answered({}, to=sent({"text": "ab"}, method=method)))

    assert (then("POST"), then("PATCH")) == ([], ["ui-advanced-unsignalled"])


def test_a_hash_miss_is_judged_by_what_follows():
    def then(document, reply, **fields):
        miss = answered(MISS, to=sent(persisted(document)))
        return kinds(miss, answered(reply, to=sent(persisted(document, query=document), **fields)))

    assert then(MUTATION, {"data": 1}) == then(QUERY, None, known_read=True) == []
    assert then(MUTATION, {"errors": ["x"]}) == ["partial-failure-in-ok-response"]
    assert kinds(answered(MISS, to=sent(persisted()))) == ["partial-failure-in-ok-response"]


def test_a_write_that_is_still_streaming_is_judged_on_what_has_come():
    healthy, broken = (answered(events(one), "text/event-stream", ending=None) for one in (1, {"error": "x"}))
    assert healthy.open and not is_unread(healthy) and kinds(healthy) == []
    assert kinds(broken) == ["partial-failure-in-ok-response"]
    assert is_unread(replace(healthy, ending=Ending.ABANDONED))


def test_each_failure_of_a_batch_must_be_asserted():
    reply = answered([{"error": "Too long"}, {"error": "Disk full"}])
    assert kinds(reply, claim=NetClaim(body_matches={"error": "Too long"})) == ["partial-failure-in-ok-response"]
    assert kinds(reply, claim=NetClaim(body_matches={"0.error": "Too long", "1.error": "Disk full"})) == []


def test_a_count_of_requests_does_not_declare_a_repeat_inside_a_batch():
    batch = answered([], to=sent([rpc(id=1), rpc(id=2)]))
    assert kinds(batch, claim=NetClaim(count=1)) == ["duplicate-request"]
    assert kinds(batch, claim=NetClaim(repeatable=True)) == []


@pytest.mark.parametrize(
    ("body", "needle", "found"),
    [
        ('{"shippedAt": null}', "shipped", False),
        ('{"unshipped": 1}', 'shipped":1', False),
        ('{"shippedAt": 1, "state": "unshipped"}', "shipped", True),
        ('{"shipped": true}', "shipped", True),
        ('{"shipped": true}', '"shipped":true', True),
        ('{"shipped": true}', '"shipped": tr', True),
        ('{"a": "Gr\\u00fc\\u00dfe"}', "Grüße", True),
        ('{"a": "Gr\\u00fc\\u00dfe"}', "Gr\\u00fc", True),
        ('{"a": "say \\"hi\\": now"}', 'say "h', True),
        ("shippedAt is text here", "shipped", True),
    ],
)
def test_a_reply_matches_raw_or_decoded_but_not_by_part_of_a_key(body, needle, found):
    assert contains(needle, body, "application/json", reply_to(answered(body)).views) == found


@pytest.mark.parametrize(("needle", "found"), [("shipped", False), ("note=a b", True), ("a+b", True), ("é", True)])
def test_so_does_a_form(needle, found):
    body = "shippedAt=&note=a+b%C3%A9"
    assert contains(needle, body, FORM, call_of(sent(body, kind=FORM)).views) == found
