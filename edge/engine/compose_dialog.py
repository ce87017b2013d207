"""The conversation's results, put into the wire types."""

import math
from collections.abc import Mapping

from edge.affect.spoken import Spoken
from edge.common.axes import Axis
from edge.dialog import faces
from edge.dialog.policy import Policy
from edge.dialog.types import Answer
from edge.modalities.words.types import Meaning
from edge.wire import messages
from edge.wire.messages import axis_value, share


def words(meaning: Meaning) -> messages.Words:
    return {
        "emotion": meaning.emotion,
        "arousal": axis_value(meaning.arousal),
        "valence": axis_value(meaning.valence),
        "need": meaning.need,
        "cause": meaning.cause,
        "concepts": list(meaning.concepts),
        "steps": list(meaning.steps),
    }


def mood(p_high: Mapping[Axis, float | None]) -> messages.Mood:
    return {"arousal": share(p_high["arousal"]), "valence": share(p_high["valence"])}


def modality(now_s: float, spoken: Spoken, last: Meaning | None) -> messages.WordsModality:
    """`last` is None under a profile that leaves words out."""
    opinions = spoken.opinions(now_s)
    found: messages.WordsModality = {
        "usable": bool(opinions),
        "reason": None,
        "arousal": share(opinions.get("arousal")),
        "valence": share(opinions.get("valence")),
        "age_s": round(max(0.0, now_s - spoken.heard_s), 3) if opinions else None,
        "disagreement": spoken.conflict if opinions else None,
        "out_of_range": False,
    }
    if last is None:
        found["reason"] = "unused"
    elif not opinions:
        if last.valence.doubt in ("no_text", "not_english"):
            found["reason"] = "no_text" if last.valence.doubt == "no_text" else "not_english"
        else:
            has_faded = math.isfinite(spoken.heard_s) and not last.feeling.is_unknown
            found["reason"] = "faded" if has_faded else "uncertain"
    return found


def response(
    answer: Answer,
    policy: Policy,
    mood: messages.Mood,
    fallback: str | None,
    model: messages.Model,
) -> messages.Response:
    felt, place = answer.felt, answer.place
    return {
        "id": answer.parts[0].id,
        "text": answer.text,
        "ssml": faces.ssml(answer.text, answer.face),
        "parts": [{"id": part.id, "text": part.text} for part in answer.parts],
        "kind": "reply" if answer.intent else "opening",
        "source": answer.parts[0].source,
        "act": answer.act,
        "emotion": answer.tone,
        "state": felt.feeling.state,
        "expression": answer.face,
        "turn_id": answer.turn_id,
        "dialog": {
            "intent": answer.intent,
            "topic": place.topic,
            "question": place.question,
            "stage": place.stage,
        },
        "why": {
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
        },
        "model": model,
    }


def alert(session_id: str, turn_id: int, pseudonym: str | None) -> messages.Alert:
    return {
        "id": f"{session_id}-{turn_id}",
        "kind": "self_harm",
        "turn_id": turn_id,
        "pseudonym": pseudonym,
        "message": "The participant may have spoken of self-harm. Go to them now.",
    }
