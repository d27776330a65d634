"""With no browser: the manual's links lead somewhere, and its calls, claims and commands are ones that we take."""

import json
from contextlib import suppress
from urllib.parse import unquote, urlsplit

import pytest
import typer

from reticle_cdp.cli import build_app, short
from reticle_cdp.cli.short.arguments import parse
from reticle_cdp.model.errors import ReticleError
from reticle_cdp.model.proof.evidence import ProjectConfig
from reticle_cdp.model.proof.verdicts import ContradictionKind, Reason
from reticle_cdp.model.wire import decode
from reticle_cdp.predicates import Predicate
from reticle_cdp.tools.registry import registry
from reticle_cdp.workspace.formats.parsing import parse_flow

from . import manual

each_page = pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: str(page.relative_to(manual.ROOT)))


def check_call(tool, args):
    operation, rest = registry().find(tool).select({key: args[key] for key in args.keys() - {"sessionId"}})
    decoded = decode(rest, operation.args)
    if tool == "reticle_run":
        check_call(decoded.tool, decoded.args or {})


def check_json(value):
    """Its fields tell what it is meant to be. Anything else is an answer, or another program's file."""
    # The architecture page invents this kind, and tests/predicates/test_adding.py tries it.
    if value.get("kind") == "title":
        return
    if "kind" in value:
        decode(value, Predicate)
    elif "version" in value and "steps" in value:
        parse_flow(value)
    elif value.keys() & {"until", "target"}:
        check_call("reticle_act_and_wait", value)
    elif "predicate" in value:
        check_call("reticle_assert", value)
    elif value.keys() & {"ownOrigins", "ignoreRequests", "serverLogs"}:
        decode(value, ProjectConfig)


def check_command(name, *words):
    if name in short.COMMANDS:
        body = parse(name, list(words))[1]
        if "control" in body:
            body["args"]["target"]["name"] = body["control"]
        check_call(body["tool"], body["args"])
        return
    command = typer.main.get_command(build_app()).commands[name]
    # Only the syntax is checked, since a file that an example names need not exist.
    given, _, _ = command.make_parser(typer.Context(command)).parse_args(list(words))
    if name == "call":
        check_call(given["tool"], json.loads(given.get("arguments") or "{}"))


@each_page
def test_links_resolve(page):
    def resolves(link):
        target = (page.parent / unquote(link.path)).resolve() if link.path else page
        return target.exists() and (not link.fragment or unquote(link.fragment) in manual.anchors(target))

    local = [link for link in map(urlsplit, manual.links(page)) if not link.scheme]
    assert [link.geturl() for link in local if not resolves(link)] == []


@each_page
def test_json_decodes(page):
    values = [value for block in manual.blocks(page, "json") for value in manual.json_values(block)]
    for span in manual.code_spans(page):
        # A span may also be a sketch, such as `{kind, ...}`.
        with suppress(ValueError):
            values.append(json.loads(span))
    for value in values:
        if isinstance(value, dict):
            check_json(value)


@each_page
def test_commands_parse(page):
    for words in manual.commands(page):
        check_command(*words)


def test_every_reason_and_contradiction_is_explained():
    named = {span for name in ("verdicts", "requests") for span in manual.code_spans(manual.ROOT / f"docs/{name}.md")}
    assert {*Reason, *ContradictionKind} - named == set()


@pytest.mark.parametrize(
    "line",
    [
        """call reticle_look '{"acton": "find"}'""",
        """click Save --until '{"kind": "text", "contain": "Saved"}'""",
        "verify http://localhost:3000 --juint out.xml",
    ],
)
def test_a_mistaken_example_would_be_caught(line):
    with pytest.raises(Exception, match=r"acton|contain|juint") as caught:
        check_command(*manual.take_command([line]))
    assert isinstance(caught.value, ReticleError) or "No such option" in str(caught.value)


@pytest.mark.parametrize(
    ("shown", "printed", "agrees"),
    [
        ("yes: …\nroute: /a", "yes: held\nroute: /a\n", True),
        ("yes: held", "yes: held\nrevised: a1", False),
        ('{"a": [{"b": "x…"}]}', '{"a": [{"b": "xy", "c": 1}], "d": 2}', True),
        ('{"a": []}', '{"a": [1]}', False),
        ('{"a": null}', "{}", False),
    ],
)
def test_only_what_is_marked_may_be_left_out(shown, printed, agrees):
    assert manual.agrees(shown, printed) is agrees
