"""Checks of the set-up, and signal quality while the sensors are fitted."""
