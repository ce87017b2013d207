"""How much an utterance counts in the fusion. These are chosen, not fitted."""

from edge.common.axes import Axis

WORDS = "words"
WEIGHTS: dict[Axis, float] = {"arousal": 0.25, "valence": 3.0}
"""Against the whole body's 1. Words are the better guide to valence, and the worse to arousal."""
HALF_LIFE_S = 20.0
FORGOTTEN_AFTER_S = 60.0
