"""Tests that run a benchmark. They are here because bench imports tests, and never the reverse."""

from tests.conftest import _own_folders, data

__all__ = ["_own_folders", "data"]
