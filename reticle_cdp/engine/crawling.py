"""Presses each safe control of a page, in a fresh context, and notes what goes wrong."""

import re
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import replace
from enum import StrEnum
from urllib.parse import urljoin

from .. import protocols
from ..actions.click import Click
from ..browser import dom
from ..browser.input.fields import FIELDS
from ..browser.overrides import Fail, Rule, intercepting
from ..browser.sourcemaps import source_of
from ..claims.requests import describe, in_window, is_ignored, is_own
from ..model.errors import Code, ReticleError
from ..model.page.query import Query
from ..model.proof.events import Ending
from ..model.proof.evidence import Evidence
from ..model.proof.records import Record
from ..model.support.printing import clip
from ..model.wire import Wire
from ..workspace.formats.flow import Destination
from .arguments import ActAndWaitArgs
from .call import OUT_OF_TIME, Call, Halted
from .controls import Control, controls
from .leases import adopt_login, fresh_tab
from .loading import load
from .proving.proof import Proof

PRESS_MS = 2000
MOST_SKIPS_LISTED = 100
# Nobody chose these presses, so more is skipped than an agent must confirm. Signing out would end the user's login.
_UNSAFE = re.compile(
    r"(?<![a-z])(delet|remov|revok|pay|buy|deploy|destroy|eras|purchas|wipe|purge|deactivat|unsubscrib|terminat"
    r"|(log|sign)[\s_-]?(out|off)|(close|cancel)\s(my\s|your\s)?(account|subscription|plan|order)|place\sorder)",
    re.IGNORECASE,
)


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


async def crawl(call: Call, url: str, *, max_steps: int, scope: str | None, allow_writes: bool) -> Crawled:
    rules = [] if allow_writes else [Rule(protocols.writes, Fail("BlockedByClient"))]
    await adopt_login(call, url)
    # The rule outlives the context, or a write that the page sends in between would get through.
    async with AsyncExitStack() as holding, fresh_tab(call) as tab:
        await holding.enter_async_context(intercepting(tab, *rules))
        crawler = _Crawler(replace(call, session=tab), url, scope)
        try:
            with tab.dialogs.answering():
                await crawler.press_all(max_steps)
        except Halted as halt:
            crawler.result.stopped = f"{halt.why}."
    crawler.result.held_writes = sum(rule.hits for rule in rules)
    return crawler.result


class _Crawler:
    def __init__(self, call: Call, url: str, scope: str | None) -> None:
        self._call, self._tab, self._url, self._scope = call, call.tab, url, scope
        self.result = Crawled(pressed=0, anomalies=[])

    async def press_all(self, max_steps: int) -> None:
        """Each control is pressed on the page as it loads, so that one press cannot make the next look dead."""
        if (status := await load(self._call, Destination(self._url)) or 0) >= 400:
            self.result.anomalies.append(Anomaly(AnomalyKind.FAILED_REQUEST, f"The page itself answered {status}."))
        waiting, changed = list(await self._controls()), False
        for position, key in enumerate(waiting):
            if self.result.pressed >= max_steps or self._call.time_left < 2 * PRESS_MS / 1000:
                why = "maxSteps was reached" if self.result.pressed >= max_steps else OUT_OF_TIME
                self.result.stopped = f"{why}, with {len(waiting) - position} controls left; narrow it with `scope`."
                return
            if changed:
                await load(self._call, Destination(self._url), afresh=True)
            control = (await self._controls()).get(key)
            if control is None:
                self._skip(key[0], "gone")
            changed = control is not None and await self._press(control)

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
        if _UNSAFE.search(f"{control.name} {control.testid} {href}"):
            return "unsafe"
        if attrs.get("type") == "file" or "_blank" in (attrs.get("target"), attrs.get("formtarget")):
            return "opens a window"
        try:
            stays = href.startswith("javascript:") or self._tab.origins.allows(urljoin(self._url, href))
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
        requests = [r for r in in_window(evidence) if not is_ignored(r, evidence) and "/favicon." not in r.url]
        if any(request.mocked for request in requests):
            return  # We blocked a write, so any errors that follow are not the app's.
        faults: list[tuple[AnomalyKind, str, Record]] = [
            (AnomalyKind.FAILED_REQUEST, describe(request, evidence), request)
            for request in requests
            if is_own(request, None, evidence) and (request.ending is Ending.FAILED or (request.status or 0) >= 400)
        ]
        errors = [log for log in evidence.logs if log.level == "error" and log.attribution.counts]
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
