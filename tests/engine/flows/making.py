"""Flows written by hand, and the pages that they drive."""

import json

HEALTHY = "await post('save'); say('Saved')"
BROKEN = "await post('save?status=500'); say('Saved')"
SAVED = {"kind": "text", "contains": "Saved"}
ONCE = {"kind": "net", "method": "POST", "urlContains": "/api/save", "count": 1}
PROOF = {"kind": "allOf", "predicates": [ONCE | {"status": 200}, SAVED]}
SHORT = 600


def click(name="Save", expect=None, **fields):
    step = {"tool": "reticle_act", "anchor": {"kind": "role", "role": "button", "name": name}, "action": "click"}
    return step | ({"expect": expect} if expect else {}) | fields


def flow(name="save", *steps, start="/", **fields):
    return {"version": 2, "name": name, "startPath": start, "steps": list(steps) or [click(expect=PROOF)], **fields}


def keep(project, content, name=None):
    path = project / ".reticle" / "flows" / f"{name or content['name']}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def saved(project, name):
    return json.loads((project / ".reticle" / "flows" / f"{name}.json").read_bytes())


def run(reticle, site, *flows, **body):
    given = {"flows": list(flows)} if flows else {}
    return reticle.post_verify({"project": {"previewUrl": site.origin}, **given, **body})["run"]


def statuses(result):
    return {one["name"]: one["status"] for one in result["flows"]}


def contexts(person):
    return person.send("Target.getBrowserContexts")["browserContextIds"]
