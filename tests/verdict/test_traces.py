"""Each `verdict` line under tests/fixtures/traces is decided again. Its `verified` is the answer that is right."""

from pathlib import Path

import pytest

from reticle_cdp.verdict.decide import decide
from reticle_cdp.workspace.formats.traces import verdicts_in

TRACES = sorted((Path(__file__).parent.parent / "fixtures" / "traces").glob("*.jsonl"))


@pytest.mark.parametrize("trace", TRACES, ids=lambda trace: trace.stem)
def test_a_recorded_window_gets_the_right_verdict(trace):
    recorded = verdicts_in(trace)
    assert recorded and [decide(one.claim, one.evidence).verified for one in recorded] == [
        one.verified for one in recorded
    ]
