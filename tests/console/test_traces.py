"""The operator sees the signals, and nobody else does."""

import base64
import contextlib
import json
import os
import socket
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect

from edge.affect.recipe import RECIPES
from edge.daemon.traces import TraceServer
from edge.dsp.ring import Ring
from edge.modalities.traces import MOST_POINTS, newest, trace
from edge.wire.traces import address
from firmware_bridge.sources.strap.beats import STREAM as STRAP
from firmware_bridge.stream import NO_BEATS, Block, Stream
from tests import live
from tests.conftest import require
from tests.console.kit import Socket, serve, tab

EXTRACTOR = RECIPES["default"].extractor(20.0, 50)
ONSETS_S = 0.8 * np.arange(40) + 0.04 * np.sin(1.3 * np.arange(40))
INK = """canvas => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const isColoured = (red, n) => n % 4 == 0 && data[n + 3] && Math.abs(red - data[n + 2]) > 60;
  return data.filter(isColoured).length;
}"""


def ring_of(signal, rate_hz, channels, wave, seconds=30):
    ring = Ring(Stream(signal, rate_hz, channels), 35.0, 0.0)
    time_s = np.arange(round(seconds * rate_hz))[:, np.newaxis] / rate_hz
    ring.write(Block(ring.stream, 0.0, wave(time_s) * np.ones(len(channels))))
    return ring


def since_onset_s(time_s):
    return time_s - ONSETS_S[ONSETS_S.searchsorted(time_s, "right") - 1]


def pulse(time_s):
    """Steepest 0.15 s into each beat."""
    phase_s = since_onset_s(time_s)
    return 1500 + 200 * np.exp(-0.5 * ((phase_s - 0.22) / np.where(phase_s < 0.22, 0.07, 0.2)) ** 2)


def test_the_beats_lie_on_the_rises_of_the_pulse_and_noise_has_none():
    noise = np.random.default_rng(0).normal
    block = newest(ring_of("ppg", 128.0, ("ppg",), lambda t: pulse(t) + noise(0, 1, t.shape)))
    made = trace(block, EXTRACTOR)
    assert made.value == "75 beats a minute"
    assert len(made.beats_s) >= 14
    assert since_onset_s(block.start_s + made.beats_s) == pytest.approx(0.15, abs=0.02)
    made = trace(newest(ring_of("ppg", 128.0, ("ppg",), lambda t: noise(0, 1, t.shape))), EXTRACTOR)
    assert (len(made.beats_s), made.value) == (0, None)


def test_a_strap_shows_its_intervals_and_nothing_while_it_finds_no_beats():
    ring = Ring(STRAP, 35.0, 0.0)
    rows = np.zeros((30 * 64, 1))
    rows[np.round(64 * ONSETS_S[1:38]).astype(int), 0] = 1000 * np.diff(ONSETS_S[:38])
    ring.write(Block(STRAP, 0.0, rows))
    made = trace(newest(ring), EXTRACTOR)
    assert made.value == "75 beats a minute"
    assert made.beats_s == pytest.approx(ONSETS_S[23:38] - 18, abs=0.01)
    at_beats = made.points[np.round(made.beats_s / made.step_s).astype(int), 0]
    assert at_beats == pytest.approx(1000 * np.diff(ONSETS_S[22:38]))
    assert np.nanmin(made.points) > 700
    ring.write(Block(STRAP, 30.0, np.full((128, 1), NO_BEATS)))
    assert np.isnan(trace(newest(ring), EXTRACTOR).points[-128:]).all()


def test_eeg_keeps_its_size_and_its_holes_without_its_offset_or_hum():
    def wave(time_s):
        return 9000 + 20 * np.sin(2 * np.pi * 10 * time_s) + 300 * np.sin(2 * np.pi * 50 * time_s)

    ring = ring_of("eeg", 1000.0, ("O1", "O2"), wave)
    ring.skip(1000)
    made = trace(newest(ring), EXTRACTOR)
    assert made.points.shape == (MOST_POINTS, 2)
    assert len(made.points) * made.step_s == pytest.approx(7.0)
    assert np.isnan(made.points[:, 0]).sum() * made.step_s == pytest.approx(1.0, abs=0.03)
    settled = made.points[round(2 / made.step_s) :]
    assert (np.nanmin(settled), np.nanmax(settled)) == pytest.approx((-20, 20), abs=1)


