"""The MCP hosts whose project settings `init` edits."""

from enum import StrEnum
from typing import NamedTuple


class Editor(StrEnum):
    CLAUDE_CODE = "Claude Code"
    CURSOR = "Cursor"
    VS_CODE = "VS Code"


class Host(NamedTuple):
    name: Editor
    file: str
    section: str
    signs: tuple[str, ...]


HOSTS = (
    Host(Editor.CLAUDE_CODE, ".mcp.json", "mcpServers", (".mcp.json", ".claude", "CLAUDE.md")),
    Host(Editor.CURSOR, ".cursor/mcp.json", "mcpServers", (".cursor", ".cursorrules")),
    Host(Editor.VS_CODE, ".vscode/mcp.json", "servers", (".vscode",)),
)


def names_us(settings: str) -> bool:
    """Whether some settings run our command or our module."""
    return "reticle-cdp" in settings.replace("_", "-")
