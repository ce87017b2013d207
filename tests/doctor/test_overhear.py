"""What doctor makes of a running daemon's messages."""

from types import SimpleNamespace

from edge.doctor.overhear import DaemonObserver
from tests.support import engine_with, person, run


def test_the_channels_of_a_stream_are_listed_though_the_config_names_none():
    tracks, lsl = person(3), {"eeg": "Amp"}
    health = run(tracks, lsl=lsl).on("health")[-1]
    info = {"devices": {"lsl.eeg": {"board": "lsl", "channels": []}}}
    heard = iter([("info", info), ("health", health)])
    daemon = SimpleNamespace(receive=lambda _: next(heard, None))

    seen = DaemonObserver(engine_with(lsl=lsl).config, daemon, wants_quality=True).observe()

    (eeg,) = (track.stream for track in tracks if track.stream.signal == "eeg")
    assert tuple(seen.signals["eeg"].pins) == eeg.channels
