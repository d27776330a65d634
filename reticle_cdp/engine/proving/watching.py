"""Watches a window until its verdict is due."""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from ...browser.dom.probe import probe_of
from ...browser.network import bodies
from ...browser.tab import Tab
from ...capture.journal import Mark
from ...capture.window import Window
from ...cdp.connection import CdpError, NoReply
from ...claims.requests import in_window
from ...model.errors import Code, ReticleError
from ...model.proof.events import Request
from ...model.proof.evidence import Evidence, ProjectConfig
from ...model.proof.records import Attribution
from ...model.proof.verdicts import Reason
from ...page.bridge import PageCall
from ...predicates import Predicate
from ...predicates.server import HOW_TO_CONNECT
from ...verdict import settling
from ...verdict.decide import claim_is_met, decide
from ...verdict.questions import bodies_needed
from ...verdict.settling import Look, Pace, PageReport, Settling
from . import gathering
from .proof import Observation
from .readings import Readings, Taken
from .settling import ask_page, loading_since

# How long past the deadline a busy page may take to answer.
PATIENCE = 2.0
# A claim that is met at the deadline, or in an assert that may not wait, still gets this long to settle.
SETTLING_GRACE = 1.5
# Verdicts that may still change with time, though the action has settled.
_MAY_YET_HAPPEN = (Reason.ASSERTION_FAILED, Reason.CAPABILITY_ABSENT, Reason.WINDOW_CLOSED_EARLY, Reason.UNSETTLED)
_COMPLAINT = PageCall[[], str | None]("complaint")
_GLANCE = PageCall[[], tuple[bool, str | None]]("glance")


