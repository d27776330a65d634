"""What everyday routes, replies and values look like is neither passed on a guess nor blamed."""

import pytest

from reticle_cdp.model.proof.events import Ending, Route
from reticle_cdp.model.proof.facts import Fact
from reticle_cdp.model.proof.records import Attribution, Cause
from tests.support.claims import CLEAN, ONCE, SAVED, all_of, net, text
from tests.support.evidence import (
    APP,
    GONE_MILK,
    MOVED,
    NO,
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


@pytest.mark.parametrize(
    ("claim", "requests", "spoke_first", "verified"),
    [
        (SAVED, [], True, "unknown"),
        (SAVED, [], False, "yes"),
        (SAVED, [sent()], True, "yes"),
        (text("Something went wrong"), [], True, "yes"),
        (all_of(SAVED, {"kind": "console", "contains": "TypeError"}), [], True, "yes"),
    ],
)
def test_a_handler_that_throws_may_not_have_got_as_far_as_its_write(claim, requests, spoke_first, verified):
    assert judge(claim, *requests, threw_after_change=spoke_first, **thrown()).verified == verified


@pytest.mark.parametrize(
    ("previous", "url", "pathname", "verified"),
    [
        ("/", "/#/orders?page=2", "/orders", "yes"),
        ("/app.html#!/", "/app.html#!/orders", "/orders", "yes"),
        ("/#/cart", "/#/", "/", "yes"),
        ("/#/cart", "/#/login", "/", "unknown"),
        ("/#/cart", "/#/login", "/orders", "no"),
        ("/", "/app.html#/home", "/app.html", "yes"),
        ("/", "/help#orders", "/orders", "no"),
    ],
)
def test_a_hash_routers_path_is_a_pathname(previous, url, pathname, verified):
    routes = (Route(seq=5, url=APP + url, previous=APP + previous),)
    assert judge({"kind": "route", "pathname": pathname}, routes=routes).verified == verified


@pytest.mark.parametrize(
    ("by", "met_after_ms", "requests", "verified"),
    [
        ("scheduled", 200, [], "unknown"),
        ("scheduled", 200, [sent()], "yes"),
        ("older", 200, [], "yes"),
        ("older", 1500, [], "unknown"),
        ("action", 1500, [], "yes"),
    ],
)
def test_older_work_does_not_meet_a_claim_for_the_action(by, met_after_ms, requests, verified):
    during = [NO, Fact(found=True, value=1, by=by)]
    assert judge(all_of(SAVED, CLEAN), *requests, during=during, met_after_ms=met_after_ms).verified == verified


@pytest.mark.parametrize(
    ("status", "body", "words", "verified"),
    [
        (400, '{"email": ["Enter a valid address."]}', "Enter a valid address.", "yes"),
        (422, '{"email": ["has already been taken"]}', "Email has already been taken", "yes"),
        (400, '{"error": "invalid_grant", "error_description": "Bad credentials"}', "Bad credentials", "yes"),
        (400, "Name is required", "Name is required", "yes"),
        (409, '{"id": 1, "title": "Milk", "tags": ["Dairy"]}', "Dairy", "unknown"),
        (409, '{"title": "Whole milk"}', "Whole milk", "unknown"),
        (422, '{"error": "Invalid status", "allowed": ["Draft", "Paid in full"]}', "Paid in full", "unknown"),
        (400, '{"error": "Bad input", "details": [{"message": "Invalid email"}]}', "Invalid email", "yes"),
    ],
)
def test_a_rejection_is_asserted_by_its_message_wherever_the_reply_keeps_it(status, body, words, verified):
    assert judge(text(words), sent(status=status, body=body)).verified == verified


@pytest.mark.parametrize(
    ("body", "verified"),
    [
        ('{"error": {}}', "unknown"),
        ('{"name": "CastError", "message": "Cast to ObjectId"}', "unknown"),
        ('{"serverError": "Oops"}', "unknown"),
        ('{"status": 0, "message": "Could not save"}', "unknown"),
        ('{"status": "unauthorized"}', "unknown"),
        ('[{"message": "Gone"}, 404]', "unknown"),
        ('{"total": 120, "success": 118, "errors": 2}', "unknown"),
        ('{"success": true, "errors": [{"line": 3}]}', "unknown"),
        ('{"error": 1, "message": "Oops"}', "no"),
        ('{"success": false, "errors": 2, "total": 2}', "no"),
        ('{"message": "Imported with no error", "showErrors": true, "errors": {}}', "yes"),
        ('{"ok": true, "error": {}}', "yes"),
    ],
)
def test_what_only_looks_like_a_failure_is_neither_passed_nor_blamed(body, verified):
    assert judge(SAVED, sent(body=body)).verified == verified


@pytest.mark.parametrize(
    ("previous", "url", "words", "verified"),
    [
        ("/orders/new", "/orders/new?error=1", "/orders", "unknown"),
        ("/orders/new", "/orders", "/orders", "yes"),
        ("/orders", "/orders#", "/orders", "no-fault"),
        ("/orders", "/orders?q=boots", "boots", "yes"),
        ("/", "/#/login?redirect=%2Fdashboard", "dashboard", "unknown"),
    ],
)
def test_a_route_that_the_page_was_already_on_proves_nothing(previous, url, words, verified):
    routes = (Route(seq=5, url=APP + url, previous=APP + previous),)
    assert judge({"kind": "route", "contains": words}, routes=routes).verified == verified


@pytest.mark.parametrize(
    ("request_", "verified"),
    [
        (page(SHELL, method="GET"), "unknown"),
        (page(SHELL, method="GET", url=APP + "/index.html"), "yes"),
        (page("<!doctype html><h1>Orders</h1><script src=/htmx.js></script>", method="GET"), "yes"),
        (page("<input type=password>", method="GET", **SIGN_IN), "unknown"),
        (page("<input type=password>", url=APP + "/logout", **SIGN_IN), "yes"),
        (sent(10, 401, APP + "/auth/refresh", born=5), "yes"),
        (sent(10, 401, APP + "/auth/refresh"), "unknown"),
        (sent(10, 401, APP + "/checkout/session", born=5), "unknown"),
    ],
)
def test_a_page_in_place_of_data_and_a_visitor_who_is_signed_out(request_, verified):
    assert judge(SAVED, request_).verified == verified


@pytest.mark.parametrize(
    ("was", "now", "verified"), [([], ["a"], "yes"), (["a"], ["b"], "no"), ("1", "2", "unknown"), (1, "11", "no")]
)
def test_only_numbers_and_lists_increase(was, now, verified):
    claim = {"kind": "state", "path": "n", "satisfies": {"property": "increased"}}
    assert judge(claim, before=Fact(found=True, value=was), after=Fact(found=True, value=now)).verified == verified


MUTATION = {"request_body": '{"query": "mutation { a }"}'}
STREAM = {"content_type": "text/event-stream"}


@pytest.mark.parametrize(
    ("write", "verified"),
    [
        (sent(body='data: {"type": "error", "content": "Rate limit"}\n\ndata: [DONE]\n\n', **STREAM), "unknown"),
        (sent(body="data: Hello\n\ndata: [ERROR] quota\n\n", **STREAM), "unknown"),
        (sent(body='data: {"type": "error", "line": 3}\n\ndata: {"type": "total", "n": 1}\n\n', **STREAM), "yes"),
        (sent(body='{"data": {"pay": {"__typename": "CardError"}}}', **MUTATION), "unknown"),
        (sent(body='{"data": {"deleteTodo": false}}', **MUTATION), "unknown"),
        (sent(body='{"data": {"toggleTodo": false, "logout": null}}', **MUTATION), "yes"),
        (sent(body='{"matchedCount": 0}'), "unknown"),
        (sent(body='{"matchedCount": 0, "upsertedCount": 1}'), "yes"),
        (sent(url=APP + "/todos?id=eq.1", method="PATCH", body="[]"), "unknown"),
        (sent(url=APP + "/todos/1", method="DELETE", body="[]"), "yes"),
        (sent(url=APP + "/todos/undefined", method="DELETE"), "unknown"),
        (read(resource_type="EventSource"), "unknown"),
    ],
)
def test_work_that_came_to_nothing(write, verified):
    assert judge(SAVED, write).verified == verified


def test_a_rejection_in_the_apps_own_words_is_not_blamed():
    verdicts = [judge(text(words), sent(body='{"ok": false}')).verified for words in ("Invalid password", "No items")]
    assert verdicts == ["unknown", "no"]


def test_staying_on_a_route_holds_but_proves_nothing_by_itself():
    claims = [THERE, all_of(THERE, SAVED), all_of(THERE, ONCE), {"kind": "route", "contains": "/ed"}]
    verdicts = [judge(claim, sent(), app_url=APP + "/edit").verified for claim in claims]
    assert verdicts == ["no-fault", "yes", "yes", "no"]


def went(url, previous="/todos"):
    return {"app_url": APP + url, "routes": (Route(seq=5, url=APP + url, previous=APP + previous),)}


@pytest.mark.parametrize(
    ("requests", "fields", "verified"),
    [
        ([], went("/todos/1"), "unknown"),
        ([], went("/todos?filter=done"), "yes"),
        ([], went("/todos", "/todos/1/edit"), "yes"),
        ([], went("/#/active", "/#/"), "yes"),
        ([sent()], went("/todos", "/todos/1"), "yes"),
        ([sent()], went("/login"), "unknown"),
        ([sent()], went("/login", "/register"), "yes"),
        ([sent(url=APP + "/logout")], went("/login"), "yes"),
        ([sent()], went("/todos?error=Could+not+save"), "unknown"),
        ([sent(), read(20, 401)], {}, "unknown"),
        ([sent(url=APP + "/logout"), read(20, 401)], {}, "yes"),
    ],
)
def test_an_absence_is_not_proved_by_leaving(requests, fields, verified):
    assert judge(GONE_MILK, *requests, before=YES, after=NO, **fields).verified == verified


def test_a_routers_own_error_page_is_proved_only_by_its_words():
    verdicts = [judge(claim, error_heading="404", **MOVED).verified for claim in (THERE, all_of(THERE, text("404")))]
    assert verdicts == ["unknown", "yes"]


@pytest.mark.parametrize(
    ("words", "status", "acted", "verified"),
    [
        ("No orders yet", 500, False, "unknown"),
        ("Orders", 500, False, "yes"),
        ("No results", 400, True, "unknown"),
        ("No results", 404, True, "yes"),
    ],
)
def test_an_empty_state_over_a_read_that_went_wrong(words, status, acted, verified):
    assert judge(text(words), read(status=status), acted=acted, before=NO if acted else None).verified == verified


@pytest.mark.parametrize(
    ("method", "status", "later", "verified"),
    [
        ("PATCH", 200, '{"name": "Bo"}', "yes"),
        ("PATCH", 200, '{"email": "a"}', "unknown"),
        ("POST", 201, '{"name": "Ada"}', "yes"),
        ("POST", 201, '{"name": "Bo"}', "unknown"),
    ],
)
def test_an_aborted_write_is_not_excused_by_one_that_leaves_its_content_out(method, status, later, verified):
    dropped = sent(status=None, ending=Ending.ABORTED, method=method, request_body='{"name": "A"}')
    assert judge(SAVED, dropped, sent(20, status, method=method, request_body=later)).verified == verified


@pytest.mark.parametrize(("later", "verified"), [("abc", "unknown"), ("xyz", "no")])
def test_the_rejection_of_a_half_typed_value_is_not_blamed(later, verified):
    half = sent(request_body='{"u": "a"}', body='{"error": "Too short"}')
    assert judge(SAVED, half, sent(20, request_body=f'{{"u": "{later}"}}')).verified == verified


@pytest.mark.parametrize(
    ("claim", "verified"),
    [
        (net(bodyMatches={"total": {"$gt": 0}}), "yes"),
        (net(bodyMatches={"total": 19.9}), "yes"),
        (net(bodyMatches={"id": 7}), "no"),
        (net(bodyContains='"id": "7", "total"'), "yes"),
        (net(count=1), "unknown"),
        (net("/api/", count=1), "no"),
        ({"kind": "route", "pathname": "/about", "contains": "q=a%20b"}, "yes"),
    ],
)
def test_another_spelling_of_the_same_value_is_not_blamed(claim, verified):
    writes = sent(body='{"id":"7","total":"19.90"}'), sent(20, url=APP + "/api/save/7/confirm")
    assert judge(claim, *writes, **went("/about/?q=a+b")).verified == verified


@pytest.mark.parametrize(("chain", "takes", "verified"), [(0, 0.005, "unknown"), (7, 0.005, "yes"), (0, 0.5, "yes")])
def test_a_read_that_repeats_with_no_pause_is_no_poll(chain, takes, verified):
    loop = {"attribution": Attribution.RENEWING, "cause": Cause(1, chain)}
    reads = [read(10 + 2 * n, 200, at=n, ended_at=n + takes, **loop) for n in range(20)]
    assert judge(SAVED, *reads).verified == verified


def test_a_deleted_record_is_meant_to_be_missing():
    delete = sent(url=APP + "/api/list", method="DELETE")
    verdicts = [judge(GONE_MILK, delete, read(20, status), before=YES, after=NO).verified for status in (404, 400)]
    assert verdicts == ["yes", "unknown"]


def test_a_second_submit_of_the_cleared_form_is_a_duplicate():
    writes = sent(request_body='{"title": "Milk"}'), sent(20, request_body='{"title": ""}')
    assert judge(SAVED, *writes).contradictions[0].kind == "duplicate-request"


def test_a_failure_that_the_caller_staged_blames_only_a_page_that_hides_it():
    verdicts = [judge(text(words), sent(status=500, mocked=True)).verified for words in ("You are offline", "Saved")]
    assert verdicts == ["unknown", "no"]


@pytest.mark.parametrize(
    ("body", "verified"),
    [
        (r'"{\"success\": false}"', "unknown"),
        (r'{"d": "{\"error\": \"db down\"}"}', "unknown"),
        (r'{"id": 1, "body": "{\"error\": \"a note\"}"}', "yes"),
        ('{"result": {"error": "db down"}}', "unknown"),
        ('{"result": {"job": 1, "error": "timeout"}}', "yes"),
        ('[{"success": false, "order_id": null}]', "unknown"),
        ('{"code": 11000, "keyPattern": {"email": 1}}', "unknown"),
    ],
)
def test_a_failure_inside_one_wrapper(body, verified):
    assert judge(SAVED, sent(body=body)).verified == verified


@pytest.mark.parametrize(
    ("claim", "verified"),
    [
        ({"contains": "/orders/*/edit"}, "yes"),
        ({"pathname": "/orders/:id/edit"}, "yes"),
        ({"pathname": "/orders/:id"}, "no"),
        ({"contains": "**/orders/*"}, "yes"),
        ({"contains": "/orders/7/*edit"}, "no"),
        ({"contains": "/edit?page=1"}, "yes"),
        ({"contains": "page=2"}, "no"),
        ({"contains": "/"}, "no"),
    ],
)
def test_patterns_and_parts_of_an_address(claim, verified):
    assert judge({"kind": "route", **claim}, **went("/orders/7/edit?per_page=2&page=1")).verified == verified


@pytest.mark.parametrize(
    ("fields", "after", "verified"),
    [
        ({"satisfies": {"property": "changed"}}, Fact(found=True, value="NaN"), "unknown"),
        ({"equals": 0.3}, Fact(found=True, value=0.1 + 0.2), "yes"),
        ({"equals": None}, Fact(), "unknown"),
    ],
)
def test_values_that_javascript_makes(fields, after, verified):
    claim = {"kind": "state", "path": "n", **fields}
    assert judge(claim, before=Fact(found=True, value=1), after=after).verified == verified


def test_a_looser_match_lets_no_failure_through():
    crashed = sent(status=500, body='{"error": "db down", "tags": ["very urgent"]}')
    assert judge(net(bodyMatches={"tags": ["very urgent"]}), crashed).verified == "no"
    assert judge(net("/lists/*/items/1"), sent(url=APP + "/lists/3/items/12")).verified == "no"
    onwards = all_of(ONCE, {"kind": "route", "pathname": "/orders/:id"})
    assert judge(onwards, sent(), app_url=APP + "/orders/new").verified == "no"
    assert judge(onwards, sent(), **went("/orders/new?a=1", "/orders/new")).verified == "unknown"
    total = {"kind": "state", "path": "total", "equals": {"$gt": 0}}
    assert judge(total, after=Fact(found=True, value="1012.5")).verified == "no"


def test_a_complaint_that_a_person_wrote_is_not_the_servers():
    said = '{"message": "The build failed again"}'
    assert [judge(SAVED, sent(request_body=body, body=said)).verified for body in (said, "{}")] == ["yes", "unknown"]


@pytest.mark.parametrize(
    ("claim", "body", "verified"),
    [
        (SAVED, "true", "yes"),
        (SAVED, "false", "unknown"),
        (text("Not saved"), "false", "yes"),
        (net("/api/save", bodyContains="false"), "false", "yes"),
    ],
)
def test_a_bare_false_passes_only_where_the_claim_means_it(claim, body, verified):
    assert judge(claim, sent(body=body, content_type="application/json")).verified == verified


def test_a_false_that_is_meant_does_not_excuse_a_refused_cookie():
    write = sent(body="false", content_type="application/json", refused_cookie="sid")
    assert judge(net("/api/save", bodyContains="false"), write).verified == "unknown"


@pytest.mark.parametrize(
    ("path", "texts", "reply", "verified"),
    [
        ("/api/todos", ("Milk", "Tea"), '{"id": 7}', "unknown"),
        ("/api/todos", ("Mi", "Milk"), '{"id": 7}', "yes"),
        ("/api/todos/7", ("Milk", "Tea"), '{"id": 7}', "yes"),
        ("/api/todos?id=7", ("Milk", "Tea"), '{"id": 7}', "yes"),
        ("/api/profile", ("Milk", "Tea"), '{"id": 7}', "yes"),
        ("/api/drafts", ("Milk", "Tea"), '{"ok": true}', "yes"),
    ],
)
def test_an_aborted_create_is_not_made_good_by_another(path, texts, reply, verified):
    first, second = ({"url": APP + path, "request_body": f'{{"title": "{title}"}}'} for title in texts)
    writes = sent(status=None, ending=Ending.ABORTED, body=None, **first), sent(20, body=reply, **second)
    assert judge(SAVED, *writes).verified == verified


@pytest.mark.parametrize(("wants_json", "verified"), [(True, "unknown"), (False, "yes")])
def test_a_page_with_text_is_no_answer_to_a_read_of_json(wants_json, verified):
    reply = page("<!doctype html><h1>Shop</h1>Saved", method="GET", wants_json=wants_json)
    assert judge(SAVED, reply).verified == verified


@pytest.mark.parametrize(
    ("message", "claimed", "verified"),
    [
        ("用户名或密码错误", "密码错误", "yes"),
        ("用户名或密码错误", "用户名", "unknown"),
        ("Das Passwort ist falsch", "falsch", "yes"),
        ("無効なリクエストです", "無効", "unknown"),
    ],
)
def test_a_telling_part_of_a_rejection_in_another_language(message, claimed, verified):
    assert judge(text(claimed), sent(status=400, body=f'{{"error": "{message}"}}')).verified == verified
