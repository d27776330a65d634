"""A page that did not build, load or start gives no `yes`, and a healthy one is not blamed."""

import pytest

from reticle_cdp.model.page.actions import Dialog
from reticle_cdp.model.proof.events import Ending, Log, Route
from reticle_cdp.model.proof.facts import Fact
from reticle_cdp.model.proof.records import Attribution, CallSite, Cause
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
    assert judge(all_of(THERE, text(words)), page, load_failures=(page,), before=before, **MOVED).verified == verified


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


def page(body, status=200, **fields):
    return sent(status=status, content_type="text/html", body=body, **fields)


SIGN_IN = {"hops": (302,), "final_url": APP + "/login"}
SHELL = "<!doctype html><div id=root></div><script src=/main.js></script>"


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


GONE_MILK = text("Milk", absent=True)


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
        (409, '{"title": "Milk"}', "Milk", "unknown"),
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
        (sent(status=401, born=5), "unknown"),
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
    assert judge(GONE_MILK, delete, read(20, 404), before=YES, after=NO).verified == "yes"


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
