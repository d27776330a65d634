"""Generated programs: chains of browser APIs that end in a write. The project's tests use this too."""
