"""Secrets on their way into a flow's file and back, with no browser."""

import json

import msgspec
import pytest

from reticle_cdp.capture.redact import Redactor
from reticle_cdp.engine.flows.outcome import Replay, StepOutcome
from reticle_cdp.engine.flows.resolving import ResolvedFlow, claim_to_judge
from reticle_cdp.engine.flows.secrets import anchor_to_save, claim_to_save, query_to_save
from reticle_cdp.model.page.query import Query
from reticle_cdp.model.proof.evidence import Evidence
from reticle_cdp.model.proof.facts import Fact
from reticle_cdp.model.wire import decode
from reticle_cdp.predicates import Predicate
from reticle_cdp.verdict.decide import decide
from reticle_cdp.verdict.questions import questions
from reticle_cdp.workspace.formats.anchors import anchor_for
from reticle_cdp.workspace.formats.flow import PLACEHOLDER
from reticle_cdp.workspace.formats.parsing import parse_flow
from tests.support.claims import all_of, any_of, not_, text
from tests.verdict.test_rule import APP, WHOLE, judge, sent

from .making import ONCE, click, flow

TYPED, PIN, SUPPLIED = "hunter2-x", "482913", "from-the-vault"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTY3ODkwIn0.hunter2abcd"
LEAK = {"kind": "net", "urlContains": "/track", "count": 0}


def knowing():
    redactor = Redactor()
    redactor.remember(TYPED)
    redactor.remember(PIN)
    return redactor


def save(claim):
    warnings = []
    kept = claim_to_save(claim, knowing(), {TYPED, PIN}, warnings.append)
    assert "hunter2" not in json.dumps(kept) and PIN not in json.dumps(kept)
    return kept, warnings


def replayed(claim, *secrets):
    return claim_to_judge(decode(save(claim)[0], Predicate), list(secrets))


@pytest.mark.parametrize(
    "claim",
    [
        ONCE | {"requestBodyMatches": {"user.pw": TYPED, "n": {"$contains": TYPED}}},
        ONCE | {"requestBodyMatches": {"pin": int(PIN)}},
        ONCE | {"requestBodyContains": f"pw={TYPED}"},
        ONCE | {"urlContains": "/api/save?token=hunter2-y"},
        {"kind": "route", "pathname": f"/reset/{JWT}"},
        {"kind": "state", "path": "auth.token", "equals": "hunter2-y"},
        {"kind": "state", "path": "a", "satisfies": {"property": "oneOf", "values": [TYPED, "b"]}},
        {"kind": "state", "path": "a", "satisfies": {"property": "matchesPattern", "pattern": r"^hunter2\-x$"}},
        {"kind": "storage", "area": "cookies", "key": "sid", "equals": "hunter2-y"},
        {"kind": "element", "query": {"label": "Password", "value": TYPED}},
        {"kind": "element", "query": {"role": "button", "name": TYPED}},
        {"kind": "console", "contains": JWT},
        all_of(ONCE, text(TYPED, absent=True)),
    ],
)
def test_a_secret_in_a_claim_is_not_saved_and_the_rest_is_still_judged(claim):
    checkable = replayed(claim, SUPPLIED)
    assert checkable.whole and checkable.claim is not None and checkable.sure == checkable.claim


@pytest.mark.parametrize(
    "claim",
    [
        LEAK | {"requestBodyContains": TYPED},
        LEAK | {"urlContains": TYPED},
        text(TYPED, absent=True),
        not_(any_of(text(TYPED), ONCE)),
        {"kind": "console", "contains": TYPED, "absent": True},
        {"kind": "stream", "contains": TYPED, "count": {"$lt": 1}},
    ],
)
def test_a_denial_of_the_typed_secret_denies_the_supplied_one(claim):
    assert '"*"' in json.dumps(save(claim)[0])
    assert replayed(claim, SUPPLIED).sure == decode(json.loads(json.dumps(claim).replace(TYPED, SUPPLIED)), Predicate)
    assert not replayed(claim).whole


