"""Skin conductance."""
