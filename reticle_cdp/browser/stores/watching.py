"""Follows the stores through a window of time, across frames and navigations."""

from collections.abc import Mapping
from itertools import count

from ...model.proof.facts import Fact, Problem, Reading, StateQuestion
from ...model.wire import Json
from ...page.bridge import Bridge, PageCall
from ..frame import Document
from ..tab import Tab
from .answers import Answers, facts_of, narrowed
from .frames import Reply, ask_frames, question_for

MOST_MOMENTS = 400
_ids = count(1)


class _Report(Reply):
    """`now`, and each of the samples since the last report, holds one `Answers` for each question."""

    now: list[Answers]
    samples: list[list[Answers]]
    unobserved: list[str]
    """The stores whose changes we may have missed."""
    diffs: list[Json]
    renders: int | None
    """None without React."""
    partial: bool
    """Some renders may have been missed."""


_WATCH = PageCall[[int, list[Json], bool, bool], _Report]("watch")
_STOP_WATCH = PageCall[[int], None]("stopWatch")


class StoreWatch:
    """With no question to answer, it sends nothing to a page with no framework, and follows none with no store."""

    def __init__(self, tab: Tab, questions: Mapping[str, StateQuestion], *, renders: bool) -> None:
        self._tab, self._id, self._questions = tab, next(_ids), questions
        self._renders, self._asked = renders, bool(questions) or renders
        self._bridges: dict[Document, Bridge] = {}
        self._moments: list[list[Answers]] = []
        """For each moment, each question's answers."""
        self._reports: dict[str, _Report] = {}
        self._overflowed = False

    @property
    def is_needed(self) -> bool:
        frames = self._tab.frames.values()
        return bool(self._asked) or any(frame.document and frame.document.has_framework for frame in frames)

    async def start(self) -> None:
        """Call it just before an action."""
        self._moments = []
        await self._ask(starting=True)

    async def take(self) -> None:
        if self._asked or any(document.alive for document in self._bridges):
            await self._ask(starting=False)

    def stop(self) -> None:
        for document, bridge in self._bridges.items():
            if document.alive:
                _STOP_WATCH.notify(bridge, self._id)
        self._bridges.clear()

    @property
    def diffs(self) -> tuple[Json, ...]:
        reports = self._reports.items()
        return tuple(diff | {"store": diff["store"] + suffix} for suffix, report in reports for diff in report.diffs)

    @property
    def renders(self) -> Fact:
        counts = [report for report in self._reports.values() if report.renders is not None]
        if not counts:
            return Fact(problem=Problem.UNAVAILABLE, seen="renders are counted for React, which this page does not use")
        return Fact(found=True, value=sum(one.renders or 0 for one in counts), blind=any(one.partial for one in counts))

    def readings(self) -> list[Reading]:
        """Oldest first. The store is chosen only now, because the action may have created the path."""
        names = [name + suffix for suffix, report in self._reports.items() for name in report.names]
        unobserved = {name + suffix for suffix, report in self._reports.items() for name in report.unobserved}
        readings: list[Reading] = [{} for _ in self._moments]
        gap: Reading = {}
        for index, (key, question) in enumerate(self._questions.items()):
            store, facts = facts_of(question, [moment[index] for moment in self._moments], names)
            for reading, fact in zip(readings, facts, strict=True):
                reading[key] = fact
            if store and (store in unobserved or self._overflowed):
                gap[key] = Fact(found=True, cut=True)
        # We may have missed a short-lived value. A reading marked `cut` keeps a claim about it from being refuted.
        return [*readings, readings[-1] | gap, readings[-1]] if gap else readings

    async def _ask(self, *, starting: bool) -> None:
        async def ask(document: Document, bridge: Bridge, index: int) -> _Report:
            self._bridges[document] = bridge
            questions = [question_for(index, one.store, one.path) for one in self._questions.values()]
            report = await _WATCH(bridge, self._id, questions, starting, self._renders)
            if not (self._asked or report.names):
                self._bridges.pop(document, None)
            return report

        self._reports = await ask_frames(self._tab, ask, everywhere=self._asked)
        latest = {suffix: report.now for suffix, report in self._reports.items()}
        for suffix, report in self._reports.items():
            for sample in report.samples:
                self._remember(latest | {suffix: sample})
        self._remember(latest)

    def _remember(self, by_frame: dict[str, list[Answers]]) -> None:
        moment = []
        for index, question in enumerate(self._questions.values()):
            answers = {name + suffix: one for suffix, all_ in by_frame.items() for name, one in all_[index].items()}
            moment.append(narrowed(answers, question.store))
        if moment not in self._moments[-1:]:
            self._moments.append(moment)
        if len(self._moments) > MOST_MOMENTS:
            del self._moments[MOST_MOMENTS // 2]
            self._overflowed = True
