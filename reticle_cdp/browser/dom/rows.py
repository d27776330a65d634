"""Which of a row's texts say what record it shows. A status, a time or a count may be another row's tomorrow."""

import re
from collections.abc import Collection

from msgspec import Struct

from ...model.page.query import Query
from ...model.support.printing import clip

MOST_TEXT = 400
_STATE = re.compile(
    r"(un|in)?(paid|active|read|published|verified|available|complete|assigned|confirmed)|open|closed|pending|done|new"
    r"|draft|todo|to|do|in|progress|review|completed|approved|rejected|cancell?ed|failed|passed|running|queued|shipped"
    r"|delivered|processing|refunded|overdue|due|expired|archived|enabled|disabled|online|offline|sent|ready|blocked"
    r"|resolved|invited|scheduled|out|of|stock|low|medium|high|yes|no|on|off|true|false"
    r"|just|now|today|yesterday|tomorrow|ago|an?|few|about|less|than|last|at|updated|edited|created|added"
    r"|(moment|second|sec|minute|min|hour|hr|day|week|month|year)s?"
)
# These may be a name, unless a number goes with them.
_UNIT = re.compile(
    r"[smhdwytz]|[ap]m|utc|gmt|st|nd|rd|th|[kmg]b|usd|eur|gbp|left|qty|repl(y|ies)|(item|comment|view|like|vote)s?"
    r"|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?"
    r"|mon|tue|wed|thu|fri|sat|sun|(mon|tues|wednes|thurs|fri|satur|sun)day"
)
_SERIAL = re.compile(r"#\d+|\d{3,}")


def _is_passing(text: str) -> bool:
    numbered = any(map(str.isdigit, text))
    words = re.findall(r"[^\W\d_]+", text.lower())
    return all(_STATE.fullmatch(word) or (numbered and _UNIT.fullmatch(word)) for word in words)


class Row(Struct):
    """The row, list item or card that holds a control. It is empty if there is none."""

    texts: list[str]
    """All that it shows, but for the captions of its buttons."""
    titles: list[str]
    scopes: list[Query]

    def _lasts(self, text: str) -> bool:
        return not _is_passing(text) or (text in self.titles and any(map(str.isalpha, text)))

    def _is_serial(self, text: str) -> bool:
        return self.texts[:1] == [text] and _SERIAL.fullmatch(text) is not None

    def best_scopes(self, fresh: Collection[str]) -> list[Query]:
        def rank(scope: Query) -> tuple[bool, ...]:
            text = scope.text or ""
            return not is_fresh(text, fresh), not self._lasts(text), not self._is_serial(text)

        return sorted(self.scopes, key=rank)

    def _is_named_by(self, text: str) -> bool:
        """Whether that text is enough to know the row by, whatever else in it changes."""
        name = next(filter(self._lasts, self.texts), None)
        leads = name is not None and (name in text or text in name)
        return not self.texts or self._is_serial(text) or (self._lasts(text) and (leads or text in self.titles))

    def as_name(self, quoted: str, whole: str) -> str | None:
        """The text, marked as the row's name, or None if it is not. Another row may hold it in a later column."""
        return f"{whole} | …" if self._is_named_by(quoted) else None

    def wording(self, quoted: str) -> str:
        """What lasts of its text; or all of it, if the row is found by a text that does not last."""
        return clip(" | ".join(text for text in self.texts if self._lasts(text) or not self._lasts(quoted)), MOST_TEXT)


def is_fresh(text: str, tokens: Collection[str]) -> bool:
    """Whether it holds what `{{unique}}` stands for, and no number that the next replay may change."""
    return any(token in text for token in tokens) and not any(map(str.isdigit, text))
