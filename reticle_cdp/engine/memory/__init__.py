"""What the calls of a run add up to. It is gathered from the dispatch's records, and lasts as long as the daemon."""
