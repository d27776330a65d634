"""Answers a claim's questions, by merging what each frame says."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from ...model.errors import ReticleError
from ...model.page.query import Query
from ...model.proof.facts import Author, DomQuestion, Fact, Problem
from ...model.wire import Json
from ...page.bridge import ScriptError
from ..tab import Tab
from .frames import VISIBLE, InFrame, Scope, Sweep, is_searched, query_wire
from .queries import query_scope


class Sample(InFrame, kw_only=True):
    """One frame's answers at one moment. Each is decoded as the `answer_type` of its question."""

    setting: Json
    answers: list[Json]
    at: float
    by: Author


class Reading(Sample, kw_only=True):
    """A watch's latest sample, and what it has seen since it was last asked."""

    changed: bool
    samples: Sequence[Sample] = ()
    build_error: str | None = None
    timer_ran: bool = False
    threw_after_change: bool = False
    skipped: bool = False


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
                # A region is either the question's own query, or its scope, which may be a query too.
                if isinstance(region := question.region(), Query) and "query" in wire:
                    scope, wire["query"] = query_scope(tab, region), query_wire(region)
                else:
                    scope = Scope.parse(tab, region)
            except ReticleError as error:
                asking.refused[index] = Fact(problem=Problem.INVALID, seen=error.error.rstrip("."))
            else:
                asking.scopes.append(scope)
                asking.wire.append(wire)
        return asking

    def merge(self, readings: Sequence[Sample], unread: Sequence[Json]) -> list[Fact]:
        """`readings` are the frames' replies, top first; `unread`, the settings of the frames that gave none."""
        facts: list[Fact] = []
        asked = (question for index, question in enumerate(self.questions) if index not in self.refused)
        for slot, question in enumerate(asked):
            fact = _merge(question, [reading.answers[slot] for reading in readings])
            fact.blind = question.all_frames and any(
                one["sight"] == VISIBLE and is_searched(one["scopes"][slot]) for one in unread
            )
            facts.append(fact)
        for index, refusal in self.refused.items():
            facts.insert(index, refusal)
        return facts

    def facts(self, swept: Sweep[Reading]) -> list[Fact]:
        return self.merge([reply.value for reply in swept.replies], [unread.setting for unread in swept.unread])


def _merge(question: DomQuestion, replies: list[Json]) -> Fact:
    try:
        answers = [msgspec.convert(one, question.answer_type) for one in replies[: None if question.all_frames else 1]]
    except msgspec.ValidationError as error:
        raise ScriptError(f"the answer to {question} is not what it declares: {error}") from None
    if invalid := next((one.invalid for one in answers if one.invalid), None):
        return Fact(problem=Problem.INVALID, seen=invalid)
    scoped = [one for one in answers if one.scoped]
    fact = question.merge(scoped)
    fact.unsure = sum(one.unsure for one in scoped)
    fact.flawed, fact.flaw = sum(one.flawed for one in scoped), max((one.flaw for one in scoped), default="")
    fact.undrawn = any(one.undrawn for one in scoped)
    fact.candidates = sum(one.pool for one in scoped)
    if not scoped:
        fact.seen, fact.scoped = "the scope matches nothing", False
        fact.elsewhere = any(one.elsewhere for one in answers)
    return fact
