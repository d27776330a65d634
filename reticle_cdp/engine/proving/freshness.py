"""Before an action or an assert, wait until the page runs the app's current code, and all of it."""

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...browser.development.built_sources import Built, Chunks, Source, how_built
from ...browser.development.dev_servers import HotUpdates
from ...browser.development.page_code import CodeTracker, Fetched
from ...browser.frame import Document
from ...browser.tab import Tab
from ...cdp.connection import CdpError, NoReply
from ...model.support.hosts import endpoint_of, short_url
from ...model.support.printing import clip
from ...page.bridge import PageCall
from ...workspace.edits import Edit, ProjectWatcher
from ..call import Call, CallRecord, Observer
from .hot_edits import SHORT_WAIT, Delivery, delivery_of
from .static_edits import edited_since_load

MOST_PROJECTS = 8
# The steps of a hot update follow one another within this. Updates for several files come further apart.
QUIET, QUIET_AFTER_SEVERAL = 0.1, 0.4
POLL = 0.02
IDLE_MS = 200
ANSWER_SECONDS = 3.0
HYDRATION_SECONDS = 5.0
# A script that has been loading for this long is still named, but no longer waited for.
HUNG_SECONDS = 30.0
_DEV_CLIENT = re.compile(r"/@vite/client|/_next/static/(?:development/|chunks/(?:webpack\.js|.*hmr-client))")
_SCRIPTS_TO_COME = PageCall[[], list[str]]("scriptsToCome")
_LOADED_CODE = PageCall[[], list[str]]("loadedCode")
_UNTIL_IDLE = PageCall[[int], None]("untilIdle")
_IS_HYDRATING = PageCall[[], bool]("isHydrating")


class _Watchers:
    def __init__(self) -> None:
        self._by_root: dict[Path, ProjectWatcher] = {}
        self._warming: set[asyncio.Task[list[Edit]]] = set()

    async def edits(self, root: Path, since: float) -> list[Edit]:
        watcher = self._by_root.pop(root) if root in self._by_root else ProjectWatcher(root, since)
        self._by_root[root] = watcher
        if len(self._by_root) > MOST_PROJECTS:
            await asyncio.to_thread(self._by_root.pop(next(iter(self._by_root))).close)
        return await asyncio.to_thread(watcher.edits)

    def warm(self, root: Path, since: float) -> None:
        if root not in self._by_root:
            self._warming.add(task := asyncio.create_task(self.edits(root, since)))
            task.add_done_callback(self._warming.discard)

    async def close(self) -> None:
        await asyncio.gather(*self._warming)
        while self._by_root:
            await asyncio.to_thread(self._by_root.popitem()[1].close)


class ProjectWatching(Observer):
    """Starts the watch once a caller is seen to use a dev server's page, so that no action waits for the first scan."""

    def called(self, record: CallRecord) -> None:
        call = record.call
        if call.session and _has_dev_server(call.session):
            since = call.session.state(CodeTracker).page.began - SHORT_WAIT
            self.services.state(_Watchers).warm(call.workspace.root, since)

    async def close(self) -> None:
        await self.services.state(_Watchers).close()


@dataclass
class _EditLog:
    """What is known of the edits since one document began."""

    settled: set[Edit] = field(default_factory=set)
    missed: set[Edit] = field(default_factory=set)
    sources: dict[Edit, Source] = field(default_factory=dict)


@dataclass(frozen=True)
class _Behind:
    reason: str
    worth_waiting: bool = True


def _has_dev_server(tab: Tab) -> bool:
    return tab.state(HotUpdates).present or tab.state(CodeTracker).page.vite_base is not None


async def catch_up(call: Call, deadline: float) -> str | None:
    """Wait, until `deadline` on the journal's clock. Gives the reason why the page may still be behind, if it may."""
    tab, wait = call.tab, _CatchingUp(call)
    # After an edit, wait at least long enough to tell a file that is never built from an update still on its way.
    after_edit = max(deadline, tab.journal.clock() + call.seconds((SHORT_WAIT + QUIET) * 1000))
    while not tab.loss and not tab.dialogs.showing:
        try:
            behind = await wait.look()
        except NoReply:
            break  # The action will find that the page does not answer, and report it.
        except CdpError:
            if tab.main_frame.document is wait.document:
                break
            behind = _Behind("The page was still loading.")
        left = (after_edit if wait.follows_edit else deadline) - tab.journal.clock()
        if behind is None or not behind.worth_waiting or left <= 0:
            return behind.reason if behind else None
        wait.has_waited = True
        await tab.changed(min(POLL, left))
    return None


async def until_idle(document: Document | None) -> None:
    with suppress(NoReply):
        if document:
            await _UNTIL_IDLE.within(ANSWER_SECONDS, await document.main(), IDLE_MS)


