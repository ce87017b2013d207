import json
import sqlite3
import struct
import zlib
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from edge.daemon.recorder import Recorder
from edge.sessions import layout, packing
from edge.sessions.reader import Session
from edge.sessions.writer import Header, Published, SessionWriter
from firmware_bridge.sources.cyton.protocol import GAINS, uv_per_count
from firmware_bridge.stream import Block, Gap, Stream
from tests.support import engine_with

SHAPES = array_shapes(min_dims=2, max_dims=2, max_side=30)
EEG, PPG = Stream("eeg", 125.0, tuple("abcdefghijklmnop")), Stream("ppg", 128.0, ("ppg",))


def counts(seed=0):
    """200 ms of 16 electrodes, each with its own offset."""
    rng = np.random.default_rng(seed)
    return (rng.uniform(-8e6, 8e6, 16) + rng.normal(0, 300, (25, 16)).cumsum(0)).round()


@given(
    arrays(np.float64, SHAPES)
    | arrays(np.int64, SHAPES).map(lambda bits: bits.view(np.float64))
    | arrays(np.float32, SHAPES, elements=st.floats(width=32)).map(np.float64)
    | st.builds(np.multiply, arrays(np.int16, SHAPES), st.floats(1e-9, 1e9))
)
def test_every_bit_of_any_block_comes_back(values):
    again = packing.unpack(packing.pack(values), values.shape[1])
    assert (again.shape, again.tobytes()) == (values.shape, values.tobytes())
    assert again.flags.c_contiguous


@pytest.mark.parametrize("step", [*map(uv_per_count, GAINS), 3000 / 4095, 0.48828125, 1.0])
def test_a_converters_counts_take_under_two_bytes_each(step):
    assert max(len(packing.pack(counts(seed) * step)) for seed in range(20)) < 2 * 400


def test_the_step_is_found_though_hum_spreads_the_values_far_apart():
    hum = np.random.default_rng(0).normal(0, 1e4, (50, 25, 16)).round()
    assert max(len(packing.pack((counts() + its) * uv_per_count(24))) for its in hum) < 2.6 * 400


def test_float32_samples_take_under_four_bytes_each():
    values = np.random.default_rng(0).normal(0, 20, (25, 16)).cumsum(0).astype(np.float32)
    assert len(packing.pack(values.astype(np.float64))) < 4 * 400


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:5],
        lambda data: data[:-1],
        lambda data: data[:99] + bytes([data[99] ^ 1]) + data[100:],
        lambda data: struct.pack("<I", 2**31) + data[4:],
        lambda data: data[:12] + zlib.compress(bytes(10**6)),
    ],
)
def test_a_damaged_block_is_refused(damage):
    with pytest.raises(ValueError, match=r"impossible|damaged|cut short"):
        packing.unpack(damage(packing.pack(counts())), 16)


def health(n):
    return {"seq": n, "problem": "Grüße", **{f"signal {k}": "usable" for k in range(30)}}


def test_a_file_gives_back_its_samples_and_messages_after_a_failed_commit_and_a_restart(
    tmp_path, monkeypatch
):
    header, given = Header.of(tmp_path / "a.sqlite", engine_with(), None, 0.0), []
    for start in (0, 900):
        writer = SessionWriter(header)
        for first in range(start, start + 900, 100):
            items = []
            for n in range(first, first + 100):
                given.append(Block(EEG, n / 5, counts(n) * uv_per_count(24)))
                items += [given[-1], Block(PPG, n / 5, np.ones((1, 1)))]
                items.append(Published("health", json.dumps(health(n))))
            with monkeypatch.context() as full:
                full.setattr("edge.sessions.writer._SPARE_BYTES", 2**62)
                with pytest.raises(OSError, match="No space"):
                    writer.append(items)
            writer.append(items)
        writer.append([Gap("ppg", n / 5, 3)])
        writer.close()
    session = Session(header.path)

    assert [body for _, body in session.messages()] == [*map(health, range(1800))]
    assert [b.values.tobytes() for b in session.samples("eeg")] == [
        block.values.tobytes() for block in given
    ]
    assert len(list(session.samples("ppg"))) == 1802
    assert header.path.stat().st_size < 1800 * 1000 + 1e6  # Unpacked, each round takes 4,000.


def test_a_session_that_began_in_an_older_format_is_not_written_on(tmp_path, monkeypatch):
    engine, bookmark = engine_with(), None
    for version in (3, 4):
        monkeypatch.setattr(layout, "FORMAT_VERSION", version)
        recorder = Recorder(tmp_path, f"{version}", engine)
        recorder.resume("P1", bookmark)
        recorder.put(Block(PPG, 0.0, np.full((1, 1), version)))
        bookmark = recorder.note(engine.checkpoint(0.0))
        recorder.stop(0.0)
        recorder.write()

    found = {}
    for path in tmp_path.glob("*.sqlite"):
        with closing(sqlite3.connect(path)) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
        found[version] = [block.values.item() for block in Session(path).samples("ppg")]
    assert found == {3: [3], 4: [4]}
