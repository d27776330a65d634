import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reticle_cdp.server_text.entries import LONGEST_LINE, EntryReader, Noise
from reticle_cdp.server_text.lines import level_of
from reticle_cdp.server_text.traces import exception_in, frames_in

from .samples import TRACES

PYTHON = TRACES["python"][0]


def read(*pieces, finish=True):
    entries = []
    reader = EntryReader(entries.append)
    for piece in pieces:
        reader.feed(piece, 0)
    if finish:
        reader.finish()
    return [entry for one in entries for entry in getattr(one, "entries", [one])] + reader.unfinished()


def shown(entries):
    return [(entry.level, entry.text) for entry in entries]


@pytest.mark.parametrize("prefix", ["", "[api] ", "web-1  | "])
@pytest.mark.parametrize("name", TRACES)
def test_a_trace_is_one_error_with_its_exception_and_innermost_frame(name, prefix):
    trace, exception, frame = TRACES[name]
    lines = [prefix + line for line in ("started", *trace.split("\n"), "GET / 200")]
    before, entry, after = read("".join(f"\x1b[31m{line}\x1b[0m\r\n" for line in lines))
    assert shown([before, entry, after]) == [("log", lines[0]), ("error", "\n".join(lines[1:-1])), ("log", lines[-1])]
    assert (exception_in(entry.text), frames_in(entry.text)[0]) == (exception, frame)


@pytest.mark.parametrize("name", TRACES)
def test_a_trace_that_is_printed_twice_is_two_entries(name):
    trace = TRACES[name][0]
    assert shown(read(f"{trace}\n\n{trace}\n", finish=False)) == [("error", trace)] * 2


@settings(max_examples=60)
@given(st.lists(st.sampled_from(sorted(TRACES)), max_size=3), st.integers(1, 200))
def test_the_size_of_the_pieces_makes_no_difference(names, size):
    output = "".join(f"\x1b[1m{TRACES[name][0]}\x1b[0m\r\nGET / 200\r\n" for name in names)
    assert shown(read(*(output[at : at + size] for at in range(0, len(output), size)))) == shown(read(output))


def test_another_threads_line_does_not_end_a_traceback():
    *frames, last = PYTHON.split("\n")
    entries = read("\n".join([*frames[:2], "INFO: tick", *frames[2:], "tick 2", last, ""]))
    assert [entry.text for entry in entries if entry.level == "error"] == [PYTHON]
    assert {entry.text for entry in entries if entry.level != "error"} == {"INFO: tick", "tick 2"}


def test_what_comes_after_a_pause_does_not_renew_an_old_trace():
    entries = []
    reader = EntryReader(entries.append)
    reader.feed(TRACES["node"][0] + "\n", 1)
    reader.feed("  ready in 3 ms\n", 5)
    assert [(entry.level, entry.at) for entry in entries + reader.unfinished()] == [("error", 1), ("log", 5)]


def test_an_endless_line_or_trace_is_cut_and_keeps_its_exception():
    frames = '  File "/app/shop.py", line 9, in total\n' * 5000
    line, trace = read(*["x" * 10_000] * 100, f"\nTraceback (most recent call last):\n{frames}RecursionError: deep\n")
    assert line.cut and len(line.text) == LONGEST_LINE + 1
    assert trace.cut and len(trace.text) < 20_000 and exception_in(trace.text) == "RecursionError: deep"


LEVELS = {
    "error": [
        "ERROR:root:no price",
        "[2026-01-02 10:00:00,123] ERROR in app: no price",
        "2026-01-02 10:00:00 - shop - CRITICAL - no price",
        "2026-01-02T10:00:00Z ERROR 4 --- [main] c.a.Shop : no price",
        "2026/01/02 10:00:00 [error] 7#7: no price",
        "E, [2026-01-02T10:00:00 #7] ERROR -- : no price",
        "[Nest] 7  - 01/02/2026, 10:00:00 AM   ERROR [Shop] no price",
        "[ERROR] no price",
        "[api] error: no price",
        "Error: no price",
        "TypeError: x is null",
        "10:00:00 AM [vite] Internal server error: no price",
        " ⨯ no price",
        'time=2026-01-02 level=error msg="no price"',
        '{"level":50,"msg":"no price"}',
        '{"msg":"GET /orders","level":"error"}',
        "PHP Parse error:  syntax error",
        "npm ERR! code 1",
        "ERROR POST /orders",
    ],
    "warn": ["WARNING: slow", "[warn] an ERROR may follow", " ⚠ slow", "(node:7) DeprecationWarning: old"],
    "info": ['INFO:     "POST /orders HTTP/1.1" 500 Internal Server Error', '{"level":30,"msg":"ERROR: x"}'],
    "log": [
        "checked, 0 errors",
        "Found 0 errors. Watching for file changes.",
        "0 ERROR",
        "No ERROR found",
        "GET /error-page 200",
        "GET /ERROR 200",
        '127.0.0.1 - - "GET /?q=[error] level=error HTTP/1.1" 200',
        "Compiled /error in 20ms",
        "errors: 0",
        "error handler registered",
        "Loaded ErrorBoundary.tsx",
        "DEBUG retrying after ERROR",
        "ON_ERROR=stop",
    ],
}


@pytest.mark.parametrize(("level", "line"), [(level, line) for level, lines in LEVELS.items() for line in lines])
def test_a_line_has_the_level_that_the_server_gave_it(level, line):
    assert level_of(line) == level
    assert [entry.level for entry in read(f"tick\n{line}\ntick\n")] == ["log", level, "log"]


def test_lines_with_no_sign_of_an_error_are_not_read_one_by_one():
    emitted = []
    EntryReader(emitted.append).feed('{"level":30,"msg":"GET /orders 200"}\n' * 100, 0)
    assert list(map(type, emitted)) == [Noise]


@pytest.mark.parametrize("line", ["  at 10:00:00 the job ran", "#1 seller today", "see shop.rb:9 for more"])
def test_a_line_that_resembles_a_frame_is_no_trace(line):
    assert [entry.level for entry in read(f"started\n{line}\n")] == ["log", "log"]
