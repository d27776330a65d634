import argparse
import asyncio
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .install import install
from .sections import SECTIONS, section

ABOUT = """Measure, and save each section's figures in bench/results/. `report` writes docs/benchmarks.md and its chart
from the saved figures. With no name: every section but the soak and `compare`, then the report."""


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench", description=ABOUT)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join([*SECTIONS, "report"]))
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the rounds, and the soak's counts")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first of the `programs`")
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="the other checkout, for `compare`")
    options = parser.parse_args()
    names = options.names or [*(name for name in SECTIONS if name not in ("soak", "compare")), "report"]
    if unknown := set(names) - {*SECTIONS, "report"}:
        parser.error(f"there is no {', '.join(sorted(unknown))}; choose from {', '.join(SECTIONS)} and report")
    if not 0 < options.scale <= 100:
        parser.error("--scale must be above 0 and at most 100")
    if "compare" in names and not (options.against and (options.against / "reticle_cdp").is_dir()):
        parser.error("`compare` needs --against, with the folder of another checkout")
    install()
    if len(names) > 1:
        # A process for each, so that none inherits another's memory, or is lost to another's failure.
        flags = [f"--{flag}={value}" for flag, value in vars(options).items() if flag != "names" and value is not None]
        runs = [subprocess.run([sys.executable, "-m", "bench", name, *flags]) for name in names]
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
        more = {"programs": [options.seed], "compare": [options.against]}.get(names[0], [])
        figures = asyncio.run(section(names[0]).measure(options.scale, *more))
    report.save(names[0], figures, options.scale, time.monotonic() - began)
    findings = report.show(names[0])
    # Speed depends on the machine, and a miss is a figure to report. A failed soak is a fault.
    return int(names == ["soak"] and not all(target.met for target in findings.targets))


sys.exit(main())
