"""Joins repeats into one finding, and keeps the answer short however many there are."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from ..model.proof.findings import FindingKind
from .sighting import Fault

# A finding costs its text, and about so many bytes more. At two bytes a token, the answer stays under 1,500 tokens.
MOST_BYTES = 2600
BYTES_OF_FIELDS = 70


def joined(faults: Iterable[Fault], widths: Sequence[int] = ()) -> list[Fault]:
    """One for each fault, however many elements and widths show it."""
    repeats: defaultdict[object, list[Fault]] = defaultdict(list)
    for fault in faults:
        repeats[fault.kind, fault.identity].append(fault)
    return sorted((_join(same, widths) for same in repeats.values()), key=lambda one: list(FindingKind).index(one.kind))


def _join(same: list[Fault], widths: Sequence[int]) -> Fault:
    counts = Counter[int | None]()
    for fault in same:
        counts[fault.width] += fault.count
    count, everywhere = max(counts.values()), len(counts) == len(widths) > 1
    notes = [f"{count:,} times"] if count > 1 else []
    notes += [] if everywhere else [f"also at {width}" for width in list(counts)[1:]]
    desc = same[0].desc + (f" ({', '.join(notes)})" if notes else "")
    return replace(same[0], desc=desc, count=count, width=None if everywhere else same[0].width)


def listed(findings: list[Fault]) -> list[Fault]:
    """As many as fit. Each kind has a turn before any has a second."""
    by_kind = [[one for one in findings if one.kind is kind] for kind in FindingKind]
    chosen, room = set(), MOST_BYTES
    for one in (one for turn in zip_longest(*by_kind) for one in turn if one):
        if (room := room - len(one.desc.encode()) - BYTES_OF_FIELDS) < 0:
            break
        chosen.add(id(one))
    return [one for one in findings if id(one) in chosen]


def in_numbers(findings: list[Fault]) -> str:
    kinds = ", ".join(f"{count} {kind}" for kind, count in Counter(one.kind for one in findings).items())
    return f"Found {kinds}"
