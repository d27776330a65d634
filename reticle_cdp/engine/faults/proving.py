"""An action under each fault and then for real; or the page's load under each fault."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from msgspec import structs, to_builtins

from ... import protocols
from ...actions.core import running
from ...actions.core.registry import Gesture
from ...browser.dom.anchors import anchor_of
from ...browser.dom.refs import Located, is_ref
from ...browser.dom.screens import read_screen
from ...browser.input.aiming import release_guards
from ...browser.network.bodies import fill_responses
from ...cdp.connection import CdpError
from ...claims.claim import Address, signed_leaves
from ...claims.requests import addresses_in, in_window, own_writes
from ...model.errors import Code, ReticleError
from ...model.faults import Fault, Trial, TrialOutcome, faults_in
from ...model.proof.events import Message, Request
from ...model.proof.records import Attribution
from ...model.proof.verdicts import Reason
from ...model.screens import Screen, Take, with_dialogs
from ...model.support.hosts import endpoint_of, short_url
from ...model.support.printing import clip
from ...predicates import Predicate
from ...predicates.text import TextClaim
from ...verdict.revision import only_advised
from ...verdict.trials.likeness import values_in
from ...verdict.trials.outcomes import Finding
from ...workspace.screenshots import save_screenshot
from .. import sources
from ..arguments import ActAndWaitArgs
from ..call import Call
from ..proving import freshness
from ..proving.actions import prove
from ..proving.proof import Proof
from ..returning import standing_of
from .proof import TriedProof
from .running import Subject, Untried
from .scouting import is_named, is_triable, key_of
from .trying import FAILURES, Tried, try_all, untried

LONGEST_SECONDS = 300.0
# The real action is left its own timeout, and this much more.
SPARE_SECONDS = 2.0
# Socket.IO's are a bare digit.
_HEARTBEAT = re.compile(r"^[23]$|\b(?:ping|pong|heartbeat|keep-?alive)\b", re.IGNORECASE)


async def try_load(call: Call, faults: list[Fault]) -> tuple[list[Trial], int]:
    """Also gives the number of reads beyond the limit."""
    await freshness.catch_up(call, call.tab.journal.clock() + SPARE_SECONDS)
    subject = Subject(_with_time_to_spare(call, 0), await standing_of(call), None)
    try:
        tried, more = await try_all(subject, faults)
    except Untried as why:
        tried, more = [untried(fault, None, why) for fault in faults if fault in FAILURES], 0
    return [await _reported(call, subject, one, one.judge(None, frozenset())) for one in tried], more


async def prove_with_trials(call: Call, args: ActAndWaitArgs) -> Proof:
    tab, faults, named, timeout = call.tab, faults_in(args.faults), addresses_in(args.until), args.timeout_ms
    if (aimed := await _aim(call, args)) is None:
        return await _prove_untried(call, args, faults)
    gesture, control = aimed
    subject = Subject(
        _with_time_to_spare(call, timeout / 1000), await standing_of(call), gesture, _texts_of(args.until)
    )
    tried, obstacle = list[Tried](), None
    try:
        tried, _ = await try_all(subject, faults, named)
    except Untried as why:
        obstacle = str(why)
    screens = [(await read_screen(tab, call.services.redactor, control)).screen]

    async def look() -> None:
        with suppress(CdpError, ReticleError):  # The trials are then judged with no screen of success.
            screens.append((await read_screen(tab, call.services.redactor, control)).screen)

    proof = await prove(
        call, args, args.until, find_ms=timeout, wait_ms=timeout, durable=args.durable, before_reload=look
    )
    if len(screens) == 1:
        await look()
    sent = [request for request in in_window(proof.evidence) if is_triable(subject, request, named)]
    tried += _missed(subject, tried, sent, proof, faults, named, obstacle)
    trials = [await _judged(call, subject, one, proof, screens, sent) for one in tried]
    keys = {key_of(subject, one.request) for one in tried if one.request}
    others = [_name(subject, one) for one in sent if protocols.writes(one) and key_of(subject, one) not in keys]
    return TriedProof.of(proof, trials, list(dict.fromkeys(others)) if trials else [])


async def _prove_untried(call: Call, args: ActAndWaitArgs, faults: list[Fault]) -> Proof:
    """The real action gives the verdict on a control that cannot be used. By now, though, it may have become usable."""
    proof = await prove(call, args, args.until, find_ms=0, wait_ms=args.timeout_ms, durable=args.durable)
    if not (proof.action and proof.action.effect.dispatched):
        return proof
    why = "The control could not be used until just before the real action."
    return TriedProof.of(proof, [Trial(fault=fault, outcome=TrialOutcome.UNTRIED, because=why) for fault in faults])


def _with_time_to_spare(call: Call, seconds: float) -> Call:
    left = min(LONGEST_SECONDS, max(call.time_left - seconds - SPARE_SECONDS, call.time_left / 2))
    return replace(call, deadline=asyncio.get_running_loop().time() + left)


async def _aim(call: Call, args: ActAndWaitArgs) -> tuple[Gesture, Located | None] | None:
    """The action in terms that hold on another load. What the real action would refuse is refused before any trial."""
    tab = call.tab
    deadline = tab.journal.clock() + call.seconds(args.timeout_ms)
    await freshness.catch_up(call, deadline)
    try:
        aim = await running.aim(tab, args, project=call.workspace.root, deadline=deadline)
    except ReticleError as error:
        if error.code is Code.NOT_ACTIONABLE:
            return None
        raise
    gesture = Gesture(action=args.action, target=args.target, args=args.args)
    if aim.spot is None:
        return gesture, None
    await release_guards(control := aim.spot.located)
    if args.target is None or _holds_ref(to_builtins(args.target)):
        gesture.target = await anchor_of(tab, control)
    if args.args and (drop := aim.action.drop):
        gesture.args = structs.replace(args.args, to_ref=None, target=await anchor_of(tab, drop))
    return gesture, control


def _texts_of(claim: Predicate | None) -> tuple[str, ...]:
    texts = [(leaf, positive) for leaf, positive in signed_leaves(claim) if isinstance(leaf, TextClaim)]
    return tuple(leaf.contains for leaf, positive in texts if positive != leaf.absent)


def _holds_ref(query: dict[str, Any]) -> bool:
    scope = query.get("scope")
    return _holds_ref(scope) if isinstance(scope, dict) else scope is not None and is_ref(scope)


def _missed(
    subject: Subject,
    tried: list[Tried],
    sent: list[Request],
    proof: Proof,
    faults: list[Fault],
    named: Sequence[Address],
    obstacle: str | None,
) -> list[Tried]:
    """What the real action sent and the trials should have tried, but did not."""
    journal, since = subject.call.tab.journal, proof.evidence.since
    # A form's own navigation is not tried, and so the trials never came to the page that it leads to.
    posts = [r.seq for r in in_window(proof.evidence) if r.resource_type == "Document" and r.may_write]
    sent = [request for request in sent if request.seq < min(posts, default=journal.cursor + 1)]
    writes = [request for request in sent if protocols.writes(request)]
    claimed = [request for request in sent if is_named(request, named)]
    done = [one.request for one in tried if one.request]
    keys = {key_of(subject, request) for request in done}
    why = obstacle or "The real action sent it, but a trial did not, or not where it could be held."
    if claimed and done and not any(key_of(subject, request) in keys for request in claimed):
        request, why = claimed[0], "It follows a write, which a trial cannot send. Name that write in the claim."
    elif writes and not claimed and not any(map(protocols.writes, done)):
        request = writes[0]
    elif sent and not done and (obstacle or writes or set(faults) & set(FAILURES)):
        request = (claimed or sent)[0]
    elif not done and (carried := own_writes(None, proof.evidence, Attribution.DOUBTFUL)):
        request, why = carried[0], "A shared worker or an older timer sent it, so a trial cannot tie it to the action."
    elif not writes and any(map(_is_said, journal.messages.since(since))):
        why = "Its only write is a socket frame, which cannot be failed."
        return [untried(fault, None, why) for fault in faults if fault is not Fault.REORDER]
    else:
        return []
    fitting = (*FAILURES, Fault.SLOW) if protocols.writes(request) else (*FAILURES, *_reorder_for(subject))
    return [untried(fault, request, why) for fault in faults if fault in fitting]


def _is_said(frame: Message) -> bool:
    return frame.direction == "sent" and not _HEARTBEAT.search(frame.text)


def _reorder_for(subject: Subject) -> tuple[Fault, ...]:
    return (Fault.REORDER,) if subject.gesture and subject.gesture.action == "type" else ()


async def _judged(
    call: Call, subject: Subject, tried: Tried, proof: Proof, screens: list[Screen], sent: list[Request]
) -> Trial:
    judgement, success, values = proof.judgement, None, frozenset[str]()
    if judgement.reason in (Reason.PROVED, Reason.NOTHING_DECLARED) or only_advised(judgement):
        before, *after = screens
        if not after and tried.needs_success:
            finding = Finding(TrialOutcome.UNTRIED, "the page could not be read after the real action")
            return await _reported(call, subject, tried, finding)
        success = Take(before, (with_dialogs(after[0], proof.evidence.dialogs), after[0])) if after else None
        await fill_responses(call.tab, writes := [structs.replace(one) for one in sent if protocols.writes(one)])
        values = values_in([protocols.reply_to(write).views for write in writes])
    return await _reported(call, subject, tried, tried.judge(success, values))


async def _reported(call: Call, subject: Subject, tried: Tried, finding: Finding) -> Trial:
    request, (outcome, seen) = tried.request, finding
    trial = Trial(fault=tried.fault, request=_name(subject, request) if request else None, outcome=outcome)
    if outcome is TrialOutcome.HANDLED:
        trial.notice = seen
    elif seen:
        trial.because = seen[0].upper() + seen[1:].removesuffix(".") + "."
    if outcome.is_defect and request:
        key = key_of(subject, request)
        alike = [one for one in call.tab.journal.ledger.since(0) if not one.asset and key_of(subject, one) == key]
        trial.source = next(iter(await sources.of_records(call, alike[-1:])), None)
    if outcome.is_defect and tried.picture:
        with suppress(ReticleError):  # The outcome stands without it.
            path = await asyncio.to_thread(save_screenshot, call.workspace, tried.picture)
            trial.screenshot = call.workspace.shown(path)
    return trial


def _name(subject: Subject, request: Request) -> str:
    """With its query only for a read, where that may be all that tells it from another."""
    url = endpoint_of(request.url) if protocols.writes(request) else request.url
    url = subject.call.services.redactor.text(short_url(url, subject.standing.url))
    operations = ",".join(part.name for part in protocols.call_of(request).parts if part.name)
    return f"{request.method} {clip(url, 80)}" + (f" {operations}" if len(operations) in range(1, 40) else "")
