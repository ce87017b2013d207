"""The pulse."""
