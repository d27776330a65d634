"""The project's watcher reports a save however soon after it we ask."""

import os
import time
from contextlib import closing

import pytest

from reticle_cdp.workspace import edits
from reticle_cdp.workspace.edits import ProjectWatcher


def write(root, name, content="1"):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(content)


def saves(watcher):
    return {edit.name: edit for edit in watcher.edits()}


@pytest.fixture
def watcher(project):
    for name in ("src/a.js", "src/build/page.js", "dist/a.js", "node_modules/x/a.js", ".next/a.js"):
        write(project, name)
    # File times are coarse, so a scan takes what was written in the 20 ms before the last look for new.
    time.sleep(0.05)
    with closing(ProjectWatcher(project, since=time.time() + 60)) as started:
        assert started.edits() == []
        yield started


def test_every_save_is_seen_at_once(watcher, project):
    for number in range(300):
        write(project, "src/saving.tmp")
        os.replace(project / "src/saving.tmp", project / f"src/{number}.js")
        assert f"src/{number}.js" in saves(watcher)


def test_dependencies_and_build_output_are_left_out(watcher, project):
    for name in ("src/build/page.js", "dist/a.js", "node_modules/x/a.js", ".next/a.js"):
        write(project, name, "2")
    assert set(saves(watcher)) == {"src/build/page.js"}


def test_a_save_that_changes_nothing_is_told_from_one_that_does(watcher, project):
    write(project, "src/a.js")
    assert saves(watcher)["src/a.js"].changed_at == 0
    write(project, "src/a.tmp", "2")
    os.replace(project / "src/a.tmp", project / "src/a.js")
    changed_at = saves(watcher)["src/a.js"].changed_at
    write(project, "src/a.js", "2")
    assert saves(watcher)["src/a.js"].changed_at == changed_at > 0


def test_a_new_folder_is_watched(watcher, project):
    write(project, "src/new/deep/a.js")
    assert "src/new/deep/a.js" in saves(watcher)
    write(project, "src/new/deep/b.js")
    assert "src/new/deep/b.js" in saves(watcher)


def test_a_save_from_before_the_watch_is_found(project):
    write(project, "a.js")
    with closing(ProjectWatcher(project, since=time.time() - 60)) as watcher:
        assert set(saves(watcher)) == {"a.js"}
    write(project, "b.js")
    assert watcher.edits() == []


def test_a_huge_tree_loses_only_its_depths(project, monkeypatch):
    monkeypatch.setattr(edits, "MOST_FOLDERS", 3)
    for name in ("a/near.js", "b/near.js", "a/deep/far.js"):
        write(project, name)
    with closing(ProjectWatcher(project, since=0)) as watcher:
        assert set(saves(watcher)) == {"a/near.js", "b/near.js"}


def test_a_system_that_is_out_of_watches(project, monkeypatch):
    def refuse(*paths, **options):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr("watchfiles.watch", refuse)
    with closing(ProjectWatcher(project, since=time.time())) as watcher:
        assert watcher.edits() == []
        write(project, "src/a.js")
        assert set(saves(watcher)) == {"src/a.js"}
