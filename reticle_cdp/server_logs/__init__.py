"""The app's own server: running its command with the output logged, and following its logs."""
