"""The panel through which a person watches and steers."""
