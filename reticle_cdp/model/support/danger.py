"""Which controls are too dangerous to press without being told to."""

import re

_CONSENT = "delete|remove|revoke|pay|buy|deploy|destroy|erase"
_NEEDS_CONSENT = re.compile(rf"\b({_CONSENT})\b", re.IGNORECASE)
# Nobody chose a crawl's presses, so it skips more. Signing out would end the user's login.
_UNSAFE_TO_CRAWL = re.compile(
    rf"(?<![a-z])({_CONSENT}|delet|remov|revok|eras|purchas|wipe|purge|deactivat|unsubscrib|terminat"
    r"|(log|sign)[\s_-]?(out|off)|(close|cancel)\s(my\s|your\s)?(account|subscription|plan|order)|place\sorder)",
    re.IGNORECASE,
)
# These change only what is on show.
_HARMLESS = re.compile(r"remove[\s_-]?((all|the|this)[\s_-]?)?(filters?|sort(ing)?)(?![a-z])", re.IGNORECASE)


def needs_consent(name: str) -> bool:
    """Whether an action on a control of this name needs `confirmDangerous`."""
    return _NEEDS_CONSENT.search(_HARMLESS.sub(" ", name)) is not None


def unsafe_to_crawl(words: str) -> bool:
    """`words` are a control's name, test id and address. It is true of all that needs consent."""
    return _UNSAFE_TO_CRAWL.search(_HARMLESS.sub(" ", words)) is not None
