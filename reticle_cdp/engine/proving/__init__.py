"""From an action to its verdict, and to any later correction."""
