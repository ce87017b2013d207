"""The engine's results, put into the wire types."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import cast

from edge.affect.bundle import Bundle
from edge.affect.estimator import Estimate
from edge.config.settings import Config
from edge.dialog import faces
from edge.dialog.listening import Listening
from edge.dialog.pose import Pose
from edge.dialog.script import Script
from edge.dsp.reading import Reading
from edge.wire import messages
from edge.wire.messages import axis_value, share
from firmware_bridge.stream import Signal

_VERSION = version("affectd")
_TRANSITION_S = 0.5


def model(bundle: Bundle) -> messages.Model:
    return {"id": bundle.id, "synthetic": bundle.synthetic}


def info(config: Config, bundle: Bundle, script: Script) -> messages.Info:
    eeg = config.eeg
    sites = (eeg.channels or ()) if eeg.board == "brainflow" else eeg.sites
    return {
        "version": _VERSION,
        "model": model(bundle),
        "profile": config.profile,
        "window_s": config.window.length_s,
        "hop_s": config.window.hop_s,
        "devices": {
            "eeg": {"board": eeg.board, "channels": list(sites)} if eeg.is_present else None,
            "shimmer": {"board": "shimmer3", "channels": ["ppg", "eda"]}
            if config.shimmer.port
            else None,
        },
        "blendshapes": list(faces.BLENDSHAPES),
        "topics": [topic.id for topic in script.topics],
    }


def affect(
    end_s: float,
    readings: Mapping[Signal, Reading],
    estimate: Estimate,
    listening: Listening,
    words: messages.WordsModality,
    mood: messages.Mood,
    bundle: Bundle,
) -> messages.Affect:
    return {
        "end_s": end_s,
        "arousal": axis_value(listening.verdicts["arousal"]),
        "valence": axis_value(listening.verdicts["valence"]),
        "state": listening.feeling.state,
        "baseline": estimate.baseline,
        "body": body(estimate),
        "modalities": {
            "eeg": _modality("eeg", readings["eeg"], estimate),
            "ppg": _modality("ppg", readings["ppg"], estimate),
            "eda": _modality("eda", readings["eda"], estimate),
            "words": words,
        },
        "mood": mood,
        "model": model(bundle),
        "compute_ms": None,
    }


def body(estimate: Estimate) -> messages.BodyEstimate:
    return {
        "arousal": axis_value(estimate.verdicts["arousal"]),
        "valence": axis_value(estimate.verdicts["valence"]),
    }


def _modality(signal: Signal, reading: Reading, estimate: Estimate) -> messages.Modality:
    modality: messages.Modality = {
        "usable": reading.fault is None,
        "reason": reading.fault,
        "arousal": share(estimate.opinions["arousal"].get(signal)),
        "valence": share(estimate.opinions["valence"].get(signal)),
        "out_of_range": signal in estimate.out_of_range,
    }
    if modality["usable"] and modality["arousal"] is None and modality["valence"] is None:
        modality["reason"] = "no_model" if signal in estimate.inputs else "baseline"
    return modality


def expression(pose: Pose, valid_for_s: float, bundle: Bundle) -> messages.Expression:
    face = faces.FACES[pose.face]
    vrm = {name: round(face.vrm.get(name, 0.0) * pose.intensity, 3) for name in faces.VRM_PRESETS}
    return {
        "id": pose.face,
        "intensity": pose.intensity,
        "blendshapes": list(faces.blendshape_weights(pose.face, pose.intensity)),
        "head_tilt_deg": round(face.head_tilt_deg * pose.intensity, 1),
        "vrm": cast(messages.Vrm, vrm),
        "transition_s": _TRANSITION_S,
        "valid_for_s": valid_for_s,
        "answering": pose.answering,
        "overridden": pose.overridden,
        "model": model(bundle),
    }
