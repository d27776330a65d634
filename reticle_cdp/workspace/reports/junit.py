"""A run as JUnit XML. An unverifiable flow is an error, and so is a run that replayed nothing."""

from datetime import UTC, datetime
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...model.support.printing import printable
from ..formats.runs import FlowStatus, Run
from .text import details

_TAGS = {FlowStatus.FAIL: "failure", FlowStatus.UNVERIFIABLE: "error", FlowStatus.SKIPPED: "skipped"}


def junit_report(run: Run) -> bytes:
    root = Element("testsuites", name="reticle-cdp")
    began = datetime.fromtimestamp(run.created_at // 1000, UTC)
    name = printable(run.project.name or "flows")
    suite = SubElement(root, "testsuite", name=name, timestamp=f"{began:%Y-%m-%dT%H:%M:%S}")
    for flow in run.flows:
        seconds = f"{flow.duration_ms / 1000:.3f}"
        case = SubElement(suite, "testcase", name=printable(flow.name), classname="flows", time=seconds)
        if tag := _TAGS.get(flow.status):
            outcome = SubElement(case, tag, message=printable(flow.failure_reason or flow.status))
            outcome.text = "\n".join(details(run, flow))
    if run.count(FlowStatus.SKIPPED) == len(run.flows):
        case = SubElement(suite, "testcase", name="(no flows)", classname="flows", time="0")
        SubElement(case, "error", message="No flow was replayed, so nothing was proved.")
    counts = {"tests": ".", "failures": "failure", "errors": "error", "skipped": "skipped"}
    totals = {key: str(len(suite.findall(f"testcase/{tag}"))) for key, tag in counts.items()}
    for element in (root, suite):
        element.attrib |= totals | {"time": f"{run.duration_ms / 1000:.3f}"}
    del root.attrib["skipped"]  # The schema of Jenkins's xUnit plugin allows it only on a suite.
    indent(root)
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"
