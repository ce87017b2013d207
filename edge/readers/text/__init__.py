"""Delimited text as people save it: its cells, its rows and its columns of numbers."""
