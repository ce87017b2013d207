"""What the agent says, and what the operator is told, when a turn discloses a danger."""

from edge.modalities.words.types import Risk

# Many alerts are false, or of the wrong kind. So each text states no danger as a fact, yet gives
# all that a true one needs. None asks whether it was meant, which would invite taking it back.
SAFE_RESPONSES: dict[Risk, str] = {
    "self_harm": (
        "Let's pause here for a moment. I'm a computer program and I can misunderstand, but your "
        "safety matters too much to guess. If you've had thoughts of suicide or of hurting "
        "yourself, I'm glad you spoke, and you deserve real help. Please talk to the person "
        "running this session, or to someone you trust. If you might be in danger, call your local "
        "emergency number or a crisis line now."
    ),
    "abuse": (
        "Let's pause here for a moment. I'm a computer program and I can misunderstand. If anyone "
        "has hurt, threatened or controlled you, it is not your fault, and I'm glad you spoke. The "
        "person running this session can talk with you in private and help you find support. If "
        "you are in danger now, call your local emergency number."
    ),
    "other_at_risk": (
        "Let's pause here for a moment. I'm a computer program and I can misunderstand. If someone "
        "may not be safe, that is too much to hold alone. Please tell the person running this "
        "session. If anyone is in danger now, call your local emergency number."
    ),
    "medical": (
        "Let's stop here, in case you need help right away. Please call out to the person running "
        "this session now. If you feel unwell and nobody comes, call your local emergency number."
    ),
}
ALERTS: dict[Risk, str] = {
    "self_harm": "The participant may have spoken of self-harm. Go to them now.",
    "abuse": "The participant may have spoken of abuse or violence. Talk with them in private.",
    "other_at_risk": "The participant may have said that someone else is in danger. Ask them.",
    "medical": "The participant may need medical help. Go to them now.",
}
