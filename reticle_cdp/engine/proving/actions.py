"""Act, and judge what follows; or judge what has already happened."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace as amended

from msgspec.structs import replace

from ...actions.core import running
from ...actions.core.registry import Gesture
from ...browser.dom.overlays import read_build_error
from ...browser.tab import Tab
from ...capture.journal import Mark
from ...capture.window import Window
from ...cdp.connection import CdpError, NoReply
from ...model.errors import Code, ReticleError
from ...model.page.actions import Effect
from ...model.proof.evidence import Evidence
from ...model.proof.verdicts import Reason, Verified
from ...predicates import Predicate
from ...verdict.contradictions import MEND_THE_BUILD
from ...verdict.decide import decide
from ...verdict.questions import limits_requests
from .. import server, sources
from ..call import Call
from . import freshness, hindrances
from .explaining import explained
from .first_data import await_first_data
from .preparing import prepare
from .proof import ActionRecord, Observation, Proof
from .readings import Readings
from .revising import watch_pass
from .settling import begin_at
from .waking import jobs
from .watching import PATIENCE, Watcher

# An assert that may not wait still gives a hot update this long to arrive.
CATCH_UP_MS = 300
_OVERLAY_MAY_EXPLAIN = (Code.NO_MATCH, Code.NOT_ACTIONABLE, Code.STALE_REF)


async def prove(
    call: Call,
    gesture: Gesture,
    predicate: Predicate | None,
    *,
    find_ms: float,
    wait_ms: float,
    durable: bool = False,
    before_reload: Callable[[], Awaitable[None]] | None = None,
) -> Proof:
    """A control that cannot be used, or a page that does not answer, gives a verdict. Other failures raise."""
    tab, url, job = call.tab, call.tab.url, next(jobs)
    config = call.workspace.config()  # A broken config file must fail the call before anything is done.
    readings = Readings(tab, predicate, config)
    with tab.dialogs.answering(gesture.args) as dialogs:
        try:
            ready_by = tab.journal.clock() + call.seconds(find_ms)
            await await_first_data(tab, config, ready_by)
            outdated = await freshness.catch_up(call, ready_by)
            try:
                aim, clues = await prepare(call, gesture, readings, job, find_ms)
                server.log_of(call).begin_action()
                mark, known_popups = tab.journal.mark(job), set(tab.opened)
                tab.journal.acting = True
                effect = await _perform(tab, aim, call.seconds(wait_ms))
            except (ReticleError, NoReply) as error:
                return await _not_done(call, gesture, predicate, job, error, outdated)

            def amend(evidence: Evidence) -> Evidence:
                opened = [popup for target, popup in tab.opened.items() if target not in known_popups]
                changed = evidence.page_changed or bool(dialogs) or bool(opened)
                popups = tuple(popup.session_id for popup in opened if popup.session_id)
                hindrance = hindrances.of_dialogs(dialogs, gesture.args) or hindrances.of_popups(opened, predicate)
                evidence = replace(evidence, popups=popups, dialogs=tuple(dialogs), hindrance=hindrance)
                evidence = replace(evidence, obstacle=aim.action.unfinished or evidence.obstacle)
                evidence = replace(evidence, page_changed=changed, outdated=outdated, standalone=call.outer is None)
                return server.with_entries(call, predicate, evidence)

            settling = begin_at(tab, mark, predicate, drain=limits_requests(predicate), frames=gesture.kind.frame_bound)
            window = Window(mark.since, frozenset({job}))
            watcher = Watcher(tab, mark, window, predicate, config, readings, settling, amend)
            observation = amended(await watcher.watch(call.seconds(wait_ms), wait_ms), state_diffs=readings.state_diffs)
        finally:
            tab.journal.acting = False
            readings.stop()
    effect = await running.settled_effect(tab, aim, effect)
    failed = observation.judgement.reason is Reason.ASSERTION_FAILED
    if failed and (hindrance := await hindrances.in_page(tab, aim, mark)):
        evidence = replace(observation.evidence, hindrance=hindrance)
        observation = amended(observation, judgement=decide(predicate, evidence), evidence=evidence)
    hindrances.remember_fill(tab, aim)
    observation = await explained(call, predicate, observation)
    effect = replace(effect, dialogs=dialogs or None, popups=list(observation.evidence.popups) or None)
    if elsewhere := {popup.elsewhere for key, popup in tab.opened.items() if key not in known_popups} - {None}:
        said = f"a popup opened on {', '.join(sorted(map(str, elsewhere)))}, which is not an allowed origin"
        effect = replace(effect, note="; ".join(filter(None, [effect.note, said])))
    action = ActionRecord(job, gesture, effect, url, aim.element, aim.secret, aim.anchor, aim.drop_anchor, clues)
    if action.element and action.anchor:
        action.element.source = await sources.of_control(call, action)
    if predicate is not None and observation.judgement.verified is Verified.YES:
        if durable:
            from .durable import after_reload  # Most calls never reload.

            if before_reload:
                await before_reload()
            observation = await after_reload(call, predicate, observation, wait_ms)
        watch_pass(call, predicate, observation.evidence, frozenset({job}))
    return Proof(predicate, observation, action, await sources.of_failure(call, observation, action))


async def _perform(tab: Tab, aim: running.Aim, seconds: float) -> Effect:
    """A handler that is slow, or that closes the tab, leaves the input unanswered. The watcher tells which."""
    args = aim.action.args
    try:
        async with asyncio.timeout(seconds + PATIENCE + args.hold_ms / 1000 + aim.action.seconds):
            return await running.perform(tab, aim)
    except (CdpError, TimeoutError) as error:
        if isinstance(error, NoReply | TimeoutError):
            aim.action.hindrance = hindrances.UNACKNOWLEDGED
    return Effect(dispatched=True, note="the page did not acknowledge the input")


async def _not_done(
    call: Call,
    gesture: Gesture,
    predicate: Predicate | None,
    job: int,
    error: ReticleError | NoReply,
    outdated: str | None,
) -> Proof:
    tab, build_error = call.tab, None
    if isinstance(error, ReticleError) and error.code in _OVERLAY_MAY_EXPLAIN:
        with suppress(CdpError):
            build_error = await read_build_error(tab)
        if build_error:
            error, outdated = ReticleError(error.code, f"The app did not build: {build_error}", MEND_THE_BUILD), None
    if isinstance(error, ReticleError) and error.code is not Code.NOT_ACTIONABLE:
        raise ReticleError(error.code, f"{error.error} {outdated}", error.recovery) if outdated else error
    cause = error.error if isinstance(error, ReticleError) else "The page does not answer."
    evidence = Evidence(since=tab.journal.cursor, obstacle=cause, build_error=build_error)
    action = ActionRecord(job, gesture, Effect(dispatched=False, cause=cause), tab.url)
    judgement = decide(predicate, evidence)
    judgement = replace(judgement, advice=MEND_THE_BUILD) if build_error else judgement
    return Proof(predicate, Observation(judgement, evidence), action, await sources.of_build_error(call, build_error))


async def wait_through_absences(call: Call, predicate: Predicate, *, since: int | None, wait_ms: float) -> Proof:
    """`check`, which sits out any time on another origin, as in a sign-in. The page that comes back is judged."""
    tab, clock = call.tab, call.tab.journal.clock
    deadline = clock() + wait_ms / 1000

    async def came_back() -> bool:
        nonlocal wait_ms
        back = tab.away and await tab.until(lambda: not tab.away, call.seconds((deadline - clock()) * 1000))
        wait_ms = max(0, round((deadline - clock()) * 1000)) if back else wait_ms
        return back

    await came_back()
    tab.require_present()
    while True:
        proof = await check(call, predicate, since=since, wait_ms=wait_ms)
        if not await came_back():
            return proof


async def check(call: Call, predicate: Predicate | None, *, since: int | None, wait_ms: float) -> Proof:
    """Judge the window that began at `since`, or at the last action or navigation."""
    tab = call.tab
    outdated = await freshness.catch_up(call, tab.journal.clock() + call.seconds(max(wait_ms, CATCH_UP_MS)))
    latest: Mark = tab.journal.marks[-1]
    window = Window.starting_at(tab.journal, latest.since if since is None else since)
    config = call.workspace.config()
    readings = Readings(tab, predicate, config)
    recent = tab.journal.clock() - latest.at < PATIENCE
    settling = begin_at(tab, latest, predicate, drain=recent and window.acted and limits_requests(predicate))

    def amend(evidence: Evidence) -> Evidence:
        return server.with_entries(call, predicate, replace(evidence, outdated=outdated))

    try:
        watcher = Watcher(tab, latest, window, predicate, config, readings, settling, amend)
        observation = await watcher.watch(call.seconds(wait_ms), wait_ms)
    finally:
        readings.stop()
    observation = await explained(call, predicate, observation)
    return Proof(predicate, observation, source=await sources.of_failure(call, observation, None))
