"""The daemon's address, its headers and the routes for our own use. The short commands load this, so it is light."""

HOST = "127.0.0.1"
DEFAULT_PORT = 7331
SERVER_NAME = "reticle-cdp"
TOKEN_HEADER = "x-reticle-token"
CLIENT_HEADER = "x-reticle-client"
PROJECT_HEADER = "x-reticle-project"
NEAREST_PROJECT_HEADER = "x-reticle-nearest-project"
"""The caller's project, unless the daemon was run by hand: whoever did that chose its project."""
IMAGES_HEADER = "x-reticle-images"
MCP_HEADER = "x-reticle-mcp"
MAX_BODY = 1024 * 1024

HOLD_ROUTE = "/internal/hold"
"""A shim keeps this request open while it lives, so each side learns at once when the other dies."""
STOP_ROUTE = "/internal/stop"
COMMAND_ROUTE = "/internal/command"
"""Calls a tool for a short command, and answers with what to print and the exit status."""
