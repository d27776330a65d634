"""The verdicts in a trace file. Each holds all that it was decided on, so it can be decided again with no browser."""

from pathlib import Path

import msgspec
from msgspec import Struct

from ...model.proof.evidence import Evidence
from ...model.proof.verdicts import Verified
from ...predicates import Predicate


class TracedVerdict(Struct, frozen=True):
    verified: Verified
    because: str
    claim: Predicate | None
    evidence: Evidence


class _Line(Struct):
    verdict: TracedVerdict | None = None


def verdicts_in(trace: Path) -> list[TracedVerdict]:
    lines = msgspec.json.Decoder(_Line).decode_lines(trace.read_text(encoding="utf-8-sig"))
    return [line.verdict for line in lines if line.verdict]
