"""Tells when a replay stands at a sign-in page that its flow did not ask for."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from ...browser import dom
from ...browser.tab import Tab
from ...cdp.connection import CdpError
from ...model.errors import ReticleError
from ...model.page.query import Query
from ...model.proof.records import LOAD_JOB
from ...workspace.formats.anchors import label_of
from ...workspace.formats.flow import PLACEHOLDER, Step

_SIGN_IN = re.compile(r"(?<![a-z])((sign|log)[\s_-]?[io]n|sso|authorize|authenticate|sessions?/new)(?![a-z])", re.I)
_ON_PURPOSE = re.compile(r"(?<![a-z])(sign|log)[\s_-]?(in|on|out|off|up)(?![a-z])", re.IGNORECASE)
MOST_BUTTONS = 30


def _route(url: str) -> str:
    """Without the query, where a sign-in page keeps the address to return to."""
    parts = urlsplit(url)
    return parts.path.rstrip("/") + (f"#{parts.fragment.partition('?')[0]}" if parts.fragment else "") or "/"


def _is_about_signing_in(step: Step) -> bool:
    return PLACEHOLDER in step.args.values() or bool(step.anchor and _ON_PURPOSE.search(label_of(step.anchor)))


async def sent_to_sign_in(tab: Tab, asked: str, steps: list[Step], *, in_place: bool) -> str | None:
    """That page's path. `asked` is the URL that was loaded, and `steps` are all that its actor has.

    With `in_place`, a sign-in form that the load showed at the very address asked for counts too.
    """
    if tab.loss or _SIGN_IN.search(_route(asked)) or any(map(_is_about_signing_in, steps)):
        return None
    here = _route(tab.url)
    if _SIGN_IN.search(here):
        return here
    moved, just_loaded = here != _route(asked), tab.journal.marks[-1].job == LOAD_JOB
    if not (moved or (in_place and just_loaded)):
        return None
    with suppress(ReticleError, CdpError):
        if any(one.visible for one in (await dom.find(tab, Query(css="input[type=password]"), 5)).elements):
            buttons = (await dom.find(tab, Query(role="button"), MOST_BUTTONS)).elements
            # A page of settings has a password field too.
            if (moved and just_loaded) or any(one.visible and signs_in(one.name) for one in buttons):
                return here
    return None


def signs_in(name: str) -> bool:
    return _SIGN_IN.search(name) is not None


def is_front_door(url: str) -> bool:
    """A check of the app's root means whichever page a visitor is shown."""
    return _route(url) == "/"


def advice_on_signing_in(needs: str | None) -> str:
    if needs:
        return f"The login from {needs}, which it `needs`, did not hold. See that no other flow signs that user out."
    return 'Save a flow that signs in, and name it in this one\'s `needs`, as in "needs": "sign-in".'
