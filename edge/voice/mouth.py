"""The thread that speaks: one response at a time, each stretch made while the last one sounds."""

import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from edge.common.errors import AffectdError
from edge.voice.ears import Ears
from edge.voice.echo import LEAD_S, Echo
from edge.voice.ports import Loudspeaker
from edge.voice.synthesis import Prosody, Synthesiser
from edge.wire.client import Fields
from edge.wire.page_audio import SPEECH_HZ

_AHEAD_S = 4.0
_SOFT, _SOFT_FOR_S = 0.1, 0.6
_YIELDS_S, _GLANCE_S, _UNHEARD_S = 1.5, 0.02, 0.1


@dataclass(frozen=True, slots=True)
class Reply:
    session_id: str
    turn_id: int
    text: str
    prosody: Prosody
    is_over: threading.Event = field(default_factory=threading.Event)


class Mouth:
    def __init__(
        self,
        synthesiser: Synthesiser,
        loudspeaker: Loudspeaker,
        echo: Echo,
        send: Callable[[str, str, Fields], None],
        ears: Ears,
    ) -> None:
        """`send` takes a session's id, a verb and its fields."""
        self._synthesiser, self._loudspeaker, self._echo = synthesiser, loudspeaker, echo
        self._send, self._ears = send, ears
        self._queue: queue.SimpleQueue[Reply | None] = queue.SimpleQueue()
        self._latest: Reply | None = None
        self._lock = threading.Lock()
        self._volume, self._soft_until_s = 1.0, 0.0
        self.problem: str | None = None

    @property
    def is_busy(self) -> bool:
        return self._latest is not None and not self._latest.is_over.is_set()

    def say(self, reply: Reply) -> None:
        self.hush()
        self._latest = reply
        self._queue.put(reply)

    def hush(self, turn_id: int | None = None) -> None:
        with self._lock:
            if self._latest and self.is_busy and turn_id in (None, self._latest.turn_id):
                self._latest.is_over.set()
                self._loudspeaker.hush()
                self._echo.cut(time.monotonic())

    def tend(self, now_s: float) -> None:
        """It speaks softly while someone may be cutting in, as its echo would drown their words."""
        if self.is_busy and self._echo.is_present and self._ears.listener.hears_speech:
            self._soft_until_s = now_s + _SOFT_FOR_S
        volume = _SOFT if now_s < self._soft_until_s else 1.0
        with self._lock:
            change = (now_s + LEAD_S, volume / self._volume)
            if volume != self._volume and self._loudspeaker.scale(*change):
                self._echo.scale(*change)
                self._volume = volume

    def stop(self) -> None:
        self.hush()
        self._queue.put(None)

    def run(self) -> None:
        while reply := self._queue.get():
            if not reply.is_over.is_set() and not self._loudspeaker.problem:
                self._speak(reply)
            reply.is_over.set()

    def _speak(self, reply: Reply) -> None:
        end_s, self.problem = 0.0, None
        try:
            for stretch in self._synthesiser.say(reply.text, reply.prosody):
                if not end_s:
                    self._let_them_go_on(reply)
                with self._lock:
                    if reply.is_over.is_set():
                        break
                    start_s = self._loudspeaker.play(sound := stretch.sound * self._volume)
                    self._echo.expect(start_s, sound, stretch.text)
                if not end_s:
                    self._send(reply.session_id, "speech_start", {})
                start_s += self._loudspeaker.latency_s
                end_s = start_s + len(stretch.sound) / SPEECH_HZ
                start_time = round(time.time() + start_s - time.monotonic(), 3)
                shapes = {"turn_id": reply.turn_id, "shapes": stretch.shapes}
                self._send(reply.session_id, "visemes", shapes | {"start_time": start_time})
                if reply.is_over.wait(end_s - _AHEAD_S - time.monotonic()):
                    break
        except AffectdError as error:
            self.problem = str(error)
        if end_s:
            reply.is_over.wait(end_s - time.monotonic())
            self._send(reply.session_id, "speech_end", {})

    def _let_them_go_on(self, reply: Reply) -> None:
        """The person may have begun again since their turn was taken to be over.

        It goes by the moment that the ears have reached, which on a slow computer is not now.
        """
        ready_s, ears = time.monotonic(), self._ears
        while not reply.is_over.is_set():
            heard_s = time.monotonic() - ears.behind_s - ready_s
            if heard_s >= (_YIELDS_S if ears.listener.hears_speech else -_UNHEARD_S):
                return
            reply.is_over.wait(_GLANCE_S)
