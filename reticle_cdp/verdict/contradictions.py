"""Evidence that speaks against a claim, whether or not the claim held."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from ..claims.outcome import Outcome
from ..claims.requests import describe, failed, in_window, is_write
from ..model.proof.events import Request
from ..model.proof.evidence import Evidence
from ..model.proof.facts import Fact
from ..model.proof.records import OWN_WORK, Attribution
from ..model.proof.verdicts import Contradiction, Tier
from ..model.proof.verdicts import ContradictionKind as Kind
from ..model.support.hosts import endpoint_of
from ..predicates import Predicate
from ..predicates.console import describe_log
from ..predicates.server import describe_entry, errors_in_window, server_claims
from .health import health_objections
from .settling import HORIZON
from .shape import holds_only_absences
from .straying import strayed
from .writes import Objection, write_objections

MEND_THE_BUILD = "Mend the build error, then repeat the action."
_DECLARE = "If a rejection is the point, declare it with a net part that gives the status, or ok: false."
# What each kind puts in doubt, and the next step.
_WORDING = {
    Kind.REQUEST_FAILED: ("the action succeeded", f"Mend the request, or how the page handles its failure. {_DECLARE}"),
    Kind.SIGNAL_CONTRADICTED: ("the signal reports a success", "Send the signal only after the write has succeeded."),
    Kind.FAILURE_IN_OK_RESPONSE: (
        "the write succeeded",
        "Mend the write. If the failure is the point, name its field in bodyMatches.",
    ),
    Kind.BUILD_ERROR: ("the page is the app", MEND_THE_BUILD),
    Kind.ARRIVED_BROKEN: (
        "the new page works",
        "Mend that page. If the error is the point, claim what the page shows.",
    ),
    Kind.LOAD_FAILED: (
        "the page is the app",
        "Mend the load, or add a text or element part that only the working page meets.",
    ),
    Kind.MAY_HAVE_CRASHED: (
        "the page still works",
        "Mend the error, or add a part for what should remain on the page or be sent.",
    ),
    Kind.READ_FAILED: ("the page has its data", f"Mend the read, or list it under ignoreRequests. {_DECLARE}"),
    Kind.UNSIGNALLED: ("the write was accepted", f"Read the reply with reticle_observe network. {_DECLARE}"),
    Kind.ANSWERED_BY_FORM: (
        "the write was accepted",
        "Sign in again or correct the form, and add a text or route part to the claim.",
    ),
    Kind.DUPLICATE_REQUEST: (
        "the write was sent once",
        "Claim count: 1 to forbid the repeat, or repeatable: true to allow it.",
    ),
    Kind.REVERTED: ("the consequence lasts", "If it is meant to pass, as a toast does, add transient: true."),
    Kind.NEVER_SETTLED: (
        "the requests finished",
        "Raise timeout_ms, or check that the page waits for the reply and does not loop. "
        "If it opened in another tab, assert there.",
    ),
    Kind.NO_EFFECT: ("the action did something", "Claim something that the action should bring about."),
    Kind.SUPERSEDED: ("the evidence is of this page", "Repeat the action with reticle_act_and_wait."),
    Kind.PREDATES_EDIT: ("the evidence is of the current code", "Repeat the action with reticle_act_and_wait."),
    Kind.UNCAUGHT_EXCEPTION: (
        "the action ran cleanly",
        "Mend the error; a console part with absent: true makes it a failure.",
    ),
    Kind.THIRD_PARTY_FAILED: (
        "every write succeeded",
        "If that host is your back end, add it to ownOrigins in .reticle/config.json.",
    ),
    Kind.STALE_RESPONSE: ("the newest reply is shown", "Check that the page drops a reply that has been superseded."),
    Kind.RESPONSE_IGNORED: ("the page shows the result", "Check that the page uses the reply."),
    Kind.RENDERED_NOTHING: ("the route has a view", "Look at the page and the console."),
    Kind.SERVER_ERROR: (
        "the server ran cleanly",
        "Mend the error if it is this action's; a server part with absent: true makes it a failure.",
    ),
    Kind.ELSEWHERE: ("the result is in this tab", "Assert in the new session."),
}


def as_contradiction(objection: Objection) -> Contradiction:
    claim, detail = _WORDING[objection.kind]
    return Contradiction(objection.kind, claim, objection.counter, detail, objection.kind.tier is Tier.ADVISORY)


def find_contradictions(
    predicate: Predicate | None, outcome: Outcome, writes: list[Request], evidence: Evidence
) -> list[Objection]:
    objections = [*write_objections(writes, predicate, evidence)]
    if evidence.before is None:
        objections = _aged(objections, outcome, evidence)
    objections += health_objections(predicate, evidence)
    objections += strayed(predicate, evidence) if outcome.truth else ()
    if outcome.truth and outcome.reverted:
        objections.append(Objection(Kind.REVERTED, f"for a moment {outcome.reverted[0]}, and then it was undone"))
    if evidence.before is not None and evidence.acted and not had_effect(evidence) and holds_only_absences(predicate):
        objections.append(Objection(Kind.NO_EFFECT, "nothing but focus changed"))
    if outcome.truth and _was_met_by_older_work(predicate, evidence):
        objections.append(Objection(Kind.NO_EFFECT, "it was work from before the action that brought that about"))
    return [*objections, *_advisories(outcome, writes, evidence), *_server_errors(predicate, evidence)]


def _was_met_by_older_work(predicate: Predicate | None, evidence: Evidence) -> bool:
    """A carousel or a poll meets many a claim in time. Only a quick loop may be drawing the action's own result."""
    if predicate is None or not evidence.before or evidence.escaped:
        return False
    older = {"scheduled", "older"} if evidence.met_after_ms > HORIZON * 1000 else {"scheduled"}
    undone = {key: fact for key, fact in evidence.before.items() if set() < authors_of(key, evidence) <= older}
    sent = (*in_window(evidence), *(r for r in in_window(evidence, Attribution.DOUBTFUL) if r.may_write))
    if not undone or not all(request.asset for request in sent):
        return False
    during = tuple(reading | undone for reading in evidence.during)
    return not predicate.judge(replace(evidence, during=during, after=evidence.after | undone)).truth