class _CatchingUp:
    def __init__(self, call: Call) -> None:
        self._call, self._tab = call, call.tab
        self._code, self._server = call.tab.state(CodeTracker), call.tab.state(HotUpdates)
        self._edits: list[Edit] | None = None
        self._quiet = 0.0
        """How long the page and its server must have been quiet. 0 unless an update is being waited for."""
        self.document: Document | None = None
        self.has_waited = False

    @property
    def follows_edit(self) -> bool:
        return self._quiet > 0

    async def look(self) -> _Behind | None:
        document = self.document = self._tab.main_frame.document
        if document is None:
            return _Behind("The page was still reloading after an edit.") if self.follows_edit else None
        if not self._code.page.seen_whole:
            # A popup, too, may have asked for its scripts before we attached.
            unseen = await _SCRIPTS_TO_COME.within(ANSWER_SECONDS, await document.main())
            if own := [url for url in unseen if self._code.is_own(self._tab, url)]:
                return self._still_loading(own[-1], time.time() > self._code.page.began + HUNG_SECONDS)
            await self._list_loaded_code(document)
        edited = await (self._edit_not_taken if _has_dev_server(self._tab) else self._static_edit)(document)
        if edited and edited.worth_waiting:
            return edited
        return self._update_under_way() or edited or self._script_loading() or await self._not_yet_run(document)

    async def _list_loaded_code(self, document: Document) -> None:
        """If the page loaded before we attached, we saw neither its scripts load nor its hot-update socket open."""
        page = self._code.page
        urls = await _LOADED_CODE.within(ANSWER_SECONDS, await document.main())
        for url in urls:
            if endpoint_of(url) not in page.files and self._code.is_own(self._tab, url):
                page.add(url, Fetched(0))
        page.seen_whole = True
        if any(map(_DEV_CLIENT.search, page.files)):
            self._server.present, self._server.connected["unseen"] = True, 0

    async def _static_edit(self, document: Document) -> _Behind | None:
        name = await edited_since_load(self._call.workspace.root, document, self._code.page, self._tab.origins)
        return _Behind(_REASONS[Delivery.MISSED].format(clip(name)), worth_waiting=False) if name else None

    async def _edit_not_taken(self, document: Document) -> _Behind | None:
        page, known, root = self._code.page, document.state(_EditLog), self._call.workspace.root
        # The server may not yet have noticed an edit made just before it served the page.
        since = page.began - SHORT_WAIT
        if self._edits is None:
            self._edits = await self._call.services.state(_Watchers).edits(root, since)
            known.settled.intersection_update(self._edits)
        edits = [edit for edit in self._edits if edit.at > since and edit not in known.settled]
        if not edits:
            return None
        sources = {edit: known.sources[edit] for edit in edits if edit in known.sources}
        if new := [edit for edit in edits if edit not in sources]:
            found = await how_built([e.file for e in new], page, document.state(Chunks), self._tab.origins)
            sources |= zip(new, found, strict=True)
        known.sources = sources
        relevant = [edit for edit in edits if sources[edit].built is not Built.NO]
        if relevant:
            several = len(relevant) > 1 and not page.vite_base
            self._quiet = max(self._quiet, QUIET_AFTER_SEVERAL if several else QUIET)
        deliveries = {edit: self._delivery_of(edit, known) for edit in relevant}
        if not self._update_under_way():
            known.settled.update(e for e in edits if deliveries.get(e, Delivery.SETTLED) is Delivery.SETTLED)
        known.missed = {edit for edit in relevant if deliveries[edit] is Delivery.MISSED}
        for kind, reason in _REASONS.items():
            if files := [edit.name for edit in relevant if deliveries[edit] is kind]:
                return _Behind(reason.format(clip(files[-1])), kind is Delivery.AWAITED)
        return None

    def _delivery_of(self, edit: Edit, known: _EditLog) -> Delivery:
        page, (built, url) = self._code.page, known.sources[edit]
        fetched = page.files.get(url)
        # Vite sends only the edited module, so its update for another file does not make up for a missed one.
        if edit in known.missed and fetched and fetched.at < edit.at:
            return Delivery.MISSED
        return delivery_of(edit, built, fetched, self._server, page.began, time.time())

    def _update_under_way(self) -> _Behind | None:
        page, asked = self._code.page, self._code.next_document
        if not self.follows_edit:
            return None
        active_at = max(page.active_at, self._server.active_at, asked.at if asked else 0)
        requests = [*page.loading(), *([asked.request] if asked and asked.request else [])]
        if any(request.ending is None for request in requests if not self._is_hung(request.at)) or (
            time.time() < active_at + self._quiet
        ):
            return _Behind("The page was still applying a hot update, so it may have run older code.")
        return None

    def _is_hung(self, began: float) -> bool:
        return self._tab.journal.clock() > began + HUNG_SECONDS

    def _script_loading(self) -> _Behind | None:
        scripts = [request for request in self._code.page.loading() if request.resource_type == "Script"]
        return self._still_loading(scripts[-1].url, self._is_hung(scripts[-1].at)) if scripts else None

    def _still_loading(self, url: str, is_hung: bool) -> _Behind:
        name = clip(short_url(endpoint_of(url), self._tab.url))
        return _Behind(f"The app's script {name} was still loading.", not is_hung)

    async def _not_yet_run(self, document: Document) -> _Behind | None:
        """A script that has arrived may still ask for more, or render. With no new script, this costs nothing."""
        page = self._code.page
        active_at = page.active_at
        if page.ready_at == active_at and not self.follows_edit:
            return None
        main = await document.main()
        if self.has_waited:
            await until_idle(document)
        hydrating = await _IS_HYDRATING.within(ANSWER_SECONDS, main)
        if hydrating and time.time() < max(active_at, page.began) + HYDRATION_SECONDS:
            return _Behind("The page had not finished hydrating, so its controls may not have worked yet.")
        if behind := self._update_under_way() or self._script_loading():
            return behind
        page.ready_at = active_at
        return None


_REASONS = {
    Delivery.AWAITED: "The edit to {} had not reached the page yet, so it may have run older code.",
    Delivery.BROKEN: "The edit to {} did not build or could not be applied, so the page runs older code.",
    Delivery.MISSED: "No hot update brought the edit to {}, so the page runs older code. Reload it.",
}
