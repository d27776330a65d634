"""What the person has written in one tab and the agent has yet to read."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count

import msgspec

from ...model.wire import Json

MOST_MESSAGES = 20
# Low enough that this much, plus one letter of the greatest length, fits in a result.
MOST_BYTES = 5000
MOST_RECEIPTS = 200
_numbers = count(1)


@dataclass
class Letter:
    """A message, or the announcement of a flag."""

    number: int
    text: str
    flag: Json | None = None
    read_at: float | None = None

    @property
    def size(self) -> int:
        return len(msgspec.json.encode([self.text, self.flag]))


class Inbox:
    def __init__(self, on_read: Callable[[], None]) -> None:
        self._letters: list[Letter] = []
        self._on_read = on_read

    @property
    def unread(self) -> list[Letter]:
        return [letter for letter in self._letters if letter.read_at is None]

    @property
    def has_room(self) -> bool:
        """Past the limit the panel holds a message back. One that has been sent is never turned away."""
        messages = [letter for letter in self.unread if letter.flag is None]
        return len(messages) < MOST_MESSAGES and sum(letter.size for letter in messages) < MOST_BYTES

    def add(self, text: str, flag: Json | None = None) -> int:
        older, newer = self._letters[:-MOST_RECEIPTS], self._letters[-MOST_RECEIPTS:]
        letter = Letter(next(_numbers), text, flag)
        self._letters = [*(one for one in older if one.read_at is None), *newer, letter]
        return letter.number

    def mark_read(self, letters: Iterable[Letter]) -> None:
        numbers = {letter.number for letter in letters}
        for letter in self.unread:
            if letter.number in numbers:
                letter.read_at = time.time()
                self._on_read()

    def receipts(self) -> Json:
        """When each letter was read, in milliseconds since the epoch."""
        return {str(letter.number): round(letter.read_at * 1000) for letter in self._letters if letter.read_at}


def next_portion(inboxes: Iterable[Inbox]) -> list[Letter]:
    """As many unread letters as one result has room for: messages before flags, and the oldest first."""
    waiting = [letter for inbox in inboxes for letter in inbox.unread]
    portion, size = [], 0
    for letter in sorted(waiting, key=lambda letter: (letter.flag is not None, letter.number)):
        if size >= MOST_BYTES:
            break
        portion.append(letter)
        size += letter.size
    return portion
