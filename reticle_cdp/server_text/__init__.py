"""Pure: what a server prints or replies, read as entries, stack frames and one-line gists."""
