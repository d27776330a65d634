"""Saved figures, and the page of docs/ that is made from them."""

import json
import sys
import textwrap
from collections.abc import Sequence

from rich.console import Console
from rich.markdown import Markdown

from .chart import chart
from .findings import Findings, Target
from .install import HOME
from .machine import describe
from .sections import SECTIONS, section

RESULTS, DOCS = HOME / "results", HOME.parent / "docs"
INTRODUCTION = """# Benchmarks

reticle-cdp beside Playwright MCP, Chrome DevTools MCP, Playwright's Python library and a bare CDP script. Each attaches
to a headless Chromium of its own, from the same program with the same flags, and gets the same pages on loopback. They
take turns in a shuffled order, and every answer is checked. Times depend on the machine, so trust the ratios; the p95
of fewer than 20 samples is the slowest one. Tokens are counted by `gpt-tokenizer` (`o200k_base`).

![Bar charts of the figures on this page](benchmarks.svg)"""
COMMANDS = f"""## Running them

```sh
make bench                                    # everything but the soak and `compare`, then this page
python -m bench click                         # one section
python -m bench soak --scale 0.1              # a tenth of the rounds or counts
python -m bench programs --seed 5000          # other generated programs
python -m bench compare --against ../release  # the proved click, against another checkout
python -m bench report                        # this page and its chart, from the saved figures
```

The sections are {", ".join(f"`{name}`" for name in SECTIONS)}.
The first run installs the peers into `bench/`, which needs npm. Their usage statistics and update checks are off, and
no browser is downloaded. Raw samples are saved in `bench/results/`."""


def save(name: str, figures: dict, scale: float, seconds: float) -> None:
    RESULTS.mkdir(exist_ok=True)
    saved = {"setting": describe(), "scale": scale, "seconds": round(seconds), "figures": figures}
    (RESULTS / f"{name}.json").write_text(json.dumps(saved, indent=1), encoding="utf-8")


def _saved(name: str) -> dict:
    return json.loads((RESULTS / f"{name}.json").read_bytes())


def _table(rows: Sequence[Sequence[str]], align: str = "--:") -> str:
    rule = ["---", *[align] * (len(rows[0]) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:]))


def _targets(targets: list[Target]) -> str:
    rows = [(t.measure, t.result, t.goal, "met" if t.met else "**missed**") for t in targets]
    return _table([("Measure", "Result", "Target", ""), *rows], "---")


def _tables(findings: Findings) -> list[str]:
    return [_table(rows) for rows in findings.tables if len(rows) > 1]


def _prose(text: str) -> str:
    def fill(block: str) -> str:
        indent = "  " if block.startswith("- ") else ""
        return textwrap.fill(" ".join(block.split()), 120, subsequent_indent=indent, break_on_hyphens=False)

    return "\n\n".join("\n".join(map(fill, p.replace("\n- ", "\0- ").split("\0"))) for p in text.split("\n\n"))


def show(name: str) -> Findings:
    saved = _saved(name)
    findings = section(name).present(saved["figures"])
    parts = [f"## {findings.title} ({saved['seconds']} s)", *_tables(findings), _targets(findings.targets)]
    Console().print(Markdown("\n\n".join(parts)))
    return findings


def write() -> None:
    saved = {name: _saved(name) for name in SECTIONS if (RESULTS / f"{name}.json").exists()}
    if not saved:
        sys.exit("There are no figures yet. Run `python -m bench` first.")
    setting = next(iter(saved.values()))["setting"]
    if others := [name for name, run in saved.items() if run["setting"] != setting]:
        sys.exit(f"The figures of {', '.join(others)} are from other hardware or versions. Run every section again.")
    found = {name: section(name).present(run["figures"]) for name, run in saved.items()}
    parts = [INTRODUCTION, "## Targets", _targets([target for each in found.values() for target in each.targets])]
    if missing := [name for name in SECTIONS if name not in saved]:
        parts.append(f"Not measured: {', '.join(missing)}.")
    for name, findings in found.items():
        parts += [f"## {findings.title}", _prose(findings.method), *_tables(findings)]
        if saved[name]["scale"] != 1:
            parts.append(f"Run with `--scale {saved[name]['scale']:g}`.")
    parts += [COMMANDS, _table([("Measured with", ""), *setting.items()], "---")]
    caption = f"Medians; shorter is better. {setting['Hardware']}."
    picture = chart([bars for each in found.values() for bars in each.bars], caption)
    (DOCS / "benchmarks.svg").write_text(picture, encoding="utf-8", newline="\n")
    (DOCS / "benchmarks.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8", newline="\n")
    print("Wrote docs/benchmarks.md and docs/benchmarks.svg")
