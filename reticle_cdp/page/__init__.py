"""The injected JavaScript, and the bridge to it."""
