"""The example in docs/architecture.md works when its two files are dropped into a copy of the package."""

import shutil
from pathlib import Path

import reticle_cdp

EXAMPLE = Path(__file__).parent / "example"
PAGE = """<title>Draft</title><iframe sandbox srcdoc="<title>Saved</title>"></iframe>
<button id=idle onclick="this.textContent += '.'">Idle</button>
<button id=flash onclick="document.title = 'Busy'; setTimeout(() => document.title = 'Draft', 50)">Flash</button>
<button id=save onclick="document.title = 'Saved'">Save</button>"""


def test_a_predicate_is_one_module_and_one_script(tmp_path, make_daemon, site):
    # Another process may be writing bytecode, under a temporary name that is gone by the time it would be copied.
    unfinished = shutil.ignore_patterns("*.pyc.*")
    package = shutil.copytree(Path(reticle_cdp.__file__).parent, tmp_path / "source" / "reticle_cdp", ignore=unfinished)
    shutil.copy(EXAMPLE / "title.py", package / "predicates")
    shutil.copy(EXAMPLE / "title.js", package / "page/js/probe")
    daemon = make_daemon(env={"PYTHONPATH": str(package.parent), "PYTHONSAFEPATH": "1"})
    daemon.call("reticle_navigate", url=site.file("/index.html", PAGE))

    def click(button, **claim):
        until = {"kind": "title", **claim}
        result = daemon.call(
            "reticle_act_and_wait", target={"css": button}, action="click", until=until, timeout_ms=1500
        )
        return result["verified"], result["verifiedReason"]

    assert click("#idle", contains="Saved") == ("no", "assertion_failed")
    assert click("#flash", contains="Busy", transient=True) == ("yes", "proved")
    assert click("#save", contains="Saved") == ("yes", "proved")
    assert click("#idle", contains="Saved")[1] == "already_true"
    listed = daemon.call("reticle_tools", names=["reticle_assert"])
    assert listed["grammar"]["predicate"]["title"] == "contains, transient?"
