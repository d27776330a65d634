"""The fixtures themselves: other tests rely on starting clean."""

import pytest


@pytest.mark.parametrize("turn", [1, 2])
def test_nothing_leaks_from_one_test_to_the_next(reticle, site, person, turn):
    assert not reticle.sessions() and len(person.tabs()) == 1
    reticle.navigate(url=site.page(click="await post('save'); say('Saved')"))
    tab = person.tab_at(site.origin)
    assert tab.evaluate("document.cookie + localStorage.length") == "0"
    tab.evaluate("document.cookie = 'seen=1'; localStorage.seen = 1")
    assert reticle.click(until={"kind": "text", "contains": "Saved"})["verified"] == "yes"
    assert site.count("save") == 1
