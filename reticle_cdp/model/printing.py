"""Text on its way to a terminal or a report."""


def printable(text: str) -> str:
    """One line that can steer neither a terminal nor an XML parser."""
    return "".join(character if character.isprintable() else " " for character in text)


def clip(text: str, limit: int = 160) -> str:
    """The mark also lets the redactor know a secret that was cut short."""
    return text if len(text) <= limit else text[:limit] + "…"
