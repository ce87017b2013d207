"""Shows the newest samples to a console. The main loop only copies them, and only when asked."""

import base64
import contextlib
import logging
import os
import queue
import socket
import struct
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import NamedTuple

import numpy as np
from pydantic_core import to_json

from edge.engine.core import Engine
from edge.modalities.extract import Extractor
from edge.modalities.table import MODALITIES
from edge.modalities.traces import newest, trace
from edge.wire.traces import Trace, Traces, address
from firmware_bridge.stream import Block

log = logging.getLogger(__name__)

_PATIENCE_S = 2.0
"""With the main loop, and with a viewer that does not read."""
_CREDENTIALS = struct.Struct("iII")  # The process, user and group, as the kernel vouches for them.


class _Copy(NamedTuple):
    session: str
    now_s: float
    extractor: Extractor
    blocks: list[Block]


class TraceServer:
    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._wanted: queue.SimpleQueue[Future[_Copy]] = queue.SimpleQueue()
        self._has_failed = False

    def lend(self, engine: Engine, now_s: float) -> None:
        """For the main loop, at each step."""
        while not self._wanted.empty():
            rings = engine.sensing.rings if engine.sensing.kernels == "ready" else {}
            blocks = [newest(rings[signal]) for signal in MODALITIES if signal in rings]
            self._wanted.get().set_result(_Copy(engine.session_id, now_s, engine.extractor, blocks))

    @contextlib.contextmanager
    def serving(self, boot_id: str) -> Iterator[None]:
        with socket.socket(socket.AF_UNIX) as server:
            server.bind(address(boot_id))
            server.listen()
            threading.Thread(target=self._run, args=[server], name="traces", daemon=True).start()
            try:
                yield
            finally:
                server.shutdown(socket.SHUT_RDWR)  # Closing alone would not end its accept.

    def _run(self, server: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while True:
                with server.accept()[0] as viewer, contextlib.suppress(OSError):
                    self._show(viewer)

    def _show(self, viewer: socket.socket) -> None:
        """Only to our own user and to root, who could both read the recordings."""
        credentials = viewer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
        if _CREDENTIALS.unpack(credentials)[1] not in (0, os.getuid()):
            return
        self._wanted.put(wanted := Future[_Copy]())
        self._wake()
        copy = wanted.result(_PATIENCE_S)
        traces = []
        for block in copy.blocks:
            try:
                traces.append(_on_the_wire(block, copy))
            except Exception:  # A modality's bug must cost only its own trace.
                if not self._has_failed:
                    log.exception("The trace of %s cannot be drawn.", block.stream.signal)
                self._has_failed = True
        viewer.settimeout(_PATIENCE_S)
        viewer.sendall(to_json(Traces(session=copy.session, traces=traces)))


@np.errstate(all="ignore")  # Wild samples may be too large for 32 bits.
def _on_the_wire(block: Block, copy: _Copy) -> Trace:
    modality, made = MODALITIES[block.stream.signal], trace(block, copy.extractor)
    start_s = block.start_s - copy.now_s
    return Trace(
        signal=modality.name,
        unit=block.stream.unit or modality.unit,
        note=modality.tracing.note(block.stream),
        channels=list(block.stream.channels[: made.points.shape[1]]),
        has_sites=modality.has_sites,
        length_s=modality.tracing.length_s,
        least_span=modality.tracing.least_span,
        start_s=start_s,
        step_s=made.step_s,
        points=base64.b64encode(made.points.T.astype("<f4").tobytes()).decode(),
        beats_s=(start_s + made.beats_s).round(3).tolist(),
        value=made.value,
    )
