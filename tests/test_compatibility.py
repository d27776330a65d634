"""Each release's routes, arguments, result fields, commands and flags are all still there."""

import json
from pathlib import Path

import pytest

import reticle_cdp
from tests.support.surface import surface

RELEASES = sorted((Path(__file__).parent / "fixtures").glob("release-*/surface.json"))
NOW = surface()
LOWER_BOUNDS, UPPER_BOUNDS = ("minimum", "minItems", "minLength"), ("maximum", "maxItems", "maxLength")


@pytest.fixture(params=RELEASES, ids=lambda path: path.parent.name)
def released(request):
    return json.loads(request.param.read_bytes())


class Comparison:
    """What a schema has lost since a release. Structs are matched by shape, so they may be renamed."""

    def __init__(self, then, now, is_input):
        self.then, self.now, self.is_input, self.open = then, now, is_input, set()

    def losses(self, old, new, where):
        pair = json.dumps([old, new])
        if pair in self.open:
            return []
        self.open.add(pair)
        found = []
        for option in options(old, self.then):
            attempts = [self.of_option(option, candidate, where) for candidate in options(new, self.now)]
            found += min(attempts, key=len)
        if found:
            self.open.discard(pair)
        return found

    def of_option(self, old, new, where):
        if new.get("type", old.get("type")) != old.get("type") and not (new["type"] == "string" and "enum" in old):
            return [f"{where} is no longer {old.get('type')}"] * 100
        found = [f"{where} lost {value!r}" for value in old.get("enum", ()) if value not in new.get("enum", [value])]
        was, now = set(old.get("required", ())), set(new.get("required", ()))
        found += [
            f"{where}.{name} changed whether it is required" for name in (now - was if self.is_input else was - now)
        ]
        if self.is_input:
            found += [f"{where} has a higher {k}" for k in LOWER_BOUNDS if new.get(k, -1e99) > old.get(k, -1e99)]
            found += [f"{where} has a lower {k}" for k in UPPER_BOUNDS if new.get(k, 1e99) < old.get(k, 1e99)]
            found += [f"{where} is now closed"] * ("enum" in new and "enum" not in old)
        for name, field in old.get("properties", {}).items():
            successor = new.get("properties", {}).get(name)
            found += (
                [f"{where}.{name} is gone"] if successor is None else self.losses(field, successor, f"{where}.{name}")
            )
        if isinstance(old.get("items"), dict):
            found += self.losses(old["items"], new.get("items", {}), f"{where}[]")
        return found


def options(schema, contract):
    if "$ref" in schema:
        return options(contract["components"]["schemas"][schema["$ref"].rpartition("/")[2]], contract)
    members = schema.get("anyOf") or schema.get("oneOf")
    return [option for member in members for option in options(member, contract)] if members else [schema]


def losses(then, now):
    inputs, outputs, found = Comparison(then, now, True), Comparison(then, now, False), []
    for path, methods in then["paths"].items():
        for method, old in methods.items():
            if (new := now["paths"].get(path, {}).get(method)) is None:
                found.append(f"{method} {path} is gone")
                continue
            for comparison, part in (
                (inputs, lambda op: op.get("requestBody")),
                (outputs, lambda op: op["responses"]["200"]),
            ):
                if schema := (part(old) or {}).get("content", {}).get("application/json", {}).get("schema"):
                    found += comparison.losses(schema, part(new)["content"]["application/json"]["schema"], path)
    return sorted(set(found))


def test_routes_arguments_and_result_fields_remain(released):
    assert losses(released["http"], NOW["http"]) == []


def test_tools_commands_and_flags_remain(released):
    assert set(released["tools"]) <= set(NOW["tools"])
    assert {name: set(flags) - set(NOW["commands"].get(name, ())) for name, flags in released["commands"].items()} == {
        name: set() for name in NOW["commands"] if name in released["commands"]
    }


def test_the_python_names_remain():
    assert callable(reticle_cdp.Client.call) and issubclass(reticle_cdp.ReticleError, Exception)


@pytest.mark.parametrize("word", ['"verifiedReason"', '"timeout_ms"', '"dblclick"', '"bodyMatches"', '"/health"'])
def test_a_loss_would_be_noticed(released, word):
    assert losses(released["http"], json.loads(json.dumps(NOW["http"]).replace(word, '"other"')))
