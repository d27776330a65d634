"""Groups a server's lines into entries: one line, or one whole stack trace."""

import math
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from ..model.proof.events import ServerEntry
from ..model.proof.records import Record
from ..model.support.printing import clip
from . import traces
from .lines import level_of, may_mark_error, names_exception, plain, without_prefix

LONGEST_LINE = 8000
# A trace that is too long loses its middle, since the exception and the innermost frames are at one end or the other.
LINES_AT_EACH_END = 150
LONGEST_TRACE_LINE = 1000
MOST_MESSAGE_LINES = 20
# An entry is over once nothing has followed it for this many seconds.
PAUSE = 1.0
# What Django, Flask, uvicorn, gunicorn and aiohttp print just before a trace. It says nothing by itself.
_ANNOUNCEMENT = re.compile(
    r"Internal Server Error: /|Exception (?:in ASGI|on /|occurred during)|Error (?:handling|on) request"
)
_CONTINUATION = re.compile(
    r"\t|  |Caused by: |> +\d+ \||\"?\}|#\d+ |Next [\w\\]+: |\[previous exception\]|PHP +\d+\. "
    r"|created by |[\w./-]+\.\S+\(.*\)$|panic\(.*\)$"
)


class Noise(Record, kw_only=True):
    """Lines with no error among them. A busy server prints little else, so they become entries only on demand."""

    text: str
    _entries: list[ServerEntry] | None = None

    @property
    def entries(self) -> list[ServerEntry]:
        if self._entries is None:
            self._entries = [_as_entry(line) for line, _ in _lines(self.text, self.at)]
        return self._entries


Emit = Callable[[ServerEntry | Noise], None]


class _Line(NamedTuple):
    text: str
    at: float
    cut: bool


class _Stage(Enum):
    FRAMES = auto()
    """Of a trace that named its exception first."""
    PYTHON_FRAMES = auto()
    PYTHON_ENDED = auto()
    PYTHON_CHAINED = auto()
    """It has said that another traceback follows."""


@dataclass
class _Trace:
    stage: _Stage
    at: float = 0
    cut: bool = False
    start: list[str] = field(default_factory=list)
    end: deque[str] = field(default_factory=lambda: deque(maxlen=LINES_AT_EACH_END))

    def add(self, line: _Line) -> None:
        self.cut |= len(line.text) > LONGEST_TRACE_LINE or len(self.end) == LINES_AT_EACH_END
        (self.start if len(self.start) < LINES_AT_EACH_END else self.end).append(clip(line.text, LONGEST_TRACE_LINE))
        self.at = line.at

    def entry(self) -> ServerEntry:
        return ServerEntry(seq=0, at=self.at, level="error", text="\n".join([*self.start, *self.end]), cut=self.cut)


