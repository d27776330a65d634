"""The state directory is where each platform keeps such things."""

import pytest
from platformdirs.macos import MacOS
from platformdirs.unix import Unix

from reticle_cdp.model.daemon.state_dir import state_dir


@pytest.mark.parametrize(
    ("platform", "usual", "chosen"), [("linux", Unix, ""), ("linux", Unix, "/state"), ("darwin", MacOS, "")]
)
def test_it_agrees_with_platformdirs(monkeypatch, platform, usual, chosen):
    monkeypatch.delenv("RETICLE_STATE_DIR")
    monkeypatch.setenv("XDG_STATE_HOME", chosen)
    monkeypatch.setattr("sys.platform", platform)
    assert state_dir() == usual("reticle-cdp", False).user_state_path


def test_on_windows_it_is_in_the_local_application_data(monkeypatch, tmp_path):
    monkeypatch.delenv("RETICLE_STATE_DIR")
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    monkeypatch.setattr("sys.platform", "win32")
    assert state_dir() == tmp_path / "reticle-cdp"
