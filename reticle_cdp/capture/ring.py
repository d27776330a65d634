"""A buffer, capped by count and by bytes, that knows what it lost."""

from collections import deque
from itertools import takewhile
from typing import Generic, TypeVar

from ..model.proof.records import Record

R = TypeVar("R", bound=Record)


class Ring(Generic[R]):
    def __init__(self, most_records: int, most_bytes: int) -> None:
        self._most_records, self._most_bytes = most_records, most_bytes
        self._entries: deque[tuple[int, int, R]] = deque()
        self._bytes = 0
        self._newest = 0
        self._newest_lost = 0
        self.dropped = 0

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, record: R, size: int) -> None:
        # Requests arrive as they end, out of order; the running maximum lets `since` stop early all the same.
        self._newest = max(self._newest, record.seq)
        self._entries.append((self._newest, size, record))
        self._bytes += size
        while len(self._entries) > self._most_records or self._bytes > self._most_bytes:
            _, size, oldest = self._entries.popleft()
            self._bytes -= size
            self.evicted(oldest)

    def evicted(self, record: R) -> None:
        self.lose(record.seq)

    def lose(self, seq: int) -> None:
        self._newest_lost = max(self._newest_lost, seq)
        self.dropped += 1

    def take_back(self, cursor: int) -> bool:
        """Remove the newest record, if it came after the cursor: it has turned out to be no evidence."""
        if not self._entries or self._entries[-1][2].seq <= cursor:
            return False
        self._bytes -= self._entries.pop()[1]
        return True

    def since(self, cursor: int) -> list[R]:
        if self._newest <= cursor:
            return []
        recent = takewhile(lambda entry: entry[0] > cursor, reversed(self._entries))
        return [record for _, _, record in recent if record.seq > cursor][::-1]

    def lost_since(self, cursor: int) -> bool:
        return self._newest_lost > cursor
