"""Labelled stretches of recordings, to train and score on."""
