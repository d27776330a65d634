"""Nothing that a page wrote reaches a terminal as a control character."""

import json

import structlog

from reticle_cdp.cli.remote import print_json
from reticle_cdp.model.errors import bad_arguments
from reticle_cdp.serve.logs import log_to_stderr

CONTROLS = "\x00\x07\x08\r\x1b\x7f\x85\x9b\x9d\u061c\u200f\u2028\u202e\u2066"
HOSTILE = f"Grüße {CONTROLS} 你好"


def is_harmless(printed):
    return "Grüße" in printed and set(CONTROLS).isdisjoint(printed)


def test_json_keeps_its_value(capsys):
    print_json({HOSTILE: [HOSTILE]})
    printed = capsys.readouterr().out
    assert is_harmless(printed) and json.loads(printed) == {HOSTILE: [HOSTILE]}


def test_an_error_as_commands_and_the_pytest_plugin_print_it():
    assert is_harmless(str(bad_arguments(HOSTILE)))


def test_the_log(capsys):
    before = structlog.get_config()
    try:
        log_to_stderr()
        structlog.get_logger().warning("drive_failed", error=HOSTILE)
    finally:
        structlog.configure(**before)
    assert is_harmless(capsys.readouterr().err)
