"""Numbers as a person reads them, in any locale's digits, marks and signs."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from ..model.matchers import is_number

_MARKS = str.maketrans("\u2019\u066c\u060c\u2e41\u2013\u2012\uff0d\ufe63\uff0e\uff0c", "'',,----.,")
_NUMBER = re.compile(r"(?:\d{1,3}(?:[ ']\d{2}(?=[ ']\d))*(?:[ ']\d{3})+(?!\d)|\d+)(?:[.,\u066b]\d+)*|(?<![\w.])\.\d+")
_MINUS = "[-\u2212]"
# Every currency sign has been made this one.
_CURRENCY = re.compile(r"¤|\b[A-Z]{3}\b")
_ABBREVIATED = re.compile(r" ?(?:[kKMBT]|bn|Mio|Mrd|Mds?|mil|mln|mld|тыс|млн|млрд|L|Cr)\b| ?[千万萬億亿兆천만억조]")
# A sign stands no further than this from its number.
_NEAR = 40


@dataclass(frozen=True)
class Amount:
    value: float | None
    """None where the text does not settle it."""
    rivals: tuple[float, ...] = ()
    """What else the text may mean."""
    step: float = 0
    """The worth of its last digit, if a word follows that may stand for thousands or millions."""

    def may_abbreviate(self, number: float) -> bool:
        return bool(self.step) and any(
            abs(number / 10**power - reading) <= self.step / 2 + 1e-9 and reading != 0
            for reading in self.readings
            for power in range(3, 16)
        )

    @property
    def readings(self) -> tuple[float, ...]:
        return self.rivals if self.value is None else (self.value, *self.rivals)


def agree(left: Amount, right: Amount, tolerance: float) -> bool | None:
    """None if that depends on how one of them is read."""

    def close(one: float, other: float) -> bool:
        return math.isclose(one, other, rel_tol=1e-12, abs_tol=tolerance + 1e-9)

    if left.value is not None and right.value is not None and close(left.value, right.value):
        return True
    pairs = [(one, other) for one in left.readings for other in right.readings]
    doubtful = any(close(one, other) or left.may_abbreviate(other) or right.may_abbreviate(one) for one, other in pairs)
    return None if doubtful else False


def without_format(text: str) -> str:
    """Direction marks, soft hyphens and the like paint nothing."""
    return text if text.isascii() else "".join(one for one in text if unicodedata.category(one) != "Cf")


def has_numerals(value: Any) -> bool:
    """True also for those that `amounts_in` cannot read, such as Chinese ones and fractions."""
    return isinstance(value, str) and any(one.isnumeric() for one in value)


def amounts_in(value: Any) -> list[Amount]:
    """Each number that the value holds: `$1,234.50`, `-1.234,50 €`, `(CHF 5.00)`."""
    if not isinstance(value, str):
        return [Amount(float(str(value)))] if is_number(value) else []
    plain = "".join("¤" if unicodedata.category(one) == "Sc" else one for one in without_format(value))
    text = " ".join(plain.translate(_MARKS).split())
    found = []
    for match in _NUMBER.finditer(text):
        before, after = text[max(0, match.start() - _NEAR) : match.start()], text[match.end() : match.end() + _NEAR]
        sizes, places = _magnitudes(match[0])
        sign = _sign(before, after, fractional=places > 0)
        readings = [size * one for size in sizes for one in ([sign] if sign else [1, -1])]
        step = 10.0**-places if re.match(r" ?[^\W\d]", after) else 0
        settled = sign and not _ABBREVIATED.match(after)
        found.append(Amount(readings[0], tuple(readings[1:]), step) if settled else Amount(None, tuple(readings), step))
    return found


def _magnitudes(written: str) -> tuple[list[float], int]:
    """The usual reading first, and its decimal places. One mark before three digits may be either kind of mark."""
    marks = re.findall(r"[.,\u066b]", written)
    *groups, last = re.split(r"[.,\u066b]", re.sub("[ ']", "", written))
    whole, split = float("".join(groups) + last), float("".join(groups) + "." + last)
    if not marks or (len(marks) > 1 and len(set(marks)) == 1 and len(last) == 3):
        return [whole], 0
    may_group = re.fullmatch(r"\d{1,3}[.,]\d{3}", written) and float(groups[0]) != 0
    if not may_group:
        return [split], len(last)
    return ([whole, split], 0) if marks == [","] else ([split, whole], 3)


def _sign(before: str, after: str, *, fractional: bool) -> int | None:
    """None where a dash or brackets may be a sign, and may be punctuation."""
    if re.search(rf"(?<![\w-]){_MINUS}(?:[^\s\d-]{{1,8}}(?: [A-Z]{{3}})? ?)?$|\u2212 ?¤?$", before):
        return -1
    if joined := re.search(r"(\w+)-$", before):
        # `CHF-5.00` is a debt, `Order-7` is a name, and `JPY-7` looks like `SKU-7`.
        return 1 if len(joined[1]) > 4 or joined[1].isdecimal() else -1 if fractional else None
    if re.match(rf"{_MINUS}(?:$| ?¤)", after):
        return -1
    dash_before = re.search(rf"(?<!\w){_MINUS}(?: \S{{0,4}} ?|[^\s\d]\D*)$", before)
    if dash_before or re.match(rf" ?\S{{0,4}} ?{_MINUS}$", after):
        return 1 if re.match(r"[.,]-", after) else None  # `5,-` is a round price.
    opening, closing = re.search(r"\(([^()\d]*)$", before), re.match(r"([^()\d]*)\)", after)
    if not opening or not closing:
        return 1
    inside, outside = f"{opening[1]} {closing[1]}", before[: opening.start()] + after[closing.end() :]
    if _CURRENCY.search(inside) and not outside and not re.search("[a-z]{4}", inside):
        return -1
    is_aside = re.search("[a-z]{4}", inside) or not (inside.strip() or fractional or _CURRENCY.search(outside))
    return 1 if is_aside else None
