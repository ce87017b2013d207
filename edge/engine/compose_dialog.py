"""The conversation's results, put into the wire types."""

from typing import cast

from edge.affect.fuser import Fuser
from edge.dialog import faces
from edge.dialog.policy import Policy
from edge.dialog.pose import Pose
from edge.dialog.safety import ALERTS
from edge.dialog.types import Answer, Hold
from edge.modalities.words.types import Meaning, Risk
from edge.wire import messages
from edge.wire.messages import axis_value, share

_TRANSITION_S = 0.5


def words(meaning: Meaning) -> messages.Words:
    return {
        "emotion": meaning.emotion,
        "arousal": axis_value(meaning.arousal),
        "valence": axis_value(meaning.valence),
        "need": meaning.need,
        "situation": meaning.situation,
        "cause": meaning.cause,
        "concepts": list(meaning.concepts),
        "steps": list(meaning.steps),
    }


def mood(now_s: float, fuser: Fuser) -> messages.Mood:
    return {
        "arousal": share(fuser.mood_at(now_s, "arousal")),
        "valence": share(fuser.mood_at(now_s, "valence")),
    }


def modality(now_s: float, fuser: Fuser, last: Meaning | None) -> messages.WordsModality:
    """`last` is None under a profile that leaves words out."""
    said = fuser.words_at(now_s)
    opinions = {axis: evidence.alone(now_s) for axis, evidence in said.items()}
    ages_s = (round(max(0.0, now_s - evidence.time_s), 3) for evidence in said.values())
    found: messages.WordsModality = {
        "usable": bool(opinions),
        "reason": None,
        "arousal": share(opinions.get("arousal")),
        "valence": share(opinions.get("valence")),
        "age_s": next(ages_s, None),
        "disagreement": fuser.conflict if opinions else None,
        "out_of_range": False,
    }
    if last is None:
        found["reason"] = "unused"
    elif not opinions:
        if last.valence.doubt in ("no_text", "not_english"):
            found["reason"] = "no_text" if last.valence.doubt == "no_text" else "not_english"
        else:
            has_faded = fuser.words and not last.feeling.is_unknown
            found["reason"] = "faded" if has_faded else "uncertain"
    return found


def why(answer: Answer, policy: Policy, mood: messages.Mood, fallback: str | None) -> messages.Why:
    felt = answer.felt
    return {
        "basis": felt.basis,
        "arousal": felt.feeling.arousal,
        "valence": felt.feeling.valence,
        "agreeing": felt.agreeing,
        "estimates": felt.estimates,
        "policy": policy,
        "words": words(answer.meaning),
        "mood": mood,
        "disagreement": felt.conflict,
        "fallback": fallback,
    }


def response(
    answer: Answer, face: faces.Face, why: messages.Why, model: messages.BundleInfo, language: str
) -> messages.Response:
    place = answer.place
    return {
        "id": answer.parts[0].id,
        "text": answer.text,
        "ssml": faces.ssml(answer.text, face, language),
        "parts": [{"id": part.id, "text": part.text} for part in answer.parts],
        "kind": answer.kind,
        "source": answer.parts[0].source,
        "act": answer.act,
        "emotion": answer.tone,
        "state": answer.felt.feeling.state,
        "expression": answer.face,
        "turn_id": answer.turn_id,
        "dialog": {
            "intent": answer.intent,
            "topic": place.topic,
            "question": place.question,
            "stage": place.stage,
        },
        "why": why,
        "model": model,
    }


def turn(
    session_id: str, text: str | None, answer: Answer, why: messages.Why, held: Hold | None
) -> messages.Turn:
    if held == "alert":  # A manager may pass all that it hears to a server.
        text, why = None, why | {"words": why["words"] | {"cause": None, "concepts": []}}
    return {
        "session_id": session_id,
        "turn_id": answer.turn_id,
        "text": text,
        "intent": answer.intent,
        "state": answer.felt.feeling.state,
        "why": why,
        "held": held,
    }


def alert(risk: Risk, session_id: str, turn_id: int, pseudonym: str | None) -> messages.Alert:
    return {
        "id": f"{session_id}-{turn_id}" + ("" if risk == "self_harm" else f"-{risk}"),
        "kind": risk,
        "turn_id": turn_id,
        "pseudonym": pseudonym,
        "message": ALERTS[risk],
    }


def expression(
    pose: Pose, face: faces.Face, valid_for_s: float, model: messages.BundleInfo
) -> messages.Expression:
    vrm = dict.fromkeys(faces.VRM_PRESETS, 0.0)
    vrm |= {name: round(weight * pose.intensity, 3) for name, weight in face.vrm.items()}
    return {
        "id": pose.face,
        "intensity": pose.intensity,
        "blendshapes": face.blendshapes(pose.intensity),
        "head_tilt_deg": round(face.head_tilt_deg * pose.intensity, 1),
        "vrm": cast(messages.Vrm, vrm),
        "transition_s": _TRANSITION_S,
        "valid_for_s": valid_for_s,
        "answering": pose.answering,
        "overridden": pose.overridden,
        "model": model,
    }
