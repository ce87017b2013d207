"""The engine's estimates, put into the wire types."""

from importlib.metadata import version

from edge.affect.bundle import Bundle
from edge.affect.fuser import Fuser
from edge.config.settings import Config
from edge.dialog import faces
from edge.dialog.repertoire import Repertoire, language_warning
from edge.engine.compose_dialog import mood
from edge.engine.opinions import Opinions
from edge.engine.sensing import Hop
from edge.modalities.table import MODALITIES
from edge.modalities.voice.modality import VOICE
from edge.modalities.words.modality import WORDS
from edge.wire import messages
from edge.wire.messages import axis_value, share
from firmware_bridge.stream import Signal

_VERSION = version("affectd")


def model(bundle: Bundle) -> messages.BundleInfo:
    return {"id": bundle.id, "synthetic": bundle.synthetic}


def info(config: Config, bundle: Bundle, repertoire: Repertoire) -> messages.Info:
    script = repertoire.script
    labels = {name: its.label for name, its in config.devices.items()}
    return {
        "version": _VERSION,
        "model": model(bundle),
        "profile": config.profile,
        "window_s": config.window.length_s,
        "hop_s": config.window.hop_s,
        "devices": {
            name: {"board": its.board, "channels": list(its.channels)} if its.board else None
            for name, its in config.devices.items()
        },
        "labels": labels | {name: its.label for name, its in MODALITIES.items()},
        "blendshapes": list(faces.BLENDSHAPES),
        "topics": [topic.id for topic in script.topics],
        "faces": list(repertoire.faces),
        "dialog": {
            "mode": config.dialog.mode or script.mode,
            "language": script.language,
            "warning": language_warning(repertoire, config.empathy.safe_responses),
        },
    }


def affect(
    hop: Hop,
    opinions: Opinions,
    fuser: Fuser,
    words: messages.WordsModality,
    voice: messages.VoiceModality,
    bundle: Bundle,
) -> messages.Affect:
    return {
        "end_s": hop.end_s,
        "arousal": axis_value(fuser.verdicts["arousal"]),
        "valence": axis_value(fuser.verdicts["valence"]),
        "state": fuser.feeling.state,
        "baseline": hop.baseline,
        "body": body(fuser),
        "modalities": {
            **{s: _modality(s, hop, opinions) for s in hop.readings},
            WORDS: words,
            VOICE: voice,
        },
        "mood": mood(hop.time_s, fuser),
        "model": model(bundle),
        "learnt": opinions.learnt,
        "compute_ms": None,
    }


def body(fuser: Fuser) -> messages.BodyEstimate:
    return {
        "arousal": axis_value(fuser.body["arousal"]),
        "valence": axis_value(fuser.body["valence"]),
    }


def _modality(signal: Signal, hop: Hop, opinions: Opinions) -> messages.Modality:
    fault = hop.readings[signal].fault
    modality: messages.Modality = {
        "usable": fault is None,
        "reason": fault,
        "arousal": share(opinions.p_high(signal, "arousal")),
        "valence": share(opinions.p_high(signal, "valence")),
        "out_of_range": signal in opinions.out_of_range,
    }
    if modality["usable"] and modality["arousal"] is None and modality["valence"] is None:
        modality["reason"] = "no_model" if signal in hop.inputs else "baseline"
    return modality
