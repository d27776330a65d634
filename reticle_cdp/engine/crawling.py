"""Presses each safe control of a view, in a hidden copy of the session, and notes what goes wrong."""

from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import replace
from enum import StrEnum
from urllib.parse import urljoin

from .. import protocols
from ..actions.click import Click
from ..browser import dom
from ..browser.dom.screens import route_of
from ..browser.input.fields import FIELDS
from ..browser.overrides import Fail, Rule, intercepting
from ..browser.sealing.intercepting import Intercepted
from ..browser.sourcemaps import source_of
from ..browser.tab import Tab
from ..claims.requests import describe, in_window, is_ignored
from ..model.errors import Code, ReticleError
from ..model.page.query import Query
from ..model.proof.evidence import Evidence
from ..model.proof.records import Attribution, Record
from ..model.support.danger import unsafe_to_crawl
from ..model.support.printing import clip
from ..model.wire import Wire
from ..workspace.formats.flow import Destination
from .arguments import ActAndWaitArgs
from .call import OUT_OF_TIME, Call, Halted
from .controls import Control, controls
from .leases import adopt_login, fresh_tab
from .loading import SETTLE_MS, load
from .proving.actions import check
from .proving.proof import Proof
from .returning import CannotReturn, Standing, return_to, standing_of

PRESS_MS = 2000
# The longest that a view may take to appear once it has loaded, and so the longest timer that may be bringing it.
APPEAR_MS = 3000
MOST_SKIPS_LISTED = 100


class AnomalyKind(StrEnum):
    CONSOLE_ERROR = "console-error"
    FAILED_REQUEST = "failed-request"
    DEAD_CONTROL = "dead-control"


class Anomaly(Wire):
    kind: AnomalyKind
    desc: str
    source: str | None = None


class Crawled(Wire):
    pressed: int
    anomalies: list[Anomaly]
    skipped: list[str] | None = None
    held_writes: int = 0
    stopped: str | None = None
    """Why some controls were not reached."""
    note: str | None = None


async def crawl(call: Call, *, max_steps: int, scope: str | None, allow_writes: bool) -> Crawled:
    crawler = _Crawler(call, scope, allow_writes)
    try:
        async with crawler.copy:
            await crawler.press_all(max_steps)
    except Halted as halt:
        crawler.result.stopped = f"{halt.why}."
    except CannotReturn as failure:
        crawler.result.stopped = f"The crawl could not get to where the session stands. {failure}"
    return crawler.result


