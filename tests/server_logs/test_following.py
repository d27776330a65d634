"""A project's log, through all that can happen to a file, as a window of an action sees it."""

import asyncio
import json
import os
import time

import pytest

from reticle_cdp.capture.journal import Journal
from reticle_cdp.engine.server import entries_since
from reticle_cdp.model.errors import ReticleError
from reticle_cdp.model.proof.evidence import Channel, Coverage
from reticle_cdp.server_logs import following, writing
from reticle_cdp.server_logs.project_log import ProjectLog
from reticle_cdp.server_logs.writing import LogWriter, name_for
from reticle_cdp.workspace.project import Workspace


class Followed:
    """Its loop runs only during a look, so nothing is read in the background."""

    def __init__(self, root, loop):
        self.root, self.file, self._loop = root, root / "app.log", loop
        self.log, self.journal = ProjectLog(root), Journal(time.monotonic)

    def configure(self, *names):
        (self.root / ".reticle").mkdir(exist_ok=True)
        (self.root / ".reticle/config.json").write_text(json.dumps({"serverLogs": names}))

    def print(self, output):
        with self.file.open("ab") as file:
            file.write(output.encode() if isinstance(output, str) else output)

    def act(self):
        async def begin():
            self.log.begin_action()
            self.since = self.journal.mark(1).since

        self._loop.run_until_complete(begin())

    def window(self):
        """The errors since `act`, and whether none can have been missed."""

        async def read():
            self.log.catch_up()
            while self.log.is_behind:
                self.log.catch_up()
            return entries_since(self.log, self.journal, self.since, errors_only=True)

        entries, coverage = self._loop.run_until_complete(read())
        whole = coverage[Channel.SERVER_ERRORS] is Coverage.OBSERVED and self.log.is_connected()
        return [entry.text for entry in entries], whole


@pytest.fixture
def bare(project):
    with asyncio.Runner() as runner:
        followed = Followed(project, runner.get_loop())
        yield followed
        followed.log.close()


@pytest.fixture
def app(bare):
    bare.configure("app.log")
    bare.print("ERROR: from yesterday\n")
    bare.act()
    return bare


def test_only_what_is_printed_after_the_action_began_is_in_its_window(app):
    app.print("ERROR: unread, but earlier\n")
    app.act()
    assert app.window() == ([], True)
    app.print("ERROR: now, with no line end yet")
    assert app.window() == (["ERROR: now, with no line end yet"], True)


def test_a_huge_old_file_is_not_read(bare):
    bare.configure("app.log")
    bare.file.touch()
    os.truncate(bare.file, 10**9)
    bare.print("\nERROR: from yesterday\n")
    bare.act()
    bare.print("ERROR: now\n")
    assert bare.window() == (["ERROR: now"], True)


def test_noise_evicts_no_error(app):
    app.print("ERROR: the one\n" + "GET / 200\n" * 10_000)
    assert app.window() == (["ERROR: the one"], True)
    assert len(app.log.entries(0, errors_only=False)) < 5000
    coverage = entries_since(app.log, app.journal, app.since, errors_only=False)[1]
    assert coverage[Channel.SERVER_LINES] is Coverage.BUFFER_LOSS


def test_a_burst_that_is_too_large_to_read_proves_no_absence(app, monkeypatch):
    monkeypatch.setattr(following, "MOST_BACKLOG", 100_000)
    app.print("ERROR: skipped\n" + "GET / 200\n" * 20_000)
    assert app.window() == ([], False)


@pytest.mark.parametrize("after", ["ERROR: new\n", "ERROR: new\n" + "longer than the old file was\n" * 9])
def test_truncation(app, after):
    app.file.write_text(after)
    assert app.window() == (["ERROR: new"], False)
    app.act()
    assert app.window() == ([], True)


def test_rotation_loses_nothing(app):
    with app.file.open("a", buffering=1) as old:
        old.write("ERROR: before\n")
        app.file.rename(app.root / "app.log.1")
        app.print("ERROR: in the new file\n")
        assert app.window() == (["ERROR: before", "ERROR: in the new file"], True)
        app.act()
        old.write("ERROR: still in the old one\n")
        assert app.window() == (["ERROR: still in the old one"], True)


def test_a_missing_file_proves_no_absence_until_it_is_back(app):
    app.file.unlink()
    assert app.window() == ([], False)
    app.print("ERROR: back\n")
    assert app.window() == (["ERROR: back"], True)
    app.configure("app.log", "other.log")
    assert app.window() == (["ERROR: back"], False)


def test_binary_output_proves_no_absence_and_hides_no_later_error(app):
    app.print(bytes(range(256)) * 400 + b"\nERROR: after\n")
    assert app.window() == (["ERROR: after"], False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_writes_it(bare, encoding):
    bare.configure("app.log")
    bare.act()
    bare.print("ERROR: Grüße\r\n".encode(encoding))
    assert bare.window() == (["ERROR: Grüße"], True)


def test_only_plain_files_in_the_project_are_read(bare, tmp_path):
    bare.configure("app.log", "pipe", "folder")
    bare.act()
    (tmp_path / "outside.log").write_text("ERROR: not the project's\n")
    bare.file.symlink_to(tmp_path / "outside.log")
    os.mkfifo(bare.root / "pipe")
    (bare.root / "folder").mkdir()
    assert bare.window() == ([], False)
    bare.configure("../outside.log")
    with pytest.raises(ReticleError, match="not inside the project"):
        Workspace(bare.root).config()


def test_our_own_log_is_capped_and_counts_only_while_its_writer_lives(bare, monkeypatch):
    monkeypatch.setattr(writing, "MOST_BYTES", 1000)
    first, second = (LogWriter(bare.root, ["npm", "run", "dev"]) for _ in range(2))
    bare.act()
    first.write(b"GET / 200\n" * 90 + b"ERROR: sp")
    first.write(b"lit\n" + b"GET / 200\n" * 20)
    second.write(b"half a line", stream=1)
    second.write(b"ERROR: on the other stream\n", stream=2)
    errors, whole = bare.window()
    assert (sorted(errors), whole) == (["ERROR: on the other stream", "ERROR: split"], True)
    for _ in range(30):
        first.write(b"GET / 200\n" * 20)
    sizes = {file.name: file.stat().st_size for file in (bare.root / ".reticle/server").glob("*.log*")}
    assert sizes.keys() == {"npm-run-dev.log", "npm-run-dev.log.1", "npm-run-dev-2.log"} and max(sizes.values()) < 1100
    assert not bare.window()[1], "it was rotated several times unseen"
    first.close()
    bare.act()
    assert bare.window() == ([], True)
    second.close()
    assert bare.window() == ([], False)


def test_a_look_in_the_middle_of_our_own_rotation_loses_nothing(bare):
    (bare.root / ".reticle/server").mkdir(parents=True)
    bare.file = bare.root / ".reticle/server/app.log"
    bare.print("")
    bare.act()
    bare.print("ERROR: just before\n")
    bare.file.rename(f"{bare.file}.1")
    assert bare.window() == (["ERROR: just before"], True)


def test_a_logs_name_holds_no_option_or_variable():
    assert name_for(["KEY=abc", "/usr/bin/python", "-m", "flask", "--token", "abc"]) == "python-flask"
    assert name_for(["../.."]) == "server"
