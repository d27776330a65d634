"""Shortens a long error to the part that is needed to mend it."""

import re

from ..model.support.printing import clip

# React ends a hydration error with the tree of components, in which it marks the lines that differ.
_DIFFERING = re.compile(r"^[+-] {2,}\S.*", re.MULTILINE)
_LINES_BEFORE = 8


def gist(text: str, most: int) -> str:
    """Cut to `most` characters. Where the text holds a diff, its first line and the diff are what is kept."""
    first = _DIFFERING.search(text) if len(text) > most else None
    if first is None:
        return clip(text, most)
    headline, *between = text[: first.start()].splitlines() or [""]
    lines = [*between[-_LINES_BEFORE:], *text[first.start() :].splitlines()]
    # Its indentation can take more room than its words.
    kept = [clip(re.sub(r"^([+-]?) {2,}", r"\1  ", line), 200) for line in lines if line.strip()]
    return clip("\n".join([clip(headline, 200), "…", *kept]), most)
