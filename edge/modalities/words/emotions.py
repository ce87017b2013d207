"""Where each emotion lies on the two axes, and what it usually calls for. Model-labelled."""

from typing import NamedTuple, get_args

import numpy as np

from edge.modalities.words.types import Emotion, Need


class Traits(NamedTuple):
    sign: int
    """Of its valence; 0 where it may be either."""
    p_aroused: float
    denied: Emotion | None
    """What is felt by someone who says that they do not feel it."""
    needs: tuple[Need, ...]
    """The usual one first."""


TRAITS: dict[Emotion, Traits] = {
    "joy": Traits(1, 0.74, "sadness", ("sharing", "recognition")),
    "excitement": Traits(1, 0.93, "disappointment", ("sharing", "encouragement")),
    "pride": Traits(1, 0.78, "disappointment", ("recognition", "sharing")),
    "gratitude": Traits(1, 0.25, "disappointment", ("sharing",)),
    "affection": Traits(1, 0.32, "disappointment", ("sharing",)),
    "contentment": Traits(1, 0.12, "sadness", ("sharing", "rest")),
    "relief": Traits(1, 0.22, "anxiety", ("sharing", "rest")),
    "hope": Traits(1, 0.36, "anxiety", ("encouragement", "advice", "reassurance")),
    "nostalgia": Traits(0, 0.22, None, ("sharing", "company")),
    "surprise": Traits(0, 0.85, None, ("sharing",)),
    "sadness": Traits(-1, 0.2, "relief", ("comfort", "company")),
    "loneliness": Traits(-1, 0.12, "relief", ("company", "comfort")),
    "disappointment": Traits(-1, 0.3, "relief", ("encouragement", "comfort", "recognition")),
    "guilt": Traits(-1, 0.3, None, ("forgiveness", "advice")),
    "embarrassment": Traits(-1, 0.68, None, ("reassurance", "forgiveness")),
    "weariness": Traits(-1, 0.08, "contentment", ("rest", "encouragement")),
    "anger": Traits(-1, 0.92, "contentment", ("fairness", "recognition")),
    "disgust": Traits(-1, 0.78, None, ("comfort", "fairness")),
    "fear": Traits(-1, 0.94, "relief", ("reassurance", "company", "advice")),
    "anxiety": Traits(-1, 0.86, "relief", ("reassurance", "advice", "encouragement")),
}
EMOTIONS: tuple[Emotion, ...] = get_args(Emotion)
SIGNS = np.array([TRAITS[emotion].sign for emotion in EMOTIONS])
P_AROUSED = np.array([TRAITS[emotion].p_aroused for emotion in EMOTIONS])
