"""reticle_verify: audit."""

from pathlib import Path

from msgspec import field

from ...engine import sources
from ...engine.call import Call
from ...engine.proving.actions import check
from ...engine.proving.explaining import read_gist
from ...model.page.query import Element
from ...model.proof.events import Request
from ...model.proof.findings import AuditFinding, AuditScope, Widths
from ...model.proof.records import Record
from ...model.proof.verdicts import Verified
from ...model.wire import Wire
from ..operation import Needs, Operation

SETTLE_MS = 2000
SPINNER_MS = 3000
_NO_AXE = "`wcag` needs axe-core in the project: npm install --save-dev axe-core"


class AuditArgs(Wire):
    scope: AuditScope | None = None
    widths: Widths = field(default_factory=list)
    wcag: bool = False


class Audited(Wire):
    verified: Verified
    because: str
    findings: list[AuditFinding]


@Operation("verify", "audit", drives=True, needs=Needs.PAGE)
async def audit_page(call: Call, args: AuditArgs) -> Audited:
    """Report what looks broken on this page, at each of `widths`, with no claim. `wcag` also runs axe-core."""
    # Most sessions never audit.
    from ...audit.report import in_numbers, listed
    from ...engine.auditing import Auditor

    axe = _find_axe(call.workspace.root) if args.wcag else None
    evidence = (await check(call, None, since=None, wait_ms=SETTLE_MS)).evidence
    if obstacle := evidence.loss or evidence.obstacle:
        return Audited(Verified.UNKNOWN, f"{obstacle.rstrip('.')}.", [])
    until = call.tab.journal.clock() + call.seconds(SPINNER_MS)
    audit = await Auditor(call.tab, evidence.config, args.scope, args.widths, axe=axe, patient_until=until).run()
    shown = listed(audit.findings)
    elements = [Element(one.ref or "", "", "", True, [], source=one.source) for one in shown]
    await sources.add_to_elements(call, elements)
    lines = iter(await _sources_of(call, [one.record for one in shown if one.record]))
    findings = [
        AuditFinding(one.kind, one.desc, one.ref, next(lines) if one.record else element.source, one.width)
        for one, element in zip(shown, elements, strict=True)
    ]
    gaps = [_NO_AXE] * (args.wcag and not axe) + audit.gaps[:2]
    if evidence.outdated and not evidence.build_error:
        return Audited(Verified.UNKNOWN, f"{evidence.outdated.rstrip('.')}.", findings)
    if findings:
        cut = [f"{len(shown)} are listed, and a `scope` shows others"] * (len(shown) < len(audit.findings))
        return Audited(Verified.NO, "; ".join([in_numbers(audit.findings), *cut, *gaps]) + ".", findings)
    if gaps or not evidence.settled:
        why = "; ".join(gaps) or "the page was still working"
        return Audited(Verified.UNKNOWN, f"Found nothing, but {why}.", [])
    at = f" at {' and '.join(map(str, args.widths))} px" if args.widths else ""
    return Audited(Verified.YES, f"Found nothing wrong{at}.", [])


async def _sources_of(call: Call, records: list[Record]) -> list[str | None]:
    """The line at which the server threw says more than the one that sent the request."""
    thrown_at = [
        await sources.of_reply(call, one, await read_gist(call.tab, one))
        if isinstance(one, Request) and one.gist
        else None
        for one in records
    ]
    return [thrown or sent for thrown, sent in zip(thrown_at, await sources.of_records(call, records), strict=True)]


def _find_axe(project: Path) -> str | None:
    """As Node would find it, since a monorepo keeps its packages further up."""
    places = (folder / "node_modules/axe-core/axe.min.js" for folder in (project.resolve(), *project.resolve().parents))
    return next((path.read_text(encoding="utf-8", errors="replace") for path in places if path.is_file()), None)
