"""How long a silence must last to end a turn, going by the words before it."""

import re

import numpy as np

from edge.modalities.words.encoder import Encoder

THINKING_S = 2.0
"""Added to the usual pause in the middle of a sentence."""
# The more surely a sentence is unfinished, the less is lost by waiting for its end.
_P_UNFINISHED, _FOR_THE_REST_S = (0.3, 0.8), (0, THINKING_S)
# These are whole as grammar, or stand anywhere, and the reader's turns have few of them.
_ASKS_FOR_TIME = re.compile(
    r"\b(u+m+|u+h+|erm?|h?mm|let me (think|see)|i mean|you know|hold on|hang on|^well)$"
)
# Someone who is telling a story pauses longer than someone who answers.
_TALKED_S, _STORY_S = (10, 20, 60), (0, 0.4, 1.2)
# So does someone who has already paused for long, and gone on.
_BEYOND_THEIR_LONGEST, _MOST_LEARNT_S = 1.6, 0.55
GOES_ON_WITHIN_S = 1.5
"""Speech that begins this soon after a turn shows that the turn was ended too early."""


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)*", text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def for_the_rest_s(text: str, encoder: Encoder) -> float:
    """A question mark reflects the intonation. The recogniser's full stop says next to nothing."""
    if not (words := words_of(text)) or text.rstrip("\"' ").endswith("?"):
        return 0.0
    if _ASKS_FOR_TIME.search(" ".join(words)):
        return THINKING_S
    return float(np.interp(encoder.p_unfinished(text), _P_UNFINISHED, _FOR_THE_REST_S))


def ending_pause_s(usual_s: float, rest_s: float, talked_s: float, longest_pause_s: float) -> float:
    learnt_s = min(_BEYOND_THEIR_LONGEST * longest_pause_s - usual_s, _MOST_LEARNT_S)
    story_s = float(np.interp(talked_s, _TALKED_S, _STORY_S))
    return usual_s + max(learnt_s, story_s, rest_s)
