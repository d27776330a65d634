"""Follows the stores through a window of time, across frames and navigations."""

from collections.abc import Mapping
from itertools import count

from ...model.proof.facts import Fact, Problem, Reading, StateQuestion
from ...model.wire import Json
from ...page.bridge import Bridge
from ..development.frameworks import has_framework
from ..frame import Document
from ..tab import Tab
from .answers import Answers, facts_of
from .asking import ask_frames, name_in_frame

MOST_MOMENTS = 400
_ids = count(1)


class StoreWatch:
    """On a page with no framework and no question about one, it sends nothing."""

    def __init__(self, tab: Tab, questions: Mapping[str, StateQuestion], *, renders: bool) -> None:
        self._tab, self._id, self._questions = tab, next(_ids), questions
        self._renders, self._asked = renders, bool(questions) or renders
        self._bridges: dict[Document, Bridge] = {}
        self._moments: list[list[Answers]] = []
        """For each moment, each question's answers."""
        self._replies: list[tuple[str, Json]] = []
        self._overflowed = False

    async def start(self) -> None:
        """Just before an action."""
        self._moments = []
        if self._asked or any(frame.document and has_framework(frame.document) for frame in self._tab.frames.values()):
            await self._ask(starting=True)

    async def take(self) -> None:
        if self._asked or any(document.alive for document in self._bridges):
            await self._ask(starting=False)

    def stop(self) -> None:
        for document, bridge in self._bridges.items():
            if document.alive:
                bridge.notify("stopWatch", self._id)
        self._bridges.clear()

    @property
    def diffs(self) -> tuple[Json, ...]:
        return tuple(
            diff | {"store": diff["store"] + suffix} for suffix, reply in self._replies for diff in reply["diffs"]
        )

    @property
    def renders(self) -> Fact:
        counts = [reply["renders"] for _, reply in self._replies if reply["renders"]]
        if not counts:
            return Fact(problem=Problem.UNAVAILABLE, seen="renders are counted for React, which this page does not use")
        return Fact(found=True, value=sum(one["count"] for one in counts), blind=any(one["partial"] for one in counts))

    def readings(self) -> list[Reading]:
        """From the first to the latest. The store is chosen with hindsight, as the action may have made the path."""
        names = [name + suffix for suffix, reply in self._replies for name in reply["names"]]
        unheard = {name + suffix for suffix, reply in self._replies for name in reply["unheard"]}
        readings: list[Reading] = [{} for _ in self._moments]
        gap: Reading = {}
        for index, (key, question) in enumerate(self._questions.items()):
            store, facts = facts_of(question, [moment[index] for moment in self._moments], names)
            for reading, fact in zip(readings, facts, strict=True):
                reading[key] = fact
            if store and (store in unheard or self._overflowed):
                gap[key] = Fact(found=True, cut=True)
        # A value may have come and gone unseen, and then a claim that it did must not be refuted.
        return [*readings, readings[-1] | gap, readings[-1]] if gap else readings

    async def _ask(self, *, starting: bool) -> None:
        async def ask(document: Document, bridge: Bridge) -> Json:
            self._bridges[document] = bridge
            questions = [
                {"path": one.path, "store": name_in_frame(one.store, self._tab, document)}
                for one in self._questions.values()
            ]
            terms = {"starting": starting, "renders": self._renders}
            reply: Json = await bridge.call("watch", self._id, questions, terms)
            return reply

        self._replies = await ask_frames(self._tab, ask, everywhere=self._asked)
        latest = {suffix: reply["now"] for suffix, reply in self._replies}
        for suffix, reply in self._replies:
            for sample in reply["samples"]:
                self._remember(latest | {suffix: sample})
        self._remember(latest)

    def _remember(self, by_frame: dict[str, list[Answers]]) -> None:
        moment = []
        for index, question in enumerate(self._questions.values()):
            answers = {name + suffix: one for suffix, all_ in by_frame.items() for name, one in all_[index].items()}
            name = question.store
            moment.append({name: answers[name]} if name and name in answers else answers)
        if moment not in self._moments[-1:]:
            self._moments.append(moment)
        if len(self._moments) > MOST_MOMENTS:
            del self._moments[MOST_MOMENTS // 2]
            self._overflowed = True
