"""Python and the page scripts agree on the names of the functions between them."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

import reticle_cdp
from reticle_cdp.browser.development.frameworks import stores_bundle
from reticle_cdp.browser.dom.auditing import IS_IN_FLUX
from reticle_cdp.browser.dom.probe import probe_of
from reticle_cdp.devtools import Runtime

SOURCE = Path(reticle_cdp.__file__).parent
ISOLATED = {folder.name for folder in SOURCE.glob("page/js/*/")} - {
    "audit",
    "builtins",
    "evaluate",
    "main",
    "seed",
    "stores",
    "typing",
    "worker",
}
FUNCTIONS = "function () { return Object.keys(this).filter((key) => typeof this[key] === 'function') }"


def declared():
    for file in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(
                    func=ast.Subscript(value=ast.Name(id="PageCall" | "AuditCall")), args=[ast.Constant(value=name)]
                ):
                    yield name
                case ast.Call(func=ast.Attribute(value=ast.Name(id="page"), attr="call")):  # As a predicate asks.
                    yield node.args[0].value


def test_every_page_call_names_a_function_of_a_bundle(reticle, site):
    reticle.navigate(url=site.page(click=""))
    reticle.look()
    [tab] = reticle.dispatcher.services.browser.sessions()

    async def offered():
        document, names = tab.main_frame.document, set()
        config = {"binding": "unused", **tab.origins.for_page()}
        bridges = [await document.main(), await stores_bundle(document)]
        await IS_IN_FLUX(await probe_of(document))  # The audit adds its functions to the probe's.
        for bridge in bridges + [await document.isolated(name, config) for name in ISOLATED]:
            ask = Runtime.CallFunctionOn(
                function_declaration=FUNCTIONS, object_id=bridge.object_id, return_by_value=True
            )
            names.update((await bridge.session.send(ask)).result.value)
        return names

    names = set(declared())
    assert "standDown" in names and not names - reticle.wait_on(offered())


@pytest.mark.parametrize("folders", [("probe", "audit"), ("main",), ("stores",), ("panel",)])
def test_no_name_is_declared_twice_in_one_scope(folders):
    scripts = [file.read_text(encoding="utf-8") for folder in folders for file in SOURCE.glob(f"page/js/{folder}/*.js")]
    names = Counter(re.findall(r"^(?:async )?(?:function\*?|const|let|class) (\w+)", "\n".join(scripts), re.MULTILINE))
    assert len(names) > 10 and [name for name, times in names.items() if times > 1] == []
