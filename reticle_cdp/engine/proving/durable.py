"""`durable`: the same events are judged again, with the page and state parts read from a fresh load."""

from collections.abc import Callable
from dataclasses import replace as amended

from msgspec.structs import replace

from ...browser import navigation
from ...browser.dom.screens import read_screen
from ...capture.window import Window
from ...claims.claim import leaves
from ...claims.page import PageClaim
from ...model.errors import Code, ReticleError
from ...model.proof.evidence import Evidence
from ...model.proof.facts import Reading
from ...model.proof.verdicts import Verified
from ...model.screens import Screen
from ...predicates import Predicate
from ...verdict.decide import decide
from ...verdict.reloading import doubt_after_reload, lasts_on_any_page
from ...verdict.trials.likeness import is_another_view
from ..call import Call
from ..resting import come_to_rest
from .proof import Observation
from .readings import Readings
from .settling import LONGEST_TIMER_MS, begin_at, fire_early
from .watching import Watcher

RELOAD_SECONDS = 10.0
_HELD = "The claim held, but after a reload"


async def after_reload(call: Call, predicate: Predicate, first: Observation, wait_ms: float) -> Observation:
    tab = call.tab
    lasting = [leaf for leaf in leaves(predicate) if isinstance(leaf, PageClaim) and not leaf.transient]
    if not (reread := {key for leaf in lasting for key in leaf.asked}):
        return first

    def kept(reading: Reading) -> Reading:
        return {key: fact for key, fact in reading.items() if key not in reread}

    loads: list[Evidence] = []

    def amend(fresh: Evidence) -> Evidence:
        loads[:] = [fresh]
        after = fresh.after | kept(first.evidence.after)
        during = tuple(after | kept(reading) for reading in first.evidence.during)
        return replace(first.evidence, after=after, during=during, loss=fresh.loss, build_error=fresh.build_error)

    def hindered(obstacle: str) -> Observation:
        evidence = replace(first.evidence, obstacle=obstacle)
        return Observation(decide(predicate, evidence), evidence)

    async def screen() -> Screen:
        return (await read_screen(tab, call.services.redactor)).screen

    view = await screen() if lasts_on_any_page(predicate) else None
    try:
        await _reload(call, first, wait_ms)
    except ReticleError as error:
        return hindered(f"The claim held, but not the reload that was to confirm it. {error.error}")
    second = await _watch(call, predicate, first, wait_ms, amend)
    if view and second.judgement.verified is Verified.YES and is_another_view(await screen(), view):
        await come_to_rest(tab, call.seconds(wait_ms), timers_ms=LONGEST_TIMER_MS)
        second = await _watch(call, predicate, first, wait_ms, amend)
        if second.judgement.verified is Verified.YES and is_another_view(await screen(), view):
            return hindered(f"{_HELD} it shows another view, such as a sign-in, where an absence proves nothing")
    if doubt := doubt_after_reload(predicate, first.evidence, second.evidence, loads[-1]):
        return hindered(f"{_HELD} {doubt}")
    because = f"After a reload: {second.judgement.because}"
    return amended(first, judgement=replace(second.judgement, because=because), evidence=second.evidence)


async def _reload(call: Call, first: Observation, wait_ms: float) -> None:
    tab, url, seconds = call.tab, call.tab.url, call.seconds(RELOAD_SECONDS * 1000)
    if navigation.answers_a_form(tab):
        fault = "The page is the reply to a POST, which a reload would send again."
        raise ReticleError(Code.NAVIGATION_FAILED, fault, "Navigate to the page that should keep it, and assert.")
    # The reload would cut off a save that is debounced.
    if first.long_timers and await fire_early(tab, []):
        await _watch(call, None, first, wait_ms, lambda evidence: evidence)
    await (navigation.reload(tab, seconds) if tab.url == url else navigation.go_to(tab, url, seconds))


async def _watch(
    call: Call, predicate: Predicate | None, first: Observation, wait_ms: float, amend: Callable[[Evidence], Evidence]
) -> Observation:
    tab, config = call.tab, first.evidence.config
    mark, readings = tab.journal.marks[-1], Readings(tab, predicate, config)
    settling, window = begin_at(tab, mark, None, drain=False), Window.starting_at(tab.journal, mark.since)
    try:
        watcher = Watcher(tab, mark, window, predicate, config, readings, settling, amend)
        return await watcher.watch(call.seconds(wait_ms), wait_ms)
    finally:
        readings.stop()
