"""What this machine has, and how the course installs and runs things on it."""
