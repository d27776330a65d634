"""Finds secrets in a text by their shape, or by the name beside them, in time linear in its length."""

import re

from ..model.support.secrets import REDACTED, SECRET_WORDS

TOKEN_REQUEST_FIELDS = frozenset({"grant_type", "grantType", "redirect_uri", "redirectUri", "code_verifier"})
"""Beside one of these, `code` is an OAuth code."""
SHORTEST_CODE = 6
# No coupon, country or error has a code this long that mixes letters and digits.
SHORTEST_OPAQUE_CODE = 20
NEARBY = 300
_KEY = rf"(?:{SECRET_WORDS})[\w.\-\[\]%]{{0,40}}"
# The quote opens a value, rather than closing a label such as "Password:".
_OPENS = r"(?![\s,.;)\]}]|\\n)"
_CREDENTIAL = r"""(?=[^\s"',;]{0,80}[\d_=-])(?!\d+\b)[\w.~+/=!@#$%^*-]{6,}"""
_SCHEMES = "basic|token|api-?key|key|bot|jwt|oauth|negotiate|ntlm"
# What comes before a parameter's name: as it is, in HTML, in JSON, or inside another URL.
_PARAMETER = r"""(?:^|[?&#"']|&amp;|\\u0026|%3F|%26)"""
_VALUE = r"""(?:(?!%26)[^&\s"'#\\<>])"""
_TEXT_OF_ELEMENT = r"(?:\s*+<!\[CDATA\[(?:(?!\]\]>)[\s\S])*+(?:\]\]>)?|(?!\s*+<)[^<]++(?=</)|[^<\s]++\Z)"
_WORTH_A_LOOK = re.compile(
    rf"{SECRET_WORDS}|://[^/\s]*[@…]|bearer |eyJ|-----BEGIN|(?:code|sig|signature)(?:=|%3D)"
    r"|grant_?type|redirect_?uri",
    re.IGNORECASE,
)
_RULES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"(://)[^/\s@\"]{1,300}@(?:[^/\s\"?#,]{0,300}@)?", rf"\1{REDACTED}@"),
        # A cut may have taken the @ that ends a URL's password. Digits alone are a port.
        (r"""(://[\w.%+-]{0,100}:)(?!\d*…)[^/\s@"',;)…]{1,300}(?=…)""", rf"\1{REDACTED}"),
        (r"""(-----BEGIN[\w +%]{0,30}PRIVATE[\w +%]{1,20}-----)(?:[^-"']|-(?!----))++""", rf"\1{REDACTED}"),
        # A signed URL: Azure's `sig`, and the `Signature` of CloudFront and of S3's and Google's older forms.
        (rf"({_PARAMETER}(?:sig|signature)(?:=|%3D)){_VALUE}{{8,}}", rf"\1{REDACTED}"),
        (rf"({_PARAMETER}(?:Policy(?==eyJ)|AWSAccessKeyId|Key-Pair-Id)=){_VALUE}+", rf"\1{REDACTED}"),
        # An XML element that is named as a secret, or is the value beside such a name.
        (rf"(<[\w:.-]{{0,40}}{_KEY}(?:\s[^<>]{{0,300}})?(?<!/)>){_TEXT_OF_ELEMENT}", rf"\1{REDACTED}"),
        (rf"({_KEY}</(?:name|key)>\s*+(?:<value>|<string>){{1,2}}){_TEXT_OF_ELEMENT}", rf"\1{REDACTED}"),
        (r"\b(bearer )[\w.~+/=-]{8,}", rf"\1{REDACTED}"),
        (rf"(authorization ?[:=] ?(?:{_SCHEMES}) )(?-i:(?![A-Z]?[a-z]+\b))[\w.~+/=:-]{{6,}}", rf"\1{REDACTED}"),
        (r"\beyJ[\w-]{8,2000}+\.[\w-]{8,}+\.[\w-]*", REDACTED),
        # A multipart field, whose value follows a blank line.
        (rf'({_KEY}\\?"(?:\r\n|\\r\\n){{2}})(?:(?!\r\n|\\r\\n).)+', rf"\1{REDACTED}"),
        # JSON inside a JSON string, then plain JSON or a printed object. A cut may have taken the closing quote.
        (rf'({_KEY}(?:\\" ?: ?\[?\\"|[:=] ?\[?\\"{_OPENS}))(?:(?!\\").)+', rf"\1{REDACTED}"),
        (rf"""({_KEY}(?:["'] ?: ?\[?"| ?[:=] ?\[?"{_OPENS}))(?:[^"\\\n]|\\.)+""", rf"\1{REDACTED}"),
        (rf"""({_KEY}["']? ?[:=] ?\[?'{_OPENS})[^'\n]+""", rf"\1{REDACTED}"),
        (rf"({_KEY}%22%3A%22)(?:(?!%22)[^&\s])+", rf"\1{REDACTED}"),
        (rf"""({_KEY}(?:=|%3D))(?!\[REDACTED)[^&\s"'#\\]+""", rf"\1{REDACTED}"),
        # One of a list of pairs, as headers and maps are written out.
        (rf'((?:\[|\],) ?\[\\?"[\w.-]{{0,40}}{_KEY}\\?", ?\\?")[^"\\\n]+(?=\\?"\])', rf"\1{REDACTED}"),
        # In prose only what looks like a credential, so that "Password: required" stays readable.
        (rf"({_KEY}(?:: ?| = )){_CREDENTIAL}", rf"\1{REDACTED}"),
    )
]
_NESTED = re.compile(rf'{_KEY}"\s?:\s?[\[{{]', re.IGNORECASE)
_TAG = re.compile(r"(<[a-z][\w:.-]*+\s[^<>]*+>?)([^<]++(?=</))?", re.IGNORECASE)
_NAMED_SECRET = re.compile(rf"""\s(name|key|id|type) ?= ?\\?["']?[^\s"'<>]{{0,60}}?(?:{SECRET_WORDS})""", re.IGNORECASE)
_TAG_VALUE = re.compile(
    r"""(\s(?:value|content) ?= ?)(?:(\\")(?:(?!\\").)+|(")[^"]+|(')[^']+|(?!\\")[^\s"'>]+)""", re.IGNORECASE
)
_CODE_PARAMETER = re.compile(rf"({_PARAMETER}(?:auth_?|device_)?code(?:=|%3D))({_VALUE}+)", re.IGNORECASE)
_OAUTH = re.compile(
    r"oauth|oidc|callback|/auth\b|sign-?in|login|(?:state|scope|\biss|client_id|grant_type|redirect_uri)(?:=|%3D)",
    re.IGNORECASE,
)
_CODE_FIELD = re.compile(r'("code\\?" ?: ?\\?")(?:[^"\\]|\\/)+')
_TOKEN_REQUEST = re.compile("|".join(sorted(TOKEN_REQUEST_FIELDS)))


