"""An action just after an edit or a load, under Next.js's development server."""

import pytest

from tests.support.claims import text

from .pages import PATIENT_MS, open_ready

pytestmark = pytest.mark.xdist_group("next")


def catch_up(reticle):
    """A claim that holds of the server's markup and of the old code, so that only we can be what waits."""
    assert reticle.assert_(predicate=text("Save"), timeout_ms=PATIENT_MS)["verified"] == "yes"


@pytest.fixture
def reticle(make_reticle, next_app):
    return make_reticle(project=next_app.root)


@pytest.fixture
def edit(reticle, next_app):
    originals = {}

    def replace(file, old, new):
        path = next_app.root / "app" / file
        path.write_text(originals.setdefault(path, path.read_text()).replace(old, new))

    yield replace
    for path, original in originals.items():
        path.write_text(original)
    catch_up(reticle)


def test_hydration_is_waited_for(reticle, next_app, person):
    reticle.navigate(url=next_app.origin, timeout_ms=PATIENT_MS)
    catch_up(reticle)
    keys = person.tab_at(next_app.origin).evaluate("Object.keys(document.querySelector('button')).join()")
    assert "__reactProps" in keys


@pytest.mark.parametrize(("file", "old"), [("page.js", "<h1>Notes"), ("NoteForm.js", "Pin both")])
def test_an_edit_to_a_component_is_waited_for(reticle, next_app, person, edit, file, old):
    open_ready(reticle, next_app.origin)
    tab = person.tab_at(next_app.origin)
    edit(file, old, old + " afresh")
    catch_up(reticle)
    assert "afresh" in tab.evaluate("document.body.innerText")


def test_a_click_just_after_an_edit_to_a_server_action(reticle, next_app, edit):
    open_ready(reticle, next_app.origin)
    reticle.act(target={"label": "Title"}, action="fill", args={"value": "Fresh"})
    edit("actions.js", "notes.push(title)", "notes.push(title + ' bread')")
    result = reticle.click(until=text("Fresh bread"), timeout_ms=PATIENT_MS)
    assert result["verified"] == "yes", result
