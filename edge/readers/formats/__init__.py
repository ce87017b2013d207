"""A reader for each format. It returns None for a file that is not its own."""
