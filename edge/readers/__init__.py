"""Recordings in any format, as tracks to play."""
