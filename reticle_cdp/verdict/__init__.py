"""Pure: evaluate a claim, find contradictions, decide. No I/O and no clock."""
