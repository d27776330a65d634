"""The MCP shim: stdio on one side, the daemon on the other."""
