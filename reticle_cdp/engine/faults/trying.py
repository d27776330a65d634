"""Runs the trials of one subject, and judges them once the screens of success are known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from ... import protocols
from ...actions.core.registry import AllArgs, Gesture
from ...browser.sealing.intercepting import Intercepted
from ...browser.sealing.replies import answer_500, answer_as, emptied
from ...cdp.connection import all_of
from ...claims.claim import Address
from ...model.faults import Fault, TrialOutcome
from ...model.proof.events import Request
from ...model.screens import Screen, Take
from ...verdict.trials import outcomes
from ...verdict.trials.likeness import values_in
from ...verdict.trials.outcomes import Finding, References
from .running import HORIZON_SECONDS, Run, Subject, Untried, new_run
from .scouting import OWN_SECONDS, Scouted, is_given_up, key_of, scout

MOST_READS = 8
FAILURES: dict[Fault, Callable[[Intercepted], None]] = {Fault.SERVER_ERROR: answer_500, Fault.OFFLINE: Intercepted.fail}


@dataclass(frozen=True)
class Tried:
    """A trial that has run. One of a write is judged only after the real action, which shows what success is."""

    fault: Fault
    request: Request | None
    judge: Callable[[Take | None, frozenset[str]], Finding]
    """It is given the real action's screens, and the values of the real reply."""
    picture: bytes | None = None
    needs_success: bool = False


def settled(fault: Fault, request: Request | None, finding: Finding, picture: bytes | None = None) -> Tried:
    return Tried(fault, request, lambda success, values: finding, picture)


def untried(fault: Fault, request: Request | None, why: object) -> Tried:
    return settled(fault, request, Finding(TrialOutcome.UNTRIED, str(why)))


async def try_all(subject: Subject, faults: list[Fault], named: Sequence[Address] = ()) -> tuple[list[Tried], int]:
    """Also gives the number of reads beyond the limit. Raises `Untried` if it cannot learn what there is to try."""
    scouted = await scout(subject, named)
    failures = [fault for fault in faults if fault in FAILURES]
    if write := scouted.write:
        refs = References(waiting=scouted.take, typed=subject.standing.typed, claimed=subject.claimed)
        tried = await all_of(*(_try_write(subject, write, fault, refs) for fault in failures))
        if Fault.SLOW in faults:
            finding = outcomes.under_delay(scouted.take, sent_twice=scouted.sent_twice)
            tried.append(settled(Fault.SLOW, write, finding, scouted.picture))
        return tried, 0
    reads = scouted.reads[:MOST_READS]
    work = [_try_read(subject, read, failures, scouted) for read in reads if failures]
    if reads and Fault.REORDER in faults and subject.gesture and subject.gesture.action == "type":
        work.append(_try_reordering(subject, reads[0], scouted.take))
    return [one for some in await all_of(*work) for one in some], len(scouted.reads) - len(reads)


async def _run_with(subject: Subject, request: Request, treat: Callable[[Run, Intercepted], None]) -> Run:
    key = key_of(subject, request)
    async with new_run(subject) as run:
        reads = () if protocols.writes(request) else (request,)
        await run.intercept(lambda one: key_of(subject, one.request) == key, lambda one: treat(run, one), *reads)
        await run.begin()
        await run.pass_time(HORIZON_SECONDS, stop=lambda: is_given_up(run))
        if not run.taken:
            raise Untried("This time the request was not sent, or not where it could be held.")
        if run.failures:
            await run.take_picture()
    return run


async def _fail(subject: Subject, request: Request, fault: Fault) -> Run | Untried:
    def fail(run: Run, one: Intercepted) -> None:
        run.failures += 1
        FAILURES[fault](one)

    try:
        return await _run_with(subject, request, fail)
    except Untried as why:
        return why


async def _try_write(subject: Subject, write: Request, fault: Fault, refs: References) -> Tried:
    if isinstance(run := await _fail(subject, write, fault), Untried):
        return untried(fault, write, run)
    take = run.take

    def judge(success: Take | None, values: frozenset[str]) -> Finding:
        return outcomes.under_failure(take, replace(refs, success=success, values=values))

    return Tried(fault, write, judge, run.picture, needs_success=True)


async def _try_read(subject: Subject, read: Request, faults: list[Fault], scouted: Scouted) -> list[Tried]:
    values = values_in(protocols.reply_to(read).views)
    refs = References(success=scouted.take, values=values, typed=subject.standing.typed, is_read=True)
    runs: list[Run | Untried] = await all_of(*(_fail(subject, read, fault) for fault in faults))
    if any(isinstance(run, Run) and not outcomes.was_not_needed(run.take, refs) for run in runs):
        try:
            waiting, empty = await all_of(
                _run_with(subject, read, lambda run, one: run.held.append(one)), _with_no_data(subject, read, scouted)
            )
        except Untried as why:
            return [untried(fault, read, why) for fault in faults]
        refs = replace(refs, waiting=waiting.take, empty=empty)
    return [
        settled(fault, read, outcomes.under_failure(run.take, refs), run.picture)
        if isinstance(run, Run)
        else untried(fault, read, run)
        for fault, run in zip(faults, runs, strict=True)
    ]


async def _with_no_data(subject: Subject, read: Request, scouted: Scouted) -> Take | None:
    if read.body is None and "json" in read.content_type:
        raise Untried("Its reply could not be read, so the page could not be shown with no data.")
    if (body := emptied(read)) is None:
        return None
    run = await _run_with(subject, read, lambda run, one: answer_as(one, read, body))
    # We made that reply up. If the app takes it for a failure, it has shown its error and not its empty state.
    return run.take if len(run.tab.journal.errors.since(run.window.since)) <= scouted.errors else None


async def _try_reordering(subject: Subject, read: Request, success: Take) -> list[Tried]:
    """There is no trial if only the last character leads to a read."""
    gesture, key = subject.gesture, key_of(subject, read)
    assert gesture is not None
    args = gesture.args or AllArgs()
    text = str(args.value if args.text is None else args.text)

    def typing(part: str) -> Gesture:
        return structs.replace(gesture, args=structs.replace(args, text=part, value=None))

    def hold_first(one: Intercepted) -> None:
        (run.held.append if one is run.taken[0] else run.seal.pass_on)(one)

    try:
        async with new_run(subject) as run:
            await run.intercept(lambda one: key_of(subject, one.request) == key, hold_first, read)
            # An app may wait for a few characters before it asks.
            for index, character in enumerate(text[:-1]):
                await (run.act_again if index else run.begin)(typing(character))
                await run.pass_time(run.at + OWN_SECONDS)
                if run.held:
                    break
            else:
                return []
            await run.act_again(typing(text[index + 1 :]))
            await run.pass_time(run.at + OWN_SECONDS)
            overtaken: Screen | None = run.take.end if len(run.taken) > 1 else None
            run.seal.pass_on(run.held.pop())
            await run.pass_time(max(HORIZON_SECONDS, run.at + OWN_SECONDS))
            finding = outcomes.under_reordering(run.take, overtaken, success)
            if finding.outcome.is_defect:
                await run.take_picture()
    except Untried as why:
        return [untried(Fault.REORDER, read, why)]
    return [settled(Fault.REORDER, read, finding, run.picture)]