@pytest.mark.parametrize("seconds", [0, 0.25, 1, 30])
def test_skin_is_shown_as_it_is_from_its_first_sample(seconds):
    ring = ring_of("eda", 4.0, ("eda", "range"), lambda t: 5 + t / 100, seconds)
    made = trace(newest(ring), EXTRACTOR)
    assert made.points[:, 0].tolist() == ring.read(seconds, 22)[:, 0].tolist()
    assert made.points.shape[1] == 1


@contextlib.contextmanager
def serving(**rings):
    """Yields a function that connects a viewer, and the threads in which samples were copied."""
    engine = SimpleNamespace(sensing=SimpleNamespace(rings=rings, kernels="ready"))
    engine.session_id, engine.extractor, copies = "s", EXTRACTOR, []

    def wake():
        copies.append(threading.current_thread())
        server.lend(engine, 30.0)

    def connect():
        viewer = stack.enter_context(socket.socket(socket.AF_UNIX))
        viewer.connect(address(f"test-{os.getpid()}"))
        return stack.enter_context(viewer.makefile("rb"))

    server = TraceServer(wake)
    with server.serving(f"test-{os.getpid()}"), contextlib.ExitStack() as stack:
        yield connect, copies


def test_a_viewer_that_does_not_read_is_dropped_and_the_next_is_served(monkeypatch):
    monkeypatch.setattr("edge.daemon.traces._PATIENCE_S", 0.5)
    sites = tuple(f"E{n}" for n in range(128))  # More than a socket holds.
    with serving(eeg=ring_of("eeg", 128.0, sites, np.sin)) as (connect, copies):
        assert not copies
        stalled = connect()
        (eeg,) = json.load(connect())["traces"]
        assert len(stalled.read()) < len(eeg["points"])
    assert len(copies) == 2
    assert len(base64.b64decode(eeg["points"])) == 4 * 128 * 7 * 128
    assert (eeg["start_s"], eeg["unit"]) == (-7, "uV")


@pytest.mark.parametrize(("viewer", "is_shown"), [(0, True), (1001, True), (1002, False)])
def test_only_the_daemons_user_and_root_are_shown_anything(monkeypatch, viewer, is_shown):
    require(os.getuid() == 0, "root, to become other users")
    monkeypatch.setattr(os, "getuid", lambda: 1001)
    with serving() as (connect, _):
        os.seteuid(viewer)
        try:
            connection = connect()
        finally:
            os.seteuid(0)
        assert bool(connection.read()) == is_shown


def test_the_console_draws_each_signal_with_nothing_recorded(browser, lab):
    lab.devices()
    # As a service does, the daemon has folders that the console does not know of.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RUNTIME_DIRECTORY", str(lab.folder / "run"))
        daemon = lab.daemon()
    lab.listener().wait_online()
    server = lab.enter(serve(lab.port))
    page = lab.enter(tab(browser, server.operator_address))
    expect(page.locator("#trace-eda")).to_contain_text("µS")
    expect(page.locator("#trace-ppg")).to_contain_text("beats a minute")
    page.select_option("#site-scale", "50")
    expect(page.locator("#trace-eeg")).to_contain_text("rows 50 µV apart")
    assert page.get_attribute("#trace-eeg canvas", "aria-label").count(",") == 15
    for signal in ("eeg", "ppg", "eda"):
        assert page.eval_on_selector(f"#trace-{signal} canvas", INK) > 50

    participant = lab.enter(Socket(server.address, "participant"))
    participant.call("floor")
    assert participant.call("traces").keys() == {"ok", "error", "n"}
    daemon.stop()
    expect(page.locator("#traces figure")).to_have_count(0)


def test_a_console_elsewhere_says_where_the_signals_can_be_seen(lab, puppet):
    operator = lab.enter(Socket(lab.enter(serve(lab.port)).operator_address, "operator"))
    operator.wait("link", live.START_S, daemon="online")
    assert "on the daemon's computer" in operator.call("traces")["error"]
