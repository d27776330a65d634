"""What counts as a secret."""

import re
from typing import Any

REDACTED = "[REDACTED]"
SECRET_WORDS = (
    r"passw|passphrase|pwd|secret|token|api.?key|private.?key|authorization|[cx]srf|code.?verifier"
    r"|x-(?:amz|goog)-(?:signature|credential)"
)
_SECRET_KEY = re.compile(SECRET_WORDS, re.IGNORECASE)


def is_secret_key(key: str) -> bool:
    return _SECRET_KEY.search(key) is not None


def mask_strings(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: mask_strings(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask_strings(item) for item in value]
    return REDACTED if isinstance(value, str) and value else value


def mask_under(key: str, value: Any) -> Any:
    """For a value that leaves apart from its key or path, where the exit's redaction could not tell it."""
    return mask_strings(value) if is_secret_key(key) else value
