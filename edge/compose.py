"""The engine's results, put into the wire types."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import cast

from edge import messages
from edge.affect.bundle import Bundle
from edge.affect.estimator import Estimate
from edge.affect.types import Verdict
from edge.config import Config
from edge.empathy import faces
from edge.empathy.conversation import Answer, Pose
from edge.empathy.policy import Policy
from edge.signals.reading import Reading
from firmware_bridge.samples import Signal

_VERSION = version("affectd")
_TRANSITION_S = 0.5


def model(bundle: Bundle) -> messages.Model:
    return {"id": bundle.id, "synthetic": bundle.synthetic}


def info(config: Config, bundle: Bundle) -> messages.Info:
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
    }


def affect(
    end_s: float, readings: Mapping[Signal, Reading], estimate: Estimate, bundle: Bundle
) -> messages.Affect:
    return {
        "end_s": end_s,
        "arousal": _axis(estimate.verdicts["arousal"]),
        "valence": _axis(estimate.verdicts["valence"]),
        "state": estimate.feeling.state,
        "baseline": estimate.baseline,
        "modalities": {
            "eeg": _modality("eeg", readings["eeg"], estimate),
            "ppg": _modality("ppg", readings["ppg"], estimate),
            "eda": _modality("eda", readings["eda"], estimate),
        },
        "model": model(bundle),
        "compute_ms": None,
    }


def _rounded(p_high: float | None) -> float | None:
    return None if p_high is None else round(p_high, 4)


def _axis(verdict: Verdict) -> messages.AxisValue:
    return {
        "known": verdict.level is not None,
        "level": verdict.level,
        "p_high": _rounded(verdict.p_high),
        "reason": verdict.doubt,
    }


def _modality(signal: Signal, reading: Reading, estimate: Estimate) -> messages.Modality:
    modality: messages.Modality = {
        "usable": reading.fault is None,
        "reason": reading.fault,
        "arousal": _rounded(estimate.opinions["arousal"].get(signal)),
        "valence": _rounded(estimate.opinions["valence"].get(signal)),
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


def response(answer: Answer, policy: Policy, bundle: Bundle) -> messages.Response:
    return {
        "id": answer.line.id,
        "text": answer.line.text,
        "ssml": faces.ssml(answer.line.text, answer.face),
        "state": answer.feeling.state,
        "expression": answer.face,
        "turn_id": answer.turn_id,
        "why": {
            "basis": answer.basis,
            "arousal": answer.feeling.arousal,
            "valence": answer.feeling.valence,
            "agreeing": answer.agreeing,
            "estimates": answer.estimates,
            "group": answer.line.group,
            "policy": policy,
        },
        "model": model(bundle),
    }
