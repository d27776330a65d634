"""A program from a seed."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent


def _keys(file: str) -> list[str]:
    return re.findall(r'^  "(.+?)": ', (HERE / file).read_text(encoding="utf-8"), re.MULTILINE)


LINKS, NOISE = _keys("links.js"), _keys("page.js")
ENDINGS = ("good", "repeated", "failed")
MOST_LINKS, LONGEST_MS = 4, 850


@dataclass(frozen=True)
class Program:
    seed: int
    links: list[tuple[str, int]]
    """Each API, and how long it is to take."""
    ending: str
    noise: list[str]
    counted: bool
    """Whether the claim counts the order's requests, or only asks for the text."""

    @property
    def claim(self) -> dict:
        text = {"kind": "text", "contains": "Saved"}
        once = {"kind": "net", "method": "POST", "urlContains": "/save", "requestBodyMatches": {"what": "order"}}
        return {"kind": "allOf", "predicates": [text, once | {"count": 1}]} if self.counted else text


def generate(seed: int) -> Program:
    chance = random.Random(seed)
    # Any run of seeds as long as the list has each API once as its last link, where nothing after it can cover for it.
    last = LINKS[seed % len(LINKS)]
    names = [*chance.sample([name for name in LINKS if name != last], chance.randrange(MOST_LINKS)), last]
    ending = chance.choice(ENDINGS)
    links = [(name, chance.randint(30, LONGEST_MS)) for name in names]
    # With no count, the rule for a repeated write is `unknown`.
    counted = ending == "repeated" or chance.random() < 0.3
    return Program(seed, links, ending, chance.sample(NOISE, chance.randrange(3)), counted)
