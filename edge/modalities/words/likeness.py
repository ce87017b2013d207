"""Whether a turn means what a few example phrases mean."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from edge.modalities.words.encoder import Encoder, Floats
from edge.modalities.words.types import Context

Meanings = Mapping[str, Sequence[str]]
"""The example phrases of each, by its name."""

_ORDINARY = Path(__file__).with_name("ordinary.txt")
"""Model-written answers on all sorts of subjects."""
# A cosine says little by itself, and changes with the weights. So a meaning must be nearer than
# the ordinary answers are, bar the two nearest, which may happen to be on its very subject.
_RIVAL_RANK = 3
_MARGIN = 0.05


class Likeness:
    def __init__(self, encoder: Encoder, meanings: Meanings) -> None:
        self._encoder, self._names = encoder, list(meanings)
        self._ordinary = self._vectors(_ORDINARY.read_text().splitlines())
        centres = np.array([self._vectors(examples).mean(0) for examples in meanings.values()])
        self._centres = centres / np.linalg.norm(centres, axis=1, keepdims=True)

    def matches(self, text: str) -> tuple[str, ...]:
        """The nearest first."""
        windows = self._vectors([text]).T
        rivals = np.sort(self._ordinary @ windows, axis=0)[-_RIVAL_RANK]
        margins = (self._centres @ windows - rivals).max(1)
        return tuple(self._names[at] for at in np.argsort(-margins) if margins[at] > _MARGIN)

    def _vectors(self, texts: Sequence[str]) -> Floats:
        """Without the conversation, which the examples do not have either."""
        windows = (its for text in texts for its in self._encoder.turn(text, Context()))
        return np.array([window.vector for window in windows])
