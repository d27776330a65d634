"""The generated CDP types: they are up to date, and they decode what any supported browser may send."""

import pytest

from protocol.cdp import OUTPUT, Generator, Usage, generate
from reticle_cdp.cdp.decoding import Undecodable, decode
from reticle_cdp.devtools import Network, Page, Runtime


def test_they_are_up_to_date():
    on_disk = {file.name: file.read_text(encoding="utf-8") for file in OUTPUT.glob("[A-Z]*")}
    assert on_disk == generate(), "Run `python -m protocol.cdp`."


def generated_for(code):
    usage = Usage()
    usage.read("from ..devtools import Input, Page\n" + code)
    return Generator(usage).modules()


def test_only_what_the_source_uses_is_generated():
    [(name, text)] = generated_for("def hear(event: Page.WindowOpen): return event.window_name").items()
    assert name == "Page.py" and text.count("class ") == 1
    assert text.endswith('METHOD = "Page.windowOpen"\n    window_name: str\n')


def test_a_type_that_is_sent_back_keeps_every_field():
    text = generated_for("Input.DragIntercepted.data, Input.DispatchDragEvent")["Input.py"]
    assert "drag_operations_mask: int" in text


@pytest.mark.parametrize("member", ["Page.DownloadWillBegin", "Page.Navigat"])
def test_a_deprecated_or_misspelt_member_is_refused(member):
    with pytest.raises(SystemExit, match=member):
        generated_for(member)


def test_new_fields_new_values_and_odd_numbers_are_accepted():
    text = '{"name": "null", "payload": "cut \\ud83d", "executionContextId": 7.0, "new": [{"x": "\\udc00"}]}'
    assert decode(text, Runtime.BindingCalled) == Runtime.BindingCalled(
        name="null", payload="cut ?", execution_context_id=7
    )
    assert decode('{"frameId": "f", "reason": "new"}', Page.FrameDetached).reason == "new"


def test_what_a_supported_browser_leaves_out_is_optional():
    assert decode('{"name": "a", "expires": null}', Network.Cookie).expires is None
    assert decode('{"postData": "a=1"}', Network.GetRequestPostDataResult).base64_encoded is None


def test_a_field_that_we_do_not_read_may_be_missing_or_changed():
    text = '{"type": "log", "timestamp": "now", "args": [{"type": "object", "preview": {"overflow": true}}]}'
    event = decode(text, Runtime.ConsoleAPICalled)
    assert event.type == "log" and event.stack_trace is None and event.args[0].preview.overflow is True


@pytest.mark.parametrize("text", ['{"frameId": "f"}', '{"frameId": "f", "reason": 1}', '{"frameId"', "[]"])
def test_a_field_that_we_read_must_be_there(text):
    with pytest.raises(Undecodable):
        match decode(text, Page.FrameDetached):
            case Page.FrameDetached(reason="swap"):
                pass
