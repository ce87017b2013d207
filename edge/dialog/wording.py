"""What a language model is told, and how much of its text is used."""

import re
from collections import deque
from dataclasses import replace

from edge.dialog.plain import plain
from edge.dialog.safety import speaks_of_self_harm
from edge.dialog.types import Answer, Part, Tone

Prompt = tuple[dict[str, str], ...]

_TURNS_KEPT = 6
_MOST_SENTENCES = 3
_MOST_CHARACTERS = 320
_TONES: dict[Tone, str] = {
    "joy": "joyful: share their delight",
    "warmth": "warm and glad",
    "sympathy": "sympathetic: console them, and do not cheer them up",
    "calm": "calm and steady: do not take on their fear or anger",
    "interest": "interested, assuming no feeling",
    "neutral": "neutral",
}
_UNSPOKEN = re.compile(r"<think>.*?(?:</think>|$)|<[^<>]*>|\*[^*\n]{1,40}\*(?!\*)|^\w+:", re.DOTALL)
_SENTENCE = re.compile(r"[^.!?]+[.!?]+")
_MARKS = " .,;:!?'\u2019-\u2013\u2014%&/"


class Wording:
    def __init__(self) -> None:
        self._history: deque[dict[str, str]] = deque(maxlen=2 * _TURNS_KEPT)

    def remember(self, heard: str | None, answer: Answer) -> None:
        self._history.append({"role": "user", "content": heard or "..."})
        self._history.append({"role": "assistant", "content": answer.text})

    def prompt(self, heard: str, answer: Answer) -> Prompt:
        feeling, meaning = answer.felt.feeling, answer.meaning
        lines = [
            "You are a kind listener in a spoken conversation, and a computer program. Reply to "
            "the person in one or two short sentences. Give no medical advice, claim no "
            "experiences of your own, and do not mention sensors.",
            f"Their arousal seems {feeling.arousal or 'unknown'}, and their valence "
            f"{feeling.valence or 'unknown'}.",
            meaning.emotion and f"They seem to feel {meaning.emotion}.",
            meaning.need and f"They seem to need {meaning.need}.",
            # Letters only, so that the person's words cannot pass for another instruction line.
            meaning.cause and f'The cause, in their words: "{plain(meaning.cause)[:200]}".',
            answer.felt.conflict
            and feeling.valence is None
            and "They may be less at ease than they say. Be gentle, and do not assert it.",
            f"Your tone is {_TONES[answer.tone]}.",
            "Ask no question." if _leads_on(answer) else "You may end with one gentle question.",
        ]
        system = {"role": "system", "content": "\n".join(line for line in lines if line)}
        return (system, *self._history, {"role": "user", "content": heard})

    def reworded(self, heard: str, answer: Answer, text: str) -> Answer | None:
        """The bank's parts give way to the model's whole sentences, if it has any that will do."""
        spoken = _UNSPOKEN.sub(" ", text.replace("**", "").strip())
        spoken = "".join(char if char.isalnum() or char in _MARKS else " " for char in spoken)
        spoken = re.sub(r" +(?=[.,;:!?])", "", " ".join(spoken.split()))
        sentences = [found.strip() for found in _SENTENCE.findall(spoken)]
        said_before = {plain(heard), *(plain(turn["content"]) for turn in self._history), ""}
        kept = [
            sentence
            for sentence in dict.fromkeys(sentences)
            if plain(sentence) not in said_before and not ("?" in sentence and _leads_on(answer))
        ][:_MOST_SENTENCES]
        while len(" ".join(kept)) > _MOST_CHARACTERS:
            kept.pop()
        reply = " ".join(kept)
        if plain(reply) in said_before or speaks_of_self_harm(reply):
            return None
        scripted = (part for part in answer.parts if part.source == "script")
        return replace(answer, parts=(Part(f"llm/{answer.turn_id}", reply, "llm"), *scripted))


def _leads_on(answer: Answer) -> bool:
    return any(part.source == "script" for part in answer.parts)
