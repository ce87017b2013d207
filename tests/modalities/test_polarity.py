from dataclasses import replace

import numpy as np
import pytest

from edge.affect.recipe import RECIPES
from edge.config.settings import Config
from edge.doctor.sensors import Meter
from edge.engine.sensing import Sensing
from edge.export.evoked import responses
from edge.readers.playback import play
from edge.readers.read import read_recording
from edge.readers.survey import survey
from edge.sessions import layout
from edge.sessions.reader import Session
from edge.sessions.writer import Header, SessionWriter
from firmware_bridge.stream import Block, Stream
from tests.export.sessions import played, write_session
from tests.support import engine_with, run, samples_of, track_of

STREAM = Stream("ppg", 100.0, ("ppg",))


def optical_pulse(seconds=60, variation=0.07):
    """As a photodiode gives it: it falls for a quarter of each beat."""
    rng, time_s = np.random.default_rng(0), np.arange(seconds * 100) / 100
    beats_s = np.append(0, rng.normal(1 / 1.8, variation / 1.8, 4 * seconds).cumsum())
    phase = np.interp(time_s, beats_s, np.arange(len(beats_s))) % 1
    wave = np.interp(phase, [0, 0.25, 1], [1, 0, 1]) + rng.normal(0, 0.02, len(phase))
    return 2000 + 100 * wave[:, None]


def readings(values, stream=STREAM, recipe="default", **settings):
    hops = Sensing(Config(**settings), RECIPES[recipe]).hops(play([track_of(stream, values)]))
    return [hop.readings["ppg"] for hop in hops if hop.end_s >= 20]


def rates_bpm(found):
    return [None if its.fault else 60_000 / its.features[0] for its in found]


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("rails", [None, (0.0, 3000.0)])
def test_an_upside_down_pulse_is_read_from_its_first_window(recipe, rails):
    found = readings(optical_pulse(), replace(STREAM, rails=rails), recipe)
    assert rates_bpm(found) == pytest.approx([108] * 9, abs=3)


@pytest.mark.parametrize("variation", [0.02, 0.03, 0.05])
def test_so_is_one_whose_beats_vary_little(variation):
    rates = rates_bpm(readings(optical_pulse(variation=variation)))
    assert rates == pytest.approx([108] * 9, abs=2)


def test_the_engine_and_the_doctor_both_read_it():
    assert run([track_of(STREAM, optical_pulse())]).affect_at(20)["modalities"]["ppg"]["usable"]
    meter = Meter(Block(STREAM, 0.0, optical_pulse(10)), RECIPES["default"], Config())
    assert int(meter.read().value.split()[0]) == pytest.approx(108, abs=3)


def test_the_response_to_a_mark_is_measured_on_it(tmp_path):
    events = played([track_of(STREAM, optical_pulse(30))])
    write_session(tmp_path / "a.sqlite", events)
    (cells,) = responses(survey(Session(tmp_path / "a.sqlite")), [(12.0, 6.0)])
    assert cells["heart_rate_bpm"] + cells["heart_rate_change_bpm"] == pytest.approx(108, abs=5)


def test_one_that_is_sampled_too_slowly_is_told_the_rate_that_it_needs(caplog):
    found = readings(optical_pulse()[::4], replace(STREAM, rate_hz=25.0))
    assert {its.fault for its in found} == {"low_rate"}
    assert caplog.messages == [
        "Pulse is sampled at 25 Hz, and is not used. Record it at 49 Hz or more."
    ]


def test_a_polarity_that_is_set_is_kept():
    assert all(its.fault for its in readings(optical_pulse(), ppg={"polarity": "up"}))
    assert all(its.fault for its in readings(-optical_pulse(), ppg={"polarity": "down"}))
    assert not any(its.fault for its in readings(optical_pulse(), ppg={"polarity": "down"}))


def test_a_short_spell_does_not_turn_a_known_pulse_but_another_sensor_does():
    found = readings(np.vstack([4100 - optical_pulse(120), optical_pulse(180)]))
    assert all(its.fault for its in found[24:30])
    assert rates_bpm(found[-4:]) == pytest.approx([108] * 4, abs=3)


@pytest.mark.parametrize(
    ("name", "seconds"), [("wearable/S07.zip", 120), ("devices/consensys_gsr_ppg_clean30s.csv", 29)]
)
def test_a_real_pulse_is_left_alone_and_gives_the_same_upside_down(data, name, seconds):
    track = next(t for t in read_recording(data / name).tracks if t.stream.signal == "ppg")
    values = samples_of(track, seconds)
    as_it_is = rates_bpm(readings(values, track.stream, ppg={"polarity": "up"}))
    assert as_it_is[-1]
    assert rates_bpm(readings(values, track.stream)) == as_it_is
    turned = sum(track.stream.rails or ()) - values
    found = rates_bpm(readings(turned, track.stream))
    assert found[:2] == pytest.approx(as_it_is[:2], abs=1)  # Perhaps before its shape is clear.
    assert found[-10:] == pytest.approx(as_it_is[-10:], abs=1e-6)


@pytest.mark.parametrize(("version", "is_usable"), [(3, False), (4, True)])
def test_a_session_is_replayed_the_way_up_that_it_ran(tmp_path, monkeypatch, version, is_usable):
    header = Header.of(tmp_path / "a.sqlite", engine_with(), None, 0.0)
    if version == 3:
        del header.meta["config"]["ppg"]
    monkeypatch.setattr(layout, "FORMAT_VERSION", version)
    SessionWriter(header).close()
    found = readings(optical_pulse(20), **Session(header.path).settings)
    assert [not its.fault for its in found] == [is_usable]
