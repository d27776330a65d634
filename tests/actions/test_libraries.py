"""The actions on the controls of real libraries, which tests/frameworks/controls shows."""

import json

import pytest

from reticle_cdp.model.errors import ReticleError
from tests.support.bundling import bundled_apart
from tests.support.claims import element, text

pytestmark = pytest.mark.xdist_group("libraries")
PATIENT_MS = 20_000
CODE = 'function a() {\n    if (b) {\n  c("d");\n}\n}'


@pytest.fixture(scope="module")
def modules():
    return bundled_apart("controls/index.js")


@pytest.fixture
def show(reticle, site, modules):
    def open_library(name):
        for file, code in modules.items():
            site.file(f"/{file}", code)
        url = site.page("<p id=out></p><div id=root></div><script type=module src=/index.js></script>")
        reticle.navigate(url=f"{url}#{name}", timeout_ms=PATIENT_MS)
        assert reticle.assert_(action="wait", predicate=text("Ready"), timeout_ms=PATIENT_MS)["pass"]

    return open_library


@pytest.fixture
def proves(reticle):
    def act(action, target, said, /, **args):
        target = {"label": target} if isinstance(target, str) else target
        result = reticle.act_and_wait(action=action, target=target, args=args, until=text(said), timeout_ms=PATIENT_MS)
        assert result["verified"] == "yes" and "note" not in result.get("effect", {}), result
        return result.get("effect", {}).get("value")

    return act


def combobox(name):
    return {"role": "combobox", "name": name}


def is_closed(reticle):
    closed = element(css="[aria-expanded=true]", state="present", absent=True)
    return reticle.assert_(predicate=closed)["pass"]


@pytest.mark.parametrize("library", ["radix", "mui", "antd", "react-select"])
def test_select_chooses_in_one_call_or_lists_the_options_and_changes_nothing(reticle, show, proves, library):
    show(library)
    missing = reticle.act_and_wait(
        action="select", target=combobox("Plain"), args={"value": "Pear"}, until=text("Chose")
    )
    assert missing["verified"] == "unknown" and not missing["effect"]["dispatched"], missing
    assert all(f'"{label}"' in missing["because"] for label in ("Apple", "Apple pie", "Fig", "Plum")), missing
    assert is_closed(reticle) and reticle.assert_(predicate=text("Ready"))["pass"]
    assert proves("select", combobox("Plain"), "Chose id3.", value="Plum") == "Plum"
    proves("select", combobox("Plain"), "Chose id0.", value="apple")
    if library == "radix":
        return
    with pytest.raises(ReticleError, match='has no option "Pear"'):
        reticle.act(action="select", target=combobox("Searching"), args={"value": "Pear"})
    assert not reticle.look(**combobox("Searching"))["elements"][0]["value"]
    assert proves("select", combobox("Searching"), "Chose id1.", value="Apple pie") == "Apple pie"
    several = "Chose id0,id2,id3." if library == "antd" else "Chose id2,id3."
    proves("select", combobox("Several"), several, value=["Fig", "Plum"])
    assert is_closed(reticle)
    if library == "antd":
        proves("select", combobox("Long"), "Chose town12.", value="Town 12")


def test_fill_takes_a_date_as_a_segmented_field_shows_it(reticle, show, proves):
    show("mui")
    assert proves("fill", "Start", "Set 2031-12-31 00:00.", value="31.12.2031") == "31.12.2031"
    proves("fill", {"role": "group", "name": "Start"}, "Set 2029-01-02 00:00.", value="2029-01-02")
    with pytest.raises(ReticleError, match=r"Day, Month, Year, and reads 02\.01\.2029"):
        reticle.act(action="fill", target={"label": "Start"}, args={"value": "12/31/2031"})
    proves("clear", "Start", "Set nothing.")
    proves("fill", "Moment", "Set 2031-07-04 21:05.", value="7/4/2031 09:05 PM")


def holds(code):
    return f"Holds {json.dumps(code.replace(' ', '_'))}."


@pytest.mark.parametrize(
    ("library", "targets"), [("monaco", ["Code", {"css": "#Older"}]), ("codemirror", [{"role": "textbox"}])]
)
def test_fill_replaces_all_of_an_editors_text_with_exactly_the_value(reticle, show, proves, library, targets):
    show(library)
    for target in targets:
        proves("fill", target, holds(CODE), value=CODE)
        proves("type", target, holds(CODE + "xy"), text="xy")
        proves("clear", target, holds(""))
    if library == "monaco":
        locked = {"action": "fill", "target": {"css": "#Locked"}, "args": {"value": "x = 1"}}
        assert reticle.act_and_wait(**locked, until=text(holds("x = 1")), timeout_ms=500)["verified"] == "unknown"


def test_a_drag_lands_on_its_row_of_a_slow_list(show, proves):
    show("dnd-kit")
    proves("drag", {"role": "button", "name": "Apple"}, "Order: Apple pie,Fig,Plum,Apple.", target={"text": "Plum"})
    proves("drag", {"role": "button", "name": "Plum"}, "Order: Plum,Apple pie,Fig,Apple.", target={"text": "Apple pie"})
