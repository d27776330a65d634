"""Stack traces of Python, Node, Ruby, Java, Go and PHP: their frames, and the line that names the exception."""

import re
from typing import NamedTuple

from .lines import names_exception, without_prefix

MOST_FRAMES = 40
LONGEST_FRAME = 1000
PYTHON_HEADER = "Traceback (most recent call last):"
PYTHON_CHAINING = ("During handling of the above exception", "The above exception was the direct cause")
# `KeyError: 'price'` and `socket.timeout`, but not another thread's `INFO: done`.
PYTHON_EXCEPTION = re.compile(r"(?:(?:[\w<>]+\.)+\w+|[A-Z]+[a-z]\w*)(?:: |:?$)")
PYTHON_FRAME = re.compile(r'[ |]+File "(?P<file>[^"]+)", line (?P<line>\d{1,9})')
# Ruby puts the innermost frame and the exception on one line.
RUBY_HEADER = re.compile(r"\S+:\d+:in [`'][^']*': (?P<exception>.+)")
_JAVA_FRAME = re.compile(
    r"\s+at (?:[\w.@-]*/){0,2}(?P<package>(?:\w+\.)*)[\w$]+\.[\w$<>-]+\((?P<file>\w+\.\w+):(?P<line>\d{1,9})\)"
)
_NODE_FRAME = re.compile(r"\s+at (?:async )?(?:[^()]* \()?(?P<file>.+?):(?P<line>\d{1,9}):\d+\)?(?: \{)?$")
_RUBY_FRAME = re.compile(r"\s*(?:from )?(?P<file>[^\s:][^:]*(?::[\\/][^:]+)?):(?P<line>\d{1,9}):in [`']")
_GO_FRAME = re.compile(r"\s+(?P<file>\S.*\.go):(?P<line>\d{1,9})(?: \+0x| \(0x|$)")
_PHP_FRAME = re.compile(r"#\d+ (?P<file>.+?\.php)\((?P<line>\d{1,9})\): ")
# PHP gives the innermost place in the exception's own line.
_PHP_THROWN = re.compile(r".* (?:in|at) (?P<file>\S+\.php)(?::| on line )(?P<line>\d{1,9})\)?$")
_INNERMOST_FIRST = (_JAVA_FRAME, _NODE_FRAME, _RUBY_FRAME, _GO_FRAME, _PHP_FRAME, _PHP_THROWN)
_STACK_LINE = re.compile(
    r"(?:\s*\t| \s+)at (?:.*(?::\d+:\d+\)?|:\d+\)|\((?:<anonymous>|native|Native Method|Unknown Source)\))"
    r"|ignore-listed frames)"
    r"(?: \{| ~?\[[^\]]*\])?$|goroutine \d+ \[|(?:PHP )?Stack trace:|\[stacktrace\]|#\d+ (?:\{main\}|.+\.php\()"
    r"|(?:\s+from .*?|\s*(?:\S+ \([\d.]+\) )?\S+):\d+:in [`']"
)
# Every line that can begin a trace holds one of these.
_SIGNS = (
    PYTHON_HEADER,
    'File "',
    "  at ",
    "\tat ",
    "goroutine ",
    "Stack trace:",
    "[stacktrace]",
    "{main}",
    ".php(",
    ":in ",
)
_DEPENDENCY = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|site-packages|dist-packages|vendor|gems|pkg/mod|\.?venv|\.next|\.nuxt)/"
    r"|^(?:node:|<|webpack-internal:)"
)
_LEAD_IN = re.compile(r"^[\s|⨯✖✘]+")


class Frame(NamedTuple):
    file: str
    line: int


def is_stack_line(line: str) -> bool:
    """Whether it shows that the line before it began a trace. Python's traces announce themselves instead."""
    return _STACK_LINE.match(line[:LONGEST_FRAME]) is not None


def may_hold_trace(output: str) -> bool:
    """A quick test of many lines at once."""
    return any(sign in output for sign in _SIGNS)


def is_dependency(file: str) -> bool:
    return _DEPENDENCY.search(file.replace("\\", "/")) is not None


def frames_in(text: str) -> list[Frame]:
    """Those outside dependency folders, innermost first."""
    frames, python = list[Frame](), list[Frame]()
    for line in _lines(text):
        if len(line) > LONGEST_FRAME:
            continue
        if found := PYTHON_FRAME.match(line):
            python.append(Frame(found["file"], int(found["line"])))
        elif found := next(filter(None, (shape.match(line) for shape in _INNERMOST_FIRST)), None):
            folder = found.groupdict().get("package", "").replace(".", "/")
            frames.append(Frame(folder + found["file"], int(found["line"])))
    return [frame for frame in dict.fromkeys(python[::-1] + frames) if not is_dependency(frame.file)][:MOST_FRAMES]


def exception_in(text: str) -> str | None:
    """The line that says what was thrown, if the text holds a trace."""
    lines = [line for line in _lines(text) if line.strip()]
    if python := [index for index, line in enumerate(lines) if PYTHON_FRAME.match(line)]:
        # The exception is the first line that is set further left than the last frame.
        depth = _indent(lines[python[-1]])
        after = (line for line in lines[python[-1] :] if _indent(line) < depth)
        return next((_LEAD_IN.sub("", line) for line in after), None)
    first = next((index for index, line in enumerate(lines) if is_stack_line(line)), None)
    if first is None:
        return None
    if ruby := RUBY_HEADER.match(lines[first]):
        return ruby["exception"]
    start = next((index for index in range(first) if names_exception(lines[index])), max(0, first - 1))
    # A message may begin on the line after the exception's name, as Prisma's do.
    end = start + 2 if lines[start].rstrip().endswith(":") and start + 1 < first else start + 1
    return _LEAD_IN.sub("", " ".join(line.strip() for line in lines[start:end]))


def _lines(text: str) -> list[str]:
    return [without_prefix(line).rstrip() for line in text.split("\n")]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" |"))
