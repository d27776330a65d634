"""Keeps the requests that mocks name from the app's service worker, which still gets all the others."""

import json
from collections.abc import Sequence

from ...cdp.connection import Session
from ...devtools import Runtime
from ...model.wire import Json
from ...page.bundles import bundle
from ..tab import Tab
from .active import Override, Overrides, Replies


class _Diversion(Override):
    reaches_service_workers = True

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self.diverted: Sequence[Json] = ()
        tab.listen(self._on_start)

    def apply(self, session: Session) -> Replies:
        return self._send(session, self.diverted)

    def undo(self, session: Session) -> Replies:
        return self._send(session, ())

    def _on_start(self, session: Session, event: Runtime.ExecutionContextCreated) -> None:
        """A worker that the browser stopped starts afresh, on the same session."""
        if self.diverted:
            self.apply(session)

    def _send(self, session: Session, diverted: Sequence[Json]) -> Replies:
        worker = self._tab.recorder.workers.get(session)
        if not (worker and worker.is_service and worker.allowed):
            return []
        config = json.dumps({"tab": self._tab.target_id, "diverted": diverted})
        run = Runtime.Evaluate(expression=f"({bundle('worker')})({config})", include_command_line_api=True)
        return [session.send(run)]


async def divert(tab: Tab, addresses: Sequence[tuple[str | None, str]]) -> None:
    """Each address is a method, or None for any, and a part of a URL. They replace the earlier ones."""
    diversion, overrides = tab.state(_Diversion, tab), tab.state(Overrides, tab)
    diversion.diverted = [{"method": method, "urlContains": part} for method, part in addresses]
    await (overrides.put(diversion) if addresses else overrides.remove(_Diversion))
