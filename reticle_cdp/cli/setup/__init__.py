"""What `init` writes for each client, and how it edits their files without damage."""
