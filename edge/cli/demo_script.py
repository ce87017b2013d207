"""What the demo's simulated participant feels and says. The words are model-written."""

import math
from collections import deque
from typing import NamedTuple

from firmware_bridge.emulation.participant import REST, Mood


class Scene(NamedTuple):
    mood_from_s: float
    mood: Mood
    speaks_at_s: float
    words: str


# A window of 20 s must mostly have filled with a mood before the turn in which it is answered.
# The last words name no feeling, so the body alone decides their reply.
# No feeling rests on one short last word: the voice can hear "I got the job" as "I got the jaw".
SCENES = (
    Scene(-math.inf, REST, 0, "I spent Sunday reading by the lake. It was so peaceful."),
    Scene(6, Mood(0.7, 0.7), 27, "Then I heard that the job is mine. I'm so excited!"),
    Scene(34, Mood(0.7, -0.7), 55, "But it starts in a week, and I'm worried about the move."),
    Scene(62, Mood(-0.7, -0.7), 85, "And I'll be leaving all my friends behind."),
)
_TURN_S = 5.0
_END_S = 92.0


class Script:
    """Its times count from the first estimate, which a slow first start can put off."""

    def __init__(self) -> None:
        self.is_over = False
        self._began_s = math.inf
        self._cues = deque(
            (scene.speaks_at_s + after_s, verb, scene.words)
            for scene in SCENES
            for after_s, verb in ((0, "turn_start"), (_TURN_S, "turn_end"))
        )

    def mood_at(self, at_s: float) -> Mood:
        return [scene.mood for scene in SCENES if scene.mood_from_s <= at_s - self._began_s][-1]

    def cue(self, end_s: float) -> tuple[str, str] | None:
        """Call it for each estimate: the request that is due if turns are typed, and its words."""
        self._began_s = min(self._began_s, end_s)
        self.is_over = end_s - self._began_s >= _END_S
        if self._cues and end_s - self._began_s >= self._cues[0][0]:
            return self._cues.popleft()[1:]
        return None
