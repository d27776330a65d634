"""The run: what a suite of flows came to, as `POST /verify` answers it and `runs/` keeps it."""

from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, field

from ...model.faults import Trial
from ...model.proof.verdicts import Grade, ServerError, Verified
from ...model.wire import Open
from .anchors import Source

Text = Annotated[str, Meta(max_length=2000)]


class RunStatus(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    PARTIAL = "partial"
    UNKNOWN = "unknown"

    @property
    def verified(self) -> Verified:
        return {RunStatus.PASS: Verified.YES, RunStatus.FAIL: Verified.NO}.get(self, Verified.UNKNOWN)


class FlowStatus(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNVERIFIABLE = "unverifiable"
    SKIPPED = "skipped"
    HEALED = "healed"


class ReplayStatus(StrEnum):
    OK = "ok"
    DRIFT = "drift"
    ERROR = "error"
    UNVERIFIABLE = "unverifiable"


class Profile(StrEnum):
    PROD_PREVIEW = "prod-preview"
    DEV = "dev"


class Confidence(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class Project(Open, forbid_unknown_fields=True):
    name: Text | None = None
    framework: Text | None = None
    commit: Text | None = None
    env: Text | None = None
    preview_url: Text | None = None


class Trigger(Open, forbid_unknown_fields=True):
    kind: Text | None = None
    diff_ref: Text | None = None
    note: Text | None = None


Agent = Text | dict[str, Text]


class RunVerdict(Open):
    status: RunStatus
    reasons: list[str]
    confidence: Confidence


class StepReport(Open, kw_only=True):
    step: int
    """From 0. The flow's `success` comes after its last step."""
    did: str
    verified: Verified
    because: str | None = None
    duration_ms: int = 0
    server_errors: list[ServerError] | None = None
    faults: list[Trial] | None = None
    screenshot: str | None = None
    """The page after it, in a flow that did not pass, if an HTML report was asked for."""


class FlowReport(Open, kw_only=True):
    name: str
    status: FlowStatus
    steps: int
    duration_ms: int
    failure_reason: str | None = None
    cause: str | None = None
    """What lies behind the failure, such as an exception or a reply's gist."""
    next_action: str | None = None
    drift: bool = False
    intent: str | None = None
    step_results: list[StepReport] = field(default_factory=list)
    not_run: list[str] = field(default_factory=list)
    """What the steps after the last of those would have done."""
    screenshot: str | None = None
    """Relative to the project."""
    digest: str | None = None
    """Of the saved flow as it was run. None for one that came with the request."""


class Check(Open, kw_only=True):
    flow: str
    step: int
    kind: str
    predicate: str
    status: Verified
    reason: str
    grade: Grade
    evidence: list[str] | None = None


class ConsoleError(Open, kw_only=True):
    flow: str
    text: str
    at_ms: int
    step: int | None = None


class Exchange(Open, kw_only=True):
    """One request. Times run from the start of its flow."""

    flow: str
    method: str
    url: str
    status: int | None = None
    error: str | None = None
    gist: str | None = None
    """What a failed reply said."""
    at_ms: int
    duration_ms: int
    step: int | None = None
    """The one during which it began. None for the first page's load."""

    @property
    def ok(self) -> bool:
        return self.error is None and (self.status or 0) < 400


class RunEvidence(Open):
    console_errors: list[ConsoleError]
    network_anomalies: list[Exchange]
    state_assertions: list[Check]
    timeline: list[Exchange]


class FailurePacket(Open, kw_only=True):
    flow: str
    step: int | None
    expected: str
    actual: str
    source_location: Source | None = None
    suggested_prompt: str


class Repair(Open):
    failure_packets: list[FailurePacket]


class Run(Open, kw_only=True):
    schema_version: Literal[3]
    run_id: str
    created_at: Annotated[int, Meta(ge=0, le=32_000_000_000_000)]
    """When it began, in milliseconds since 1970."""
    duration_ms: int
    profile: Profile
    project: Project
    agent: Agent
    trigger: Trigger
    verdict: RunVerdict
    flows: list[FlowReport]
    checks: list[Check]
    evidence: RunEvidence
    repair: Repair

    def count(self, status: FlowStatus) -> int:
        return sum(flow.status is status for flow in self.flows)

    def packet_of(self, flow: FlowReport) -> FailurePacket | None:
        return next((packet for packet in self.repair.failure_packets if packet.flow == flow.name), None)

    @property
    def summary(self) -> str:
        words = {FlowStatus.PASS: "passed", FlowStatus.FAIL: "failed"}
        counts = [f"{number} {words.get(status, status)}" for status in FlowStatus if (number := self.count(status))]
        return ", ".join(counts) or "no flows to run"


def status_of(flows: list[FlowStatus]) -> RunStatus:
    if FlowStatus.FAIL in flows:
        return RunStatus.FAIL
    if FlowStatus.PASS not in flows:
        return RunStatus.UNKNOWN
    return RunStatus.PARTIAL if FlowStatus.UNVERIFIABLE in flows else RunStatus.PASS
