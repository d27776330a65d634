"""Telemetry fails silently, so whatever is added without being recorded and documented fails here instead."""

import re
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

import pytest
from msgspec import structs

import reticle_cdp
from reticle_cdp.dispatch.defects import Defect, DefectKind, defects_in, verdict_in
from reticle_cdp.engine.crawling import Anomaly, AnomalyKind
from reticle_cdp.model.daemon.shims import Outage
from reticle_cdp.model.errors import ReticleError
from reticle_cdp.model.proof.verdicts import Contradiction, ContradictionKind, Judgement, Reason, Verified
from reticle_cdp.telemetry import vocabulary
from reticle_cdp.telemetry.events import EVENTS, Common
from reticle_cdp.tools.driving.verdict_results import Asserted
from reticle_cdp.tools.registry import registry
from tests.support.events import events_in

PACKAGE = Path(reticle_cdp.__file__).parent
PAGE = (Path(__file__).parents[2] / "docs" / "telemetry.md").read_text(encoding="utf-8")
DOCUMENTED = set(re.findall(r"`([^`\n]+)`", PAGE))
SOURCES = {path.relative_to(PACKAGE).as_posix(): path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}


def test_the_page_lists_exactly_the_kinds_of_event():
    events = PAGE.partition("## Events")[2].partition("###")[0]
    assert sorted(re.findall(r"^\| `(\w+)` \|", events, re.MULTILINE)) == sorted(EVENTS) and len(EVENTS) == 16


def test_the_page_lists_exactly_the_properties():
    sent = {name for struct in (Common, *EVENTS.values()) for name in struct.__struct_encode_fields__}
    blocks = tuple({name.partition("_")[0] + "_" for name in sent if "_" in name})
    assert sent - DOCUMENTED == set()
    assert {word for word in DOCUMENTED if word.startswith(blocks) and " " not in word} - sent - set(EVENTS) == set()


@pytest.mark.parametrize("kind", EVENTS)
def test_each_kind_has_a_payload_and_a_live_check_of_it(kind):
    assert any(field.required for field in structs.fields(EVENTS[kind]))
    assert f'"{kind}"' in Path(__file__).with_name("test_telemetry_live.py").read_text(encoding="utf-8")


def test_every_tool_is_documented():
    assert set(registry().tools) - DOCUMENTED == set()


def test_every_name_that_can_be_called_is_counted(make_reticle, tmp_path, monkeypatch):
    monkeypatch.setenv("RETICLE_TELEMETRY_FILE", str(tmp_path / "events"))
    reticle, names = make_reticle(), [*registry().tools, *registry().retired]
    for name in names:
        with suppress(ReticleError):
            reticle.call(name, noSuchArgument=1)
    with suppress(ReticleError):
        reticle.post_verify({"noSuchArgument": 1})
    reticle.close()
    [(counts,)] = events_in(tmp_path / "events").fields("session_progress", "session", "toolCounts")
    assert set(counts) == set(registry().tools) and sum(counts.values()) == len(names) + 1


@pytest.mark.parametrize("kind", ContradictionKind)
def test_every_contradiction_is_a_documented_finding(kind):
    found = (Contradiction(kind, "", "", ""),)
    judgement = Judgement(reason=Reason.CONTRADICTED, because="", held=True, contradictions=found)
    result = Asserted(Verified.NO, Reason.CONTRADICTED, "", True, [])
    assert list(defects_in(result, [judgement])) == [(kind, kind.tier)] and kind in DOCUMENTED


def test_other_kinds_of_finding_are_documented():
    assert {*DefectKind, *AnomalyKind} - DOCUMENTED == set()


@pytest.mark.parametrize("operation", registry().operations, ids=lambda op: f"{op.tool}-{op.action or op.selected_by}")
def test_a_result_that_holds_a_verdict_or_findings_is_read(operation):
    names = operation.result.__struct_fields__
    values = {"verified": Verified.NO, "failed": 1, "anomalies": [Anomaly(AnomalyKind.DEAD_CONTROL, "")]}
    result = operation.result(**{name: values.get(name) for name in names})
    assert (verdict_in(result) is not None) == ("verified" in names)
    assert "anomalies" not in names or list(defects_in(result, [])) == [("dead-control", None)]
    never = next(row for row in PAGE.splitlines() if row.startswith("| Never"))
    assert "verified" not in names or f"`reticle_{operation.tool}`" not in never


def test_a_finding_cannot_know_that_it_is_a_repeat():
    assert "repeat" not in Defect._fields


def test_every_classifier_can_say_other():
    classifiers = [one for one in vars(vocabulary).values() if isinstance(one, type) and StrEnum in one.__bases__]
    assert classifiers and all("other" in list(classifier) for classifier in (Outage, *classifiers))


def test_no_handler_knows_of_telemetry():
    importing = re.compile(r"^\s*(from|import) .*\btelemetry\b", re.MULTILINE)
    knowing = {name.partition("/")[0] for name, source in SOURCES.items() if importing.search(source)}
    assert knowing == {"cli", "dispatch", "mcp", "telemetry"}


def test_nothing_runs_a_handler_but_the_dispatch():
    running = [name for name, source in SOURCES.items() if re.search(r"\b(operation|op)\.handler\b", source)]
    assert running == ["dispatch/pipeline.py"]
