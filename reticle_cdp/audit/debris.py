"""A program's word for a missing value is shown as if it were one."""

import re
from collections.abc import Hashable

from ..claims.values import show
from ..model.proof.findings import FindingKind
from ..model.support.secrets import is_secret_key
from .sighting import Sighting

LONGEST_LABEL_WORDS = 20
QUOTED_ON_EACH_SIDE = 30
_QUOTES = "\"'`“”‘’«»"  # noqa: RUF001
_UNIT = re.compile(r"(px|r?em|ms|[kKMGT]i?B|[kKMBdhmsy]|kg|km|min|NaN|undefined)?(?![A-Za-z_])")
# Beside one of these, the word is a part of a sentence that is about it.
_SAID_BEFORE = re.compile(
    r"\b(an?|the|or|not|as|than|be|been|being|left|remains?|returns?|returned|means|becomes|yields|gives|if|when"
    r"|otherwise|currently|still|previously|largely|reading|of type|properties of|propert\w+ \S+ of)\s$|[=|]\s?$",
    re.IGNORECASE,
)
_SAID_AFTER = re.compile(
    r"\s?[=|]|\s(is|are|means|stands|or|if|when|unless|because|until|behaviou?rs?|values?|variables?|references?"
    r"|symbols?|terms?|index|method|function|errors?)\b",
    re.IGNORECASE,
)
_COPULA = re.compile(r"\b(is|are|was|were)\s$", re.IGNORECASE)
_DOCUMENTS_A_TYPE = re.compile(r"\b(default|type|returns?)\b", re.IGNORECASE)


class Debris(Sighting):
    kind = FindingKind.DEBRIS

    word: str
    before: str = ""
    after: str = ""
    near: str = ""
    """The word on either side."""
    column: str = ""
    """The heading over it, in a table."""
    attribute: str | None = None
    """Set if it is in a drawing's geometry, and not in text."""

    def fault(self) -> str | None:
        if self.attribute:
            return f"{self.what} has NaN in its `{self.attribute}`"
        if not self._is_a_value():
            return None
        # A secret is masked by the name before it, so it must not be quoted without that.
        is_name_cut = len(self.before) > QUOTED_ON_EACH_SIDE and is_secret_key(self.before)
        before, after = "" if is_name_cut else _start_of(self.before[::-1])[::-1], _start_of(self.after)
        return f"{self.what} shows {show((before + self.word + after).strip())}"

    def identity(self) -> Hashable:
        # A date that reads NaN/NaN/NaN is one fault.
        return self.like, self.word

    def _is_a_value(self) -> bool:
        before, after = self.before, self.after
        if self.word.startswith("["):
            return not _is_quoted(before, after)
        if self.word.startswith("Invalid"):
            # As a sentence, or the start of one, it is a form's complaint about what was typed.
            return (
                self.word.endswith("Date")
                and not re.match(r"[.!:]|\s[A-Za-z]", after)
                and not _is_quoted(before, after)
            )
        if (
            not _UNIT.match(after)
            or after.startswith("s")
            or (self.word == "NaN" and re.search(r"(is|[a-z]_)$", before))
        ):
            return False
        if re.search(r"[$€£¥]$", before) or after.startswith("%"):
            return True
        if _is_quoted(before, after) or _SAID_BEFORE.search(before) or _SAID_AFTER.match(after):
            return False
        if self.word == "undefined" and (_COPULA.search(before) or _DOCUMENTS_A_TYPE.search(self.column)):
            return False
        sentence = re.split(r"[.!?]\s", before)[-1] + " " + re.split(r"[.!?]\s", after)[0]
        return len(sentence.split()) <= LONGEST_LABEL_WORDS


def _start_of(text: str) -> str:
    """It never ends inside a word, since a part of a secret would not be recognised and masked."""
    start, rest = text[:QUOTED_ON_EACH_SIDE], text[QUOTED_ON_EACH_SIDE:]
    return re.sub(r"[!-~]+$", "", start) if re.match(r"[!-~]", rest) else start


def _is_quoted(before: str, after: str) -> bool:
    return before.endswith(tuple(_QUOTES)) and after.startswith(tuple(_QUOTES))
