"""What all actions share: their base class, their registry, and how one is run."""