def mask_shapes(text: str) -> str:
    if not _WORTH_A_LOOK.search(text):
        return text
    text = _TAG.sub(_mask_tag, _mask_nested(text))
    text = _CODE_FIELD.sub(_mask_code_field, _CODE_PARAMETER.sub(_mask_code_parameter, text))
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return text


def _mask_tag(found: re.Match[str]) -> str:
    """A hidden input, a `meta` or an XML property, where one attribute holds the name and another the secret."""
    naming = {attribute.lower() for attribute in _NAMED_SECRET.findall(found[1])}
    if not naming:
        return found[0]
    tag, values = _TAG_VALUE.subn(rf"\1\2\3\4{REDACTED}", found[1])
    content = found[2] or ""
    # An `id` such as "password-hint" names a label as often as a value.
    holds_it = not values and content.strip() and naming & {"name", "key"}
    return tag + (REDACTED if holds_it else content)


def _around(found: re.Match[str]) -> tuple[str, int, int]:
    return found.string, max(0, found.start() - NEARBY), found.end() + NEARBY


def _mask_code_parameter(found: re.Match[str]) -> str:
    code = found[2]
    opaque = len(code) >= SHORTEST_OPAQUE_CODE and any(map(str.isdigit, code)) and any(map(str.islower, code))
    in_oauth = len(code) >= SHORTEST_CODE and _OAUTH.search(*_around(found))
    return found[1] + REDACTED if opaque or in_oauth else found[0]


def _mask_code_field(found: re.Match[str]) -> str:
    return found[1] + REDACTED if _TOKEN_REQUEST.search(*_around(found)) else found[0]


def _mask_nested(text: str) -> str:
    """In JSON text, mask the strings inside an array or object that stands under a secret key."""
    pieces, position = [], 0
    while match := _NESTED.search(text, position):
        pieces.append(text[position : match.end()])
        position, depth = match.end(), 1
        for token in re.compile(r'"(?:[^"\\]|\\.)*"?(\s?:)?|[\[\]{}]|[^"\[\]{}]+').finditer(text, position):
            depth += (token[0] in "[{") - (token[0] in "]}")
            pieces.append(f'"{REDACTED}"' if token[0].startswith('"') and not token[1] else token[0])
            position = token.end()
            if not depth:
                break
    return "".join(pieces) + text[position:]
