"""Which of the project's files a replay ran, from V8's own coverage."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace

from ...browser.sourcemaps import files_that_ran
from ...browser.tab import Tab
from ...cdp.connection import CdpError, Session
from ...devtools import Page, Profiler
from ...model.errors import ReticleError
from ...model.wire import Json
from ...workspace.flows import amend_flow
from ...workspace.formats.flow import Flow
from ...workspace.project import Workspace


class Coverage:
    """Create it while the tab is blank. Each `take` collects what has run since the last."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._takes: list[tuple[Session, asyncio.Future[Profiler.TakePreciseCoverageResult]]] = []
        self._sessions: list[Session] = []
        self._counts_lost = False
        self._begin(tab.session)
        tab.on_session.append(self._begin)
        tab.listen(self._on_navigation)

    def _begin(self, session: Session) -> None:
        self._sessions.append(session)
        session.send(Profiler.Enable())
        session.send(Profiler.StartPreciseCoverage(call_count=False, detailed=False))

    def _on_navigation(self, session: Session, event: Page.FrameRequestedNavigation) -> None:
        # Once the page starts to leave, the browser delays our commands until its counts are gone.
        self._counts_lost |= event.frame_id == self._tab.main_frame.id

    def take(self) -> None:
        """Call it before each step, since a navigation discards the counts."""
        self._takes += [(one, one.send(Profiler.TakePreciseCoverage())) for one in self._sessions if one.open]

    async def files(self, workspace: Workspace) -> tuple[set[str], set[str]]:
        """Those that ran; and those that were loaded, if counts were lost."""
        self.take()
        scripts: dict[Session, list[Profiler.ScriptCoverage]] = {}
        for session, take in self._takes:
            with suppress(CdpError):  # A frame or worker that had just gone.
                reply = await take
                scripts.setdefault(session if session.open else self._tab.session, []).extend(reply.result)
        files, loaded = set[str](), set[str]()
        for session, entries in scripts.items():
            files |= await files_that_ran(self._tab, workspace.root, entries, session)
            if self._counts_lost:
                loaded |= await files_that_ran(self._tab, workspace.root, list(map(_as_if_run, entries)), session)
        return files, loaded


async def keep_coverage(workspace: Workspace, flow: Flow, coverages: list[Coverage]) -> None:
    """Write the files into the flow. If none are found, as in a build with no source maps, the old list stays."""
    with suppress(CdpError, ReticleError):
        # A popup runs before it can be counted, so such a flow has no list, and any change selects it.
        countable = not any(step.tab for step in flow.steps)
        found = [await coverage.files(workspace) for coverage in coverages if countable]
        files = {file for ran, _ in found for file in ran}
        loaded = {file for _, may_run in found for file in may_run}
        record = {"files": sorted(files), "mayRun": sorted(loaded - files)}

        def write(raw: Json) -> None:
            raw.update(record)
            if not raw["mayRun"]:
                del raw["mayRun"]

        if (files or loaded or not countable) and record != {"files": flow.files, "mayRun": flow.may_run}:
            await asyncio.to_thread(amend_flow, workspace, flow, write)


def _as_if_run(script: Profiler.ScriptCoverage) -> Profiler.ScriptCoverage:
    ran = [replace(function, ranges=[replace(function.ranges[0], count=1)]) for function in script.functions]
    return replace(script, functions=ran)
