"""Signals whose values give away their place, and a listener that checks them against the gaps."""

import contextlib
import itertools

import numpy as np

from firmware_bridge.emulation.faults import parse_fault
from firmware_bridge.emulation.rig import Rig
from firmware_bridge.reader import DeviceReader
from firmware_bridge.sites import OPENBCI_ORDER
from firmware_bridge.sources.cyton import Eeg
from firmware_bridge.sources.cyton.driver import CytonDriver
from firmware_bridge.sources.shimmer import Shimmer
from firmware_bridge.sources.shimmer.driver import ShimmerDriver
from firmware_bridge.stream import Block, DeviceState, Gap, Stream, Track
from tests.live import wait_until

UV_PER_COUNT = 0.022351744455307063
MV_PER_COUNT = 3000 / 4095
PIN_OFFSETS = (np.arange(16) - 8) * 100_000
EDA_US = 6.0


def track(signal, rate_hz, values, channels=None, rails=None, start_s=0.0):
    values = np.asarray(values, float).reshape(len(values), -1)
    stream = Stream(signal, rate_hz, tuple(channels or [signal]), rails)
    return Track(stream, lambda: iter(np.array_split(values, 7)), start_s)


def ramps(eeg_rate_hz=125.0):
    """EEG and PPG that rise by one count a sample, and a steady EDA."""

    def eeg():
        for first in itertools.count(0, 50):
            yield (np.arange(first, first + 50)[:, None] + PIN_OFFSETS) * UV_PER_COUNT

    return [
        Track(Stream("eeg", eeg_rate_hz, OPENBCI_ORDER), eeg),
        track("ppg", 128.0, np.arange(4096) * MV_PER_COUNT, rails=(0.0, 3000.0)),
        track("eda", 128.0, np.full(4096, EDA_US)),
    ]


def ramp_rig(link_dir, *faults, daisy=True):
    return Rig(
        ramps(125.0 if daisy else 250.0),
        link_dir,
        [Eeg(board="cyton-daisy" if daisy else "cyton"), Shimmer()],
        faults=[parse_fault(fault) for fault in faults],
    )


def cyton_at(link_dir, **options):
    return CytonDriver(str(link_dir / "cyton*"), OPENBCI_ORDER, daisy=True, **options)


def shimmer_at(link_dir, **options):
    return ShimmerDriver(str(link_dir / "shimmer3*"), **options)


class Heard(list):
    """The events of one or more devices."""

    def blocks(self, signal):
        return [e for e in self if isinstance(e, Block) and e.stream.signal == signal]

    def gaps(self, signal):
        return [e for e in self if isinstance(e, Gap) and e.signal == signal]

    def states(self, device):
        return [e for e in self if isinstance(e, DeviceState) and e.device == device]

    def links(self, device):
        return [state.link for state in self.states(device)]

    def values(self, signal):
        return np.concatenate([block.values for block in self.blocks(signal)])

    def n_rows(self, signal):
        return sum(len(block.values) for block in self.blocks(signal))

    def lost(self, signal):
        return sum(gap.lost_samples for gap in self.gaps(signal))

    def wait_for_rows(self, n_rows, *signals):
        """Waits for that many more of each."""
        targets = {signal: self.n_rows(signal) + n_rows for signal in signals}
        wait_until(lambda: all(self.n_rows(signal) >= targets[signal] for signal in signals))

    def wait_for_problem(self, device):
        wait_until(lambda: any(state.problem for state in self.states(device)))
        return next(state.problem for state in self.states(device) if state.problem)

    def wait_for_return(self, *signals):
        for signal in signals:
            wait_until(
                lambda d=("eeg" if signal == "eeg" else "shimmer"): (
                    self.links(d).count("streaming") >= 2
                )
            )
        self.wait_for_rows(60, *signals)

    def slips(self, signal):
        """For each row of a ramp, its true place less the place that blocks and gaps give it."""
        places, place = [], 0
        for event in self:
            if isinstance(event, Gap) and event.signal == signal:
                place += event.lost_samples
            elif isinstance(event, Block) and event.stream.signal == signal:
                places += range(place, place + len(event.values))
                place += len(event.values)
        counts = np.rint(
            self.values(signal)[:, 0] / (UV_PER_COUNT if signal == "eeg" else MV_PER_COUNT)
        )
        slips = counts - places - (counts[0] - places[0])
        return slips if signal == "eeg" else (slips + 2048) % 4096 - 2048

    def times_s(self, signal):
        return np.concatenate(
            [b.start_s + np.arange(len(b.values)) / b.stream.rate_hz for b in self.blocks(signal)]
        )

    def assert_whole(self, *signals):
        """Every value is right, every loss is counted exactly, and time runs forwards."""
        for signal in signals:
            assert not self.slips(signal).any()
            assert (np.diff(self.times_s(signal)) > 0).all()
        if "eeg" in signals:
            counts = self.values("eeg") / UV_PER_COUNT
            offsets = PIN_OFFSETS[: counts.shape[1]] - PIN_OFFSETS[0]
            assert np.abs(counts - counts[:, :1] - offsets).max() < 1e-3
        if "ppg" in signals:
            assert np.abs(self.values("eda")[:, 0] - EDA_US).max() < 0.03
            assert self.lost("eda") == self.lost("ppg")


@contextlib.contextmanager
def listening(*drivers):
    heard = Heard()
    readers = [DeviceReader(driver, heard.extend) for driver in drivers]
    for reader in readers:
        reader.start()
    try:
        yield heard
    finally:
        for reader in readers:
            reader.stop()
        assert all([reader.join(10) for reader in readers])  # noqa: C419 - joins every one.


def decode(decoder, data, cuts=()):
    """Steps and values, with the data fed in pieces."""
    edges = [0, *sorted(cuts), len(data)]
    rows = [decoder.feed(data[start:end]) for start, end in itertools.pairwise(edges)]
    steps = np.concatenate([part.steps for part in rows])
    return steps.tolist(), np.concatenate([part.values for part in rows])
