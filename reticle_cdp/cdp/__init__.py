"""One WebSocket to the browser, and the ways to find or start one."""
