"""Recordings and the tables that describe them."""
