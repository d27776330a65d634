"""A control that becomes usable between the trials' last look and the real action."""

from unittest.mock import AsyncMock

from reticle_cdp.engine.faults import proving

from .pages import ADDED, open_form, outcomes


def test_the_action_does_not_pass_without_its_trials(reticle, site, monkeypatch):
    open_form(reticle, site)
    monkeypatch.setattr(proving, "_aim", AsyncMock(return_value=None))
    result = reticle.click("Add", until=ADDED, faults=["offline"])
    assert (result["verifiedReason"], outcomes(result)) == ("faults_untried", {"offline": "untried"})
