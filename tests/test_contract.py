"""protocol/ and docs/tools.md are what the structs say, and the schemas fit what the product reads and writes."""

import json

import pytest
from jsonschema import Draft202012Validator

from protocol.generate import ROOT, generated

FILES = generated()
POSTED = {"kind": "net", "method": "POST", "count": 1}


def validator(name):
    return Draft202012Validator(json.loads(FILES[f"protocol/{name}.schema.json"]))


@pytest.mark.parametrize("path", FILES)
def test_a_generated_file_has_not_drifted(path):
    is_current = (ROOT / path).read_text(encoding="utf-8") == FILES[path]
    assert is_current, f"{path} is out of date: run `python -m protocol.generate`"


def test_every_schema_is_generated_and_well_formed():
    assert {f"protocol/{path.name}" for path in (ROOT / "protocol").glob("*.json")} <= FILES.keys()
    for path in (path for path in FILES if path.endswith(".schema.json")):
        Draft202012Validator.check_schema(json.loads(FILES[path]))


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("predicate", {"kind": "not", "predicate": POSTED}, {"kind": "net", "cuont": 1}),
        ("config", {"ownOrigins": ["https://api.example"]}, {"ownOrigins": "https://api.example"}),
        ("flow", {"version": 2, "steps": [], "owner": "shop"}, {"version": 2}),
        (
            "tools",
            {"name": "reticle_look", "arguments": {"action": "element", "ref": "e1"}},
            {"name": "reticle_look", "arguments": {"action": "element"}},
        ),
    ],
)
def test_a_schema_tells_good_from_bad(name, good, bad):
    assert validator(name).is_valid(good) and not validator(name).is_valid(bad)


def test_saved_files_and_results_fit_the_contract(reticle, site, project):
    contract = json.loads(FILES["protocol/openapi.json"])

    def call(tool, **args):
        route = contract["paths"][f"/tools/reticle_{tool}"]["post"]
        result = reticle.call(f"reticle_{tool}", **args)
        for part, value in ((route["requestBody"], args), (route["responses"]["200"], result)):
            schema = part["content"]["application/json"]["schema"]
            Draft202012Validator(schema | {"components": contract["components"]}).validate(value)

    call("navigate", url=site.page(click="await post('save')"))
    call("record", action="start", recordingName="saving")
    call("act_and_wait", target={"role": "button"}, action="click", until=POSTED)
    call("record", action="stop", recordingName="saving")
    call("flow_save", flowName="saving")
    call("verify", action="flows")
    call("screenshot", name="home")
    call("visual_diff", baseline="home")
    call("viewport", width=400, height=400)
    for tool in ("look", "observe", "session", "storage", "capabilities", "context", "map", "clock"):
        call(tool)
    for name in ("flow", "run"):
        [path] = (project / ".reticle" / f"{name}s").glob("*.json")
        validator(name).validate(json.loads(path.read_bytes()))
