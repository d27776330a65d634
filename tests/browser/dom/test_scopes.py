"""A query as a scope, and the refusal that offers one."""

import json
import re

import pytest

from reticle_cdp.model.errors import ReticleError
from tests.support.claims import text

NAMES = ("Order 12", "Apple pie", "Apple", "Order 1")
EDIT = {"role": "button", "name": "Edit"}
LAYOUTS = {
    "table": "<table>{}</table>|<tr><td>Open<td>{name}<td>{button}",
    "list": "<ul>{}</ul>|<li>{name} {button}",
    "cards": "<main>{}</main>|<div><div><b>{name}</b></div><div>{button}</div></div>",
}


def listed(layout, names=NAMES):
    whole, item = LAYOUTS[layout].split("|")
    button = "<button onclick=\"say('Chose {}.')\">Edit</button>"
    return whole.format("".join(item.format(name=name, button=button.format(name)) for name in names)) + "<p id=out>"


def chooses(reticle, target, name):
    result = reticle.act_and_wait(target=target, action="click", until=text(f"Chose {name}.", scope="#out"))
    return result["verified"] == "yes"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_refusal_holds_a_working_target_for_each_candidate(reticle, site, layout):
    reticle.navigate(url=site.page(listed(layout)))
    with pytest.raises(ReticleError) as refusal:
        reticle.click("Edit", timeout_ms=0)
    targets = [json.loads(one) for one in re.findall(r": (\{.*?\}+)[;.]", refusal.value.error)]
    for name, target in zip(NAMES, targets, strict=True):
        assert target["scope"]["text"] == name and chooses(reticle, target, name)
    assert chooses(reticle, EDIT | {"scope": {"text": "Apple pie"}}, "Apple pie")


def test_a_scope_never_stands_for_a_longer_number(reticle, site):
    reticle.navigate(url=site.page(listed("table", ["Order 12", "Fig"])))
    with pytest.raises(ReticleError, match="Its scope matches nothing"):
        reticle.act(target=EDIT | {"scope": {"role": "row", "text": "Order 1"}}, action="click", timeout_ms=0)


def test_claims_and_looks_take_a_query_as_their_scope(reticle, site):
    reticle.navigate(url=site.page(f"<div aria-hidden=true>{listed('list')}</div>{listed('table', ['Fig', 'Plum'])}"))
    fig = {"role": "row", "text": "Fig"}
    assert reticle.assert_(predicate=text("Open", scope=fig))["pass"]
    named = [reticle.look(**EDIT, scope={"role": "row", "name": name})["count"] for name in ("Plum", "Plu")]
    assert named == [1, 0]
    assert not reticle.assert_(predicate=text("Plum", scope=fig))["pass"]
    behind_a_modal = {"role": "listitem", "text": "Apple pie"}
    assert not reticle.assert_(predicate=text("Edit", scope=behind_a_modal, absent=True))["pass"]
    tree = reticle.look(scope=json.dumps(fig))["tree"]
    assert "Fig" in tree and "Plum" not in tree


def test_nested_scopes_reach_into_the_frame_that_they_name(reticle, site):
    inner = site.page(listed("table", ["Fig", "Plum"]), path="/inner")
    frames = "".join(f"<section aria-label={name}><iframe src={inner}></iframe></section>" for name in ("A", "B"))
    reticle.navigate(url=site.page(frames))
    fig = {"role": "row", "text": "Fig"}
    assert reticle.look(action="find", **EDIT, scope=fig)["count"] == 2
    assert reticle.look(action="find", **EDIT, scope=fig | {"scope": {"role": "region", "name": "B"}})["count"] == 1
