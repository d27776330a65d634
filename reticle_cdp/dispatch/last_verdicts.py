"""Keeps each project's latest verdict for the stop hook, and takes back a pass that later work overturns."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import structlog

from ..browser.tab import Tab
from ..cdp.connection import CdpError
from ..engine.call import CallRecord, Observer, Services
from ..engine.proving.revising import SECONDS_KEPT, unreported_revisions
from ..model.daemon.last_verdict import LastVerdict, keep_last_verdict
from ..model.daemon.projects import repository_of
from ..model.daemon.state_dir import make_state_dir
from ..model.errors import ReticleError
from ..model.proof.verdicts import Revision, Verified
from ..model.support.printing import clip
from ..model.wire import Json
from ..tools.flows.runs import RunAnswer
from .defects import verdict_in
from .verifications import is_verification

REVIEW_SECONDS = 0.5
LONGEST_REASON = 600

log = structlog.get_logger()


@dataclass
class _Standing:
    """A pass that is its project's latest verdict."""

    tab: Tab
    client: str
    actions: set[str]
    began: float


@dataclass
class _LastAction:
    id: str = ""


class _Actions(set[str]):
    """The ids of the actions in one outer call."""


class LastVerdicts(Observer):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._standing: dict[Path, _Standing] = {}
        self._reviewer: asyncio.Task[None] | None = None

    def called(self, record: CallRecord) -> None:
        call = record.call
        if call.session and call.proof and call.proof.action:
            call.session.state(_LastAction).id = call.proof.action.action_id
            call.shared(_Actions).add(call.proof.action.action_id)

    async def decorate(self, record: CallRecord, result: Json) -> None:
        call, project, verdict = record.call, record.call.workspace.root, verdict_in(record.result)
        # Outside a repository nothing is uncommitted, so the hook never asks.
        if verdict and is_verification(record.args) and repository_of(project):
            began, because = time.time() - record.seconds, _reason_in(record, result)
            self._standing.pop(project, None)
            self._keep(project, verdict.verified, because, began)
            if verdict.verified is Verified.YES and (tab := call.session):
                # An assert is about the action before it.
                actions = call.shared(_Actions) or {tab.state(_LastAction).id}
                self._standing[project] = _Standing(tab, call.caller.client, actions, began)
                if self._reviewer is None or self._reviewer.done():
                    self._reviewer = asyncio.create_task(self._review())
        if (standing := self._standing.get(project)) and standing.client == call.caller.client:
            self._take_back(project, standing, record.revisions)

    async def close(self) -> None:
        if self._reviewer:
            self._reviewer.cancel()
            await asyncio.wait([self._reviewer])

    async def _review(self) -> None:
        """A pass is otherwise judged again only at its client's next call, and an agent that stops makes none."""
        while self._standing:
            await asyncio.sleep(REVIEW_SECONDS)
            for project, standing in list(self._standing.items()):
                if not (standing.tab.closed or standing.tab.drive_lock.locked()):
                    with suppress(CdpError):
                        self._take_back(project, standing, await unreported_revisions(standing.tab, standing.client))
                is_over = standing.tab.closed or time.time() - standing.began > SECONDS_KEPT
                if is_over and self._standing.get(project) is standing:
                    del self._standing[project]

    def _take_back(self, project: Path, standing: _Standing, revisions: Sequence[Revision]) -> None:
        for revision in revisions:
            if revision.action_id in standing.actions and self._standing.get(project) is standing:
                del self._standing[project]
                self._keep(project, revision.now, revision.because, standing.began)

    def _keep(self, project: Path, verified: Verified, because: str, began: float) -> None:
        masked = clip(self.services.redactor.text(because), LONGEST_REASON)
        try:
            make_state_dir()
            keep_last_verdict(project, LastVerdict(verified.value, masked, began))
        except (OSError, ReticleError) as error:
            log.warning("verdict_not_kept", error=type(error).__name__)


def _reason_in(record: CallRecord, result: Json) -> str:
    """A replay or a suite gives its reason under another name than `because`."""
    if isinstance(record.result, RunAnswer):
        return " ".join([f"{record.result.run.summary}.", *record.result.run.verdict.reasons[:1]])
    failure = next(iter(result.get("failures", ())), None) or result.get("decision") or {}
    return str(result.get("because") or failure.get("whatChanged") or result.get("summary") or "")
