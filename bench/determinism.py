"""Replays one suite many times: every round must give the same verdicts, and leave no context behind.

Run from the checkout: python -m bench.determinism [--flows 50] [--rounds 20]
"""

import argparse
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from reticle_cdp.model.daemon.settings import Settings
from reticle_cdp.serve.logs import log_to_stderr
from tests.engine.flows.making import BROKEN, HEALTHY, ONCE, PROOF, SAVED, click, contexts, flow, keep, statuses
from tests.support import Chromium, Person, Reticle, Site

# A click handler, its claim, and the right verdict.
KINDS = [
    (HEALTHY, PROOF, "pass"),
    (f"if (!localStorage.used) {{ localStorage.used = 1; {HEALTHY} }}", PROOF, "pass"),
    ("await get('stock'); await sleep(30); " + HEALTHY, PROOF, "pass"),
    (BROKEN, SAVED, "fail"),
    (HEALTHY + "; setTimeout(() => post('save'), 60)", ONCE, "fail"),
    ("say('Saved'); setTimeout(() => post('save?status=500'), 4000)", SAVED, "fail"),
    (HEALTHY, None, "unverifiable"),
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flows", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=20)
    options = parser.parse_args()
    log_to_stderr("warning")
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Site()) as site,
        closing(Chromium()) as chromium,
        closing(Person(chromium)) as person,
        closing(Reticle(Settings(project=Path(folder), cdp=chromium.url))) as reticle,
    ):
        right, faults = {}, 0
        for number in range(options.flows):
            name = f"flow-{number}"
            handler, claim, right[name] = KINDS[number % len(KINDS)]
            site.page(path=f"/{name}", click=handler)
            keep(Path(folder), flow(name, click(expect=claim), start=f"/{name}"))
        for number in range(1, options.rounds + 1):
            verifying = reticle.dispatcher.verify({"project": {"previewUrl": site.origin}})
            run = reticle._thread.submit(verifying).result()["run"]
            wrong = {name for name, status in statuses(run).items() if status != right[name]}
            left = len(contexts(person))
            faults += len(wrong) + left
            print(f"round {number}: {len(wrong)} wrong, {left} contexts left, {run['durationMs']} ms", flush=True)
            for one in run["flows"]:
                if one["name"] in wrong:
                    print(f"  {one['name']}: {one['status']}. {one.get('failureReason', '')}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
