"""Pure: CDP events in, records out; the ring buffers; redaction."""
