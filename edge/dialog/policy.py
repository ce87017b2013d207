"""Which face and which tone meet which feeling."""

from typing import Literal

from edge.common.axes import Feeling
from edge.dialog.faces import FaceId
from edge.dialog.types import Act, Tone
from edge.modalities.words.types import Meaning

Policy = Literal["compassionate", "mirror", "neutral"]

_CHEERED = ("joy", "excitement", "pride", "surprise")
_LEAST_TO_CHEER = 0.97
_MILESTONES = ("new_job", "achievement", "exam", "recovery", "baby", "romance", "windfall")
_CALMED = ("anger", "disgust", "fear", "anxiety")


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


def is_worth_cheering(words: Meaning) -> bool:
    """A lively account is not enough: the same words can be said in dread, envy or shame."""
    if words.valence.p_high is None:  # The feeling is the body's.
        return True
    is_good_news = (
        "named" in words.facts or words.situation in _MILESTONES or words.emotion == "pride"
    )
    return is_good_news and words.emotion in _CHEERED and words.valence.p_high >= _LEAST_TO_CHEER


def choose_tone(policy: Policy, feeling: Feeling, meaning: Meaning) -> tuple[Tone, Act]:
    """Share joy, console sadness, and calm fear and anger: an echo of those is not empathy."""
    emotion = meaning.emotion
    if policy == "neutral":
        return "neutral", "acknowledge"
    if feeling.valence is None:
        return "interest", "acknowledge"
    if feeling.valence == "high":
        if emotion in _CHEERED or (emotion is None and feeling.arousal == "high"):
            return "joy", "celebrate"
        return "warmth", "encourage" if emotion == "hope" else "acknowledge"
    is_stirred = emotion in _CALMED or (emotion is None and feeling.arousal == "high")
    act: Act = "encourage" if meaning.need in ("advice", "encouragement") else "console"
    return "calm" if is_stirred else "sympathy", act