class EntryReader:
    """Takes output in pieces of any size, and emits each entry once it is whole. Its memory is bounded."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._trace: _Trace | None = None
        self._held: list[_Line] = []
        """The last few lines, which the next may show to be the start of a trace."""
        self._holds_exception = False
        self._partial = ""
        """The last line, which has no end yet."""
        self.last_at = math.inf

    def feed(self, output: str, at: float) -> None:
        if at > self.last_at + PAUSE:
            self.finish()
        output, self.last_at = self._partial + output, at
        end = max(output.rfind("\n"), output.rfind("\r")) + 1
        # The spare room is for colour codes, and lets the whole line be known to be too long.
        self._partial = output[end : end + 4 * LONGEST_LINE]
        text = plain(output[:end])
        is_busy = self._trace is not None or self._holds_exception
        # The last line is kept from the noise, since the next may show that it begins a trace.
        noise, _, last = text.rstrip().rpartition("\n")
        if noise and not is_busy and not may_mark_error(text) and not traces.may_hold_trace(text):
            self._release()
            self._emit(Noise(seq=0, at=at, text=noise))
            text = last
        for line, body in _lines(text, at):
            self._add(line, body)

    def unfinished(self) -> list[ServerEntry]:
        """The entries that more output may yet change."""
        partial = plain(self._partial).rstrip()
        lines = [*self._held, _line(partial, self.last_at)] if partial else self._held
        return [*([self._trace.entry()] if self._trace else ()), *map(_as_entry, lines)]

    def finish(self) -> None:
        """The output has paused, so what comes next is a new entry."""
        self.feed("\n", self.last_at)
        self._end_trace()
        self._release()

    def _add(self, line: _Line, body: str) -> None:
        if self._trace and self._continues(self._trace, body):
            self._trace.add(line)
        elif traces.PYTHON_HEADER in body or traces.PYTHON_FRAME.match(body):
            announced = bool(self._held) and _ANNOUNCEMENT.search(self._held[-1].text) is not None
            # An exception group is indented to its end, with no last line to wait for.
            stage = _Stage.PYTHON_ENDED if "Exception Group" in body else _Stage.PYTHON_FRAMES
            self._begin(stage, line, held_lines=int(announced))
        elif traces.is_stack_line(body):
            self._begin(_Stage.FRAMES, line, held_lines=0 if traces.RUBY_HEADER.match(body) else len(self._held))
        else:
            # Another thread's line may fall between a traceback's frames and its exception.
            if self._trace and (self._trace.stage is not _Stage.PYTHON_FRAMES or line.at > self._trace.at + PAUSE):
                self._end_trace()
            self._hold(line, body)

    def _continues(self, trace: _Trace, body: str) -> bool:
        if traces.PYTHON_HEADER in body:
            if trace.stage is not _Stage.PYTHON_CHAINED and not body.lstrip().startswith("|"):
                return False
            if not body.startswith(" "):
                trace.stage = _Stage.PYTHON_FRAMES
            return True
        match trace.stage:
            case _Stage.FRAMES:
                is_frame = traces.is_stack_line(body) and not traces.RUBY_HEADER.match(body)
                return is_frame or _CONTINUATION.match(body[:LONGEST_TRACE_LINE]) is not None
            case _Stage.PYTHON_FRAMES if traces.PYTHON_EXCEPTION.match(body):
                trace.stage = _Stage.PYTHON_ENDED
            case _Stage.PYTHON_ENDED if body.startswith(traces.PYTHON_CHAINING):
                trace.stage = _Stage.PYTHON_CHAINED
            case _:
                return body.startswith("  ")
        return True

    def _hold(self, line: _Line, body: str) -> None:
        """The message of an exception may run over several lines before the first frame."""
        is_exception = ("rror" in body or "xception" in body or "panic" in body) and names_exception(body)
        in_message = self._holds_exception and len(self._held) < MOST_MESSAGE_LINES and level_of(body) == "log"
        if is_exception or not in_message:
            self._release()
            self._holds_exception = is_exception
        self._held.append(line)

    def _begin(self, stage: _Stage, line: _Line, held_lines: int) -> None:
        first = [self._held.pop() for _ in range(held_lines)][::-1]
        self._end_trace()
        self._release()
        self._trace = _Trace(stage)
        for one in (*first, line):
            self._trace.add(one)

    def _end_trace(self) -> None:
        if self._trace:
            self._emit(self._trace.entry())
        self._trace = None

    def _release(self) -> None:
        for line in self._held:
            self._emit(_as_entry(line))
        self._held, self._holds_exception = [], False


def _as_entry(line: _Line) -> ServerEntry:
    return ServerEntry(seq=0, at=line.at, level=level_of(line.text), text=line.text, cut=line.cut)


def _lines(output: str, at: float) -> Iterator[tuple[_Line, str]]:
    """Each that is not blank, and its text with no runner's prefix."""
    for text in output.split("\n"):
        if body := without_prefix(text := text.rstrip()):
            yield _line(text, at), body[:LONGEST_LINE]


def _line(text: str, at: float) -> _Line:
    return _Line(clip(text, LONGEST_LINE), at, len(text) > LONGEST_LINE)
