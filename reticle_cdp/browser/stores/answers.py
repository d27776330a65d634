"""Which store a path means, and the fact that it then gives."""

from collections.abc import Iterable

from ...model.proof.facts import Fact, Problem, StateQuestion
from ...model.wire import Json

Answers = dict[str, Json]
"""What each store that a question may mean held at its path, at one moment: the page's `Answer`, by store."""

WHOLE_PATH = 2
MOST_NAMED = 12


class Ambiguous(Exception):
    def __init__(self, names: list[str]) -> None:
        super().__init__(f"the path fits {len(names)} stores ({listed(names)}); name one as `store`")


def listed(names: Iterable[str]) -> str:
    first = list(names)[: MOST_NAMED + 1]
    return ", ".join(first[:MOST_NAMED]) + (", …" if len(first) > MOST_NAMED else "")


def best_store(moments: Iterable[Answers], *, named: bool) -> str | None:
    """The store that had most of the path at any moment. One that was not named must have had its first key."""
    fits: dict[str, int] = {}
    for answers in moments:
        for name, answer in answers.items():
            fits[name] = max(fits.get(name, 0), answer["fit"])
    best = max(fits.values(), default=0)
    names = [name for name, fit in fits.items() if fit == best and (fit or named)]
    if len(names) > 1:
        raise Ambiguous(names)
    return names[0] if names else None


def facts_of(question: StateQuestion, moments: list[Answers], names: list[str]) -> tuple[str | None, list[Fact]]:
    """The store, and one fact for each moment. A store that we cannot find may well exist, so that is never a `no`."""
    try:
        store = best_store(moments, named=question.store is not None)
    except Ambiguous as ambiguous:
        return None, [Fact(problem=Problem.INVALID, seen=str(ambiguous))] * len(moments)
    wanted = f"named {question.store!r:.60}" if question.store else f"that has {question.path!r:.80}"
    why = f"no store {wanted} was found (found: {listed(names)})" if names else "no store was found on this page"
    absent = Fact(problem=Problem.UNAVAILABLE, seen=why)
    return store, [_fact(store, answers[store]) if store and store in answers else absent for answers in moments]


def _fact(store: str, answer: Json) -> Fact:
    if answer["fit"] == WHOLE_PATH:
        return Fact(found=True, value=answer.get("value"), cut=answer["cut"], by=answer.get("by"))
    keys = listed(answer.get("keys", ()))
    seen = f"in {store}, the path ends at {f'the keys {keys}' if keys else 'a value with no keys'}"
    return Fact(seen=seen, by=answer.get("by"))
