import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import reticle_cdp
from reticle_cdp.actions.core.flow_steps import check_step
from reticle_cdp.model.errors import ReticleError
from reticle_cdp.workspace.formats.parsing import parse_flow

MODULE = """
from ..browser.input.aiming import Needs, Spot
from ..browser.tab import Tab
from ..model.errors import bad_arguments
from ..model.page.actions import ActionArgs, Effect
from ..page.bridge import PageCall
from .core.base import Action

STEP_UP = PageCall[[int, int], str | None]("stepUp")


class StepUpArgs(ActionArgs):
    step_count: int = 1


class StepUp(Action):
    name = "stepUp"
    args: StepUpArgs
    needs = Needs("text", "uncovered")
    grammar = "{stepCount}"

    def check(self) -> None:
        if self.args.step_count < 1:
            raise bad_arguments("stepUp needs a positive `args.stepCount`.")

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        return Effect(dispatched=True, value=await spot.located.call(STEP_UP, self.args.step_count))
"""
SCRIPT = """
api.stepUp = onElement((input, /** @type {number} */ count) => {
  input.stepUp(count);
  announceEdit(input);
  return input.value;
});
"""
PAGE = "<label>Seats <input type=number value=1 oninput='out.textContent = value + ` seats`'></label><p id=out></p>"


def test_one_module_and_its_script_make_a_whole_action(make_daemon, site, project, tmp_path):
    package = shutil.copytree(Path(reticle_cdp.__file__).parent, tmp_path / "copy/reticle_cdp")
    (package / "actions/step_up.py").write_text(MODULE)
    (package / "page/js/probe/step_up.js").write_text(SCRIPT)
    daemon = make_daemon(env={"PYTHONPATH": str(package.parent), "PYTHONSAFEPATH": "1"})
    described = json.dumps(daemon.call("reticle_tools", names=["reticle_act"]))
    assert '"stepUp"' in described and "stepUp {stepCount}" in described

    daemon.navigate(url=site.page(PAGE))
    step = {"action": "stepUp", "target": {"label": "Seats"}}
    with pytest.raises(ReticleError, match="positive"):
        daemon.act(**step, args={"stepCount": 0})
    daemon.record(action="start", recordingName="seats")
    proved = daemon.act(steps=[step | {"args": {"stepCount": 3}, "expect": {"kind": "text", "contains": "4 seats"}}])
    assert proved["verified"] == "yes"
    daemon.record(action="stop")
    daemon.flow_save(flow="seats")
    assert json.loads((project / ".reticle/flows/seats.json").read_text())["steps"][0]["args"] == {"stepCount": 3}
    assert daemon.flow_replay(flowName="seats")["status"] == "ok"


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        ({"action": "clack"}, r"`steps\[0\].action` is 'clack'"),
        ({"action": "press", "args": {"txet": "a"}}, r"`txet` in steps\[0\].args"),
        ({"action": "click"}, r"click needs `anchor` - at `steps\[0\]`"),
    ],
)
def test_a_flow_is_checked_against_the_actions_only_on_request(step, fault):
    flow = {"name": "x", "steps": [step]}
    assert parse_flow(flow).steps[0].action == step["action"]
    with pytest.raises(ValueError, match=fault):
        parse_flow(flow, check=check_step)


def test_the_gate_loads_no_browser_code():
    code = "import sys, reticle_cdp.cli.gate; assert 'reticle_cdp.browser' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
