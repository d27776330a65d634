"""Puts a claim's questions to the page: once before the action, and again whenever a verdict is due."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Mapping
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from ...browser import dom
from ...browser.dom.overlays import read_build_error
from ...browser.storage.reading import cookies
from ...browser.stores import StoreWatch
from ...browser.tab import Tab
from ...cdp.connection import all_of, may_go_unawaited
from ...model.proof.evidence import ProjectConfig
from ...model.proof.facts import AsyncQuestion, DomQuestion, Fact, Reading, RendersQuestion, StateQuestion, key_of
from ...model.proof.findings import FindingKind
from ...model.wire import Json
from ...page.bridge import PageCall
from ...predicates import Predicate
from ...verdict.questions import questions

MOST_SAMPLES = 200
# A reading of the error overlay is reused for this many seconds, if no event has come since.
OVERLAY_FRESH = 0.05
_RENDERS = key_of(RendersQuestion())


@dataclass(frozen=True)
class Taken:
    now: Reading
    during: tuple[Reading, ...]
    changed: bool
    build_error: str | None = None
    """What a development server's overlay says, while one covers a page that did not build."""
    threw_after_change: bool = False
    skipped: bool = False


class Readings:
    def __init__(self, tab: Tab, predicate: Predicate | None, config: ProjectConfig | None = None) -> None:
        asked = questions(predicate)
        self._page = _Page(tab, config or ProjectConfig())
        self._tab, self._counts_renders = tab, _RENDERS in asked
        self._of_dom = {key: question for key, question in asked.items() if isinstance(question, DomQuestion)}
        self._others = {key: question for key, question in asked.items() if isinstance(question, AsyncQuestion)}
        of_state = {key: question for key, question in asked.items() if isinstance(question, StateQuestion)}
        self._stores = StoreWatch(tab, of_state, renders=self._counts_renders)
        self._watch: dom.Watch | None = None
        self._samples: list[Reading] = []
        self._overlay: tuple[int, float, asyncio.Task[str | None]] | None = None
        self.before: Reading | None = None

    @property
    def state_diffs(self) -> tuple[Json, ...]:
        return self._stores.diffs

    async def take_before(self) -> None:
        """Read the page as the action will find it, and watch it from here on."""
        lasting = {key: question for key, question in self._others.items() if not question.when_idle}
        self._watch = watch = dom.Watch(self._tab, list(self._of_dom.values()))
        work: list[Awaitable[Any]] = [watch.start(), *([self._stores.start()] if self._stores.is_needed else [])]
        facts = (await all_of(*work, *(question.read(self._page) for question in lasting.values())))[len(work) :]
        self.before = dict(zip([*self._of_dom, *lasting], [*watch.before, *facts], strict=True))

    def cue(self) -> str | None:
        """Called as the page is asked to settle, so that a reading can share that round trip."""
        if self._watch is None and not self._of_dom:
            check = asyncio.create_task(read_build_error(self._tab))
            check.add_done_callback(may_go_unawaited)
            self._overlay = self._tab.journal.cursor, self._tab.journal.clock(), check
        return self._watch.cue() if self._watch else None

    async def take(self) -> Taken:
        if self._watch is None and self._of_dom:
            self._watch = await dom.watch(self._tab, list(self._of_dom.values()))
        others = await self._answer(self._others)
        if others and others not in self._samples[-1:] and len(self._samples) < MOST_SAMPLES:
            self._samples.append(others)
        await self._stores.take()
        states = self._stores.readings() or [{}]
        if self.before is not None:
            self.before |= states[0]
        others = others | states[-1] | ({_RENDERS: self._stores.renders} if self._counts_renders else {})
        passing = [others | sample for sample in (*self._samples, *states) if sample]
        if self._watch is None:
            return Taken(others, tuple(passing), True, await self._build_error())
        watched = await self._watch.take()
        now = dict(zip(self._of_dom, watched.now, strict=True))
        if watched.timer_ran:
            # Storage does not say who wrote to it, and now it may have been the timer.
            passing = [{key: replace(fact, by=fact.by or "other") for key, fact in one.items()} for one in passing]
        # The kinds are sampled at different moments, so each sample is paired with the other kinds' latest.
        during = [dict(zip(self._of_dom, facts, strict=True)) | others for facts in watched.during]
        during += [now | sample for sample in passing]
        moved = self.before is None or any(self.before.get(key, fact) != fact for key, fact in others.items())
        changed = watched.changed or moved or bool(self.state_diffs)
        final = now | others
        return Taken(final, tuple(during), changed, watched.build_error, watched.threw_after_change, watched.skipped)

    def stop(self) -> None:
        self._stores.stop()
        if self._watch:
            self._watch.stop()

    async def _build_error(self) -> str | None:
        journal = self._tab.journal
        if self._overlay and self._overlay[0] == journal.cursor and journal.clock() < self._overlay[1] + OVERLAY_FRESH:
            return await self._overlay[2]
        return await read_build_error(self._tab)

    async def _answer(self, asked: Mapping[str, AsyncQuestion]) -> Reading:
        if not asked:
            return {}
        facts = await asyncio.gather(*(question.read(self._page) for question in asked.values()))
        return dict(zip(asked, facts, strict=True))


@dataclass(frozen=True)
class _Page:
    tab: Tab
    config: ProjectConfig

    async def call(self, function: str, gives: Any, *args: Any) -> AsyncIterator[Any]:
        for document in await self.tab.app_documents():
            yield await PageCall[..., gives](function)(await document.main(), *args)

    async def cookies(self) -> dict[str, str]:
        return await cookies(self.tab)

    async def audit(self, scope: str | None, widths: list[int], ignore: list[FindingKind]) -> Fact:
        from ..auditing import audit_fact  # Most calls never audit.

        return await audit_fact(self.tab, self.config, scope, widths, ignore)
