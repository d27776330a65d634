"""`hook stop`, which a client runs when its agent is about to end a turn. Like the short commands, it loads little."""

SUMMARY = "`hook stop`: send an agent back if it has not proved its edits. A client runs it; `init --hook` adds it."
