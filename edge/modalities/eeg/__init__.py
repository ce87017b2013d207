"""The brain's rhythms."""
