"""What a verdict rests on, and the words in which it is given."""