def test_of_several_secrets_each_is_denied():
    claim = msgspec.to_builtins(replayed(LEAK | {"requestBodyContains": TYPED}, "another-one", SUPPLIED).claim)
    claim = json.loads(json.dumps(claim))
    assert judge(claim, sent(url=APP + "/track", request_body="{}")).verified == "yes"
    assert judge(claim, sent(url=APP + "/track", request_body=SUPPLIED)).verified == "no"


@pytest.mark.parametrize(
    "claim",
    [
        LEAK | {"requestBodyContains": JWT},
        text(f"Wrong: {TYPED}", absent=True),
        text("*", absent=True),
        text("Saved", scope=f'[data-testid="{TYPED}"]'),
        {"kind": "element", "query": {"role": "button", "name": TYPED}, "absent": True},
        {"kind": "element", "query": {"testid": TYPED}},
        {"kind": "state", "path": "a", "equals": {JWT: 1}},
        not_({"kind": "state", "path": "a", "satisfies": {"property": "oneOf", "values": [TYPED]}}),
        not_(all_of(ONCE, text(JWT))),
    ],
)
def test_a_part_that_cannot_be_checked_is_owned_up_to(claim):
    checkable = replayed(all_of(ONCE, claim), SUPPLIED)
    assert not checkable.whole and checkable.claim == decode(all_of(ONCE), Predicate)


def test_what_follows_a_secret_in_a_url_is_still_claimed():
    kept, warnings = save({"kind": "net", "urlContains": "/r?token=hunter2-y&mode=live"})
    verdicts = [judge(kept, sent(url=f"{APP}/r?token=other&mode={mode}")).verified for mode in ("live", "test")]
    assert verdicts == ["yes", "no"] and warnings


def test_a_claim_with_no_secret_is_saved_and_judged_as_it_is():
    field = {"kind": "element", "query": {"css": "input[type=password][name=current]", "name": "*"}}
    claim = all_of(field, ONCE | {"bodyMatches": {"id": "*", "tokens": {"$gt": 100}}}, {"kind": "route"})
    assert save(claim) == (claim, []) and replayed(claim).sure == decode(claim, Predicate)


@pytest.mark.parametrize(
    ("claim", "shown", "writes", "status"),
    [
        (text("*", scope="#label"), True, 1, "ok"),
        (text("*", scope="#label"), False, 1, "unverifiable"),
        (text("*", scope="#label"), False, 2, "error"),
        (text("*", absent=True), False, 1, "unverifiable"),
        (text("*", absent=True), False, 2, "error"),
    ],
)
def test_a_bare_star_gives_neither_an_unchecked_pass_nor_a_guessed_failure(claim, shown, writes, status):
    resolved = ResolvedFlow(parse_flow(flow("x", click(expect=all_of(ONCE, claim)))), Redactor())
    judged = resolved.flow.steps[0].expect
    before, after = (dict.fromkeys(questions(judged), Fact(found=found)) for found in (False, shown))
    requests = tuple(sent(10 * n + 10) for n in range(writes))
    evidence = Evidence(coverage=WHOLE, acted=True, settled=True, requests=requests, before=before, after=after)
    judgement = decide(judged, evidence)
    result = Replay(resolved.flow, [StepOutcome(0, "", judgement.verified, "", judgement=judgement, evidence=evidence)])
    resolved.qualify(result, contradictions=True)
    assert result.status == status


def test_a_secret_in_a_test_id_or_a_drop_target_is_supplied(monkeypatch):
    anchor = anchor_to_save(anchor_for(Query(testid=f"row-{TYPED}")), knowing())
    target = query_to_save({"role": "listitem", "name": f"Key {TYPED}"}, knowing())
    assert anchor["value"] == target["name"] == PLACEHOLDER
    monkeypatch.setenv("RETICLE_SECRET_TARGET_0", "row-a")
    monkeypatch.setenv("RETICLE_SECRET_DROP_0", "Key a")
    [step] = ResolvedFlow(
        parse_flow(flow("x", click(anchor=anchor, action="drag", args={"target": target}))), knowing()
    ).flow.steps
    assert (step.anchor.value, step.args["target"]) == ("row-a", {"role": "listitem", "name": "Key a"})
