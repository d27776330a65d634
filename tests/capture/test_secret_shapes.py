"""Secrets that are known by their shape, or by the name beside them."""

import json
import time

import pytest

from reticle_cdp.capture.redact import Redactor
from reticle_cdp.engine.flows.secrets import url_to_save
from reticle_cdp.model.support.printing import clip

SECRET = "Zq9x7Kw2secr"
HOLDERS = [
    "https://b.s3.amazonaws.com/f?X-Amz-Credential=@%2F2026&X-Amz-Signature=@&X-Amz-Security-Token=@",
    "https://b.s3.amazonaws.com/f?AWSAccessKeyId=@&Expires=1&Signature=@%3D",
    "https://storage.googleapis.com/f?X-Goog-Signature=@",
    "https://a.blob.core.windows.net/f?sv=2024&sig=@%3D",
    "https://d.cloudfront.net/f?Policy=eyJ@&Signature=@~_&Key-Pair-Id=@",
    '<a href="/f?sv=1&amp;sig=@">',
    '{"url":"/f?sv=1\\u0026sig=@"}',
    "/go?to=%2Ff%3Fsig%3D@",
    '{"fields":{"X-Amz-Signature":"@"}}',
    "/callback?code=@",
    "/?code=@&state=xyz",
    "/#state=xyz&code=@",
    "/?code=4%2F0A@@",
    "grant_type=authorization_code&code=@&code_verifier=@",
    '{"code":"@","grant_type":"authorization_code"}',
    '{"pwd":"@","userPwd":"@"}',
    "user=a&pwd=@",
    '{"private_key":"@","privateKey":"@"}',
    "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4\n@\n@==\n-----END RSA PRIVATE KEY-----",
    '{"pem":"-----BEGIN PRIVATE KEY-----\\n@\\n@',
    "<Password>@</Password>",
    '<wsse:Password Type="text">\n  @\n</wsse:Password>',
    "<clientSecret><![CDATA[<@>]]></clientSecret>",
    "<ApiKey>@",
    '<login password="@"/>',
    '<add key="ApiKey" value="@"/>',
    '<property name="password">@</property>',
    "<member><name>password</name><value><string>@</string></value></member>",
    '<input type="hidden" name="csrf_token" value="@">',
    "<input value='@' type=hidden name=_csrf>",
    "<input name=authenticity_token value=@>",
    '<meta name="csrf-token" content="@">',
]


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_secret_is_masked_alone_and_inside_json(holder):
    text = holder.replace("@", SECRET)
    for form in (text, json.dumps({"body": text})):
        masked = Redactor().text(form)
        assert SECRET not in masked and Redactor().text(masked).count("REDACTED") == masked.count("REDACTED")


@pytest.mark.parametrize(
    "text",
    [
        "/cart?code=SUMMER2026",
        "/places?code=US&state=CA",
        "/items?zipcode=90210123&state=CA",
        '{"code":"not_found","state":"failed"}',
        '<input type="hidden" name="id" value="4815162342">',
        '<label id="password-label">Password</label>',
        "<Tokens>\n  <Count>3</Count></Tokens>",
        "Usage: login <password> and then more",
        "-----BEGIN PUBLIC KEY-----\nMIIB\n-----END PUBLIC KEY-----",
        "/terms?policy=returns&design=modernist",
    ],
)
def test_what_only_looks_alike_is_kept(text):
    assert Redactor().text(text) == text


def test_a_code_is_secret_only_in_a_token_request():
    assert Redactor().value({"code": SECRET}) == {"code": SECRET}
    assert Redactor().value({"code": SECRET, "grant_type": "x"})["code"] == "[REDACTED]"
    assert SECRET not in url_to_save(f"/callback?code={SECRET}", Redactor())


@pytest.mark.parametrize(
    "unit",
    [
        *("<a ", "<a name=", "<token>", "<token> ", "<token ", "<token><![CDATA[", "&code=abcdef", '"code":"', " "),
        *("-----BEGIN PRIVATE KEY-----", "&sig=", "pwd", 'pwd":[', "eyJ-", " value=", "token</name>", "pwd: "),
    ],
)
def test_the_cost_is_linear(unit):
    def cost(length):
        text, began = "<token name=pwd " + unit * (length // len(unit)), time.process_time()
        Redactor().text(text)
        return time.process_time() - began

    # Sixteen times the text would cost a quadratic rule 256 times as much.
    assert cost(80_000) < 64 * max(cost(5000), 0.002)


def test_a_urls_password_is_masked_wherever_a_cut_falls():
    line = f"OperationalError: no connection to postgres://shop:{SECRET}@localhost:5432/shop"
    for limit in range(len(line)):
        assert SECRET[:1] not in Redactor().text(clip(line, limit))
    assert Redactor().text("http://localhost:30…") == "http://localhost:30…"
