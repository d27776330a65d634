"""What a section has to show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

US = "reticle-cdp"


@dataclass(frozen=True)
class Target:
    measure: str
    result: str
    goal: str
    met: bool


@dataclass(frozen=True)
class Bars:
    title: str
    unit: str
    values: dict[str, float]


@dataclass(frozen=True)
class Findings:
    title: str
    method: str
    tables: list[list[Sequence[str]]]
    """The first row of each is its header."""
    targets: list[Target]
    bars: list[Bars] = field(default_factory=list)


def number(value: float) -> str:
    return f"{value:,.1f}" if value < 100 and not isinstance(value, int) else f"{value:,.0f}"


def times(ratio: float) -> str:
    return f"{ratio:.2f}x" if ratio < 10 else f"{ratio:,.0f}x"


def medians(samples: dict[str, list[float]]) -> dict[str, float]:
    return {name: median(values) for name, values in samples.items()}


TIMING_HEADER = ("Median ms", "p95 ms", "Against ours")


def timing(samples: dict[str, list[float]], name: str) -> tuple[str, str, str]:
    ordered = sorted(samples[name])
    p95 = ordered[math.ceil(0.95 * len(ordered)) - 1]
    return number(median(ordered)), number(p95), times(median(ordered) / median(samples[US]))


def least(values: dict[str, float], among: Sequence[str]) -> tuple[str, float]:
    name = min(among, key=values.__getitem__)
    return name, values[name]


def faster(measure: str, values: dict[str, float], among: Sequence[str], factor: float) -> Target:
    peer, time = least(values, among)
    ratio = time / values[US]
    result = f"{number(values[US])} ms; {peer} takes {times(ratio)} that"
    return Target(measure, result, f"at least {factor:g}x faster", ratio >= factor)


def within(measure: str, values: dict[str, float], among: Sequence[str], factor: float) -> Target:
    peer, time = least(values, among)
    ratio = values[US] / time
    return Target(measure, f"{number(values[US])} ms, {times(ratio)} {peer}", f"at most {factor:g}x", ratio <= factor)
