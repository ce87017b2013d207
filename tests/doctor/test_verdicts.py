"""From samples to the words on the screen, with no device."""

import io
import math
import re

import numpy as np
import pytest

from edge.affect.recipe import RECIPES
from edge.config.settings import Config
from edge.doctor.findings import Finding, Report, judge_signals
from edge.doctor.screen import Screen
from edge.doctor.sensors import Meter, Observation, SignalState, pins_of
from edge.dsp.reading import Reading
from firmware_bridge.sites import OPENBCI_ORDER
from firmware_bridge.sources.cyton import Eeg
from firmware_bridge.stream import Block, Gap, Stream

TIMES_S = np.arange(1280) / 128
BEATS = 1.2 * TIMES_S + 0.03 * np.sin(np.pi * 0.6 * TIMES_S)  # A heart follows the breath.
NOISE = np.random.default_rng(1).normal(size=len(TIMES_S))


def meter_of(stream, *columns):
    return Meter(Block(stream, 0.0, np.column_stack(columns)), RECIPES["default"], Config())


def cap(reading, **impedances_kohm):
    state = SignalState(reading, pins=pins_of(Eeg(), "cyton-daisy", OPENBCI_ORDER))
    seen = Observation(signals={"eeg": state}, impedances_kohm=impedances_kohm)
    return Report([], *judge_signals(seen, most_kohm=20))


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def on_terminal(monkeypatch):
    """The lines that a report ends with, without their colours."""
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")

    def lines(report):
        Screen(out := Terminal()).finish(report)
        return re.sub(r"\x1b\[[\d;]*m", "", out.getvalue()).splitlines()

    return lines


@pytest.mark.parametrize(
    ("signal", "values", "status", "words"),
    [
        ("ppg", 1300 + 200 * np.sin(np.pi * BEATS) ** 8, "ok", "72 beats a minute"),
        ("ppg", 1300 + 0 * TIMES_S, "fault", "probe's plug"),
        ("ppg", 1300 + 50 * NOISE, "fault", "No pulse is found"),
        ("eda", 4 + NOISE / 1e4, "ok", "4.00 µS"),
        ("eda", 0.1 + NOISE / 1e4, "warning", "0.10 µS, but under the device's rated span"),
        ("eda", 0 * TIMES_S, "fault", "No contact"),
        ("eda", 4 + NOISE[:100] / 1e4, "not checked", "Too few seconds"),
    ],
)
def test_pulse_and_skin_conductance_show_a_value_or_the_fix(signal, values, status, words):
    meter = meter_of(Stream(signal, 128.0, (signal,)), values)
    seen = Observation(signals={signal: meter.read()})

    (found,), _ = judge_signals(seen, most_kohm=20)

    assert found.status == status
    assert words in found.message


def test_a_channels_size_leaves_out_offset_and_hum_and_its_verdict_is_the_gates():
    alpha = 20 * math.sqrt(2) * np.sin(2 * np.pi * 10 * TIMES_S)
    hum = 30_000 + 40 * np.sin(2 * np.pi * 50 * TIMES_S)
    stream = Stream("eeg", 128.0, ("O1", "O2", "Cz", "Pz"))
    meter = meter_of(stream, alpha + hum, -alpha, 400 * NOISE, 0 * alpha)

    assert meter.read().sizes_uv["O1"] == pytest.approx(20, rel=0.03)
    assert meter.read().reading.bad_channels == {"Cz": "noisy", "Pz": "flat"}


def test_no_channel_is_called_good_in_a_window_full_of_holes():
    stream = Stream("eeg", 128.0, ("O1",))
    meter = meter_of(stream, NOISE.cumsum())
    meter.feed(Gap("eeg", 10.0, 200))
    meter.feed(Block(stream, 10 + 200 / 128, NOISE[:256, None].cumsum(axis=0)))

    report = cap(meter.read().reading)

    assert "Too many samples are lost" in report.signals[0].message
    assert {channel.verdict for channel in report.channels} == {"waiting"}


def test_high_impedance_warns_and_an_open_electrode_is_null_in_json():
    report = cap(Reading(None), Fp1=19, Fp2=21, F7=math.inf)

    channels = {channel["site"]: channel for channel in report.as_json()["channels"]}
    assert [channels[site]["verdict"] for site in ("Fp1", "Fp2", "F7")] == ["good", "poor", "open"]
    assert (channels["F7"]["pin"], channels["F7"]["impedance_kohm"]) == ("Daisy N1P", None)
    assert report.signals == [Finding("eeg", "warning", "14 of 16 channels are good.")]


def test_a_cap_that_is_railed_all_over_points_to_the_reference_and_fits_a_small_terminal(
    on_terminal,
):
    report = cap(Reading("railed", bad_channels=dict.fromkeys(OPENBCI_ORDER, "railed")))

    lines = on_terminal(report)

    assert "reference (SRB)" in report.signals[0].message
    assert len(lines) < 23
    assert max(map(len, lines)) <= 80
    assert "".join(lines).count("Reseat") == 1


def test_a_pipe_gets_each_check_once_and_plain_blocks_now_and_then():
    out, quality = io.StringIO(), cap(Reading(None))
    screen = Screen(out)
    checks = [Finding("eeg link", "fault", "From a broker: \x1b[2J")]
    report = Report(checks, quality.signals, quality.channels)

    for elapsed_s in range(25):
        screen.update(report, elapsed_s)
    screen.finish(report)

    text = out.getvalue()
    assert (text.count("eeg link"), text.count("Daisy N8P"), text.count("\x1b")) == (1, 3, 0)
    assert text.endswith("1 fault, no warnings, 0 not checked. Stopped before a full pass.\n")


def test_a_strangers_text_stays_text_and_a_long_path_stays_whole(on_terminal):
    path = "/dev/serial/by-id/usb-FTDI_FT231X_USB_UART_DM00ABCD-if00-port0"
    checks = [Finding("eeg link", "fault", "[/b] [red]:smile: \x1b[2J"), Finding("p", "ok", path)]
    state = SignalState(Reading(None), pins={"[/i]": "1"})
    signals, channels = judge_signals(Observation(signals={"eeg": state}), most_kohm=20)

    text = "\n".join(on_terminal(Report(checks, signals, channels)))

    assert all(words in text for words in ("[/b] [red]:smile:  [2J", path, "[/i]"))
