"""Puts a claim's questions to the page: once before the action, and again whenever a verdict is due."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from ..browser import dom
from ..browser.storage import answer_storage
from ..browser.tab import Tab
from ..model.facts import DomQuestion, Fact, PerfQuestion, Problem, Question, Reading, StateQuestion, StorageQuestion
from ..model.predicates import Predicate
from ..verdict.questions import questions

MOST_SAMPLES = 200


@dataclass(frozen=True)
class Taken:
    now: Reading
    during: tuple[Reading, ...]
    changed: bool


class Readings:
    def __init__(self, tab: Tab, predicate: Predicate | None) -> None:
        asked = questions(predicate)
        self._tab = tab
        self._of_dom = {key: question for key, question in asked.items() if isinstance(question, DomQuestion)}
        self._others = {key: question for key, question in asked.items() if key not in self._of_dom}
        self._watch: dom.Watch | None = None
        self._samples: list[Reading] = []
        self.before: Reading | None = None

    async def take_before(self) -> None:
        """Read the page as the action will find it, and watch it from here on."""
        lasting = {key: question for key, question in self._others.items() if not isinstance(question, PerfQuestion)}
        others = await self._answer(lasting)
        self._watch = await dom.watch(self._tab, list(self._of_dom.values()))
        self.before = dict(zip(self._of_dom, self._watch.before, strict=True)) | others

    async def take(self) -> Taken:
        if self._watch is None and self._of_dom:
            self._watch = await dom.watch(self._tab, list(self._of_dom.values()))
        others = await self._answer(self._others)
        if others and others not in self._samples[-1:] and len(self._samples) < MOST_SAMPLES:
            self._samples.append(others)
        if self._watch is None:
            return Taken(others, tuple(self._samples), changed=True)
        watched = await self._watch.take()
        now = dict(zip(self._of_dom, watched.now, strict=True))
        # The two kinds are sampled at different moments, so each sample is paired with the other kind's latest.
        during = [dict(zip(self._of_dom, facts, strict=True)) | others for facts in watched.during]
        during += [now | sample for sample in self._samples]
        moved = self.before is None or any(self.before.get(key, fact) != fact for key, fact in others.items())
        return Taken(now | others, tuple(during), watched.changed or moved)

    def stop(self) -> None:
        if self._watch:
            self._watch.stop()

    async def _answer(self, asked: Mapping[str, Question]) -> Reading:
        if not asked:
            return {}
        return dict(zip(asked, await asyncio.gather(*map(self._answer_one, asked.values())), strict=True))

    async def _answer_one(self, question: Question) -> Fact:
        if isinstance(question, StorageQuestion):
            return await answer_storage(self._tab, question)
        if isinstance(question, PerfQuestion) and question.metric != "renders":
            return await _measure(self._tab, question)
        what = "store" if isinstance(question, StateQuestion) else "render count"
        return Fact(problem=Problem.UNAVAILABLE, seen=f"no {what} was found on this page")


async def _measure(tab: Tab, question: PerfQuestion) -> Fact:
    documents = [frame.document for frame in await tab.documents() if frame.document]
    parts = [await (await document.main()).call("measure", question.metric) for document in documents]
    values = [part["value"] for part in parts]
    value = sum(values) if question.metric == "layoutShift" else max(values)
    return Fact(found=True, value=value, blind=any(part["partial"] for part in parts))
