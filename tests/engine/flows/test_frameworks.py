"""Flows in a real app under Vite."""

from contextlib import closing

from tests.support.vite import Vite

from .making import click, flow, keep, saved


def test_a_component_anchor_and_the_files_that_a_flow_runs(reticle, project):
    with closing(Vite(project)) as vite:
        line = int(vite.line("src/Bag.jsx", ">Put<").partition(":")[2])
        grew = {"kind": "state", "path": "goods.length", "satisfies": {"property": "increased"}}
        for name, at in (("put", line), ("moved", 999)):
            anchor = {"kind": "component", "component": "Bag", "source": {"file": "src/Bag.jsx", "line": at}}
            keep(project, flow(name, click(anchor=anchor, expect=grew, timeoutMs=30_000), start="/react.html"))
        run = reticle.post_verify({"project": {"previewUrl": vite.origin}, "profile": "dev"})["run"]
    moved, put = run["flows"]
    assert (put["status"], moved.get("drift")) == ("pass", True), run["verdict"]
    files = saved(project, "put")["files"]
    assert "src/Bag.jsx" in files and "src/Shelf.vue" not in files
