"""Clocks, turns and tokens."""

import json
import random
import subprocess
import time
from collections.abc import Awaitable, Iterator, Sequence
from typing import TypeVar

from .install import HOME

T = TypeVar("T")
_COUNT_TOKENS = """
const { countTokens } = require("gpt-tokenizer/encoding/o200k_base");
console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map((text) => countTokens(text))));
"""
_order = random.Random(0)


class WrongAnswer(Exception):
    """A contender did not do the job, so its time would mean nothing."""


def require(condition: object, answer: object) -> None:
    if not condition:
        raise WrongAnswer(str(answer)[:2000])


def scaled(count: int, scale: float) -> int:
    return max(1, round(count * scale))


def in_turn(contenders: Sequence[T], rounds: int = 1) -> Iterator[T]:
    """Each once a round, in an order that changes, so that neither drift nor a noisy neighbour favours one."""
    for _ in range(rounds):
        yield from _order.sample(contenders, len(contenders))


async def timed(work: Awaitable[object]) -> float:
    began = time.perf_counter()
    await work
    return (time.perf_counter() - began) * 1000


def count_tokens(texts: dict[str, str]) -> dict[str, int]:
    given = json.dumps(list(texts.values()))
    done = subprocess.run(
        ["node", "-e", _COUNT_TOKENS], cwd=HOME, input=given, text=True, capture_output=True, check=True
    )
    return dict(zip(texts, json.loads(done.stdout), strict=True))
