"""Sound cards, through PortAudio. One that is missing or fails is tried again."""

import contextlib
import threading
import time
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import soxr

from edge.common.errors import InputError
from edge.voice.files import Mixer
from edge.voice.meter import Meter
from edge.voice.ports import Deliver, Fault, Loudspeaker, Microphone
from edge.voice.sound import HZ, NO_SOUND, Sound, scaled_from
from edge.voice.timing import SampleClock
from edge.wire.messages import MicrophoneState
from edge.wire.page_audio import SPEECH_HZ

_BLOCK_S, _BUFFER_S = 0.02, 0.06
_STALLED_S, _RETRY_S = 2.0, 1.0
# PortAudio finds new cards only by starting afresh, which breaks the other stream for a moment.
_RESCAN_S = {"input": 2.0, "output": 10.0}


def _portaudio() -> Any:
    try:
        import sounddevice
    except OSError:
        raise InputError(
            "A sound card needs PortAudio. Run: sudo apt install libportaudio2"
        ) from None
    return sounddevice


class _Stream:
    """One direction of a card. Only `_flow` is called from PortAudio's thread."""

    _open: ClassVar[set["_Stream"]] = set()

    def __init__(self, kind: Literal["input", "output"], name: str | None) -> None:
        self._library, self._kind, self._name = _portaudio(), kind, name
        self._what = "microphone" if kind == "input" else "loudspeaker"
        self._stream: Any = None
        self._flowed_s = self._tried_s = self._scanned_s = time.monotonic()
        self._start()

    def tend(self, is_listening: bool, is_idle: bool) -> None:
        now_s = time.monotonic()
        if self._stream and (not self._stream.active or now_s - self._flowed_s > _STALLED_S):
            self.close()
            self.fault: Fault | None = Fault(
                "absent", f"The {self._what} has stopped. Check its cable; it is tried again."
            )
        elif not self._stream and now_s - self._tried_s > _RETRY_S:
            if is_idle and now_s - self._scanned_s > _RESCAN_S[self._kind]:
                self._rescan()
            self._start()

    def close(self) -> None:
        stream, self._stream = self._stream, None
        self._open.discard(self)
        if stream:
            stream.close()

    def _rescan(self) -> None:
        for other in (others := list(self._open)):
            other.close()
        self._library._terminate()
        self._library._initialize()
        self._scanned_s = time.monotonic()
        for other in others:
            other._start()

    def _start(self) -> None:
        library, kind, self._tried_s = self._library, self._kind, time.monotonic()
        if not (device := self._find()):
            return
        hz = device["default_samplerate"]
        self._prepare(hz)
        try:
            self._stream = (library.InputStream if kind == "input" else library.OutputStream)(
                device=device["index"],
                samplerate=hz,
                channels=min(2, device[f"max_{kind}_channels"]),
                blocksize=round(hz * _BLOCK_S),
                latency=_BUFFER_S,
                callback=self._called,
            )
            self._stream.start()
        except library.PortAudioError as error:
            self.close()
            self.fault = Fault(
                "refused",
                f"The {self._what} {device['name']} cannot be opened ({error.args[0]}). Close any "
                "other program that uses it, and check that this user is in the group audio.",
            )
            return
        self._open.add(self)
        self.fault, self._flowed_s = None, time.monotonic()

    def _find(self) -> Any:
        library, kind, wanted = self._library, self._kind, (self._name or "").lower()
        devices = [its for its in library.query_devices() if its[f"max_{kind}_channels"]]
        if wanted:
            matches = [its for its in devices if wanted in its["name"].lower()]
        else:
            matches = [its for its in devices if its["index"] == library.default.device[kind]]
        if not matches:
            names = "; ".join(its["name"] for its in devices)[:500]
            fix = f"set voice.{kind} to one of: {names}" if names else "join the group audio"
            named = f" named {self._name[:200]}" if self._name else ""
            self.fault = Fault("absent", f"No {self._what}{named} is free. Plug it in, or {fix}.")
        return min(matches, key=lambda its: len(its["name"]), default=None)

    def _called(self, block: Sound, _frames: int, _times: object, status: Any) -> None:
        self._flowed_s = time.monotonic()
        self._flow(block, self._flowed_s, status)

    def _prepare(self, hz: float) -> None:
        raise NotImplementedError

    def _flow(self, block: Sound, now_s: float, status: Any) -> None:
        raise NotImplementedError


