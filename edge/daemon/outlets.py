"""The daemon's signals, estimates and markers as LSL streams, stamped with when they happened.

Anyone on the network may read these. So no name goes out, and unless the config asks for the
words, nothing that the person said or answered: not even a reply's id, which would give it away.
"""

import json
import logging
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from edge.common.axes import AXES
from edge.config.settings import Config
from edge.engine.core import Output
from edge.engine.events import Event, Request
from edge.engine.sensing import Hop
from edge.modalities.table import MODALITIES
from edge.readers.survey import marker_of
from edge.wire import requests
from edge.wire.messages import Message
from firmware_bridge.sources.lsl.library import OWN_SOURCE, pylsl
from firmware_bridge.stream import Block, Signal, Stream

log = logging.getLogger(__name__)

_MARKED = (
    *(requests.SessionStart, requests.SessionEnd, requests.Condition, requests.Topic),
    *(requests.TurnStart, requests.TurnEnd, requests.SpeechStart, requests.SpeechEnd),
    *(requests.TakeBaseline, requests.Mark),
)
_LEVELS = {"high": 1.0, "low": 0.0, None: math.nan}
_UNITS = {"uV": "microvolts", "mV": "millivolts", "uS": "microsiemens"}
_BUFFER_S = 60


class Outlets:
    """Only the main loop calls it. No call waits for a reader."""

    def __init__(self, config: Config) -> None:
        self._library, self._device_id = pylsl(), config.device_id
        self._signals: dict[Signal, tuple[Stream, Any]] = {}
        self._has_failed = False
        estimates = [(f"{axis}_{part}", "") for part in ("p_high", "level") for axis in AXES]
        self._affect = self._outlet("affect", "Affect", estimates)
        self._markers = self._outlet("markers", "Markers", [("marker", "")], form="string")
        self._words = None
        if config.lsl.words:
            self._words = self._outlet("words", "Markers", [("words", "")], form="string")
        log.warning(
            "Anyone on this network can read the signals%s through LSL.",
            ", estimates and words" if self._words else " and estimates",
        )

    def follow(self, event: Event, outputs: Sequence[Output], now_s: float) -> None:
        """An event that the engine has been fed, and what came of it."""
        try:
            if isinstance(event, Block):
                self._send_samples(event)
            elif isinstance(event, Request) and isinstance(event.body, _MARKED):
                marker = marker_of(event)
                self._markers.push_sample([marker.label], marker.time_s)
                if isinstance(event.body, requests.TurnEnd):
                    self._send_words("person", event.body.text, event.time_s)
            self._send_outputs(outputs, now_s)
        except Exception:  # It must not cost the session.
            if not self._has_failed:
                log.exception("An LSL outlet failed, so part of what it sends is missing.")
            self._has_failed = True

    def _send_outputs(self, outputs: Sequence[Output], now_s: float) -> None:
        end_s = now_s
        for output in outputs:
            match output:
                case Hop():
                    end_s = output.time_s
                case Message("affect", affect):
                    shares = [affect[axis]["p_high"] for axis in AXES]
                    levels = [_LEVELS[affect[axis]["level"]] for axis in AXES]
                    self._affect.push_chunk(np.array([shares + levels], float), end_s)
                case Message("response", response):
                    self._markers.push_sample([f"response/{response['turn_id']}"], now_s)
                    self._send_words("agent", response["text"], now_s)

    def _send_words(self, speaker: str, text: str | None, time_s: float) -> None:
        if self._words and text:
            self._words.push_sample([json.dumps({"speaker": speaker, "text": text})], time_s)

    def _send_samples(self, block: Block) -> None:
        stream, signal = block.stream, block.stream.signal
        if signal not in self._signals or self._signals[signal][0] != stream:
            modality = MODALITIES[signal]
            unit = stream.unit or _UNITS.get(modality.unit, modality.unit)
            names = stream.channels if modality.has_sites else stream.channels[:1]
            kind = "RR" if stream.has_beats else signal.upper()
            rate_hz = 0.0 if stream.has_beats else stream.rate_hz
            outlet = self._outlet(signal, kind, [(name, unit) for name in names], rate_hz)
            self._signals[signal] = stream, outlet
        outlet = self._signals[signal][1]
        rows = np.arange(len(block.values))
        if stream.has_beats:
            rows = rows[block.values[:, 0] > 0]
        stamps_s = (block.start_s + rows / stream.rate_hz).tolist()
        outlet.push_chunk(block.values[rows, : outlet.channel_count], stamps_s)

    def _outlet(
        self,
        name: str,
        kind: str,
        channels: list[tuple[str, str]],
        rate_hz: float = 0.0,
        form: str = "double64",
    ) -> Any:
        """Its source_id outlasts a restart, after which a recorder carries on by itself."""
        source_id = f"{OWN_SOURCE}{self._device_id}/{name}"
        title = f"affectd-{self._device_id}-{name}"
        info = self._library.StreamInfo(title, kind, len(channels), rate_hz, form, source_id)
        info.set_channel_labels([label for label, _ in channels])
        info.set_channel_types(kind)
        info.set_channel_units([unit for _, unit in channels])
        # Or a reader of XDF would even out the stamps, and so move the samples round each gap.
        info.desc().append_child("synchronization").append_child_value("can_drop_samples", "true")
        return self._library.StreamOutlet(info, max_buffered=_BUFFER_S)