def authors_of(key: str, evidence: Evidence) -> set[str]:
    """Those whom we know to have changed the answer to one question."""
    facts = [reading[key] for reading in (evidence.before or {}, *evidence.during) if key in reading]
    return {now.by for was, now in pairwise(facts) if now.by and now.by != "other" and _differs(was, now)}


def predates_edit(seqs: tuple[int, ...], evidence: Evidence) -> bool:
    return evidence.before is None and any(seq < evidence.edited for seq in seqs)


def _aged(objections: list[Objection], outcome: Outcome, evidence: Evidence) -> list[Objection]:
    """An assert looks back, and what it finds there may be of other code or another page."""
    current = [
        objection for objection in objections if not predates_edit((objection.seq or evidence.edited,), evidence)
    ]
    if len(current) < len(objections) or predates_edit(outcome.witnesses, evidence):
        return [Objection(Kind.PREDATES_EDIT, "the events came before the last hot update"), *current]
    # The request that brought the current document is part of it.
    documents = [r.seq for r in evidence.requests if r.resource_type == "Document" and r.seq < evidence.document_began]
    if outcome.truth and any(seq < evidence.document_began and seq not in documents[-1:] for seq in outcome.witnesses):
        return [Objection(Kind.SUPERSEDED, "the events came from a document that has been replaced"), *objections]
    return objections


def _differs(was: Fact, now: Fact) -> bool:
    return (was.found, was.value) != (now.found, now.value)


def _page_moved(evidence: Evidence) -> bool:
    events = (*evidence.routes, *evidence.signals, *evidence.downloads, *evidence.animations)
    return (
        evidence.page_changed
        or any(_differs(fact, evidence.after.get(key, fact)) for key, fact in (evidence.before or {}).items())
        or bool(evidence.popups)
        or any(e.seq > evidence.since and e.attribution.counts for e in events)
    )


def had_effect(evidence: Evidence) -> bool:
    sent = [message for message in evidence.messages if message.direction == "sent"]
    spoke = any(record.seq > evidence.since and record.attribution.counts for record in (*evidence.logs, *sent))
    return _page_moved(evidence) or spoke or any(not request.asset for request in in_window(evidence))


def _server_errors(predicate: Predicate | None, evidence: Evidence) -> Iterator[Objection]:
    """Only time ties the log to the action, so its errors are advice. One that the claim is about needs none."""
    claims = server_claims(predicate)
    for entry in errors_in_window(evidence):
        if not any((claim.wanted_level or claim.contains) and claim.fits(entry) for claim in claims):
            yield Objection(Kind.SERVER_ERROR, describe_entry(entry) + (f" at {entry.source}" if entry.source else ""))
            return


def _advisories(outcome: Outcome, writes: list[Request], evidence: Evidence) -> Iterator[Objection]:
    for log in evidence.logs:
        if log.uncaught and log.seq > evidence.since and log.attribution in OWN_WORK:
            yield Objection(Kind.UNCAUGHT_EXCEPTION, describe_log(log), log.seq)
            break
    requests, own = in_window(evidence), {write.seq for write in writes}
    for request in requests:
        if request.seq not in own and failed(request) and is_write(request, evidence):
            yield Objection(Kind.THIRD_PARTY_FAILED, describe(request, evidence), request.seq)
            break
    reads = sorted(
        (r for r in requests if r.method == "GET" and r.ok and not r.asset), key=lambda r: (endpoint_of(r.url), r.seq)
    )
    for first, second in pairwise(reads):
        same_endpoint = endpoint_of(first.url) == endpoint_of(second.url) and first.url != second.url
        if same_endpoint and (first.answered_seq or 0) > (second.answered_seq or 0):
            yield Objection(Kind.STALE_RESPONSE, f"{describe(first, evidence)} landed after a newer read", first.seq)
            break
    # A claim that held has shown all that its author wanted of the reply, wherever the result went.
    proved = outcome.truth and outcome.said
    if not proved and not _page_moved(evidence) and (done := [write for write in writes if write.ok]):
        yield Objection(Kind.RESPONSE_IGNORED, f"{describe(done[0], evidence)}, and nothing moved", done[0].seq)
    if evidence.page_blank and evidence.routes:
        yield Objection(Kind.RENDERED_NOTHING, "the route changed to a blank view")
    if evidence.popups and not proved:
        yield Objection(Kind.ELSEWHERE, f"session {evidence.popups[0]} opened")
