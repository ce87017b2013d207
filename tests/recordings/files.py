"""Small recordings written for a test, and ways to look at what is read from them."""

import edfio
import numpy as np
import pytest

from edge.errors import InputError
from edge.recordings.read import read_recording

PATIENT = "Jane_Doe"
START_MS = 1_700_000_000_000
TIME = ("S1_Timestamp_Unix_CAL", "ms")
GSR = ("S1_GSR_Skin_Conductance_CAL", "uS")
PPG = ("S1_PPG_A13_CAL", "mV")


def write(path, text):
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def consensys(columns, separator="\t"):
    """An export from {(name, unit): values}, at 128 Hz unless a time column is given."""
    if not any("Timestamp" in name for name, _ in columns):
        n_rows = len(next(iter(columns.values())))
        columns = {TIME: START_MS + np.arange(n_rows) * 1000 / 128, **columns}
    rows = [*zip(*columns, strict=True), *zip(*columns.values(), strict=True)]
    return "".join("".join(f"{cell}{separator}" for cell in row) + "\n" for row in rows)


def e4(rate_hz, values, start_s=1_644_227_574):
    return "".join(f"{value:.6f}\n" for value in (start_s, rate_hz, *values))


def signal(label, unit="uV", rate_hz=100, seconds=4, kind=edfio.EdfSignal, **options):
    values = np.linspace(1, 2, seconds * rate_hz)
    return kind(values, rate_hz, label=label, physical_dimension=unit, **options)


def edf(*signals):
    kind = edfio.Bdf if isinstance(signals[0], edfio.BdfSignal) else edfio.Edf
    return kind(signals, patient=edfio.Patient(name=PATIENT), annotations=[]).to_bytes()


def discontinuous(onsets, kind=edfio.EdfSignal):
    content = edf(signal("Cz", kind=kind)).replace(b"DF+C", b"DF+D")
    for old, new in reversed(list(enumerate(onsets))):
        content = content.replace(b"+%d\x14\x14" % old, b"%+d\x14\x14" % new, 1)
    return content


def streams(path):
    return {track.stream.signal: track.stream for track in read_recording(path).tracks}


def samples(path):
    """Every track played to its end, checked against what a Track promises."""
    result = {}
    for track in read_recording(path).tracks:
        chunks = list(track.chunks())
        for chunk in chunks:
            assert chunk.dtype == np.float64
            assert chunk.flags.c_contiguous
            assert chunk.shape[1:] == (len(track.stream.channels),)
            assert len(chunk)
        result[track.stream.signal] = np.concatenate(chunks)
    return result


def refusal(path):
    with pytest.raises(InputError) as caught:
        samples(path)
    assert path.name in str(caught.value)
    return str(caught.value)
