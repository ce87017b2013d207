"""Our own session files."""
