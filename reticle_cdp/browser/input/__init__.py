"""What actions are built from: finding a usable element, and trusted mouse and keyboard input."""
