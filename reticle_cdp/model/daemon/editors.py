"""The agent clients that `init` knows, and where each keeps a project's settings."""

from enum import StrEnum
from typing import NamedTuple


class Editor(StrEnum):
    CLAUDE_CODE = "Claude Code"
    CURSOR = "Cursor"
    VS_CODE = "VS Code"
    CODEX = "Codex"
    GEMINI = "Gemini CLI"
    OPENCODE = "OpenCode"


class Host(NamedTuple):
    name: Editor
    files: tuple[str, ...]
    """Where it may list its MCP servers. If none of them exists, the first is made."""
    section: str
    signs: tuple[str, ...]
    """What shows that a project uses it, besides those files."""


HOSTS = {
    "claude": Host(Editor.CLAUDE_CODE, (".mcp.json",), "mcpServers", (".claude", "CLAUDE.md")),
    "cursor": Host(Editor.CURSOR, (".cursor/mcp.json",), "mcpServers", (".cursor", ".cursorrules")),
    "vscode": Host(Editor.VS_CODE, (".vscode/mcp.json",), "servers", (".vscode",)),
    "codex": Host(Editor.CODEX, (".codex/config.toml",), "mcp_servers", (".codex",)),
    "gemini": Host(Editor.GEMINI, (".gemini/settings.json",), "mcpServers", (".gemini", "GEMINI.md")),
    "opencode": Host(Editor.OPENCODE, ("opencode.json", "opencode.jsonc"), "mcp", (".opencode",)),
}
"""By the name that `--client` takes."""


def names_us(settings: str) -> bool:
    """Whether some settings run our command or our module."""
    return "reticle-cdp" in settings.replace("_", "-")
