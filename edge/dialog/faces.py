"""The faces that an avatar is asked to show, and the voice that goes with each."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal
from xml.sax.saxutils import escape

FaceId = Literal[
    "neutral",
    "attentive",
    "calm",
    "happy_slight",
    "happy_strong",
    "sad",
    "angry_scared",
    "compassionate",
]


def _sides(*shapes: str) -> tuple[str, ...]:
    return tuple(shape + side for shape in shapes for side in ("Left", "Right"))


_EYE = ("Blink", "LookDown", "LookIn", "LookOut", "LookUp", "Squint", "Wide")

BLENDSHAPES = (
    *(f"eye{shape}{side}" for side in ("Left", "Right") for shape in _EYE),
    *("jawForward", *_sides("jaw"), "jawOpen", "mouthClose", "mouthFunnel", "mouthPucker"),
    *_sides("mouth", "mouthSmile", "mouthFrown", "mouthDimple", "mouthStretch"),
    *("mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper"),
    *_sides("mouthPress", "mouthLowerDown", "mouthUpperUp", "browDown"),
    *("browInnerUp", *_sides("browOuterUp")),
    *("cheekPuff", *_sides("cheekSquint", "noseSneer"), "tongueOut"),
)
"""The 52 ARKit shapes, in the order of a Live Link packet."""

VRM_PRESETS = ("happy", "angry", "sad", "relaxed", "surprised")


@dataclass(frozen=True, slots=True)
class Face:
    """Weights at full intensity. A shape named without its side means both."""

    shapes: dict[str, float] = field(default_factory=dict)
    vrm: dict[str, float] = field(default_factory=dict)
    head_tilt_deg: float = 0.0
    rate_percent: int = 100
    pitch_percent: int = 0
    volume_db: int = 0


FACES: dict[FaceId, Face] = {
    "neutral": Face(),
    "attentive": Face(
        {"browInnerUp": 0.12, "browOuterUp": 0.35, "eyeWide": 0.2}, {"relaxed": 0.15}
    ),
    # Low arousal may be contentment or gloom, so this face is soft without smiling.
    "calm": Face(
        {"eyeSquint": 0.2, "eyeBlink": 0.12},
        {"relaxed": 0.25},
        head_tilt_deg=2.0,
        rate_percent=95,
    ),
    "happy_slight": Face(
        {"mouthSmile": 0.45, "cheekSquint": 0.25},
        {"happy": 0.35},
        rate_percent=102,
        pitch_percent=4,
    ),
    "happy_strong": Face(
        {"mouthSmile": 0.85, "cheekSquint": 0.6, "eyeSquint": 0.3, "jawOpen": 0.12},
        {"happy": 0.9},
        rate_percent=110,
        pitch_percent=10,
        volume_db=2,
    ),
    "sad": Face(
        {
            "browInnerUp": 0.9,
            "browDown": 0.25,
            "eyeBlink": 0.18,
            "eyeLookDown": 0.3,
            "mouthFrown": 0.6,
            "mouthShrugLower": 0.25,
        },
        {"sad": 0.7},
        rate_percent=85,
        pitch_percent=-8,
        volume_db=-3,
    ),
    # Arousal and valence cannot tell anger from fear, so this is what the two have in common.
    "angry_scared": Face(
        {
            "browDown": 0.8,
            "browInnerUp": 0.28,
            "eyeWide": 0.65,
            "eyeSquint": 0.2,
            "mouthPress": 0.3,
            "mouthStretch": 0.45,
            "mouthLowerDown": 0.45,
            "mouthUpperUp": 0.2,
        },
        {"angry": 0.35, "sad": 0.2, "surprised": 0.25},
        rate_percent=108,
        pitch_percent=4,
        volume_db=1,
    ),
    # The mouth's corners stay level: lowered, concern reads as sadness.
    "compassionate": Face(
        {
            "browInnerUp": 0.55,
            "browDown": 0.18,
            "cheekSquint": 0.25,
            "mouthPress": 0.1,
            "mouthDimple": 0.4,
        },
        {"sad": 0.3, "relaxed": 0.2},
        head_tilt_deg=6.0,
        rate_percent=90,
        pitch_percent=-4,
        volume_db=-2,
    ),
}


@lru_cache(maxsize=256)
def blendshape_weights(face_id: FaceId, intensity: float) -> tuple[float, ...]:
    shapes = FACES[face_id].shapes
    return tuple(
        round(intensity * shapes.get(name.removesuffix("Left").removesuffix("Right"), 0.0), 3)
        for name in BLENDSHAPES
    )


def ssml(text: str, face_id: FaceId) -> str:
    face = FACES[face_id]
    return (
        f'<speak><prosody rate="{face.rate_percent}%" pitch="{face.pitch_percent:+d}%" '
        f'volume="{face.volume_db:+d}dB">{escape(text)}</prosody></speak>'
    )
