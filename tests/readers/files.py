"""Small recordings written for a test, and ways to look at what is read from them."""

import struct

import edfio
import numpy as np
import pytest

from edge.common.errors import InputError
from edge.readers.read import read_recording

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


def plain(columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def brainflow(slots, times_s=None, marks=None):
    """A Cyton's rows for these sample numbers, each channel holding its number and a half."""
    times_s = slots / 250 if times_s is None else times_s
    rows = (
        [
            n % 256,
            *[n + 0.5] * 8,
            0,
            0,
            0,
            192,
            *[0] * 9,
            START_MS / 1000 + s,
            (marks or {}).get(n, 0),
        ]
        for n, s in zip(slots.tolist(), times_s.tolist(), strict=True)
    )
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def gui(*rows, **options):
    names = ["Sample Index", *(f"EXG Channel {n}" for n in range(8)), *["Other"] * 13]
    header = "%OpenBCI Raw EXG Data\n%Number of channels = 8\n%Sample Rate = 250 Hz\n"
    header += ", ".join([*names, "Timestamp", "Marker Channel\n"])
    return header + brainflow(*rows, **options).replace("\t", ", ")


def xdf_stream(kind, rate_hz, times_s, channels, values=None, name=None):
    """The header and the chunks of a stream. By default each sample holds its number, from 1.

    A time of None is left for the reader to deduce.
    """
    described = "".join(
        f"<channel><label>{a}</label><unit>{b}</unit></channel>" for a, b in channels
    )
    yield (
        2,
        (
            f"<info><name>{name or kind}</name><type>{kind}</type>"
            f"<nominal_srate>{rate_hz}</nominal_srate>"
            f"<channel_count>{len(channels)}</channel_count><channel_format>float32</channel_format>"
            f"<desc><channels>{described}</channels></desc></info>"
        ).encode(),
    )
    for start in range(0, len(times_s), 50):
        rows = [
            (b"\0" if time_s is None else struct.pack("<Bd", 8, time_s))
            + np.full(len(channels), n + 1 if values is None else values[n], "<f4").tobytes()
            for n, time_s in enumerate(times_s[start : start + 50], start)
        ]
        yield 3, struct.pack("<BI", 4, len(rows)) + b"".join(rows)


def xdf(*streams):
    chunks = [(1, b"<info><datetime>2023-11-14T23:13:20+0100</datetime></info>")]
    for number, stream in enumerate(streams, 1):
        chunks += [(tag, struct.pack("<I", number) + content) for tag, content in stream]
    return b"XDF:" + b"".join(struct.pack("<BIH", 4, len(c) + 2, tag) + c for tag, c in chunks)


def markers(*file):
    return [(round(marker.time_s, 3), marker.label) for marker in read_recording(*file).markers]


def streams(*file):
    return {track.stream.signal: track.stream for track in read_recording(*file).tracks}


def samples(*file):
    """Every track played to its end, checked against what a Track promises."""
    result = {}
    for track in read_recording(*file).tracks:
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
