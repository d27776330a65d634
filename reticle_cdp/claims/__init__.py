"""Pure: what predicates are built from. Base classes, outcomes, and matching values, records and requests."""
