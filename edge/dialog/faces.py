"""The faces that an avatar is asked to show, and the voice that goes with each."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, get_args
from xml.sax.saxutils import escape

from pydantic import Field, field_validator

from edge.common.toml_file import read_toml, suggest, validated
from edge.dialog.speech import Id, Lower, OneOrMore, Table
from edge.modalities.words.types import Emotion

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
"""Those that a policy chooses by arousal and valence."""


def _sides(*shapes: str) -> tuple[str, ...]:
    return tuple(shape + side for shape in shapes for side in ("Left", "Right"))


_SSML_NAMESPACE = "http://www.w3.org/2001/10/synthesis"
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

# jawLeft and mouthLeft are directions, and no side of a shape.
_PAIRED = {name[:-4] for name in BLENDSHAPES if name.endswith("Left")} - {"jaw", "mouth"}

VrmPreset = Literal["happy", "angry", "sad", "relaxed", "surprised"]
VRM_PRESETS: tuple[str, ...] = get_args(VrmPreset)
_Weight = Annotated[float, Field(ge=0, le=1)]


class Face(Table):
    """Weights at full intensity. A shape named without its side means both."""

    shapes: dict[str, _Weight] = Field(default_factory=dict)
    vrm: dict[Annotated[VrmPreset, Lower], _Weight] = Field(default_factory=dict)
    head_tilt_deg: Annotated[float, Field(ge=-45, le=45)] = 0.0
    rate_percent: Annotated[int, Field(ge=50, le=200)] = 100
    pitch_percent: Annotated[int, Field(ge=-50, le=50)] = 0
    volume_db: Annotated[int, Field(ge=-20, le=6)] = 0
    mirrors: Annotated[tuple[Annotated[Emotion, Lower], ...], OneOrMore] = ()
    """The emotions in a person's words for which the mirror policy shows it."""

    @field_validator("shapes")
    @classmethod
    def _are_arkits(cls, shapes: dict[str, float]) -> dict[str, float]:
        known = [*sorted(_PAIRED), *BLENDSHAPES]
        if unknown := [name for name in shapes if name not in known]:
            nearest = suggest(unknown[0][:64], known).removesuffix(".")
            raise ValueError(f"{unknown[0]:.64} is no ARKit shape. {nearest}")
        return shapes

    @cached_property
    def _weights(self) -> list[float]:
        both = (name.removesuffix("Left").removesuffix("Right") for name in BLENDSHAPES)
        pairs = zip(BLENDSHAPES, both, strict=True)
        return [self.shapes.get(name, self.shapes.get(pair, 0.0)) for name, pair in pairs]

    def blendshapes(self, intensity: float) -> list[float]:
        return [round(intensity * weight, 3) for weight in self._weights]


Faces = Mapping[str, Face]


class FaceFile(Table):
    version: Literal[1] = 1
    faces: dict[Id, Face]


def read_faces(path: Path) -> Faces:
    return validated(FaceFile, read_toml(path, "file of faces"), f"The file of faces {path}").faces


FACES = read_faces(Path(__file__).with_suffix(".toml"))
"""The shipped ones."""


def mirror_of(faces: Faces, emotion: Emotion | None) -> str | None:
    """The last that is listed, so that a user's own comes before a shipped one."""
    return next((name for name in reversed([*faces]) if emotion in faces[name].mirrors), None)


def ssml(text: str, face: Face, language: str) -> str:
    """Version 1.1, since 1.0 has no decibels. With no language, the root is left bare."""
    root = f' version="1.1" xmlns="{_SSML_NAMESPACE}" xml:lang="{language}"' if language else ""
    return (
        f'<speak{root}><prosody rate="{face.rate_percent}%" pitch="{face.pitch_percent:+d}%" '
        f'volume="{face.volume_db:+d}dB">{escape(text)}</prosody></speak>'
    )
