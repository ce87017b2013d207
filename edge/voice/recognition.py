"""Words from a stretch of sound, by Moonshine (Jeffries et al. 2024, arXiv:2410.15608)."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from edge.voice.networks import load, moonshine_memory, moonshine_step, signed_weights
from edge.voice.sound import HZ, Sound

_START, _END = 1, 2
_MOST_TOKENS_PER_S = 8
_MOST_GUESSED = 10
_WANTED_RMS = 0.06
_SHORTEST = HZ


@dataclass(frozen=True, slots=True)
class Transcript:
    text: str = ""
    tokens: tuple[int, ...] = ()
    confidence: float = 0.0
    """The geometric mean of the tokens' probabilities."""


class Recogniser:
    def __init__(self, tokenizer: Path, encoder: Path, decoder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._encoder = load(encoder, signed_weights)
        self._memory = load(decoder, moonshine_memory, signed_weights)
        self._decoder = load(decoder, moonshine_step, signed_weights)
        self._no_past = {
            given.name: np.zeros((1, given.shape[1], 0, given.shape[3]), np.float32)
            for given in self._decoder.get_inputs()
            if ".decoder." in given.name
        }
        self._memory_shapes = {
            given.name: (1, -1, given.shape[1], given.shape[3])
            for given in self._decoder.get_inputs()
            if ".encoder." in given.name
        }

    def read(self, sound: Sound, draft: tuple[int, ...] = (), insists: bool = False) -> Transcript:
        """Greedy decoding. `insists` forbids an empty answer, which it gives to some real speech.

        The draft, from an earlier part of the same sound, is checked many tokens at a time and
        kept where the network still agrees, so that reading a growing turn costs little.
        """
        most = math.ceil(len(sound) / HZ * _MOST_TOKENS_PER_S) + 4
        sound = sound - sound.mean()
        sound = sound * (_WANTED_RMS / (sound.std() + 1e-7))
        sound = np.pad(sound, (0, max(0, _SHORTEST - len(sound))))
        memory, past, given = self._memory_of(sound), self._no_past, [_START, *draft]
        tokens: list[int] = []
        log_ps: list[float] = []
        while len(tokens) < most and tokens[-1:] != [_END]:
            logits, *present = self._decoder.run(None, {"input_ids": [given]} | past | memory)
            if insists and not tokens:
                logits[0, 0, _END] = -np.inf
            for row, drafted in zip(logits[0], [*given[1:], None], strict=True):
                tokens.append(token := int(row.argmax()))
                log_ps.append(-math.log(np.exp(row - row[token]).sum()))
                if token != drafted:
                    break
            past = {name: its[:, :, : len(tokens)] for name, its in zip(past, present, strict=True)}
            given = [tokens[-1], *_guess(draft, tokens)]
        kept = tokens[:-1] if tokens[-1] == _END else _without_loop(tokens)
        # It learnt from novels, and puts quotation marks round what sounds like dialogue.
        text = " ".join(self._tokenizer.decode(kept).replace('"', "").split()).strip("'")
        return Transcript(text, tuple(kept), math.exp(np.mean(log_ps[: len(kept) + 1])))

    def _memory_of(self, sound: Sound) -> dict[str, Sound]:
        """What each step of the decoder looks at, by its heads of attention."""
        (states,) = self._encoder.run(None, {"input_values": sound[None]})
        made = self._memory.run(None, {"encoder_hidden_states": states})
        return {
            name: its.reshape(shape).swapaxes(1, 2).copy()
            for (name, shape), its in zip(self._memory_shapes.items(), made, strict=True)
        }


def _guess(draft: tuple[int, ...], tokens: list[int]) -> tuple[int, ...]:
    """How the draft went on from the last token, if it had that at about the same place."""
    places = [at for at, its in enumerate(draft, 1) if its == tokens[-1]]
    at = min(places, key=lambda place: abs(place - len(tokens)), default=len(draft))
    return draft[at : at + _MOST_GUESSED] if abs(at - len(tokens)) <= _MOST_GUESSED else ()


def _without_loop(tokens: list[int]) -> list[int]:
    """A decoder that never ends is repeating itself. One round of that is kept."""
    ends = [len(tokens)]
    for period in range(1, len(tokens) // 2 + 1):
        end = len(tokens)
        while end > period and tokens[end - 1] == tokens[end - 1 - period]:
            end -= 1
        if len(tokens) - end >= period:
            ends.append(end)
    return tokens[: min(ends)]
