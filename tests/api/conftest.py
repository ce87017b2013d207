import contextlib

import numpy as np
import pytest

from edge.readers.playback import play
from tests.lab import Lab
from tests.report.cohort import record
from tests.support import at, person


@pytest.fixture(scope="package")
def running(tmp_path_factory):
    """One daemon with emulated devices, which records."""
    with contextlib.ExitStack() as stack:
        lab = Lab(tmp_path_factory.mktemp("api"), stack)
        lab.devices()
        lab.record()
        lab.daemon()
        lab.listener().wait_online()
        yield lab


@pytest.fixture(scope="package")
def recorded(tmp_path_factory):
    """A session of 30 s that lost its EEG from 5 to 6 s."""

    def lose(stream, values):
        if stream.signal == "eeg":
            values[round(5 * stream.rate_hz) : round(6 * stream.rate_hz)] = np.nan
        return values

    asked = [at(21, "topic", topic="exams"), at(22, "mark", label="door")]
    asked += [at(24, "turn_end", text="=007"), at(26, "rating", arousal=4)]
    events = play(person(30, edit=lose), asked)
    return record(tmp_path_factory.mktemp("recorded") / "P07.sqlite", events, "P07")
