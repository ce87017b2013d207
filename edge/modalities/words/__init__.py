"""Emotion, need and cause in an utterance."""
