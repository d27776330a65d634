"""Each `console` block of the manual, run against the demo shop in a real Chromium, prints what the page shows."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from reticle_cdp import Client
from reticle_cdp.cli import build_app
from tests.support import free_port, run_cli
from tests.support.daemon import COMMAND
from tests.support.waiting import eventually

from . import manual

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("manual")]
WALK_THROUGH = manual.ROOT / "docs/walk-through.md"


def shop_is_drawn():
    return Client().call("reticle_look", expression="!document.querySelector('#cart').hidden")["value"]


@pytest.fixture(scope="module")
def shop_port():
    port = free_port()
    with subprocess.Popen([*COMMAND, "demo", "--serve", str(port)], stdout=subprocess.PIPE, text=True) as shop:
        try:
            assert shop.stdout.readline() == f"The shop is at http://localhost:{port}\n"
            yield port
        finally:
            shop.terminate()


@pytest.fixture
def untrue(shop_port, chromium, project, monkeypatch):
    """Runs a page's examples in order, and describes each that goes otherwise. The first one starts the daemon."""
    monkeypatch.chdir(project)
    monkeypatch.setenv("RETICLE_PORT", str(free_port()))
    monkeypatch.setenv("RETICLE_CDP_URL", chromium.url)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    app, ports = build_app(), {"3000": str(shop_port), "3001": str(free_port())}

    def localised(text):
        for written, port in ports.items():
            text = text.replace(f"localhost:{written}", f"localhost:{port}").replace(
                f"serve {written}", f"serve {port}"
            )
        return text

    def run(page):
        for (program, *words), shown in manual.examples(page):
            assert program == "reticle-cdp"
            # In this process, since starting Python for each would take most of the time.
            done = CliRunner().invoke(app, list(map(localised, words)), catch_exceptions=False)
            if not (manual.agrees(localised(shown), done.output) if shown else done.exit_code == 0):
                yield f"{page.name}: {' '.join(words)}\n{done.output}"
            elif words[0] == "go":
                # The shop draws after it has loaded: sooner than a reader types, but perhaps later than our next call.
                eventually(shop_is_drawn, "the shop to be drawn")

    yield run
    run_cli("stop")


def test_the_walk_through(untrue, project):
    assert not (faults := list(untrue(WALK_THROUGH))), "\n".join(faults)
    assert "the database is locked" in (project / "report.html").read_text(encoding="utf-8")


def test_the_recipes_and_the_other_pages(untrue):
    assert list(manual.examples(manual.ROOT / "docs/recipes.md"))
    faults = [fault for page in manual.PAGES if page != WALK_THROUGH for fault in untrue(page)]
    assert not faults, "\n".join(faults)


def test_the_shop_refuses_a_taken_port_and_an_unknown_variant(shop_port):
    def refusal(*options):
        done = CliRunner().invoke(build_app(), ["demo", *options])
        return done.exit_code, done.output

    status, said = refusal("--serve", str(shop_port))
    assert status == 1 and f"Port {shop_port} is taken" in said
    status, said = refusal("--serve", str(shop_port), "--variant", "toast")
    assert status == 2 and "toast-over-500" in said
    assert refusal("--variant", "toast-over-500")[0] == 2
