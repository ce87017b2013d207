"""Bytes from OpenBCI and Shimmer3 devices to timestamped samples in physical units."""
