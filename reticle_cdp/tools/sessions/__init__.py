"""Tools about sessions, and the person who watches them."""
