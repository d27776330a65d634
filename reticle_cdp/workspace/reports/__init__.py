"""A run as people and CI systems read it. Whatever a page or a user wrote stays text in each."""
