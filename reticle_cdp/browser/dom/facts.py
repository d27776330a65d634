"""Answers a claim's questions, by merging what each frame says."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import msgspec

from ...model.errors import ReticleError
from ...model.proof.facts import ContentQuestion, DomQuestion, ElementQuestion, Fact, Problem
from ...model.wire import Json
from ..tab import Tab
from .frames import VISIBLE, Scope, Sweep
from .queries import query_scope, query_wire


@dataclass(frozen=True)
class Asking:
    """Questions in the form that probes take. Those that cannot be asked are left out, and answered here."""

    questions: Sequence[DomQuestion]
    refused: dict[int, Fact]
    scopes: list[Scope]
    wire: list[Json]

    @classmethod
    def prepare(cls, tab: Tab, questions: Sequence[DomQuestion]) -> "Asking":
        asking = cls(questions, {}, [], [])
        for index, question in enumerate(questions):
            wire = msgspec.to_builtins(question)
            try:
                if isinstance(question, ElementQuestion):
                    scope, wire["query"] = query_scope(tab, question.query), query_wire(question.query)
                else:
                    scope = Scope.parse(tab, question.scope)
            except ReticleError as error:
                asking.refused[index] = Fact(problem=Problem.INVALID, seen=error.error.rstrip("."))
            else:
                asking.scopes.append(scope)
                asking.wire.append(wire)
        return asking

    def merge(self, readings: Sequence[Json], unread: Sequence[Json]) -> list[Fact]:
        """`readings` are the frames' replies, top first; `unread`, the settings of the frames that gave none."""
        facts: list[Fact] = []
        slot = 0
        for index, question in enumerate(self.questions):
            if index in self.refused:
                facts.append(self.refused[index])
                continue
            fact = _merge(question, [reading["answers"][slot] for reading in readings])
            fact.blind = any(one["sight"] == VISIBLE and one["scopes"][slot] is None for one in unread)
            facts.append(fact)
            slot += 1
        return facts

    def facts(self, swept: Sweep) -> list[Fact]:
        return self.merge([reply.value for reply in swept.replies], [unread.setting for unread in swept.unread])


def _merge(question: DomQuestion, answers: list[Json]) -> Fact:
    if invalid := next((one["invalid"] for one in answers if "invalid" in one), None):
        return Fact(problem=Problem.INVALID, seen=invalid)
    scoped = [one for one in answers if one["scoped"]]
    if isinstance(question, ElementQuestion):
        fact = _count(question, scoped)
    elif hits := [one for one in scoped if one["found"]]:
        fact = _content(hits) if isinstance(question, ContentQuestion) else Fact(found=True)
    else:
        fact = Fact(seen=_first_seen(scoped))
    fact.unsure = sum(one.get("unsure", 0) for one in scoped)
    if not scoped:
        fact.seen = "the scope matches nothing"
    return fact


def _content(hits: list[Json]) -> Fact:
    """The first element's text, and then that of the frames inside it."""
    parts = [hits[0], *takewhile(lambda one: one["enclosed"], hits[1:])]
    value = " ".join(one["value"] for one in parts if one["value"])
    return Fact(found=True, value=value, cut=any(one["cut"] for one in parts))


def _count(question: ElementQuestion, answers: list[Json]) -> Fact:
    # As within a frame, an exact match wins over a folded one, and one on show over a hidden one.
    best = max((one["rank"] for one in answers), default=0)
    answers = [one for one in answers if one["rank"] == best]
    position = question.query.nth
    if position is None:
        count = sum(one["count"] for one in answers)
    else:
        flags = [flag for one in answers for flag in one["flags"]]
        count = int(position < len(flags) and flags[position])
    return Fact(found=count > 0, value=count, seen="" if count else _first_seen(answers))


def _first_seen(answers: list[Json]) -> str:
    return next((one["seen"] for one in answers if one.get("seen")), "")
