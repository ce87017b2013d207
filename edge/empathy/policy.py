"""Which face meets which feeling."""

from typing import Literal

from edge.affect.types import Feeling
from edge.empathy.faces import FaceId

Policy = Literal["compassionate", "mirror", "neutral"]


def choose_face(policy: Policy, feeling: Feeling, *, answering: bool) -> FaceId:
    if policy == "neutral" or feeling.is_unknown:
        return "neutral"
    if feeling.valence is None:
        return "attentive" if feeling.arousal == "high" else "calm"
    if feeling.valence == "high":
        return "happy_strong" if feeling.arousal == "high" else "happy_slight"
    if policy == "compassionate" or answering:
        return "compassionate"
    return "angry_scared" if feeling.arousal == "high" else "sad"
