"""Flow and run files, with no browser."""

import errno
import json
import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from reticle_cdp.actions.core.flow_steps import check_step
from reticle_cdp.capture.redact import Redactor
from reticle_cdp.claims.claim import leaves
from reticle_cdp.engine.flows.outcome import Replay, StepOutcome
from reticle_cdp.engine.flows.reporting import RunBuilder
from reticle_cdp.model.errors import Code, ReticleError
from reticle_cdp.model.page.query import Query
from reticle_cdp.model.proof.facts import Fact
from reticle_cdp.model.proof.verdicts import Verified
from reticle_cdp.model.wire import decode
from reticle_cdp.predicates import Predicate
from reticle_cdp.workspace import changes, flows, runs
from reticle_cdp.workspace.formats.anchors import anchor_for, anchor_json, query_for
from reticle_cdp.workspace.formats.parsing import parse_flow
from reticle_cdp.workspace.formats.runs import FlowStatus, Profile, Project, RunStatus, Trigger, status_of
from reticle_cdp.workspace.project import Workspace
from reticle_cdp.workspace.reports.html import html_report
from reticle_cdp.workspace.reports.junit import junit_report
from reticle_cdp.workspace.reports.text import text_report
from tests.verdict.test_rule import judge

from .making import ONCE, SAVED, click, flow, keep

RELEASES = sorted((Path(__file__).parents[2] / "fixtures").glob("release-*"))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.sampled_from(["query", "role"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["kind", "net", "steps", "x"]), inner),
    max_leaves=5,
)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_what_a_release_wrote_still_opens(release, project):
    shutil.copytree(release, project / ".reticle")
    workspace = Workspace(project)
    entries = flows.entries(workspace)
    assert entries and all(entry.flow and entry.flow.claims for entry in entries)
    run = runs.load_run(workspace)
    assert run.verdict.status is RunStatus.FAIL and run.repair.failure_packets
    latest = runs.latest_results(workspace, {"checkout"})["checkout"]
    assert (latest.status, latest.digest) == (FlowStatus.PASS, flows.read_flow(workspace, "checkout")[0].digest)
    assert b"data:image/jpeg" in html_report(run, runs.load_screenshots(workspace, run))


def test_reports_keep_hostile_text_as_text(project):
    shutil.copytree(RELEASES[-1], project / ".reticle")
    run = runs.load_run(Workspace(project))
    hostile = '"><script>x</script>\x1b[2J\x00\uffff]]>'
    run.project.name = hostile
    for one in run.flows:
        one.name = one.intent = one.failure_reason = hostile
    assert b"<script" not in html_report(run, {})
    assert "\x1b" not in text_report(run)
    root = ElementTree.fromstring(junit_report(run))
    assert int(root.get("tests")) == len(run.flows) and int(root.get("failures")) == run.count(FlowStatus.FAIL)


@pytest.mark.parametrize(
    ("content", "place"),
    [
        (b'{"version": 2,\n "steps": [', "line 2"),
        (b"[]", "JSON object"),
        (b'{"steps": [], "intent": "\\ud83d"}', "surrogate"),
        (flow(version=5), "reads 1 to 4"),
        (flow("x", click(), click(action="clack")), "steps[1].action"),
        (flow("x", click(expect=ONCE | {"stauts": 200})), "`stauts` in steps[0].expect"),
        (flow("x", click(expect=SAVED), click(expcet=ONCE)), "`expcet` in `steps[1]`"),
        (flow(sucess=SAVED), "`sucess`"),
        (flow("x", click(expect=SAVED, expects=[ONCE])), "`expects` in `steps[0]`"),
        (flow("x", {"steps": [click(expect=SAVED)], "until": ONCE}), "`until` in `steps[0]`"),
        (flow("x", {"action": "click"}), "needs `anchor`"),
        (flow("x", click(anchor={"kind": "ref", "value": "e1"})), "steps[0].anchor"),
        (flow("x", click(expect={"nett": {}}), version=1), "`nett` in steps[0].expect"),
    ],
)
def test_a_mangled_file_is_named_with_its_place(project, content, place):
    keep(project, content, "torn")
    [entry] = flows.entries(Workspace(project, check_step))
    assert "flows/torn.json" in entry.fault.error and place in entry.fault.error


@settings(max_examples=150)
@given(st.sampled_from(["tool", "anchor", "action", "args", "expect", "source", "steps", "version", "success"]), JSON)
def test_any_value_in_any_field_is_read_or_refused(field, value):
    for raw in (flow("x", click(**{field: value}), version=1), flow() | {field: value}):
        try:
            assert parse_flow(raw).digest
        except ValueError as error:
            assert str(error)


def test_version_1_claims_mean_all_of_them():
    old = {"signal": "placed", "signalData": {"id": 7}, "signalCount": 1, "text": "Thanks", "net": {"status": 200}}
    sequence = {"tool": "reticle_act_sequence", "steps": [click(anchor={"testid": "go"})], "expect": old}
    first, second = parse_flow(flow("x", sequence, version=1)).steps
    assert first.anchor.value == "go"
    assert [msgspec.to_builtins(leaf) for leaf in leaves(second.expect)] == [
        {"kind": "signal", "name": "placed", "dataMatches": {"id": 7}, "count": 1},
        {"kind": "net", "status": 200},
        {"kind": "text", "contains": "Thanks"},
    ]


def test_files_as_people_name_them(project):
    keep(project, flow(), "shop/cart").rename(project / ".reticle/flows/shop/cart.JSON")
    keep(project, flow(), "save copy")
    found = {entry.name: entry for entry in flows.entries(Workspace(project))}
    assert found["shop/cart"].flow.name == "shop/cart" and "save copy.json" in found["save copy"].fault.error


