"""The manual as data: its pages, links, headings and examples.

A `console` block is a session at the demo shop, and a test runs it. A `sh` block is only checked for its arguments.
"""

import json
import re
import shlex
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "protocol/README.md", *sorted((ROOT / "docs").glob("*.md"))]
LEFT_OUT = "…"


class Example(NamedTuple):
    words: list[str]
    output: str


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def blocks(page, *languages):
    return [token.content for token in _tokens(page) if token.type == "fence" and token.info in languages]


def code_spans(page):
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def links(page):
    written = [token.attrs.get("href") or token.attrs.get("src") for token in _inline(page)]
    html = "".join(token.content for token in (*_tokens(page), *_inline(page)) if token.type.startswith("html"))
    return [*filter(None, written), *re.findall(r'(?:src|href)="([^"]+)"', html)]


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = _tokens(page)
    headings = [tokens[n + 1].children for n, token in enumerate(tokens) if token.type == "heading_open"]
    texts = ("".join(part.content for part in heading).lower() for heading in headings)
    slugs = Counter(re.sub(r"[^\w\- ]", "", text).replace(" ", "-") for text in texts)
    return {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}


def take_command(lines):
    """Remove one command from the front of `lines`, and give its words. A quote or a backslash continues it."""
    text = ""
    while True:
        text += lines.pop(0)
        if text.endswith("\\"):
            text = text[:-1]
            continue
        try:
            return shlex.split(text, comments=True)
        except ValueError:
            text += "\n"


def examples(page):
    """Each command of the page's `console` blocks, with the output that is shown for it."""
    for block in blocks(page, "console"):
        lines = block.splitlines()
        while lines:
            prompt, *words = take_command(lines)
            assert prompt == "$", f"{page.name}: a console block must begin with a command"
            shown = next((n for n, line in enumerate(lines) if line.startswith("$ ")), len(lines))
            yield Example(words, "\n".join(lines[:shown]).strip())
            del lines[:shown]


def commands(page):
    """The words after `reticle-cdp`, for each use of it in a block."""
    every = [example.words for example in examples(page)]
    for block in blocks(page, "sh"):
        lines = block.splitlines()
        while lines:
            every.append(take_command(lines))
    return [[word for word in words[1:] if word != "&"] for words in every if words[:1] == ["reticle-cdp"]]


def json_values(text):
    """One JSON value, or several in a row."""
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        yield value
        text = text[end:]


def agrees(shown, printed):
    """Whether an example's output is true. `…` stands for any text, and JSON may leave out fields."""
    if shown.startswith("{"):
        return printed.startswith("{") and _is_part(json.loads(shown), json.loads(printed))
    return _is_part(shown, printed.strip())


def _is_part(shown, real):
    match shown, real:
        case str(), str():
            return bool(re.fullmatch(".*".join(map(re.escape, shown.split(LEFT_OUT))), real, re.DOTALL))
        case dict(), dict():
            return all(key in real and _is_part(value, real[key]) for key, value in shown.items())
        case list(), list():
            return len(shown) == len(real) and all(map(_is_part, shown, real))
    return shown == real
