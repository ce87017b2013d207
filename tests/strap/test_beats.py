"""From a strap's bytes to features and files, on a clock of our own. The hearts are simulated."""

import csv
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.cli.main import main
from edge.engine.events import Tick
from edge.modalities.ppg.features import FEATURES
from edge.sessions.writer import Header, SessionWriter
from firmware_bridge.sources.strap.beats import STREAM, Beats
from firmware_bridge.sources.strap.protocol import Measurement, decode
from firmware_bridge.stamps import StampedTimeline
from firmware_bridge.stream import Block, Gap
from tests.strap.bluez import ADDRESS, measurement
from tests.support import engine_with, feed

WORDS = st.integers(1, 0xFFFF)
START_S = 1000.0


@given(st.lists(WORDS, max_size=9), WORDS, st.none() | st.booleans(), st.none() | WORDS, st.data())
def test_every_layout_of_a_measurement_is_decoded(ticks, bpm, contact, energy_kj, data):
    is_wide = bpm > 255 or data.draw(st.booleans())
    sent = measurement(*ticks, bpm=bpm, contact=contact, energy_kj=energy_kj, is_wide=is_wide)
    # The top bits are reserved, and the bit for contact means nothing without its neighbour.
    noise = data.draw(st.integers(0, 255)) & (0xE2 if contact is None else 0xE0)

    found = decode(bytes([sent[0] | noise]) + sent[1:])

    assert found == Measurement(bpm, contact, tuple(count / 1024 for count in ticks))
    assert decode(sent[:-1]) is None


def test_bytes_that_were_laid_out_by_hand():
    assert decode(bytes.fromhex("1648 0004 0002")) == Measurement(72, True, (1.0, 0.5))
    assert decode(bytes.fromhex("1d2c01 ffff 0003")) == Measurement(300, False, (0.75,))
    assert decode(b"") is None


def heart(seconds, bpm=lambda _: 70, seed=0):
    """Intervals in ticks."""
    rng, ticks = np.random.default_rng(seed), []
    while (at_s := sum(ticks) / 1024) < seconds:
        ticks.append(round(1024 * (60 / bpm(at_s) + rng.normal(0, 0.02))))
    return np.array(ticks)


def events_of(ticks, edit=lambda _second, data: [data], clock=1.0):
    """A measurement each second, which `edit` may lose, change or hold back."""
    beats, timeline = Beats(), StampedTimeline(STREAM, "it")
    ends_s = ticks.cumsum() / 1024 * clock
    for second in range(1, int(ends_s[-1]) + 2):
        new = ticks[(second - 1 < ends_s) & (ends_s <= second)]
        now_s = START_S + second + 0.1
        rows = beats.feed([*map(decode, edit(second, measurement(*new, contact=True)))], now_s)
        yield from timeline.feed(rows, now_s) if len(rows) else ()
        yield from (Tick(now_s + step_s) for step_s in (0.0, 0.45, 0.9))


def beats_in(events):
    """Rows of time and interval."""
    return np.array(
        [
            (block.start_s + n / STREAM.rate_hz - START_S, value)
            for block in events
            if isinstance(block, Block)
            for n, value in enumerate(block.values[:, 0])
            if value > 0
        ]
    )


def readings(events):
    hops = strap_engine().sensing.hops(events)
    return {hop.end_s: hop.readings["ppg"] for hop in hops}


def feature(reading, name):
    return reading.features[FEATURES.index(f"HRV_{name}")]


def strap_engine():
    return engine_with("starter", strap={"address": ADDRESS}, baseline={"seconds": 60})


@pytest.mark.parametrize(("bpm", "clock"), [(38, 1.0), (60, 1.001), (75, 0.999), (185, 1.0)])
def test_intervals_are_exact_and_beats_keep_to_their_times(bpm, clock):
    ticks = heart(400, lambda _: bpm)
    events = list(events_of(ticks, clock=clock))

    times_s, intervals_ms = beats_in(events).T
    assert intervals_ms.tolist() == (ticks * 1000 / 1024).tolist()
    assert np.abs(times_s - ticks.cumsum() / 1024 * clock).max() < 1.1
    assert not any(isinstance(event, Gap) for event in events)
    assert {its.fault for end_s, its in readings(events).items() if end_s >= 25} == {None}


