"""Pure: find contradictions, and decide the verdict. No I/O and no clock."""
