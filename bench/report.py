"""Saved figures, and the page of docs/ that is made from them."""

import json
import re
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

reticle-cdp beside Playwright (its MCP server, CLI, test runner and Python library), Chrome DevTools MCP, agent-browser
and a bare CDP script. Each attaches to a headless Chromium of its own, from the same program with the same flags, and
gets the same pages on loopback. They take turns in a shuffled order, and every answer is checked. Times depend on the
machine, so trust the ratios; the p95 of fewer than 20 samples is the slowest one. Tokens are counted by `gpt-tokenizer`
(`o200k_base`).

![Bar charts of the figures on this page](benchmarks.svg)"""
COMMANDS = """## Running them

```sh
make bench                                    # everything but the soak and `compare`, then this page
python -m bench click                         # one section
python -m bench soak --scale 0.1              # a tenth of the rounds or counts
python -m bench programs --seed 5000          # other generated programs
python -m bench compare --against ../release  # the proved click, against another checkout
python -m bench report                        # this page and its chart, from the saved figures
```

Each section ends with the command that takes it. Raw samples are saved in `bench/results/`, and `report` leaves a
section that has none there as it stands. The first run installs the peers into `bench/`, which needs npm. Their usage
statistics and update checks are off, and no browser is downloaded."""


def save(name: str, figures: dict, scale: float, seconds: float) -> None:
    RESULTS.mkdir(exist_ok=True)
    saved = {"setting": describe(), "scale": scale, "seconds": round(seconds), "figures": figures}
    (RESULTS / f"{name}.json").write_text(json.dumps(saved, indent=1), encoding="utf-8")


def _saved(name: str) -> dict:
    return json.loads((RESULTS / f"{name}.json").read_bytes())


def _table(rows: Sequence[Sequence[str]], align: str = "--:") -> str:
    rule = ["---", *[align] * (len(rows[0]) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:]))


def _target_rows(name: str, targets: list[Target]) -> list[Sequence[str]]:
    return [(f"`{name}`", t.measure, t.result, t.goal, "met" if t.met else "**missed**") for t in targets]


def _targets(rows: list[Sequence[str]]) -> str:
    return _table([("Section", "Measure", "Result", "Target", ""), *rows], "---")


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
    parts = [f"## {findings.title} ({saved['seconds']} s)", *_tables(findings)]
    parts += [_targets(_target_rows(name, findings.targets))] if findings.targets else []
    Console().print(Markdown("\n\n".join(parts)))
    return findings


def _text(name: str, run: dict, findings: Findings) -> str:
    command = f"python -m bench {name}" + (f" --scale {run['scale']:g}" if run["scale"] != 1 else "")
    taken = f"Taken with `{command}` on {run['setting']['Hardware']}."
    return "\n\n".join([f"## {findings.title}", _prose(findings.method), *_tables(findings), taken])


def _as_it_stands(name: str, page: str) -> tuple[str, list[Sequence[str]]]:
    """A section's text, known by its last line, and its rows of the Targets table."""
    taken = re.compile(rf"^Taken with `python -m bench {name}\b", re.MULTILINE)
    text = next(filter(taken.search, re.split(r"\n\n(?=## )", page)), "")
    return text, [line[2:-2].split(" | ") for line in page.splitlines() if line.startswith(f"| `{name}` |")]


def write() -> None:
    saved = {name: _saved(name) for name in SECTIONS if (RESULTS / f"{name}.json").exists()}
    if not saved:
        sys.exit("There are no figures yet. Run `python -m bench` first.")
    page, picture = ((DOCS / f"benchmarks.{kind}").read_text(encoding="utf-8") for kind in ("md", "svg"))
    found = {name: section(name).present(run["figures"]) for name, run in saved.items()}
    sections = {name: _as_it_stands(name, page) for name in SECTIONS}
    for name, findings in found.items():
        sections[name] = _text(name, saved[name], findings), _target_rows(name, findings.targets)
    parts = [INTRODUCTION, "## Targets", _targets([row for _, rows in sections.values() for row in rows])]
    if missing := [name for name, (text, _) in sections.items() if not text]:
        parts.append(f"Not measured: {', '.join(missing)}.")
    parts += [text for text, _ in sections.values() if text]
    latest = max(saved, key=lambda name: (RESULTS / f"{name}.json").stat().st_mtime)
    parts += [COMMANDS, _table([("Last measured with", ""), *saved[latest]["setting"].items()], "---")]
    picture = chart([bars for each in found.values() for bars in each.bars], picture, "Medians; shorter is better.")
    (DOCS / "benchmarks.svg").write_text(picture, encoding="utf-8", newline="\n")
    (DOCS / "benchmarks.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8", newline="\n")
    print("Wrote docs/benchmarks.md and docs/benchmarks.svg")
