"""What we do differently on macOS and Windows, with the platform faked."""

import asyncio
from types import SimpleNamespace

import pytest

from reticle_cdp.browser.input import keys
from reticle_cdp.cdp import launch as launching
from reticle_cdp.model.errors import ReticleError


@pytest.mark.parametrize("platform", ["darwin", "win32", "linux"])
def test_the_flags_of_a_private_browser(platform, tmp_path, monkeypatch):
    program = tmp_path / "browser"
    program.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/flags\n')
    program.chmod(0o755)
    monkeypatch.setattr(launching, "sys", SimpleNamespace(platform=platform, executable=launching.sys.executable))
    with pytest.raises(ReticleError):
        asyncio.run(launching.launch(str(program), headed=False))
    flags = (tmp_path / "flags").read_text().split()
    [disabled] = [flag for flag in flags if flag.startswith("--disable-features=")]
    assert "MacAppCodeSignClone" in disabled.split(",")
    assert ("--do-not-de-elevate" in flags) == (platform == "win32")


def test_a_private_browser_is_asked_to_close_before_it_is_killed(make_chromium, monkeypatch):
    browser = make_chromium()
    monkeypatch.setattr(launching, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(launching, "CLOSE_TIMEOUT", 60)
    browser.close()
    assert browser.launched._process.returncode == 0 and not browser.launched.profile.exists()


@pytest.mark.parametrize(
    ("platform", "pressed", "held", "command"),
    [
        ("darwin", "ControlOrMeta+a", keys.META, "selectAll"),
        ("win32", "ControlOrMeta+a", keys.CONTROL, None),
        ("darwin", "ControlOrMeta+Shift+z", keys.META | keys.SHIFT, "redo"),
        ("darwin", "Alt+Shift+ArrowLeft", keys.ALT | keys.SHIFT, "moveWordLeftAndModifySelection"),
        ("darwin", "Meta+Backspace", keys.META, "deleteToBeginningOfLine"),
        ("linux", "Alt+ArrowLeft", keys.ALT, None),
    ],
)
def test_editing_shortcuts(platform, pressed, held, command, monkeypatch):
    monkeypatch.setattr(keys, "sys", SimpleNamespace(platform=platform))
    chord = keys.parse_chord(pressed, 0)
    assert (chord.modifiers, keys.editing_command(chord)) == (held, command)
