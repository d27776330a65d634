"""Writes this folder's contract, and docs/tools.md, from the structs: `python -m protocol.generate`."""

import json
from pathlib import Path
from typing import Any

import msgspec

from reticle_cdp.actions.core.registry import ActionName
from reticle_cdp.dispatch.openapi import openapi, request_schemas
from reticle_cdp.model.proof.evidence import ProjectConfig
from reticle_cdp.model.wire import Json
from reticle_cdp.predicates import Predicate
from reticle_cdp.telemetry.events import json_schema as telemetry_schema
from reticle_cdp.workspace.formats.flow import Flow
from reticle_cdp.workspace.formats.runs import Run

from .reference import reference

ROOT = Path(__file__).parent.parent
DIALECT = "https://json-schema.org/draft/2020-12/schema"


def _flow_schema() -> Json:
    """The name is the file's, so the file need not repeat it."""
    schema = msgspec.json.schema(Flow)
    schema["$defs"]["Flow"]["required"].remove("name")
    # The format leaves the action's name open, and the daemon checks it.
    schema["$defs"] |= msgspec.json.schema(ActionName)["$defs"]
    schema["$defs"]["Step"]["properties"]["action"]["anyOf"][0] = {"$ref": "#/$defs/Action"}
    return schema


def _as_file(document: Any) -> str:
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"


def generated() -> dict[str, str]:
    """The text of each file, by its path from the repository's root."""
    schemas = {
        "tools": {"title": "Tool calls", **request_schemas()},
        "predicate": {"title": "Predicate", **msgspec.json.schema(Predicate)},
        "flow": {"title": "Flow file", **_flow_schema()},
        "run": {"title": "Run", **msgspec.json.schema(Run)},
        "config": {"title": "Project configuration", **msgspec.json.schema(ProjectConfig)},
        "telemetry": telemetry_schema(),
    }
    return {
        "docs/tools.md": reference(),
        "protocol/openapi.json": _as_file(openapi()),
        **{
            f"protocol/{name}.schema.json": _as_file({"$schema": DIALECT, **schema}) for name, schema in schemas.items()
        },
    }


if __name__ == "__main__":
    for path, text in generated().items():
        (ROOT / path).write_text(text, encoding="utf-8", newline="\n")
        print(path)
