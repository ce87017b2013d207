"""Any other EEG board, through BrainFlow, which is imported only on connecting."""

import contextlib
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, wait
from typing import Any

import numpy as np

from firmware_bridge.errors import BridgeError
from firmware_bridge.port import resolve
from firmware_bridge.reader import Connection
from firmware_bridge.sites import pin_of_site
from firmware_bridge.sources.cyton.protocol import DEFAULT_GAIN, rails_uv
from firmware_bridge.stream import Device, Stream
from firmware_bridge.timeline import Rows

_SYNTHETIC, _CYTON, _CYTON_DAISY = -1, 0, 2
_COUNTER_STRIDES = {_SYNTHETIC: 1, _CYTON: 1, _CYTON_DAISY: 2}
"""Boards whose package counter is known to run to 255, and its step from row to row."""


def _import_board_shim() -> Any:
    try:
        from brainflow import board_shim

        board_shim.BoardShim.disable_board_logger()  # Also loads its native library.
    except (ImportError, OSError) as error:
        raise BridgeError(
            "BrainFlow is missing or does not load on this machine. "
            "Install it (on a Raspberry Pi, build it from source), or choose another eeg.board."
        ) from error
    return board_shim


class BrainFlowDriver:
    """BrainFlow's timestamps are wall-clock arrival times, so rows are timed by counting them."""

    device: Device = "eeg"
    silence_problem = "The EEG board sends no samples. Check its switch, its battery and its range."

    def __init__(
        self,
        board_id: int,
        *,
        port: str = "",
        channels: Sequence[str] | None = None,
        params: Mapping[str, str | int] | None = None,
    ) -> None:
        """`channels` default to the board's own names; `params` are BrainFlowInputParams fields."""
        self._board_id, self._pattern, self._channels = board_id, port, channels
        self._params = dict(params or {})
        # Kept for good: collecting a BoardShim ends any later session with the same parameters.
        self._boards: dict[str, Any] = {}
        self._board: Any = None
        self._starting: Future[None] = Future()
        self._errors: tuple[type[Exception], ...] = ()
        self._eeg_rows: list[int] = []
        self._counter_row = 0
        self._stride: int | None = None
        self._counter: int | None = None

    def connect(self, cancel: threading.Event) -> Connection:
        brainflow = _import_board_shim()
        self._errors = (brainflow.BrainFlowError,)
        try:
            board = self._board_on(brainflow, resolve(self._pattern) if self._pattern else "")
            # A playback or streaming board has the layout of the board that it stands in for.
            board_id = board.get_board_id()
            stream = self._lay_out(board_id, brainflow.BoardShim.get_board_descr(board_id))
            self._start(board, cancel)
        except self._errors as error:
            raise BridgeError(
                f"BrainFlow cannot start board {self._board_id} ({str(error).split(':')[0]}). "
                "Check that it is on, and check eeg.brainflow_board_id, eeg.port and "
                "eeg.brainflow_params."
            ) from error
        self._counter = None
        return Connection((stream,), 256 / self._stride / stream.rate_hz if self._stride else None)

    def described_stream(self) -> Stream:
        """What the board would give, by BrainFlow's own list. No board is opened."""
        brainflow = _import_board_shim()
        board_id = int(self._params.get("master_board", self._board_id))
        try:
            return self._lay_out(board_id, brainflow.BoardShim.get_board_descr(board_id))
        except brainflow.BrainFlowError as error:
            raise BridgeError(
                f"BrainFlow has no board {board_id}. Correct eeg.brainflow_board_id."
            ) from error

    def read(self) -> Rows:
        try:
            table = self._board.get_board_data()
        except self._errors as error:
            raise BridgeError("BrainFlow lost the board. Check its link and battery.") from error
        values = table[self._eeg_rows].T
        if not self._stride or not len(values):
            return Rows(np.ones(len(values), np.int64), values)
        counters = table[self._counter_row].astype(np.int64)
        previous = counters[0] if self._counter is None else self._counter
        self._counter = int(counters[-1])
        steps = np.diff(counters, prepend=previous) % 256 // self._stride
        # A repeated counter marks a Daisy row padded with old values. The very first row is
        # dropped with those, as a Daisy's is invalid too.
        return Rows(steps[steps > 0], values[steps > 0])

    def close(self) -> None:
        board, self._board = self._board, None
        if board is not None:
            self._starting.add_done_callback(lambda _: self._release(board))

    def _release(self, board: Any) -> None:
        with contextlib.suppress(*self._errors):
            board.release_session()

    def _board_on(self, brainflow: Any, path: str) -> Any:
        if path not in self._boards:
            params = brainflow.BrainFlowInputParams()
            params.serial_port = path
            for name, value in self._params.items():
                if name not in vars(params):
                    raise BridgeError(
                        f"BrainFlow has no parameter {name}. In eeg.brainflow_params, "
                        f"choose from {', '.join(vars(params))}."
                    )
                setattr(params, name, value)
            self._boards[path] = brainflow.BoardShim(self._board_id, params)
        return self._boards[path]

    def _lay_out(self, board_id: int, description: Mapping[str, Any]) -> Stream:
        rows = description.get("eeg_channels")
        if not rows:
            raise BridgeError(
                f"BrainFlow board {board_id} has no EEG. Correct eeg.brainflow_board_id."
            )
        names = self._channels or description.get("eeg_names", "").split(",")
        pins = pin_of_site(names, len(rows))
        self._eeg_rows = [rows[pin] for pin in pins.values()]
        self._counter_row = description.get("package_num_channel", 0)
        self._stride = _COUNTER_STRIDES.get(board_id)
        rails = rails_uv(DEFAULT_GAIN) if board_id in (_CYTON, _CYTON_DAISY) else None
        return Stream("eeg", float(description["sampling_rate"]), tuple(pins), rails)

    def _start(self, board: Any, cancel: threading.Event) -> None:
        """BrainFlow's handshake cannot be interrupted, so it gets a thread that can be left."""
        starting: Future[None] = Future()

        def handshake() -> None:
            try:
                board.prepare_session()
                board.start_stream()
            except Exception as error:  # noqa: BLE001 - raised again on the waiting thread.
                starting.set_exception(error)
            else:
                starting.set_result(None)

        self._board, self._starting = board, starting
        threading.Thread(target=handshake, name="brainflow-handshake", daemon=True).start()
        while not wait([starting], timeout=0.1).done:
            if cancel.is_set():
                raise BridgeError("Stopped while connecting.")
        starting.result()
