"""The verdict rule as a pure function: every clause is reachable, and losing evidence never makes a pass."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from reticle_cdp.model.errors import ReticleError
from reticle_cdp.model.proof.events import Ending, Log, Request, Route, ServerEntry, Signal
from reticle_cdp.model.proof.evidence import Channel, Coverage, Evidence, ProjectConfig
from reticle_cdp.model.proof.facts import Fact, Problem
from reticle_cdp.model.proof.records import Attribution
from reticle_cdp.model.proof.verdicts import ContradictionKind, Reason, Verified
from reticle_cdp.model.wire import decode
from reticle_cdp.predicates import Predicate
from reticle_cdp.verdict.decide import decide
from reticle_cdp.verdict.questions import questions
from tests.support.claims import CLEAN, ONCE, SAVED, all_of, any_of, net, not_, text
from tests.support.evidence import APP, NO, OPEN, WHOLE, YES, judge, sent

GONE = text("Draft", absent=True)
SIGNAL = {"kind": "signal", "name": "saved"}
seeded = settings(max_examples=400)


REASONS = {
    Reason.CAPABILITY_ABSENT: lambda: judge(not_(SIGNAL), coverage=WHOLE | {Channel.SIGNALS: Coverage.UNAVAILABLE}),
    Reason.INCONCLUSIVE: lambda: judge(SAVED, after=Fact(problem=Problem.INVALID, seen="bad CSS")),
    Reason.OBSERVATION_LOST: lambda: judge(SAVED, loss="The tab closed"),
    Reason.ASSERTION_FAILED: lambda: judge(ONCE, sent(), sent(20)),
    Reason.CONTRADICTED: lambda: judge(SAVED, sent(status=500)),
    Reason.WINDOW_CLOSED_EARLY: lambda: judge(SAVED, sent(method="GET", **OPEN), after=NO),
    Reason.OUTCOME_PENDING: lambda: judge(SAVED, sent(status=202)),
    Reason.EVIDENCE_INCOMPLETE: lambda: judge(ONCE, sent(), sent(20, attribution=Attribution.DOUBTFUL)),
    Reason.ABSENCE_BLIND_SPOT: lambda: judge(GONE, before=YES, after=Fact(blind=True)),
    Reason.UNCLEAN_CAPTURE: lambda: judge(SAVED, coverage=WHOLE | {Channel.WRITES: Coverage.BUFFER_LOSS}),
    Reason.OUTCOME_UNREAD: lambda: judge(SAVED, sent(body=None)),
    Reason.UNSETTLED: lambda: judge(ONCE, sent(), settled=False),
    Reason.ALREADY_TRUE: lambda: judge(all_of(SAVED, CLEAN), before=YES),
    Reason.NOTHING_DECLARED: lambda: judge(None, sent()),
    Reason.VACUOUS_GRADE: lambda: judge(net(count={"$gte": 0})),
    Reason.PROVED: lambda: judge(all_of(ONCE, SAVED, CLEAN), sent()),
}
READ = {"method": "GET", "url": APP + "/api/find?q="}
KINDS = {
    "ui-advanced-request-failed": lambda: judge(SAVED, sent(status=None, ending=Ending.FAILED)),
    "signal-contradicted": lambda: judge(SIGNAL, sent(status=500), signals=(Signal(seq=20, name="saved"),)),
    "partial-failure-in-ok-response": lambda: judge(SAVED, sent(body='[{"id": 1}, {"ok": false}]')),
    "build-error": lambda: judge(SAVED, build_error="Unexpected token at src/App.jsx:3"),
    "route-arrived-broken": lambda: judge(
        {"kind": "route"},
        routes=(Route(seq=5, url=APP + "/"),),
        logs=(Log(seq=6, level="error", text="x", uncaught=True),),
    ),
    "page-load-failed": lambda: judge(ONCE, sent(), load_failures=(sent(1, 404, APP + "/main.js", method="GET"),)),
    "page-may-have-crashed": lambda: judge(
        GONE, before=YES, after=NO, logs=(Log(seq=6, level="error", text="TypeError: x"),)
    ),
    "own-read-failed": lambda: judge(SAVED, sent(status=500, **READ)),
    "ui-advanced-unsignalled": lambda: judge(SAVED, sent(status=None, ending=Ending.BLOCKED)),
    "write-answered-by-form": lambda: judge(
        ONCE, sent(content_type="text/html", body="<INPUT name=p TYPE='password'>")
    ),
    "duplicate-request": lambda: judge(SAVED, sent(), sent(20)),
    "consequence-reverted": lambda: judge(SAVED, during=[YES], after=NO),
    "request-never-settled": lambda: judge(SAVED, sent(**OPEN)),
    "action-had-no-effect": lambda: judge(CLEAN, page_changed=False),
    "evidence-superseded": lambda: judge(ONCE, sent(), before=None, document_began=30),
    "evidence-predates-edit": lambda: judge(ONCE, sent(), before=None, edited=30),
    "uncaught-exception": lambda: judge(SAVED, logs=(Log(seq=5, level="error", text="boom", uncaught=True),)),
    "third-party-request-failed": lambda: judge(SAVED, sent(status=500, url="https://stats.example/hit")),
    "stale-response-applied": lambda: judge(
        SAVED, sent(answered_seq=40, **READ), sent(20, method="GET", url=READ["url"] + "a")
    ),
    "response-ignored": lambda: judge(None, sent(), page_changed=False),
    "route-rendered-nothing": lambda: judge(None, routes=(Route(seq=5, url=APP + "/a"),), page_blank=True),
    "consequence-elsewhere": lambda: judge(SAVED, after=NO, popups=("s2",)),
    "server-error-logged": lambda: judge(SAVED, server=(ServerEntry(seq=5, level="error", text="ERROR: boom"),)),
}
# Fault trials give these, after the rule has passed the action itself.
OF_TRIALS = (Reason.FAULT_MISHANDLED, Reason.FAULTS_UNTRIED)


@pytest.mark.parametrize("reason", [reason for reason in Reason if reason not in OF_TRIALS])
def test_every_reason_is_reachable_and_says_what_to_do(reason):
    judgement = REASONS[reason]()
    assert judgement.reason is reason and judgement.because.endswith(".")
    assert reason is Reason.PROVED or judgement.advice


@pytest.mark.parametrize("kind", ContradictionKind)
def test_every_contradiction_is_reachable(kind):
    assert kind in [found.kind for found in KINDS[kind]().contradictions]


@pytest.mark.parametrize(
    ("url", "fields", "config", "verdict"),
    [
        ("https://api.shop.co.uk/save", {}, {}, "no"),
        ("https://other.co.uk/save", {}, {}, "yes"),
        ("https://db.example/rows", {"authorized": True}, {}, "no"),
        ("https://db.example/rows", {}, {"own_origins": ("https://DB.example",)}, "no"),
        ("http://127.0.0.1:9/rows", {}, {}, "no"),
        ("https://www.shop.co.uk/stats", {}, {"ignore_requests": ("/stats",)}, "yes"),
        ("https://www.shop.co.uk/log", {"resource_type": "Ping"}, {}, "yes"),
        ("https://www.shop.co.uk/gql", {"request_body": '{"query": "query Q { mutation }"}'}, {}, "unknown"),
        ("https://www.shop.co.uk/gql", {"request_body": '{"query": "# query\\nmutation M { a }"}'}, {}, "no"),
        ("https://www.shop.co.uk/find", {"request_body": '{"query": "query"}'}, {}, "no"),
    ],
)
def test_which_failed_writes_are_the_apps_own(url, fields, config, verdict):
    failed = sent(status=500, url=url, **fields)
    assert judge(SAVED, failed, app_url="https://www.shop.co.uk/", config=ProjectConfig(**config)).verified == verdict


def test_a_page_load_is_blamed_for_a_failure_but_not_for_a_rejection():
    def loaded(*requests):
        return judge(SAVED, *requests, before=None, acted=False).verified

    assert [loaded(sent(status=401)), loaded(sent(), sent(20)), loaded(sent(status=500))] == ["yes", "yes", "no"]


def test_an_error_from_before_an_edit_is_not_held_against_the_new_code():
    judgement = judge(CLEAN, before=None, edited=30, logs=(Log(seq=5, level="error", text="boom"),))
    assert (judgement.verified, judgement.contradictions[0].kind) == ("unknown", "evidence-predates-edit")


def test_lost_reads_may_have_failed_and_lost_assets_have_not():
    reads, assets = (WHOLE | {channel: Coverage.BUFFER_LOSS} for channel in (Channel.READS, Channel.ASSETS))
    assert judge(SAVED, coverage=reads).unclean_loss is Coverage.BUFFER_LOSS
    assert judge(all_of(SAVED, CLEAN | {"since": 0}), coverage=reads, since=5).verified == "yes"
    assert judge(SAVED, coverage=reads, before=None).verified == judge(SAVED, coverage=assets).verified == "yes"
    assert judge(all_of(SAVED, net(method="GET", count=0)), coverage=assets).verified == "unknown"


def test_the_reply_to_a_write_of_older_work_must_be_read_too():
    older = {"attribution": Attribution.DOUBTFUL}
    assert judge(SAVED, sent(**older)).verified == "yes"
    assert judge(SAVED, sent(body=None, **older)).reason is Reason.OUTCOME_UNREAD


def test_a_secret_that_a_claim_expects_is_not_repeated():
    judgement = judge(
        {"kind": "state", "path": "user.apiKey", "equals": "wanted"}, after=Fact(found=True, value="held")
    )
    assert judgement.verified == "no" and not {"wanted", "held"} & set(
        msgspec.json.encode(judgement).decode().split('\\"')
    )


leaves = st.sampled_from(
    [
        SAVED,
        GONE,
        text("Saving", transient=True),
        CLEAN,
        ONCE,
        SIGNAL,
        net(),
        net(ok=True),
        net(count=0),
        net(method="GET"),
        net(bodyMatches={"id": 1}),
        net(count={"$lte": 2}, status=200),
        {"kind": "console", "contains": "a", "absent": True},
    ]
)
claims = st.recursive(
    leaves,
    lambda inner: st.builds(not_, inner) | st.builds(all_of, inner, inner) | st.builds(any_of, inner, inner),
    max_leaves=4,
).map(lambda claim: decode(claim, Predicate))
attributions = st.sampled_from([Attribution.ACTION, Attribution.ACTION, Attribution.DOUBTFUL, Attribution.BACKGROUND])


@st.composite
def cases(draw):
    predicate = draw(claims)
    requests = tuple(
        sent(
            10 * n,
            method=draw(st.sampled_from(["POST", "POST", "GET"])),
            attribution=draw(attributions),
            body=draw(st.sampled_from(['{"id": 1}', "{}", '{"error": 1}'])),
            **draw(st.sampled_from([{"status": s} for s in (200, 200, 200, 202, 401, 500)] + [OPEN])),
        )
        for n in range(1, draw(st.integers(1, 4)))
    )
    levels = draw(st.lists(st.sampled_from(["error", "log"]), max_size=2))
    before, after = ({key: draw(st.sampled_from([YES, NO])) for key in questions(predicate)} for _ in range(2))
    return predicate, Evidence(
        app_url=APP,
        coverage=WHOLE,
        acted=True,
        settled=draw(st.booleans()),
        requests=requests,
        logs=tuple(Log(seq=50 + n, level=level, text="a") for n, level in enumerate(levels)),
        signals=(Signal(seq=60, name="saved"),) * draw(st.integers(0, 1)),
        before=before,
        after=after,
    )


def channel_of(record):
    if isinstance(record, Request):
        return Channel.READS if record.method == "GET" else Channel.WRITES
    return (
        Channel.SIGNALS if isinstance(record, Signal) else Channel.ERRORS if record.level == "error" else Channel.LOGS
    )


@seeded
@given(cases(), st.data())
def test_losing_records_never_creates_a_pass(case, data):
    predicate, evidence = case
    lost = data.draw(st.sets(st.sampled_from(list(Channel)), min_size=1))
    how = data.draw(st.sampled_from([c for c in Coverage if c is not Coverage.OBSERVED]))

    def kept(records):
        return tuple(r for r in records if channel_of(r) not in lost or data.draw(st.booleans()))

    records = {name: kept(getattr(evidence, name)) for name in ("requests", "logs", "signals")}
    poorer = replace(evidence, coverage=WHOLE | dict.fromkeys(lost, how), **records)
    assert (
        decide(predicate, poorer).verified is not Verified.YES or decide(predicate, evidence).verified is Verified.YES
    )


@seeded
@given(cases(), st.sampled_from(["blind", "bodies", "unsettled", "readings"]))
def test_a_blind_spot_never_creates_a_pass(case, how):
    predicate, evidence = case

    def unread(request):
        # A read's reply is looked into only if it is at hand, so a failure that only it tells of is a stated limit.
        return request if request.method == "GET" and "error" in request.body else replace(request, body=None)

    poorer = {
        "blind": replace(evidence, after={key: Fact(blind=True) for key in evidence.after}),
        "bodies": replace(evidence, requests=tuple(map(unread, evidence.requests))),
        "unsettled": replace(evidence, settled=False),
        "readings": replace(evidence, after={}),
    }[how]
    assert (
        decide(predicate, poorer).verified is not Verified.YES or decide(predicate, evidence).verified is Verified.YES
    )


@seeded
@given(cases())
def test_evidence_is_a_value(case):
    predicate, evidence = case
    again = msgspec.json.decode(msgspec.json.encode(evidence), type=Evidence)
    assert decide(predicate, again) == decide(predicate, evidence)


@seeded
@given(cases())
def test_background_work_changes_no_verdict(case):
    predicate, evidence = case
    noise = sent(5, status=500, attribution=Attribution.BACKGROUND)
    assert (
        decide(predicate, replace(evidence, requests=(noise, *evidence.requests))).reason
        == decide(predicate, evidence).reason
    )


@pytest.mark.parametrize(
    ("method", "query", "verified"),
    [
        ("POST", "{ me { name } }", "unknown"),
        (
            "POST",
            'query Q($a: In = {b: [1]} @d(e: "(")) { x: f(s: "}") @skip(if: $a) { ...F ... on T { g } } }',
            "unknown",
        ),
        ("POST", "# mine\nfragment F on T { a }\nquery { ...F }", "unknown"),
        ("POST", "mutation { save }", "no"),
        ("PUT", "{ me { name } }", "no"),
        ("DELETE", "{ me { name } }", "no"),
        ("POST", '{"match_all":{}}', "no"),
        ("POST", "{age: {$gt: 1}}", "no"),
        ("POST", '{job="api"}', "no"),
        ("POST", "{}", "no"),
    ],
)
def test_only_a_posted_graphql_query_is_a_read(method, query, verified):
    body = msgspec.json.encode({"id": 7, "query": query}).decode()
    assert judge(SAVED, sent(status=500, method=method, request_body=body)).verified == verified


@pytest.mark.parametrize(
    ("path", "verified"),
    [
        ("/api/links?url=https://sentry.io/x", "no"),
        ("/api/links?url=https://a.example/?sentry_key=1", "no"),
        ("/api/links?next=/__nextjs", "no"),
        ("/tunnel?v=7&sentry_key=1", "yes"),
        ("/_vercel/insights/view?a=1", "yes"),
        ("/api?op=stats", "yes"),
    ],
)
def test_only_the_projects_own_ignores_reach_into_a_query(path, verified):
    config = ProjectConfig(ignore_requests=("op=stats",))
    assert judge(SAVED, sent(status=500, url=APP + path), config=config).verified == verified


@pytest.mark.parametrize(
    ("reply", "needle", "verified"),
    [
        ('{"error":"Could not save Ada Lovelace"}', "Ada Lovelace", "no"),
        ('{"error":"Could not save Grace Hopper"}', "Grace Hopper", "no"),
        ('{"error":"Bad: ada@example.test"}', "ada@example.test", "no"),
        ('{"errorCount":0,"error":"db down"}', "errorCount", "no"),
        ('{"errors":[],"error":"db down"}', '"errors":[]', "no"),
        ('{"row":{"error":null},"error":"db down"}', '"error":null', "no"),
        ('{"error":"Could not save Ada Lovelace"}', "Could not save Ada Lovelace", "yes"),
        ('{"error":"The address that you gave is already taken by another account"}', "already taken", "yes"),
        ('{"error":"Name ist vergeben"}', "vergeben", "yes"),
        ('{"error":"Payment Overdue"}', "Payment Overdue", "yes"),
        ('{"error": "db down"}', '"error": "db', "yes"),
        ('{"errors":[1]}', "errors", "yes"),
        ('{"errors":[1]}', '"errors"', "yes"),
    ],
)
def test_a_needle_excuses_a_failure_only_if_it_tells_of_it(reply, needle, verified):
    write = sent(body=reply, request_body='{"name":"Ada Lovelace","email":"ada@example.test"}')
    assert judge(net(bodyContains=needle), write).verified == verified


def test_an_operator_is_checked_inside_contains_too():
    with pytest.raises(ReticleError, match="gtt"):
        decode({"kind": "state", "path": "a", "equals": {"$contains": {"$gtt": 1}}}, Predicate)
