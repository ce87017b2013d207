"""A session from an LSL stream, with our outlets recorded beside it by LabRecorder."""

import json
import time

import numpy as np
import pylsl
import pytest
import pyxdf

from edge.daemon.outlets import Outlets
from edge.engine.core import Output
from edge.readers.read import read_recording
from edge.sessions.reader import Session
from edge.wire.messages import Message
from firmware_bridge.sources.strap.beats import STREAM
from firmware_bridge.stream import Block
from tests.live import wait_until
from tests.lsl.kit import recording, sending
from tests.support import at, engine_with

SAID = "My sister Agatha died and I want to kill myself."


@pytest.mark.slow
def test_a_recorder_puts_them_beside_another_stream_and_gets_nothing_that_was_said(lab):
    lab.record()
    cap = [("Cz", "EEG", "uV"), ("Trigger", "Stim", "")]
    lab.enter(sending("Amp", "EEG", 250.0, cap, lambda times_s: np.tile(times_s[:, None], 2)))
    daemon = lab.daemon(lsl__eeg="Amp", lsl__outlets=True)
    listener = lab.listener()
    listener.wait_online()
    ours = [f"affectd-test-{name}" for name in ("eeg", "affect", "markers")]

    with recording(path := lab.folder / "all.xdf", "Amp", *ours):
        listener.ask("session_start", pseudonym="P07", condition="neutral")
        marked_s, marked_at = time.monotonic() - 0.25, time.time() - 0.25
        listener.ask("mark", label="picture", time=marked_at)
        listener.next("affect")  # One hop comes before any words, and so knows nothing.
        listener.ask("turn_start")
        listener.ask("turn_partial", text=SAID)
        listener.ask("turn_end", text=SAID)
        listener.ask("rating", arousal=5)
        listener.next("affect", lambda affect: affect["end_s"] >= 3)
        assert sorted(info.name() for info in pylsl.resolve_streams()) == sorted(["Amp", *ours])
    assert daemon.stop() == 0

    streams = {its["info"]["name"][0]: its for its in pyxdf.load_xdf(path)[0]}
    theirs, (eeg, affect, markers) = streams["Amp"], map(streams.get, ours)
    beside_s = np.interp(
        eeg["time_series"][:, 0], theirs["time_series"][:, 0], theirs["time_stamps"]
    )
    assert len(beside_s) > 700
    assert np.abs(eeg["time_stamps"] - beside_s)[100:-100].max() < 0.005
    labels = [label for (label,) in markers["time_series"]]
    assert labels == [
        "session_start/neutral",
        "mark/picture",
        "turn_start",
        "turn_end",
        "response/1",
    ]
    assert markers["time_stamps"][1] == pytest.approx(marked_s, abs=0.005)
    assert np.diff(affect["time_stamps"][-4:]) == pytest.approx(0.5, abs=0.005)
    assert np.isnan(affect["time_series"][0]).all()
    assert not [word for word in (b"Agatha", b"P07", b"self_harm") if word in path.read_bytes()]
    assert read_recording(path).tracks[0].stream.channels == ("Cz",)
    session = Session(next(its for its in lab.sessions() if its.name.startswith("P07")))
    assert any(isinstance(event, Block) for event in session.events())


def test_beats_estimates_and_the_words_if_they_are_asked_for():
    outlets = Outlets(engine_with(device_id="own", lsl={"outlets": True, "words": True}).config)
    beats = Block(STREAM, 10.0, np.array([[-1.0], [0], [812.5], [0]]))
    outlets.follow(Block(STREAM, 9.0, np.zeros((2, 1))), [], 0.0)
    inlets = {}
    for name in ("ppg", "affect", "words"):
        (info,) = pylsl.resolve_byprop("name", f"affectd-own-{name}", timeout=20)
        inlets[name] = pylsl.StreamInlet(info, recover=False)
        inlets[name].open_stream(20)
    affect = {
        "arousal": {"p_high": 0.2, "level": "low"},
        "valence": {"p_high": 0.55, "level": None},
    }
    said: list[Output] = [
        Message("affect", affect),
        Message("response", {"turn_id": 1, "text": "Oh."}),
    ]

    def heard():
        outlets.follow(beats, [], 0.0)
        outlets.follow(at(11.0, "turn_end", text="Hello."), said, 12.0)
        return all(inlet.samples_available() for inlet in inlets.values())

    wait_until(heard)
    assert inlets["ppg"].pull_sample(20) == ([812.5], 10 + 2 / 64)
    row = dict(
        zip(
            inlets["affect"].info(20).get_channel_labels(),
            inlets["affect"].pull_sample(20)[0],
            strict=True,
        )
    )
    assert row == pytest.approx(
        {
            "arousal_p_high": 0.2,
            "valence_p_high": 0.55,
            "arousal_level": 0,
            "valence_level": np.nan,
        },
        nan_ok=True,
    )
    words = (inlets["words"].pull_sample(20) for _ in range(2))
    assert {time_s: json.loads(text) for (text,), time_s in words} == {
        11.0: {"speaker": "person", "text": "Hello."},
        12.0: {"speaker": "agent", "text": "Oh."},
    }
