"""What the network is given and what it gives. Its training and the reader share this."""

from collections.abc import Sequence
from typing import get_args

from edge.modalities.words.types import Emotion, Fact, Finding, Move, Need, Risk, Situation

FLAGS: tuple[str, ...] = (
    *("felt", "high", "aroused", "trouble", "private", "foreign"),
    *(*get_args(Move), *get_args(Fact), *get_args(Finding)),
    "unfinished",
)
"""Each has a probability of its own. `high` is that of high valence, given that any is felt,
and `trouble` that of a trouble, given that the valence is not low. `unfinished` is that the words
break off in mid-sentence, and is known only for words with no mark at their end."""
CHOICES: dict[str, tuple[str, ...]] = {
    "emotion": get_args(Emotion),
    "need": get_args(Need),
    "situation": ("no_situation", *get_args(Situation)),
    "risk": ("no_risk", *get_args(Risk)),
}
"""The probabilities within each add up to one."""
LABELS = (*FLAGS, *(label for labels in CHOICES.values() for label in labels))
CAUSE, WHO, WEIGHT = range(3)
"""The columns of a token: in the cause, in a mention of someone, and its share of the feeling."""
VECTOR_WIDTH = 64
"""Of a turn and of a reply, whose cosine says how well the one follows the other."""

PADDING, TURN, EARLIER, ASKED, REPLY = range(5)
"""The role of a token."""
MOST_TURN_TOKENS, MOST_EARLIER_TOKENS, MOST_ASKED_TOKENS = 112, 40, 16
_ENDING_WORDS = 16
_CLS, _SEP = 101, 102


def ending(text: str) -> str:
    """What `unfinished` is read from. A recogniser puts a full stop after almost anything."""
    return " ".join(text.split()[-_ENDING_WORDS:]).rstrip(".,;:!?-\"' \N{HORIZONTAL ELLIPSIS}")


def framed(
    turn: Sequence[int], earlier: Sequence[int] = (), asked: Sequence[int] = (), role: int = TURN
) -> tuple[list[int], list[int]]:
    """IDs and roles. The turn's tokens begin at 1, and the earlier ones two after their end."""
    ids = [_CLS, *turn, _SEP]
    roles = [role] * len(ids)
    for part, its_role in ((earlier, EARLIER), (asked, ASKED)):
        if part:
            ids += [*part, _SEP]
            roles += [its_role] * (len(part) + 1)
    return ids, roles
