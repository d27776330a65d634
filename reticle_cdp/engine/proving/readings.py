"""Puts a claim's questions to the page: once before the action, and again whenever a verdict is due."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from ...browser import dom
from ...browser.dom.overlays import read_build_error
from ...browser.storage.reading import answer_storage
from ...browser.stores import StoreWatch
from ...browser.tab import Tab
from ...cdp.connection import all_of
from ...model.predicates import Predicate
from ...model.proof.facts import DomQuestion, Fact, PerfQuestion, Reading, StateQuestion, StorageQuestion, key_of
from ...model.wire import Json
from ...verdict.questions import questions

MOST_SAMPLES = 200
# For how many seconds a look at the overlay stands, if nothing has happened since.
OVERLAY_FRESH = 0.05
_RENDERS = key_of(PerfQuestion("renders"))


@dataclass(frozen=True)
class Taken:
    now: Reading
    during: tuple[Reading, ...]
    changed: bool
    build_error: str | None = None
    """What a development server's overlay says, while one covers a page that did not build."""


class Readings:
    def __init__(self, tab: Tab, predicate: Predicate | None) -> None:
        asked = questions(predicate)
        self._tab, self._counts_renders = tab, _RENDERS in asked
        self._of_dom = {key: question for key, question in asked.items() if isinstance(question, DomQuestion)}
        self._others = {
            key: question
            for key, question in asked.items()
            if isinstance(question, StorageQuestion | PerfQuestion) and key != _RENDERS
        }
        of_state = {key: question for key, question in asked.items() if isinstance(question, StateQuestion)}
        self._stores = StoreWatch(tab, of_state, renders=self._counts_renders)
        self._watch: dom.Watch | None = None
        self._samples: list[Reading] = []
        self._glance: tuple[int, float, asyncio.Task[str | None]] | None = None
        self.before: Reading | None = None

    @property
    def state_diffs(self) -> tuple[Json, ...]:
        return self._stores.diffs

    async def take_before(self) -> None:
        """Read the page as the action will find it, and watch it from here on."""
        lasting = {key: question for key, question in self._others.items() if not isinstance(question, PerfQuestion)}
        self._watch = watch = dom.Watch(self._tab, list(self._of_dom.values()))
        _, _, others = await all_of(watch.start(), self._stores.start(), self._answer(lasting))
        self.before = dict(zip(self._of_dom, watch.before, strict=True)) | others

    def cue(self) -> str | None:
        """Called as the page is asked to settle, so that a reading can share that round trip."""
        if self._watch is None and not self._of_dom:
            glance = asyncio.create_task(read_build_error(self._tab))
            glance.add_done_callback(lambda done: done.cancelled() or done.exception())  # It may never be awaited.
            self._glance = self._tab.journal.cursor, self._tab.journal.clock(), glance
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
        return Taken(now | others, tuple(during), changed, watched.build_error)

    def stop(self) -> None:
        self._stores.stop()
        if self._watch:
            self._watch.stop()

    async def _build_error(self) -> str | None:
        journal = self._tab.journal
        if self._glance and self._glance[0] == journal.cursor and journal.clock() < self._glance[1] + OVERLAY_FRESH:
            return await self._glance[2]
        return await read_build_error(self._tab)

    async def _answer(self, asked: Mapping[str, StorageQuestion | PerfQuestion]) -> Reading:
        if not asked:
            return {}
        answers = [
            answer_storage(self._tab, one) if isinstance(one, StorageQuestion) else _measure(self._tab, one)
            for one in asked.values()
        ]
        return dict(zip(asked, await asyncio.gather(*answers), strict=True))


async def _measure(tab: Tab, question: PerfQuestion) -> Fact:
    documents = [frame.document for frame in await tab.documents() if frame.document]
    parts = [await (await document.main()).call("measure", question.metric) for document in documents]
    values = [part["value"] for part in parts]
    value = sum(values) if question.metric == "layoutShift" else max(values)
    return Fact(found=True, value=value, blind=any(part["partial"] for part in parts))
