"""Adds the server's side to a verdict: the gist of each failed reply, and the errors in its log with their lines."""

import asyncio
from dataclasses import replace as amended
from typing import NamedTuple

from msgspec.structs import replace

from ...browser.network import bodies
from ...browser.tab import Tab
from ...capture.window import Window
from ...claims.claim import signed_leaves
from ...claims.requests import in_window, is_ignored, is_own, reports_failure
from ...model.proof.events import Request
from ...model.proof.evidence import Evidence
from ...model.proof.records import LOAD_JOB
from ...model.proof.verdicts import Verified
from ...predicates import Predicate
from ...predicates.server import ServerClaim, server_claims, server_errors
from ...server_text.gists import Gist, gist_of
from ...verdict.decide import decide
from .. import server, sources
from ..call import Call
from . import gathering
from .proof import Observation

MOST_GISTS = 8


class FailedLoad(NamedTuple):
    cause: str
    """A sentence to append, or nothing."""
    evidence: Evidence
    source: str | None


async def explained(call: Call, predicate: Predicate | None, observation: Observation) -> Observation:
    """A pass waits for nothing and reads nothing, unless it claims that the server did not print something."""
    evidence, passed = observation.evidence, observation.judgement.verified in (Verified.YES, Verified.NO_FAULT)
    if passed and _may_yet_break(predicate):
        await server.await_quiet(call, evidence, expects_error=False)
        evidence = server.with_entries(call, predicate, evidence)
    elif not passed:
        evidence = await with_causes(call, predicate, evidence)
    evidence = await sources.add_to_server_errors(call, evidence)
    if evidence is observation.evidence:
        return observation
    return amended(observation, judgement=decide(predicate, evidence), evidence=evidence)


async def with_causes(call: Call, predicate: Predicate | None, evidence: Evidence) -> Evidence:
    """For a verdict that is no pass."""
    failures = [
        request
        for request in (*evidence.load_failures, *in_window(evidence))
        if (request.error or (request.status or 0) >= 400 or (request.ok and reports_failure(request)))
        and (not request.asset or request in evidence.load_failures)
        and is_own(request, predicate, evidence)
        and not is_ignored(request, evidence, predicate)
    ]
    claims = server_claims(predicate)
    if not failures and not claims:
        return evidence
    # Writes first, and then the latest.
    failures = sorted(failures, key=lambda request: (request.may_write, request.seq))[-MOST_GISTS:]
    found = await asyncio.gather(*(_read_reply(call, request) for request in failures))
    # The server never saw a request that a mock answered.
    if claims or not all(request.mocked for request in failures):
        await server.await_quiet(call, evidence, expects_error=not claims)
    by_seq = {request.seq: cause for request, cause in zip(failures, found, strict=True)}

    def told(requests: tuple[Request, ...]) -> tuple[Request, ...]:
        return tuple(replace(request, **by_seq.get(request.seq, {})) for request in requests)

    evidence = replace(evidence, requests=told(evidence.requests), load_failures=told(evidence.load_failures))
    return server.with_entries(call, predicate, evidence)


async def of_failed_load(call: Call) -> FailedLoad:
    """For the tab's last load, which was answered with an error."""
    tab, mark = call.tab, next(mark for mark in reversed(call.tab.journal.marks) if mark.job == LOAD_JOB)
    events = gathering.events_in(tab, Window.starting_at(tab.journal, mark.since), None, call.workspace.config())
    evidence = await sources.add_to_server_errors(call, await with_causes(call, None, events))
    pages = [request for request in in_window(evidence) if request.resource_type == "Document"]
    said = [*(page.gist for page in pages), *map(str, server_errors(evidence) or ())]
    cause = next((f" The server says: {text}" for text in said if text), "")
    return FailedLoad(cause, evidence, await sources.on_the_server(call, evidence, pages))


async def read_gist(tab: Tab, request: Request) -> Gist:
    """It reads into a copy, since a body that appeared in the evidence only now could change the verdict."""
    copy = replace(request)
    if copy.body is None and copy.status is not None:
        await bodies.fill_responses(tab, [copy])
    if not copy.body or copy.body_bytes:
        return Gist(None, [])
    return await asyncio.to_thread(gist_of, copy.body, copy.content_type, copy.status or 0)


async def _read_reply(call: Call, request: Request) -> dict[str, str | None]:
    gist = await read_gist(call.tab, request)
    # A failure under a good status is quoted by its own fields.
    return {"gist": None if request.ok else gist.text, "thrown_at": await sources.of_reply(call, request, gist)}


def _may_yet_break(predicate: Predicate | None) -> bool:
    return any(isinstance(leaf, ServerClaim) and leaf.absent == positive for leaf, positive in signed_leaves(predicate))