class _Crawler:
    _standing: Standing

    def __init__(self, call: Call, scope: str | None, allow_writes: bool) -> None:
        self._outer = self._call = call
        self._scope, self._allow_writes = scope, allow_writes
        self._faults_of_the_view: set[str] = set()
        self.copy = AsyncExitStack()
        """Holds the copy of the session in which controls are being pressed."""
        self.result = Crawled(pressed=0, anomalies=[])

    @property
    def _tab(self) -> Tab:
        return self._call.tab

    async def press_all(self, max_steps: int) -> None:
        """Each control is pressed in a fresh copy of the view, so that one press cannot make the next look dead."""
        self._standing = await self._find_standing()
        await self._enter_copy()
        await self._await_view()
        self._note_view()
        waiting, changed = list(await self._controls()), False
        for position, key in enumerate(waiting):
            if self.result.pressed >= max_steps or self._call.time_left < 2 * PRESS_MS / 1000:
                why = "maxSteps was reached" if self.result.pressed >= max_steps else OUT_OF_TIME
                self.result.stopped = f"{why}, with {len(waiting) - position} controls left; narrow it with `scope`."
                return
            if changed:
                await self._enter_copy()
            if key not in (present := await self._controls()):
                await self._await_view()
                present = await self._controls()
            if key not in present:
                self._skip(key[0], "gone")
            changed = key in present and await self._press(present[key])
        if not self.result.pressed and not self.result.stopped:
            why = "each control was skipped" if waiting else "the view has no enabled button or link that can be seen"
            self.result.stopped = f"Nothing was pressed: {why}."

    async def _find_standing(self) -> Standing:
        """With no session, it is where the app's address leads."""
        outer, url = self._outer, self._outer.app_url()
        async with AsyncExitStack() as holding, AsyncExitStack() as opened:
            if outer.session is None and outer.services.settings.drive:
                await adopt_login(outer, url)
                self._call = replace(outer, session=await opened.enter_async_context(fresh_tab(outer)))
                # The rule outlives the context, or a write that the page sends in between would get through.
                rules = [] if self._allow_writes else [Rule(protocols.writes, Fail("BlockedByClient"))]
                await holding.enter_async_context(intercepting(self._tab, *rules))
                await load(self._call, Destination(url))
                if (route := route_of(self._tab.url)) != route_of(url):
                    self.result.note = f"The app's address led to {clip(route, 100)}, which was crawled."
            else:
                self._call = replace(outer, session=outer.implied_tab())
            await self._await_view()
            standing = await standing_of(self._call)
        return replace(standing, seed=outer.login or standing.seed)

    async def _enter_copy(self) -> None:
        await self.copy.aclose()
        copy = await self.copy.enter_async_context(return_to(self._outer, self._standing))
        self._call = copy.call
        if self._allow_writes:
            copy.unseal()
        else:
            copy.seal.takes = self._refuse_write

    def _refuse_write(self, one: Intercepted) -> bool:
        """A write that was held open would keep each press waiting to its deadline."""
        if one.writes:
            self.result.held_writes += 1
            one.fail()
        return one.writes

    async def _await_view(self) -> None:
        from .resting import come_to_rest  # It brings in the audit, which most sessions never need.

        await check(self._call, None, since=None, wait_ms=SETTLE_MS)
        await come_to_rest(self._tab, self._call.seconds(APPEAR_MS), timers_ms=APPEAR_MS)

    def _note_view(self) -> None:
        """What goes wrong with no press at all is no control's doing, even if a press loads the page again."""
        journal = self._tab.journal
        for page in journal.ledger.failed_reads.since(0):
            if page.id == journal.document_request:
                desc = f"The page itself answered {page.status}."
                self.result.anomalies.append(Anomaly(AnomalyKind.FAILED_REQUEST, desc))
        evidence = Evidence(app_url=self._tab.url)
        self._faults_of_the_view = {describe(r, evidence) for r in journal.ledger.since(0) if not r.ok}
        self._faults_of_the_view |= {log.text for log in journal.errors.since(0)}

    def _skip(self, control: Control | str, why: str) -> None:
        self.result.skipped = [*(self.result.skipped or ()), f"{control}: {why}"][:MOST_SKIPS_LISTED]

    async def _controls(self) -> dict[tuple[str, int], Control]:
        seen, found = Counter[str](), {}
        present, cut = await controls(self._tab, self._scope)
        if cut:
            self.result.stopped = f"Only the first {len(present)} controls were read; narrow it with `scope`."
        for control in present:
            if control.role not in FIELDS and not {"disabled", "invisible"} & set(control.states):
                seen[str(control)] += 1
                found[str(control), seen[str(control)]] = control
        return found

    async def _press(self, control: Control) -> bool:
        """Whether the page may have changed."""
        try:
            if why := await self._reason_to_skip(control):
                self._skip(control, why)
                return False
            is_idle = await self._may_do_nothing(control)
            click = ActAndWaitArgs(action=Click.name, ref=control.located.ref, timeout_ms=PRESS_MS)
            proof = await self._call.prove(click)
        except ReticleError as error:
            if error.code is Code.INTERNAL:
                raise
            self._skip(control, "unsafe" if error.code is Code.NEEDS_CONFIRMATION else "gone")
            return True
        assert proof.action is not None
        if not proof.action.effect.dispatched:
            self._skip(control, "cannot be used")
            return False
        self.result.pressed += 1
        source = proof.action.element.source if proof.action.element else None
        await self._note_faults(control, proof.evidence, source)
        if _did_something(proof):
            return True
        if not is_idle:
            self.result.anomalies.append(Anomaly(AnomalyKind.DEAD_CONTROL, f"{control} did nothing.", source))
        return False

    async def _reason_to_skip(self, control: Control) -> str | None:
        itself = Query(scope=control.located.ref, itself=True)
        found = (await dom.find(self._tab, itself, 1, ["href", "target", "formtarget", "type"])).elements
        attrs = (found[0].attrs if found else None) or {}
        href = attrs.get("href") or ""
        if unsafe_to_crawl(f"{control.name} {control.testid} {href}"):
            return "unsafe"
        if attrs.get("type") == "file" or "_blank" in (attrs.get("target"), attrs.get("formtarget")):
            return "opens a window"
        try:
            stays = href.startswith("javascript:") or self._tab.origins.allows(urljoin(self._tab.url, href))
        except ValueError:
            stays = False
        return None if stays else "leaves the app"

    async def _may_do_nothing(self, control: Control) -> bool:
        """True of a control that is selected already, and of the button of a form that is not valid yet."""
        if "selected" in control.states or (control.role == "radio" and "checked" in control.states):
            return True
        css = "[aria-current], [aria-selected=true], [aria-pressed=true], form:invalid :is(button, input), [type=reset]"
        return bool((await dom.find(self._tab, Query(scope=control.located.ref, itself=True, css=css), 1)).count)

    async def _note_faults(self, control: Control, evidence: Evidence, source: str | None) -> None:
        from ..audit.console_error import is_own_error
        from ..audit.failed_request import is_own_failure

        if any(request.mocked and not is_ignored(request, evidence) for request in in_window(evidence)):
            return  # We blocked a write, so any errors that follow are not the app's.

        def is_its_work(record: Record, words: str) -> bool:
            if record.cause and record.cause.caused and record.born <= evidence.since:
                return record.attribution in (Attribution.ACTION, Attribution.RENEWING)
            # What has no label is the control's if it is new: a navigation, the next page's load, a worker's request.
            may_be = record.cause is None or record.born > evidence.since
            return may_be and record.attribution.counts and words not in self._faults_of_the_view

        faults: list[tuple[AnomalyKind, str, Record]] = [
            (AnomalyKind.FAILED_REQUEST, words, request)
            for request in in_window(evidence)
            if is_own_failure(request, evidence) and is_its_work(request, words := describe(request, evidence))
        ]
        errors = [log for log in evidence.logs if is_own_error(log, evidence) and is_its_work(log, log.text)]
        mask = self._call.services.redactor.text
        faults += [(AnomalyKind.CONSOLE_ERROR, clip(mask(log.text).partition("\n")[0], 200), log) for log in errors]
        for kind in AnomalyKind:
            if first := next((fault for fault in faults if fault[0] is kind), None):
                line = await source_of(self._tab, self._call.workspace.root, first[2].stack)
                self.result.anomalies.append(Anomaly(kind, f"{control}: {first[1]}", line or source))


def _did_something(proof: Proof) -> bool:
    evidence = proof.evidence
    records = (*evidence.requests, *evidence.logs, *evidence.routes, *evidence.signals, *evidence.messages)
    heard = any(record.attribution.counts for record in (*records, *evidence.animations, *evidence.downloads))
    unfinished = bool(proof.observation.long_timers) or not evidence.settled
    return evidence.page_changed or heard or unfinished or evidence.loss is not None
