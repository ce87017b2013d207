"""Measurements. Each module is run from the project's root: python -m bench.NAME."""