def test_a_folder_that_cannot_be_read_is_not_passed_over(project, monkeypatch):
    locked, scandir = keep(project, flow(), "shop/cart").parent.resolve(), os.scandir

    def guarded(path):
        if Path(path) == locked:
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return scandir(path)

    with monkeypatch.context() as patch, pytest.raises(ReticleError, match="flows/shop could not be read"):
        patch.setattr(os, "scandir", guarded)
        flows.entries(Workspace(project))


def test_a_query_anchor_is_written_as_the_schema_says():
    schema = json.loads((Path(__file__).parents[3] / "protocol/flow.schema.json").read_bytes())
    written = anchor_json(anchor_for(Query(label="Email", nth=1)))
    assert written == {"kind": "query", "label": "Email", "nth": 1}
    Draft202012Validator(schema).validate(flow("x", click(anchor=written)))
    for spelling in (written, {"kind": "query", "query": {"by": "label", "value": "Email", "nth": 1}}):
        assert query_for(parse_flow(flow("x", click(anchor=spelling))).steps[0].anchor) == Query(label="Email", nth=1)


def test_a_run_from_no_real_date_is_a_broken_file(project):
    shutil.copytree(RELEASES[-1], project / ".reticle")
    [path] = (project / ".reticle/runs").glob("*.json")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"createdAt": 10**18}))
    with pytest.raises(ReticleError, match="createdAt"):
        runs.load_run(Workspace(project))


def test_no_older_pass_stands_behind_a_run_that_cannot_be_read(project):
    shutil.copytree(RELEASES[-1], project / ".reticle")
    workspace = Workspace(project)
    selection = changes.select(workspace, flows.entries(workspace, ["checkout"]), [".reticle/flows/checkout.json"])
    (project / ".reticle/runs/20000101-000000000-0000.json").write_text("{")
    assert selection.entries and not changes.unproved(workspace, selection)
    (project / ".reticle/runs/29990101-000000000-0000.json").write_text("{")
    assert "cannot be read" in changes.unproved(workspace, selection)["checkout"]


def test_only_our_own_folder_is_no_code(project):
    changed = [".reticle/runs/a.json", "../web/.reticle/runs/a.json", "src/my.reticle/app.js"]
    assert changes.select(Workspace(project), [], changed).files == ["src/my.reticle/app.js"]


def test_a_preview_does_not_quote_a_state_that_was_undone():
    claim, balance = {"kind": "state", "path": "balance", "equals": {"$gt": 5}}, Fact(found=True, value=98765)
    judgement = judge(claim, during=[balance], after=Fact(found=True, value=0))
    step = StepOutcome(0, "click", judgement.verified, judgement.because, claim=decode(claim, Predicate))
    step.judgement, written = judgement, parse_flow(flow("x", click(expect=claim)))
    builder = RunBuilder(Profile.PROD_PREVIEW, Redactor())
    builder.add(0, "x", Replay(written, [step]), None)
    assert "98765" in judgement.because
    assert b"98765" not in msgspec.json.encode(builder.finish(Project(), "agent", Trigger("manual"), 0))


@pytest.mark.parametrize(
    "said",
    [
        "The page answered 500, and lacks the control. The server says: KeyError: 'price' (shop/pricing.py:2)",
        "The app did not build: /app/src/pricing.tsx: Unexpected token in src/pricing.tsx:2:14",
        "The app did not build: src/pricing.ts(2,14): error TS1005",
        'The server printed "File \\"pricing.py\\", line 2"',
        "The page threw at http://localhost:3000/src/pricing.js?t=17:2:14",
    ],
)
def test_a_preview_leaves_out_a_source_line_that_a_sentence_quotes(said):
    written, url = parse_flow(flow()), "http://shop.rs:8080"
    for profile in Profile:
        builder = RunBuilder(profile, Redactor())
        builder.add(0, "step", Replay(written, [StepOutcome(0, "click", Verified.NO, said)]), None)
        builder.add(1, "load", Replay(written, obstacle=(said, "Mend it.")), None)
        run = builder.finish(Project(preview_url=url), "agent", Trigger("manual"), 0)
        assert bool(re.search(rb"pricing\.\w+\S*( line )?2", msgspec.json.encode(run))) == (profile is Profile.DEV)
        assert run.project.preview_url == url


def test_no_link_leads_out(project, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "a.json").write_text(json.dumps(flow()))
    folder = keep(project, flow()).parent
    (folder / "file.json").symlink_to(outside / "a.json")
    (folder / "folder").symlink_to(outside)
    workspace = Workspace(project)
    assert [entry.name for entry in flows.entries(workspace) if entry.flow] == ["save"]
    for name in ("file", "folder/a"):
        for change in (flows.delete_flow, lambda *where: flows.write_flow(*where, {})):
            with pytest.raises(ReticleError) as refusal:
                change(workspace, name)
            assert refusal.value.code is Code.OUTSIDE_PROJECT
    assert json.loads((outside / "a.json").read_text()) == flow()


def test_a_save_that_dies_leaves_the_old_file_whole(project, monkeypatch):
    path = keep(project, flow())
    before = path.read_bytes()

    def die(draft, target):
        assert draft.parent == path.parent and flows.flow_names(Workspace(project)) == ["save"]
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", die)
    with pytest.raises(KeyboardInterrupt):
        flows.write_flow(Workspace(project), "save", flow(intent="new"))
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


@given(st.lists(st.sampled_from(FlowStatus)))
def test_only_passes_make_a_pass(found):
    judged = {status for status in found if status not in (FlowStatus.SKIPPED, FlowStatus.HEALED)}
    assert (status_of(found) is RunStatus.PASS) == (judged == {FlowStatus.PASS})
