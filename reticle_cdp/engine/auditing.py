"""Gathers what an audit judges: the page at each width, and what went wrong since it loaded."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from msgspec.structs import replace

from ..audit import SIGHTINGS
from ..audit.broken_image import BrokenImage
from ..audit.console_error import console_errors
from ..audit.failed_request import failed_requests, is_own_failure
from ..audit.report import in_numbers, joined
from ..audit.sighting import Fault
from ..browser.dom.auditing import SWAP_SCROLL, Seen, survey, violations
from ..browser.dom.frames import Scope
from ..browser.dom.overlays import read_build_error
from ..browser.dom.probe import probe_of
from ..browser.overrides.viewport import current_screen, set_screen
from ..browser.tab import Tab
from ..browser.utility import unless_gone
from ..devtools import Emulation
from ..model.errors import Code, ReticleError
from ..model.proof.events import Request
from ..model.proof.evidence import Channel, Coverage, Evidence, ProjectConfig
from ..model.proof.facts import Fact, Problem
from ..model.proof.findings import FindingKind as Kind
from ..model.support.printing import clip
from .proving.explaining import MOST_GISTS, read_gist
from .resting import come_to_rest, is_working

# How long a layout may take to come to rest, and the longest timer by which an app may put off a resize.
REST_SECONDS = 1.5
LONGEST_DEBOUNCE_MS = 500
LOOK_AGAIN_SECONDS = 0.25
# A screen this narrow is a phone's or a tablet's, whose scrollbars take no room.
WIDEST_TABLET = 1024


@dataclass
class Audit:
    findings: list[Fault] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """Why a fault may have been missed. With any, finding nothing proves nothing."""


@dataclass
class Auditor:
    tab: Tab
    config: ProjectConfig
    scope: str | None = None
    widths: Sequence[int] = ()
    ignore: Collection[Kind] = ()
    axe: str | None = None
    """The source of axe-core, if it is to be run."""
    patient_until: float = 0
    """On the journal's clock: how long to wait for a spinner that may yet end."""
    _faults: list[Fault] = field(default_factory=list)
    _gaps: list[str] = field(default_factory=list)
    _broken_images: set[str] = field(default_factory=set)

    async def run(self) -> Audit:
        """Raises `ReticleError` if the scope names nothing."""
        tab, widths = self.tab, list(dict.fromkeys(self.widths))
        if error := await read_build_error(tab):
            # The overlay hides the app, and whatever else went wrong follows from this.
            if Kind.BUILD_ERROR in self.ignore:
                return Audit(gaps=["the app did not build"])
            return Audit([Fault(Kind.BUILD_ERROR, clip(error, 400))])
        began, scoped = tab.journal.document_began, []
        async with self._keeping_the_screen():
            for width in widths or (None,):
                if width:
                    await tab.session.send(Emulation.SetScrollbarsHidden(hidden=width <= WIDEST_TABLET))
                    await set_screen(tab, replace(current_screen(tab), width=width))
                scoped.append(await self._look(width))
        if not any(scoped):
            raise ReticleError(Code.NO_MATCH, "The `scope` matches no element.", "Give CSS that matches, or no scope.")
        if tab.journal.document_began != began:
            self._gaps.append("the page was replaced during the audit")
        await self._judge_events()
        return Audit(joined(self._faults, widths), list(dict.fromkeys(self._gaps)))

    @asynccontextmanager
    async def _keeping_the_screen(self) -> AsyncIterator[None]:
        if not self.widths:
            yield
            return
        screen, probe = current_screen(self.tab), await probe_of((await self.tab.app_documents())[0])
        place = await SWAP_SCROLL(probe, None)
        try:
            yield
        finally:
            await self.tab.session.send(Emulation.SetScrollbarsHidden(hidden=False))
            await set_screen(self.tab, screen)
            await come_to_rest(self.tab, REST_SECONDS, timers_ms=LONGEST_DEBOUNCE_MS)
            await unless_gone(SWAP_SCROLL(probe, place))

    async def _look(self, width: int | None) -> bool:
        """Gives whether the scope matches anything at this width."""
        tab, scope = self.tab, Scope.parse(self.tab, self.scope)
        await come_to_rest(tab, REST_SECONDS, timers_ms=LONGEST_DEBOUNCE_MS if width else None)
        kinds = [kind for kind in SIGHTINGS if kind not in self.ignore]
        while True:
            # Asked first: work that ends between the two questions has taken its spinner with it.
            working = await is_working(tab, self.config)
            found = await survey(tab, scope, kinds)
            faults = [fault for seen in found.seen if (fault := _judged(seen, width))]
            waits = [fault for fault in faults if fault.kind is Kind.STUCK_LOADING]
            working = bool(waits) and (working or await is_working(tab, self.config))
            if not working or tab.journal.clock() >= self.patient_until:
                break
            await tab.changed(LOOK_AGAIN_SECONDS)
            await come_to_rest(tab, REST_SECONDS)
        if working:
            self._gaps.append(f"{waits[0].desc}, and a request or a timer may yet end that")
        self._faults += [fault for fault in faults if not (working and fault.kind is Kind.STUCK_LOADING)]
        self._gaps += found.gaps
        images = [seen.sighting for seen in found.seen if isinstance(seen.sighting, BrokenImage)]
        self._broken_images |= {image.url for image in images if image.fault()}
        if self.axe:
            broken = await violations(found.frames, self.axe)
            self._faults += [fault for seen in broken if (fault := _judged(seen, width))]
        return found.scoped

    async def _judge_events(self) -> None:
        journal = self.tab.journal
        since = journal.document_began
        # The request for the page itself was sent before its document began.
        page = [r for r in journal.ledger.failed_reads.since(0) if r.id == journal.document_request and r.seq <= since]
        requests = (*page, *journal.ledger.since(since))
        logs = tuple(journal.console_since(since))
        evidence = Evidence(app_url=self.tab.url, config=self.config, requests=requests, logs=logs)
        evidence = replace(evidence, requests=await self._with_gists(evidence))
        faults = [*console_errors(evidence), *failed_requests(evidence, self._broken_images)]
        faults = [fault for fault in faults if fault.kind not in self.ignore]
        current = [fault for fault in faults if fault.record and fault.record.seq > journal.edited]
        self._faults += current
        if len(current) < len(faults):
            self._gaps.append("something failed before the last hot update, and may be mended; reload the page")
        lost = {
            Kind.CONSOLE_ERROR: journal.coverage(Channel.ERRORS, since) is not Coverage.OBSERVED,
            Kind.FAILED_REQUEST: journal.coverage(Channel.WRITES, since) is not Coverage.OBSERVED
            or journal.ledger.failed_reads.lost_since(since),
        }
        if any(is_lost and kind not in self.ignore for kind, is_lost in lost.items()):
            self._gaps.append("not all of the page's requests and errors since it loaded were seen; reload it")

    async def _with_gists(self, evidence: Evidence) -> tuple[Request, ...]:
        failures = [
            request
            for request in evidence.requests
            if (request.resource_type == "Document" or not request.asset) and is_own_failure(request, evidence)
        ][:MOST_GISTS]
        gists = await asyncio.gather(*(read_gist(self.tab, request) for request in failures))
        told = {one.seq: replace(one, gist=gist.text) for one, gist in zip(failures, gists, strict=True)}
        return tuple(told.get(request.seq, request) for request in evidence.requests)


def _judged(seen: Seen, width: int | None) -> Fault | None:
    one = seen.sighting
    if not (desc := one.fault()):
        return None
    return Fault(one.kind, desc, one.identity(), one.count, seen.element.ref, one.source, width=width)


async def audit_fact(tab: Tab, config: ProjectConfig, scope: str | None, widths: list[int], ignore: list[Kind]) -> Fact:
    """The answer to an `audit` predicate's question: its first findings in words, or why there may be some."""
    try:
        audit = await Auditor(tab, config, scope, widths, ignore).run()
    except ReticleError as error:
        if error.code not in (Code.NO_MATCH, Code.STALE_REF, Code.BAD_ARGUMENTS):
            raise
        return Fact(problem=Problem.INVALID, seen=error.error.rstrip("."))
    said = [f"{one.kind}{f' at {one.width} px' if one.width else ''}: {one.desc}" for one in audit.findings[:5]]
    said += [in_numbers(audit.findings).lower()] if audit.findings[5:] else []
    return Fact(found=bool(said), value=said, caveat="; ".join(audit.gaps[:2]))
