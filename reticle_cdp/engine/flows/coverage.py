"""Which of the project's files a replay ran, from V8's own coverage."""

import asyncio
from contextlib import suppress

from ...browser.sourcemaps import files_that_ran
from ...browser.tab import Tab
from ...cdp.connection import CdpError, Session
from ...model.errors import ReticleError
from ...model.flows.flow import Flow
from ...model.wire import Json
from ...workspace.flows import amend_flow
from ...workspace.project import Workspace

_BY_FUNCTION = {"callCount": False, "detailed": False}


class Coverage:
    """Begin it on a blank tab. Each take gives what has run since the last."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._takes: list[tuple[Session, asyncio.Future[Json]]] = []
        self._sessions: list[Session] = []
        self._counts_lost = False
        self._begin(tab.session)
        tab.on_session.append(self._begin)
        tab.listeners.append(self._on_event)

    def _begin(self, session: Session) -> None:
        self._sessions.append(session)
        session.send("Profiler.enable")
        session.send("Profiler.startPreciseCoverage", _BY_FUNCTION)

    def _on_event(self, session: Session, method: str, params: Json) -> None:
        # Once the page asks to leave, the browser holds our commands until its counts have gone with it.
        self._counts_lost |= method == "Page.frameRequestedNavigation" and params["frameId"] == self._tab.main_frame.id

    def take(self) -> None:
        """Before a document goes, since its counts go with it."""
        self._takes += [(one, one.send("Profiler.takePreciseCoverage")) for one in self._sessions if one.open]

    async def keep(self, workspace: Workspace, flow: Flow) -> None:
        """Write the files into the flow. Where none could be told, as in a build with no maps, its record stands."""
        self.take()
        with suppress(CdpError, ReticleError):
            scripts: dict[Session, list[Json]] = {}
            for session, take in self._takes:
                with suppress(CdpError):  # A frame or worker that had just gone.
                    reply = await take
                    scripts.setdefault(session if session.open else self._tab.session, []).extend(reply["result"])
            files, loaded = set[str](), set[str]()
            for session, entries in scripts.items():
                files |= await files_that_ran(self._tab, workspace.root, entries, session)
                if self._counts_lost:
                    loaded |= await files_that_ran(self._tab, workspace.root, list(map(_as_if_run, entries)), session)
            record = {"files": sorted(files), "mayRun": sorted(loaded - files)}

            def write(raw: Json) -> None:
                raw.update(record)
                if not raw["mayRun"]:
                    del raw["mayRun"]

            if (files or loaded) and record != {"files": flow.files, "mayRun": flow.may_run}:
                await asyncio.to_thread(amend_flow, workspace, flow, write)


def _as_if_run(script: Json) -> Json:
    return script | {"functions": [one | {"ranges": [one["ranges"][0] | {"count": 1}]} for one in script["functions"]]}
