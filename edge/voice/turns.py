"""Sound in, turns out. It goes by the samples and has no clock, so a file is heard as live."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from edge.config.settings import Voice
from edge.modalities.words.encoder import Encoder
from edge.voice import models
from edge.voice.detection import Detector, Frame
from edge.voice.ending import GOES_ON_WITHIN_S, ending_pause_s, for_the_rest_s
from edge.voice.piece import Piece
from edge.voice.recognition import Recogniser
from edge.voice.sound import FRAME, FRAME_S, NO_SOUND, Sound
from edge.voice.tone import Contour, contour_of, summary_of
from edge.wire.requests import MOST_CHARACTERS, TurnTone

# In frames of 32 ms.
_LEAST_RUN = 3
_LEAD = 14
_PAUSE = 6
_READ_EVERY, _READ_AT_FIRST_EVERY, _FIRST_WORDS = 42, 19, 100
# A piece is read again as it grows, so it is closed at a pause once it gives context enough.
_LONG_PIECE, _LONGEST_PIECE = 220, 440
_FULL_CHARACTERS = MOST_CHARACTERS - 1000
_LONGEST_TURN_S, _HELD_PAUSE_S = 600, 60


@dataclass(frozen=True, slots=True)
class Began:
    pass


@dataclass(frozen=True, slots=True)
class SoFar:
    text: str
    paused: bool


@dataclass(frozen=True, slots=True)
class Ended:
    start_s: float
    end_s: float
    text: str | None
    """None for speech in which no words could be made out."""
    tone: TurnTone | None
    sound: Sound
    """With its long pauses shortened."""
    resumes: bool = False
    """It began so soon after the last turn was ended that no reply can have been heard."""


Heard = Began | SoFar | Ended


@dataclass
class _Turn:
    start_s: float
    end_s: float
    longest_pause_s: float
    resumes: bool
    piece: Piece = field(default_factory=Piece)
    texts: list[str] = field(default_factory=list)
    sounds: list[Sound] = field(default_factory=list)
    contours: list[Contour] = field(default_factory=list)
    silent_frames: int = 0
    rest_s: float = 0.0
    """How much longer to wait at this pause, for the rest of the sentence."""
    told: str | None = None
    """The text that was last passed on. None until the turn is known to be one."""

    @property
    def text(self) -> str:
        return " ".join(filter(None, [*self.texts, self.piece.text]))


class Listener:
    def __init__(self, voice: Voice) -> None:
        self._pause_s = voice.pause_s
        self._detector = Detector(*models.checked_files(voice, models.DETECTOR.name))
        self._recogniser = Recogniser(*models.checked_files(voice, voice.recogniser))
        self._encoder = Encoder()
        self.is_held = False
        """While it is, only a silence so long that the button must be stuck ends a turn."""
        self.reset()

    @property
    def is_in_turn(self) -> bool:
        return self._turn is not None and self._turn.told is not None

    @property
    def hears_speech(self) -> bool:
        """Whether someone seems to be talking at this moment, though no word may be known yet."""
        turn = self._turn
        return turn is not None and turn.silent_frames < _PAUSE

    def reset(self) -> None:
        """Forgets all that it has heard."""
        self._detector.reset()
        self._turn: _Turn | None = None
        self._lead: deque[Frame] = deque(maxlen=_LEAD)
        self._unframed, self._now_s, self._run = NO_SOUND, 0.0, 0
        self._last_end_s = self._last_ended_s = -np.inf

    def feed(self, sound: Sound, agent_says: str = "", hurries: bool = False) -> list[Heard]:
        """`agent_says` is what may be echoing now. A hurry puts off reading until a pause."""
        sound = np.concatenate([self._unframed, sound])
        whole = len(sound) // FRAME * FRAME
        self._unframed = sound[whole:]
        frames = (self._detector.judge(its, agent_says) for its in sound[:whole].reshape(-1, FRAME))
        return [heard for frame in frames for heard in self._hear(frame, hurries)]

    def finish(self) -> list[Heard]:
        """Ends any turn now, with the words so far."""
        turn, self._turn = self._turn, None
        if turn and turn.silent_frames <= _PAUSE:
            turn.piece.add(self._take_lead())
        self._lead.clear()
        if turn is None:
            return []
        self._close_piece(turn)
        if turn.told is None and not turn.sounds:
            return []
        self._last_end_s, self._last_ended_s = turn.end_s, self._now_s
        tone = summary_of(np.concatenate(turn.contours)) if turn.contours else None
        sound = np.concatenate([NO_SOUND, *turn.sounds])
        text = turn.text[:MOST_CHARACTERS] or None
        ended = Ended(turn.start_s, turn.end_s, text, tone, sound, turn.resumes)
        return [Began(), ended] if turn.told is None else [ended]

    def _hear(self, frame: Frame, hurries: bool) -> list[Heard]:
        self._now_s += FRAME_S
        self._run = self._run + 1 if frame.is_speech else 0
        self._lead.append(frame)
        if self._run >= _LEAST_RUN:
            start_s = max(0.0, self._now_s - _LEAST_RUN * FRAME_S)
            turn = self._turn = self._turn or self._new_turn(start_s)
            turn.longest_pause_s = max(turn.longest_pause_s, start_s - turn.end_s)
            turn.piece.add(self._take_lead())
            turn.end_s, turn.silent_frames = self._now_s, 0
            return self._while_speaking(turn, hurries)
        if self._turn is None:
            return []
        turn = self._turn
        turn.silent_frames += 1
        if turn.silent_frames == _PAUSE:
            turn.piece.add(self._take_lead())
            return self._at_pause(turn)
        talked_s = turn.end_s - turn.start_s
        pause_s = ending_pause_s(self._pause_s, turn.rest_s, talked_s, turn.longest_pause_s)
        is_over = turn.silent_frames * FRAME_S >= (_HELD_PAUSE_S if self.is_held else pause_s)
        return self.finish() if is_over and not self._run else []

    def _new_turn(self, start_s: float) -> _Turn:
        pause_s = start_s - self._last_end_s
        resumes = start_s - self._last_ended_s < GOES_ON_WITHIN_S
        return _Turn(start_s, start_s, pause_s if pause_s < GOES_ON_WITHIN_S else 0.0, resumes)

    def _take_lead(self) -> list[Frame]:
        frames = list(self._lead)
        self._lead.clear()
        return frames

    def _while_speaking(self, turn: _Turn, hurries: bool) -> list[Heard]:
        # Only the first words cannot wait, as they stop the agent. A song may never yield any.
        is_urgent = turn.told is None and len(turn.piece) < _FIRST_WORDS
        every = _READ_AT_FIRST_EVERY if is_urgent else _READ_EVERY
        if len(turn.piece) >= _LONGEST_PIECE:
            rest = turn.piece.cut()
            self._close_piece(turn)
            turn.piece = rest
            if self._is_full(turn):
                return self.finish()
        elif turn.piece.unread_speech >= every and (is_urgent or not hurries):
            turn.piece.read(self._recogniser, is_whole=False)
        else:
            return []
        return self._tell(turn, paused=False)

    def _at_pause(self, turn: _Turn) -> list[Heard]:
        turn.piece.read(self._recogniser, is_whole=True)
        if len(turn.piece) >= _LONG_PIECE:
            self._close_piece(turn)
        elif turn.piece.is_echo:
            turn.piece = Piece()
        turn.rest_s = for_the_rest_s(turn.text, self._encoder)
        if turn.told is None and not (turn.sounds or turn.piece.may_be_speech):
            self._turn = None  # A noise must not count as the start of what is said next.
        return self.finish() if self._is_full(turn) else self._tell(turn, paused=True)

    def _close_piece(self, turn: _Turn) -> None:
        piece, turn.piece = turn.piece, Piece()
        piece.read(self._recogniser, is_whole=True)
        if piece.is_speech:
            turn.texts.append(piece.text)
            turn.sounds.append(sound := piece.sound)
            turn.contours.append(contour_of(sound))

    def _is_full(self, turn: _Turn) -> bool:
        """What follows then begins another turn, so that no request is refused for its size."""
        return len(turn.text) > _FULL_CHARACTERS or turn.end_s - turn.start_s > _LONGEST_TURN_S

    def _tell(self, turn: _Turn, paused: bool) -> list[Heard]:
        text, before = turn.text[:MOST_CHARACTERS], turn.told
        if not text or (text == before and not paused):
            return []
        turn.told = text
        return [Began(), SoFar(text, paused)] if before is None else [SoFar(text, paused)]
