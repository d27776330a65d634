import argparse
import asyncio
import os
import subprocess
import sys
import tempfile
import time

from .install import install
from .sections import SECTIONS, section

ABOUT = """Measure, and save each section's figures in bench/results/. `report` writes docs/benchmarks.md and its chart
from the saved figures. With no name: every section but the soak, then the report."""


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench", description=ABOUT)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join([*SECTIONS, "report"]))
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the rounds, and the soak's counts")
    options = parser.parse_args()
    names = options.names or [*(name for name in SECTIONS if name != "soak"), "report"]
    if unknown := set(names) - {*SECTIONS, "report"}:
        parser.error(f"there is no {', '.join(sorted(unknown))}; choose from {', '.join(SECTIONS)} and report")
    if not 0 < options.scale <= 100:
        parser.error("--scale must be above 0 and at most 100")
    install()
    if len(names) > 1:
        # A process for each, so that none inherits another's memory, or is lost to another's failure.
        runs = [subprocess.run([sys.executable, "-m", "bench", name, f"--scale={options.scale}"]) for name in names]
        return int(any(run.returncode for run in runs))
    from . import report

    if names == ["report"]:
        report.write()
        return 0
    from reticle_cdp.serve.logs import log_to_stderr

    log_to_stderr("warning")
    with tempfile.TemporaryDirectory(prefix="reticle-cdp-bench-") as state:
        for variable in [name for name in os.environ if name.startswith("RETICLE_") and name != "RETICLE_BROWSER"]:
            del os.environ[variable]
        os.environ["RETICLE_STATE_DIR"] = state
        began = time.monotonic()
        figures = asyncio.run(section(names[0]).measure(options.scale))
    report.save(names[0], figures, options.scale, time.monotonic() - began)
    findings = report.show(names[0])
    # Speed depends on the machine, and a miss is a figure to report. A failed soak is a fault.
    return int(names == ["soak"] and not all(target.met for target in findings.targets))


sys.exit(main())
