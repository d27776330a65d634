"""Decides which store a path refers to, and turns that store's answer into a fact."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from ...model.proof.facts import Author, Fact, Problem, StateQuestion

WHOLE_PATH = 2
MOST_NAMED = 12


class Answer(Struct):
    """What one store held at a path. `stores/types.d.ts` describes each field."""

    fit: int
    value: Any = None
    cut: bool = False
    keys: list[str] = []
    by: Author | None = None


Answers = dict[str, Answer]
"""The answers to one question at one moment, by the name of the store."""


class Ambiguous(Exception):
    def __init__(self, names: list[str]) -> None:
        super().__init__(f"the path fits {len(names)} stores ({listed(names)}); name one as `store`")


def listed(names: Iterable[str]) -> str:
    first = list(names)[: MOST_NAMED + 1]
    return ", ".join(first[:MOST_NAMED]) + (", …" if len(first) > MOST_NAMED else "")


def narrowed(answers: Answers, store: str | None) -> Answers:
    """A store with exactly that name wins over those that match only by library or alias, in any frame."""
    return {store: answers[store]} if store and store in answers else answers


def best_store(moments: Iterable[Answers], *, named: bool) -> str | None:
    """The store that matched most of the path at any moment. Unless it was `named`, it must match the first key."""
    fits: dict[str, int] = {}
    for answers in moments:
        for name, answer in answers.items():
            fits[name] = max(fits.get(name, 0), answer.fit)
    best = max(fits.values(), default=0)
    names = [name for name, fit in fits.items() if fit == best and (fit or named)]
    if len(names) > 1:
        raise Ambiguous(names)
    return names[0] if names else None


def facts_of(question: StateQuestion, moments: list[Answers], names: list[str]) -> tuple[str | None, list[Fact]]:
    """The store, and one fact for each moment. A store that we cannot find may still exist, so it never gives `no`."""
    try:
        store = best_store(moments, named=question.store is not None)
    except Ambiguous as ambiguous:
        return None, [Fact(problem=Problem.INVALID, seen=str(ambiguous))] * len(moments)
    wanted = f"named {question.store!r:.60}" if question.store else f"that has {question.path!r:.80}"
    why = f"no store {wanted} was found (found: {listed(names)})" if names else "no store was found on this page"
    absent = Fact(problem=Problem.UNAVAILABLE, seen=why)
    return store, [_fact(store, answers[store]) if store and store in answers else absent for answers in moments]


def _fact(store: str, answer: Answer) -> Fact:
    if answer.fit == WHOLE_PATH:
        return Fact(found=True, value=answer.value, cut=answer.cut, by=answer.by)
    keys = listed(answer.keys)
    seen = f"in {store}, the path ends at {f'the keys {keys}' if keys else 'a value with no keys'}"
    return Fact(seen=seen, by=answer.by)