@pytest.mark.parametrize("lost", range(22, 28))
def test_no_step_is_taken_across_a_lost_measurement(lost):
    """The heart alternates, so every true step is 40 ticks, and one across a lost beat is 0."""
    ticks = np.tile([900, 940], 25)
    events = list(events_of(ticks, lambda second, data: [data] * (second != lost)))

    assert sum(isinstance(event, Gap) for event in events) == 1
    assert feature(readings(events)[35], "RMSSD") == pytest.approx(40 * 1000 / 1024)


def test_a_backlog_is_not_a_loss():
    held = []

    def stall(second, data):
        held.append(data)
        return [] if second in (20, 21) else [held.pop(0) for _ in list(held)]

    events = list(events_of(ticks := heart(40), stall))

    assert len(beats_in(events)) == len(ticks)
    assert not any(isinstance(event, Gap) for event in events)


def test_a_missed_beat_and_an_extra_one_are_left_out():
    ticks = np.array([*[900, 940] * 8, 1840, 900, 940, 400, 500, *[940, 900] * 8])

    reading = readings(events_of(ticks))[25]

    assert feature(reading, "RMSSD") == pytest.approx(40 * 1000 / 1024)
    assert 0.7 < reading.quality < 0.9
    assert np.isnan(reading.features[FEATURES.index("pulse_amplitude")])


@pytest.mark.parametrize(
    ("spoil", "faults"),
    [
        (lambda _: measurement(880, contact=False), {"no_contact"}),
        (lambda _: measurement(bpm=0), {"no_contact"}),
        (lambda data: data + data[2:], {"noisy"}),
    ],
    ids=["off the skin", "no beats", "each sent twice"],
)
def test_a_strap_that_misbehaves_has_no_say_until_it_recovers(spoil, faults):
    edit = lambda second, data: [spoil(data) if 30 < second < 60 else data]  # noqa: E731
    found = readings(events_of(heart(100), edit))

    assert {found[end_s].fault for end_s in (45, 50, 55)} == faults
    assert found[25].fault is found[90].fault is None


def test_random_intervals_are_no_pulse():
    ticks = np.random.default_rng(0).integers(300, 2000, 200)
    found = [its.fault for end_s, its in readings(events_of(ticks)).items() if end_s >= 25]

    assert set(found) == {"motion", "noisy"}


def test_a_strap_alone_tells_arousal_and_is_recorded_replayed_and_exported(tmp_path, capsys):
    ticks = heart(240, lambda at_s: 65 if at_s < 120 else 90)
    events, engine = list(events_of(ticks)), strap_engine()
    writer = SessionWriter(Header.of(path := tmp_path / "P1.sqlite", engine, "P1", 0.0))
    writer.append(events)
    writer.close()

    said = feed(engine, events)
    assert said.affect_at(115)["arousal"]["level"] != "high"
    assert said.affect_at(235)["arousal"]["level"] == "high"
    states = [health["devices"]["strap"]["state"] for health in said.on("health")]
    assert set(states[2:]) == {"streaming"}

    assert main(["replay", "--json", str(path)]) == 0
    assert f'"p_high": {said.affect_at(235)["arousal"]["p_high"]}' in capsys.readouterr().out
    assert main(["features", str(path)]) == 0
    *_, last = csv.DictReader(capsys.readouterr().out.splitlines())
    assert float(last["HRV_MeanNN"]) == pytest.approx(60_000 / 90, abs=15)
    assert main(["export", str(path), "--out", str(tmp_path / "out")]) == 0
    with next((tmp_path / "out").rglob("signals.csv")).open() as file:
        rows = [row for row in csv.DictReader(file) if float(row["value"]) > 0]
    assert {(row["signal"], row["channel"], row["unit"]) for row in rows} == {("ppg", "rr", "ms")}
    assert [float(row["value"]) for row in rows] == pytest.approx(ticks * 1000 / 1024)
    assert all(a["time_s"] != b["time_s"] for a, b in itertools.pairwise(rows))
