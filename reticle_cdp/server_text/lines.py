"""One line of a server's output: its text with no colour codes, and the level that the server gave it."""

import re

from ..model.proof.events import Level

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
# What concurrently, Docker Compose, Foreman and Turborepo put before each line of the programs that they run.
_RUNNER_PREFIX = re.compile(
    r"\[[\w.:@/-]{1,30}\] |\[\w{1,8}\]$|(?:(?:\d\d:\d\d:\d\d )?\w[\w.-]{0,40} +\||[\w@/-]{1,40}:dev:)(?: |$)"
)

_LEVELS: dict[str, Level] = {
    **dict.fromkeys(("error", "err", "fatal", "critical", "crit", "severe", "panic", "emergency", "alert"), "error"),
    **dict.fromkeys(("warning", "warn"), "warn"),
    **dict.fromkeys(("info", "notice"), "info"),
    **dict.fromkeys(("debug", "trace"), "log"),
}
_WORD = "|".join(_LEVELS)
_PINO_LEVELS: dict[str, Level] = {"60": "error", "50": "error", "40": "warn", "30": "info", "20": "log", "10": "log"}
# Every mark holds one of these. Most lines hold none, and a busy server prints thousands of lines a second.
_ERROR_SIGNS = ("err", "exception", "fatal", "crit", "severe", "panic", "emerg", "alert", "fail:", "⨯", "✖", "✘")
_HINT = re.compile("|".join((*_ERROR_SIGNS, "warn", "info", "notice", "level", "lvl", "severity", "⚠")))
_HIGH_NUMBER = re.compile(r'(?:level|levelname|severity|lvl)(?:": ?|=)"?[56]0')
MARK_WITHIN = 200
# From here on, a line of an access log is the visitor's text.
_REQUEST = re.compile(r"\b(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) +\"?(?:/|https?:)")
_FIELD = re.compile(rf'(?:"(?:level|levelname|severity)": ?"?|(?:^| )(?:level|lvl)="?)({_WORD}|[1-6]0)\b', re.I)
# A time, a process's number or a tag in brackets may stand before the mark.
_STAMPS = r"\s*(?:(?:\[[^\]]{0,60}\]|\([\w: ]{0,20}\)|[\d/:.,TZ+-]+|[AP]M|[A-Z][a-z]{2}(?= +\d)) +){0,8}?"
_EXCEPTION = r"(?:[\w$]+(?:\.|::|\\))*\w*(?:Error|Exception)\b(?: \[\w+\])?(?::| \(| - |$)"
_MARK = re.compile(
    rf"^{_STAMPS}(?:(?P<fault>[⨯✖✘] |fail: |(?:Uncaught |Unhandled )?{_EXCEPTION}|Exception in thread |http: panic "
    rf"|(?i:(?:internal server|pre-transform|(?:php )?(?:fatal|parse)) error:))|(?P<caution>⚠|\w+Warning:)"
    rf"|(?:npm |PHP )?(?P<first>(?i:{_WORD}))(?:[:!]| - | TS\d|(?<=npm error) ))"
    rf"|\[ ?(?:\w+:)?(?P<bracketed>(?i:{_WORD})) *\]"
    rf"|(?<![^\s.:|])(?P<capitals>{_WORD.upper()})(?=[\s:|]|$)"
)
_PROSE = re.compile(r"\s*(?:[A-Za-z]+ +)+|\s*\d{1,3} ")
_NAMES_EXCEPTION = re.compile(rf"(?<![\w$.:\\]){_EXCEPTION}|^panic: |http: panic ")


def plain(output: str) -> str:
    """As a terminal would show it, with no colours. What a carriage return would overwrite is a line of its own."""
    return _CONTROLS.sub("", _ESCAPES.sub("", output).replace("\r\n", "\n").replace("\r", "\n"))


def without_prefix(line: str) -> str:
    found = _RUNNER_PREFIX.match(line)
    return line[found.end() :] if found else line


def level_of(line: str) -> Level:
    """The first mark decides, so that `INFO retrying after ERROR` is no error."""
    if line.startswith("{") and (field := _FIELD.search(line)):
        return _named(field[1])
    start = line[:MARK_WITHIN]
    if not _HINT.search(start.lower()):
        return "log"
    start = _REQUEST.split(start, maxsplit=1)[0]
    if field := _FIELD.search(start):
        return _named(field[1])
    for text in dict.fromkeys((start, without_prefix(start))):
        mark = _MARK.search(text)
        # "No ERROR found" is a sentence.
        if mark and not (mark["capitals"] and _PROSE.fullmatch(text[: mark.start()]) and ":" not in text[mark.end() :]):
            word = mark["first"] or mark["bracketed"] or mark["capitals"]
            return _named(word) if word else "warn" if mark["caution"] else "error"
    return "log"


def may_mark_error(output: str) -> bool:
    """A quick test of many lines at once. If it is false, none of them has the level `error`."""
    output = output.lower()
    has_field = "level" in output or "lvl" in output or "severity" in output
    return any(sign in output for sign in _ERROR_SIGNS) or (has_field and _HIGH_NUMBER.search(output) is not None)


def names_exception(line: str) -> bool:
    """Whether it may be the first line of a trace, as `TypeError: x is null` is."""
    return _NAMES_EXCEPTION.search(line[:MARK_WITHIN]) is not None


def _named(word: str) -> Level:
    return _PINO_LEVELS.get(word) or _LEVELS[word.casefold()]
