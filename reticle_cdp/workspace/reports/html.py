"""A run as one HTML file that needs no script and no network."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..formats.runs import FlowStatus, Run
from .text import duration, trial_line

_ORDER = (FlowStatus.FAIL, FlowStatus.UNVERIFIABLE, FlowStatus.HEALED, FlowStatus.PASS, FlowStatus.SKIPPED)


def _by_flow(items: Iterable[Any]) -> dict[str, list[Any]]:
    grouped = defaultdict(list)
    for item in items:
        grouped[item.flow].append(item)
    return grouped


def html_report(run: Run, screenshots: dict[str, bytes]) -> bytes:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"duration": duration, "trial_line": trial_line}
    page = environment.get_template("report.html").render(
        run=run,
        began=f"{datetime.fromtimestamp(run.created_at // 1000, UTC):%d %b %Y, %H:%M} UTC",
        counts=[(status, number) for status in _ORDER if (number := run.count(status))],
        flows=sorted(run.flows, key=lambda flow: _ORDER.index(flow.status)),
        checks=_by_flow(run.checks),
        timeline=_by_flow(run.evidence.timeline),
        errors=_by_flow(run.evidence.console_errors),
        screenshots={name: b64encode(image).decode() for name, image in screenshots.items()},
    )
    return page.encode()