class CardMicrophone(_Stream, Microphone):
    def __init__(self, name: str | None, deliver: Deliver) -> None:
        self._deliver = deliver
        super().__init__("input", name)

    def close(self) -> None:
        super().close()
        self._resampler: Any = None  # Its library complains of any that is alive at the exit.

    def _prepare(self, hz: float) -> None:
        self._resampler, self._mixer = soxr.ResampleStream(hz, HZ, 1, quality="MQ"), Mixer()
        self._clock = SampleClock(HZ)

    def _flow(self, block: Sound, now_s: float, status: Any) -> None:
        if status.input_overflow and np.isfinite(self._clock.next_s):
            self.lost_s += max(_BLOCK_S, now_s - self._clock.next_s)
        if len(sound := self._resampler.resample_chunk(self._mixer.mono(block))):
            self._deliver(self._clock.stamp(len(sound), now_s), sound)


class CardLoudspeaker(_Stream, Loudspeaker):
    """It plays silence between replies, so that the echo's delay stays the same."""

    def __init__(self, name: str | None) -> None:
        self._lock = threading.Lock()
        self._prepare(SPEECH_HZ)
        super().__init__("output", name)
        self._note_state()

    def tend(self, is_listening: bool, is_idle: bool) -> None:
        super().tend(is_listening, is_idle)
        self._note_state()

    def play(self, sound: Sound) -> float:
        sound = soxr.resample(sound, SPEECH_HZ, self._hz)
        with self._lock:
            start_s = self._next_s() + len(self._queued) / self._hz
            self._queued: Sound = np.concatenate([self._queued, sound])
        return start_s

    def scale(self, from_s: float, factor: float) -> bool:
        with self._lock:
            first = round((from_s - self._next_s()) * self._hz)
            self._queued = scaled_from(self._queued, first, factor)
        return True

    def hush(self) -> None:
        with self._lock:
            last = self._queued[: round(_BLOCK_S * self._hz)]
            self._queued = last * np.linspace(1, 0, len(last), dtype=np.float32)

    def _next_s(self) -> float:
        return self._clock.next_s if np.isfinite(self._clock.next_s) else time.monotonic()

    def _note_state(self) -> None:
        self.problem = self.fault.problem if self.fault else None
        self.latency_s = self._stream.latency if self._stream else 0.0

    def _prepare(self, hz: float) -> None:
        with self._lock:
            self._hz, self._clock, self._queued = hz, SampleClock(hz), NO_SOUND

    def _flow(self, block: Sound, now_s: float, status: Any) -> None:
        with self._lock:
            self._clock.stamp(len(block), now_s)
            sound, self._queued = np.split(self._queued, [len(block)])
        block.fill(0)
        block[: len(sound)] = sound[:, None]


@dataclass(frozen=True, slots=True)
class Probe:
    state: MicrophoneState
    problem: str | None
    level_db: float | None


def microphones() -> list[str]:
    """Their names, the default's first. None is opened."""
    library = _portaudio()
    devices = [its for its in library.query_devices() if its["max_input_channels"]]
    devices.sort(key=lambda its: its["index"] != library.default.device["input"])
    return [its["name"] for its in devices]


def probe(name: str | None, seconds: float) -> Probe:
    """Listens for a moment, and keeps nothing but the level."""
    meter = Meter(muted_after_s=seconds / 2)
    with contextlib.closing(CardMicrophone(name, lambda _, sound: meter.add(sound))) as microphone:
        time.sleep(0 if microphone.fault else seconds)
    level_db = meter.take_level_db()
    fault = microphone.fault or meter.fault
    if not fault and level_db is None:
        fault = Fault("absent", "The microphone opens, but sends nothing. Check its cable.")
    return Probe(fault.state if fault else "listening", fault.problem if fault else None, level_db)
