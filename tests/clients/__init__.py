"""The real agent clients against a scripted model. It is run by hand, as `python -m tests.clients`."""
