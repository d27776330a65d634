"""Source maps, plain or in sections. A section's mappings are decoded when they are first needed."""

import json
import re
from array import array
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple
from urllib.parse import urljoin

import msgspec
from msgspec import Struct
from sourcemap.decoder import SourceMapDecoder
from sourcemap.exceptions import SourceMapDecodeError

Position = tuple[int, int]
"""A line and a column, from 0."""

_LIBRARY = re.compile(
    r"node_modules|bower_components|/@vite/|/@react-refresh|/@id/|\[turbopack\]|webpack/runtime/|\x00"
)
_COLUMN_BITS = 32


def is_library(path: str) -> bool:
    return _LIBRARY.search(path) is not None


@dataclass(frozen=True)
class Original:
    """A file that a map names."""

    url: str
    content: str | None
    library: bool


class Mapped(NamedTuple):
    original: Original
    line: int


class _Offset(Struct):
    line: int
    column: int


class _RawSection(Struct):
    offset: _Offset
    map: "_RawMap"


class _RawMap(Struct, rename="camel"):
    sections: list[_RawSection] | None = None
    mappings: str = ""
    sources: list[str | None] = []
    source_root: str | None = None
    sources_content: list[str | None] | None = None
    ignore_list: list[int] | None = None
    older_ignore_list: list[int] | None = msgspec.field(default=None, name="x_google_ignoreList")


class _Section:
    def __init__(self, start: Position, raw: _RawMap, base: str) -> None:
        self.start, self._mappings = start, raw.mappings
        contents, ignored = dict(enumerate(raw.sources_content or ())), raw.ignore_list or raw.older_ignore_list or ()
        folder = raw.source_root.removesuffix("/") + "/" if raw.source_root else ""
        self.originals = []
        for index, name in enumerate(raw.sources):
            library = not name or index in ignored or is_library(folder + name)
            url = urljoin(base, folder + (name or ""))
            self.originals.append(Original(url, None if library else contents.get(index), library))

    @cached_property
    def segments(self) -> "tuple[array[int], array[int], array[int]]":
        """Three parallel arrays: each segment's packed position, its original's index (-1 for none), and its line."""
        numbers = lru_cache(maxsize=None)(SourceMapDecoder().parse_vlq)
        places, sources, lines = array("q"), array("q"), array("q")
        source = line = 0
        for row, text in enumerate(self._mappings.split(";")):
            place = _packed((self.start[0] + row, 0 if row else self.start[1]))
            for fields in map(numbers, filter(None, text.split(","))):
                place += fields[0]
                if len(fields) > 1:
                    source, line = source + fields[1], line + fields[2]
                    if line < 0 or not 0 <= source < len(self.originals):
                        raise ValueError("a mapping points outside its sources")
                places.append(place)
                sources.append(source if len(fields) > 1 else -1)
                lines.append(line)
        return places, sources, lines

    def within(self, start: Position, end: Position, *, last: bool) -> Mapped | None:
        """The first or last segment from `start` up to and including `end`."""
        if all(original.library for original in self.originals):
            return Mapped(self.originals[0], 0) if self.originals else None
        try:
            places, sources, lines = self.segments
        except (SourceMapDecodeError, ValueError, IndexError, OverflowError):
            self.originals = []
            return None
        first, after = bisect_left(places, _packed(start)), bisect_right(places, _packed(end))
        index = after - 1 if last else first
        if first >= after or sources[index] < 0:
            return None
        return Mapped(self.originals[sources[index]], lines[index])


def _packed(position: Position) -> int:
    return (position[0] << _COLUMN_BITS) + position[1]


class SourceMap:
    def __init__(self, content: bytes, base: str) -> None:
        """`base` is the URL to which its sources are relative. Raises `ValueError` if it is no source map."""
        try:
            raw = msgspec.convert(json.loads(content.removeprefix(b")]}'")), _RawMap)
            self._sections = sorted(_flatten(raw, (0, 0), base), key=lambda section: section.start)
        except RecursionError:
            raise ValueError("it nests too deeply") from None
        self.size = len(content)

    def at(self, position: Position) -> Mapped | None:
        """A mapping holds to the end of its own line, and no further."""
        section = self._section_at(position)
        return section.within((position[0], 0), position, last=True) if section else None

    def first_in(self, start: Position, end: Position) -> Mapped | None:
        section = self._section_at(start)
        return section.within(start, end, last=False) if section else None

    def _section_at(self, position: Position) -> _Section | None:
        index = bisect_right(self._sections, position, key=lambda section: section.start)
        return self._sections[index - 1] if index else None


def _flatten(raw: _RawMap, start: Position, base: str) -> list[_Section]:
    if raw.sections is None:
        return [_Section(start, raw, base)]
    return [
        section
        for part in raw.sections
        for section in _flatten(
            part.map, (start[0] + part.offset.line, part.offset.column + (0 if part.offset.line else start[1])), base
        )
    ]
