"""The environment variables that tell a client where its daemon is."""

import os

from .headers import DEFAULT_PORT


def whole_number(variable: str, default: int, most: int) -> int:
    text = os.environ.get(variable, "").strip()
    if not text:
        return default
    if not (text.isdecimal() and 1 <= int(text) <= most):
        raise _refusal(f"{variable} is {text!r}.", f"Set it to a whole number from 1 to {most}, or unset it.")
    return int(text)


def chosen_port(given: int | None) -> int:
    return given or whole_number("RETICLE_PORT", DEFAULT_PORT, 65535)


def chosen_token(given: str | None) -> str | None:
    token = (given or os.environ.get("RETICLE_TOKEN") or os.environ.get("RETICLE_VERIFY_TOKEN") or "").strip()
    if not (token.isascii() and token.isprintable()):
        raise _refusal("The token cannot travel in an HTTP header.", "Use only printable ASCII characters in it.")
    return token or None


def _refusal(error: str, recovery: str) -> Exception:
    from ..errors import bad_arguments  # Late, since the short commands load this module.

    return bad_arguments(error, recovery)
