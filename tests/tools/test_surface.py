"""The ten tools, the thirty, the retired names and the catalogue, against the names that are public."""

import json

import msgspec
import pytest

from reticle_cdp.tools import grammar
from reticle_cdp.tools.registry import registry

TEN = "navigate look act act_and_wait assert observe session verify tools run"
THIRTY = """sessions navigate snapshot query inspect state act act_sequence act_and_wait observe network console
    wait_for assert feedback session verify tools run screenshot visual_diff storage network_mock clock record
    flow_save flow_replay capabilities intent context"""
UNADVERTISED = "flow viewport scroll_to lease map run_export"
POSTED = {"kind": "net", "method": "POST", "count": 1}
CLICK = {"target": {"role": "button"}, "action": "click"}


def names(words):
    return sorted("reticle_" + word for word in words.split())


def is_flat(schema):
    text = json.dumps(schema)
    return not ({"oneOf", "anyOf", "allOf"} & schema.keys() or '"$ref"' in text or '"$schema"' in text)


def nodes(schema):
    yield schema
    for child in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from nodes(child)


def test_only_tools_that_change_nothing_are_marked_read_only(reticle):
    read_only = [tool["name"] for tool in reticle.dispatcher.tools() if tool["annotations"]["readOnlyHint"]]
    assert sorted(read_only) == names("look assert observe tools")


def test_an_argument_that_a_client_adds_is_dropped_and_a_misspelt_one_is_not():
    _, rest = registry().find("reticle_navigate").select({"ulr": "/", "wait_for_previous": True})
    assert rest == {"ulr": "/"}


@pytest.mark.parametrize(("everything", "expected", "most_bytes"), [(False, TEN, 11_000), (True, THIRTY, 40_000)])
def test_the_advertised_tools_are_exact_flat_and_small(make_reticle, everything, expected, most_bytes):
    tools = make_reticle(advertise_all=everything).dispatcher.tools()
    assert sorted(tool["name"] for tool in tools) == names(expected)
    assert all(tool["inputSchema"]["type"] == "object" and is_flat(tool["inputSchema"]) for tool in tools)
    assert all(isinstance(node.get("type"), str) for tool in tools for node in nodes(tool["inputSchema"]))
    assert len(json.dumps(tools)) <= most_bytes


def test_each_of_the_thirty_can_be_used_from_its_own_description(make_reticle):
    tools = {
        tool["name"].removeprefix("reticle_"): tool for tool in make_reticle(advertise_all=True).dispatcher.tools()
    }
    for part, takers in (
        (grammar.PREDICATE, "act_and_wait act_sequence assert wait_for flow_save"),
        (grammar.ACTION_ARGS, "act act_and_wait act_sequence"),
        (grammar.QUERY, "query act act_and_wait act_sequence assert wait_for"),
    ):
        assert all(part in tools[name]["description"] for name in takers.split())
    for name in ("session", "verify", "record", "intent"):
        assert all(
            action in tools[name]["description"]
            for action in tools[name]["inputSchema"]["properties"]["action"]["enum"]
        )
    assert tools["network_mock"]["inputSchema"]["properties"]["mocks"]["items"]["required"] == ["urlContains"]


def test_the_catalogue_describes_every_argument_of_every_tool(reticle):
    listed = reticle.tools()["tools"]
    assert set(names(TEN + " " + UNADVERTISED)) <= {tool["name"] for tool in listed}
    assert all(tool["summary"] for tool in listed)
    for name, entry in (registry().tools | registry().retired).items():
        [described] = reticle.tools(names=[name])["tools"]
        taken = {
            field.encode_name for operation in entry.operations for field in msgspec.structs.fields(operation.args)
        }
        assert described["description"] and taken <= described["inputSchema"]["properties"].keys(), name
        assert all(isinstance(schema, dict) for schema in described["inputSchema"]["properties"].values()), name
    assert "bodyMatches" in reticle.tools(names=["reticle_assert"])["grammar"]["predicate"]["net"]
    assert "grammar" not in reticle.tools(names=["reticle_clock"])


def test_every_retired_name_runs_and_names_its_successor(reticle, site):
    reticle.navigate(url=(url := site.page(click="await post('save')")))
    ran = set()

    def run(name, now, **args):
        result = reticle.call("reticle_" + name, **args)
        tool, _, action = now.partition(" ")
        assert result["replacedBy"] == {"tool": "reticle_" + tool} | ({"action": action} if action else {})
        ran.add("reticle_" + name)
        return result

    assert "Save" in run("snapshot", "look page")["tree"]
    [button] = run("query", "look find", role="button")["elements"]
    assert run("inspect", "look element", ref=button["ref"])["tag"] == "button"
    assert run("state", "look state")["storeNames"] == []
    run("record_start", "record start", recordingName="saving")
    assert run("act_sequence", "act", steps=[CLICK | {"expect": POSTED}])["verified"] == "yes"
    run("record_stop", "record stop", recordingName="saving")
    assert run("wait_for", "assert wait", predicate=POSTED)["pass"]
    assert run("network", "observe network", method="POST")["total"] == 1
    assert run("console", "observe console")["total"] == 0
    reticle.flow_save(flowName="saving")
    assert "saving" in json.dumps(run("flow_list", "flow list"))
    assert "click" in json.dumps(run("flow_load", "flow load", flowName="saving"))
    assert run("flow_verify", "verify flows")["verified"] == "yes"
    assert run("affected", "verify affected", files=["server.py"])["flows"] == ["saving"]
    assert run("verify_change", "verify change", files=["server.py"])["flows"] == ["saving"]
    assert run("coverage", "verify coverage")["total"] == 1
    assert "anomalies" in run("crawl", "verify crawl", maxSteps=1)
    run("flow_heal", "verify heal", flowName="saving")
    assert "outcome" in run("flow_mutate", "verify mutate", flowName="saving")
    run("flow_delete", "flow delete", flowName="saving")
    assert len(run("sessions", "session list")["sessions"]) == 1
    run("feedback", "session feedback", kind="idea", text="More tea")
    run("narrate", "session narrate", text="Saving")
    run("yield", "session yield", mode="waiting")
    assert run("messages", "session messages")["messages"] == []
    assert run("review", "session review")["marks"] == []
    run("resume", "session resume")
    run("end_session", "session end", summary="Done")
    run("lease_release", "lease release", sessionId=run("lease_acquire", "lease acquire", url=url)["sessionId"])
    assert ran == reticle.tools()["retired"].keys()


def test_no_handler_lacks_the_docstring_that_is_its_summary():
    operations = [*registry().operations, *registry().routes.values()]
    assert [(operation.tool, operation.action) for operation in operations if not operation.summary] == []