@dataclass
class Watcher:
    tab: Tab
    mark: Mark
    """The latest action or navigation, whose work is waited for."""
    window: Window
    predicate: Predicate | None
    config: ProjectConfig
    readings: Readings
    settling: Settling
    amend: Callable[[Evidence], Evidence] = field(default=lambda evidence: evidence)
    """Adds what only the caller knows."""
    _taken: Taken | None = None
    _reports: tuple[PageReport, ...] = ()

    async def watch(self, seconds: float, asked_ms: float) -> Observation:
        """`seconds` is less than was asked for where the caller's client will not wait so long."""
        clock = self.tab.journal.clock
        deadline, waited = clock() + seconds, False
        while True:
            try:
                last, pace, met = await self._look(deadline)
            except (CdpError, ReticleError) as error:
                if ended := await self._interrupted(error, deadline):
                    return ended
                continue
            judgement = last.judgement
            # A log that is connected later cannot show that the server was silent in this window.
            lacks_log = judgement.advice == HOW_TO_CONNECT
            due = pace.settled and met and (lacks_log or judgement.reason not in _MAY_YET_HAPPEN)
            # A claim that came true after the action had settled means new work, so look once more for its end.
            if judgement.final or (due and not waited):
                return await self._finish(last)
            waited = pace.settled and not due
            may_overrun = seconds == 0 or (self.predicate is not None and self.readings.before is not None)
            only_unsettled = judgement.reason is Reason.UNSETTLED and not pace.settled and may_overrun
            if clock() >= deadline + (SETTLING_GRACE if only_unsettled else 0):
                if seconds < asked_ms / 1000:
                    why = f"We cut the wait to {seconds:.0f} s of the {asked_ms / 1000:g} s asked for, to fit one call"
                    last = self._amended(last, cut_short=why)
                return await self._finish(last)
            if pace.wait and not due:
                await self.tab.changed(pace.wait if only_unsettled else min(pace.wait, deadline - clock()))

    async def _look(self, deadline: float) -> tuple[Observation, Pace, bool]:
        tab, predicate = self.tab, self.predicate
        is_assert = self.readings.before is None
        if is_assert:
            # An assert that waits takes in the actions that are done meanwhile.
            self.window = Window.starting_at(tab.journal, self.window.since)
        with bodies.reading_ahead(tab, self._is_sure_to_be_read):
            asked_at = tab.journal.clock()
            terms = settling.terms(self.settling, asked_at, deadline, self.readings.cue())
            terms.onlooker = is_assert and tab.journal.acting
            answers = await ask_page(tab, self.mark.job, terms, max(0, deadline - asked_at) + PATIENCE)
        self._reports = reports = tuple(filter(None, answers))
        await gathering.close_unread_replies(tab, self.window)
        events = gathering.events_in(tab, self.window, predicate, self.config)
        frozen_at = tab.journal.cursor
        self._taken = taken = await self.readings.take()
        await gathering.read_bodies(tab, predicate, events)
        obstacle = await gathering.name_animation_targets(tab, predicate, events)
        evidence = self.amend(self._with_readings(events, taken, obstacle))
        met = claim_is_met(predicate, evidence)
        # A request that began while we were reading is not in this evidence, and may be the action's.
        unseen = tab.journal.ledger.since(events.requests[-1].seq if events.requests else self.window.since)
        # Nor is a new document or a person's input, and either may be behind what we read.
        overtaken = any(cursor > frozen_at for cursor in (tab.journal.document_began, *tab.journal.inputs))
        look = Look(
            asked_at=asked_at,
            now=tab.journal.clock(),
            reports=reports,
            evidence=evidence,
            claim_met=met,
            loading=loading_since(tab, self.mark),
            foreign_frames=not all(frame.allowed or frame.is_an_extensions for frame in tab.frames.values()),
            outrun=overtaken
            or None in answers
            or any(not r.asset and self.window.attribute(r) is Attribution.ACTION for r in unseen),
        )
        self.settling, pace = settling.advance(self.settling, look)
        evidence = replace(evidence, settled=pace.settled, escaped=pace.escaped, quiet_ms=pace.quiet_for * 1000)
        if met_at := self.settling.met_at:
            evidence = replace(evidence, met_after_ms=(met_at - self.settling.input_ended) * 1000)
        timers = tuple(sorted(delay for report in reports for delay in report.long_timers))
        changes = tuple(change for report in reports for change in report.storage)
        return Observation(decide(self.predicate, evidence), evidence, timers, changes), pace, met

    def _is_sure_to_be_read(self, request: Request) -> bool:
        copies = self.window.copies([request])
        evidence = Evidence(since=self.window.since, requests=copies, app_url=self.tab.url, config=self.config)
        return bool(bodies_needed(self.predicate, evidence))

    def _with_readings(self, events: Evidence, taken: Taken, obstacle: str | None) -> Evidence:
        stored = any(report.storage for report in self._reports)
        return replace(
            events,
            before=self.readings.before,
            during=taken.during,
            after=taken.now,
            build_error=taken.build_error,
            threw_after_change=taken.threw_after_change,
            states_skipped=taken.skipped,
            page_changed=taken.changed or stored,
            draws=tuple(draw for report in self._reports for draw in report.draws),
            obstacle=obstacle or events.obstacle,
        )

    async def _finish(self, observation: Observation) -> Observation:
        """Asks what only a few verdicts need to know."""
        evidence, document, found = observation.evidence, self.tab.main_frame.document, dict[str, object]()
        with suppress(CdpError):  # The page may have gone.
            if document and evidence.routes and evidence.acted:
                found["page_blank"], found["error_heading"] = await _GLANCE(await document.main())
            if document and any(fact.by == "timer" for reading in evidence.during for fact in reading.values()):
                found["complaint"] = await _COMPLAINT(await probe_of(document))
        return self._amended(observation, **found) if any(found.values()) else observation

    def _amended(self, observation: Observation, **changes: object) -> Observation:
        evidence = replace(observation.evidence, **changes)
        return dataclasses.replace(observation, judgement=decide(self.predicate, evidence), evidence=evidence)

    async def _interrupted(self, error: Exception, deadline: float) -> Observation | None:
        """A page that is between documents is asked again; one that is gone or stuck ends the window."""
        tab = self.tab
        if (
            isinstance(error, ReticleError)
            and error.code not in (Code.PAGE_CHANGED, Code.PAGE_UNRESPONSIVE)
            and not tab.loss
        ):
            raise error
        if not tab.loss and tab.journal.clock() < deadline + (0 if isinstance(error, NoReply) else PATIENCE):
            await tab.changed(0.02)
            return None
        evidence = gathering.events_in(tab, self.window, self.predicate, self.config)
        if not tab.loss and any(r.open and r.resource_type == "Document" for r in in_window(evidence)):
            # The browser holds our questions back while a navigation waits for its reply, so the last reading stands.
            evidence = self._with_readings(evidence, self._taken or Taken(self.readings.before or {}, (), True), None)
        elif not tab.loss:
            why = "A JavaScript dialog is blocking the page" if tab.dialogs.showing else "The page does not answer"
            evidence = replace(evidence, obstacle=why)
        evidence = self.amend(evidence)
        return Observation(decide(self.predicate, evidence), evidence)
