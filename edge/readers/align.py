"""Lines recordings up by their timestamps."""

from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate

from edge.common.errors import InputError
from edge.readers.recording import Recording
from edge.readers.text.cells import DAY_S


def offsets_s(recordings: Sequence[Recording]) -> list[float]:
    """How long after the earliest each one starts. All must be running at some one moment."""
    dated = next((r.started_at for r in recordings if r.started_at is not None), None)
    if dated is None:  # Times of day are then compared with each other.
        anchor_s = anchor_of_day_s = recordings[0].time_of_day_s or 0.0
    else:
        local = datetime.fromtimestamp(dated)
        midnight = local.replace(hour=0, minute=0, second=0, microsecond=0)
        anchor_s, anchor_of_day_s = dated, (local - midnight).total_seconds()

    def start_s(recording: Recording) -> float:
        if recording.started_at is not None:
            return recording.started_at
        if recording.time_of_day_s is None:
            raise InputError(
                f"{recording.path} does not say when it was recorded, so it cannot be aligned. "
                "Without --align, recordings are played together from their starts."
            )
        apart_s = recording.time_of_day_s - anchor_of_day_s
        return anchor_s + (apart_s + DAY_S / 2) % DAY_S - DAY_S / 2

    starts_s = [start_s(recording) for recording in recordings]
    latest = recordings[starts_s.index(max(starts_s))]
    for recording, own_s in zip(recordings, starts_s, strict=True):
        if not _lasts(recording, max(starts_s) - own_s):
            raise InputError(
                f"{recording.path} ends before {latest.path} begins, {max(starts_s) - own_s:.0f} s "
                "after its start. Check that they belong together. Times with no zone are read "
                "in this computer's: set TZ to the zone of the recording."
            )
    return [own_s - min(starts_s) for own_s in starts_s]


def _lasts(recording: Recording, length_s: float) -> bool:
    """Reads no further than it must."""
    return any(
        track.start_s + n_rows / track.stream.rate_hz > length_s
        for track in recording.tracks
        for n_rows in accumulate(map(len, track.chunks()))
    )
