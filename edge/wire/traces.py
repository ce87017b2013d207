"""How the signals reach a console on the daemon's computer, clear of the broker.

Whoever connects to the daemon's Unix socket is sent one JSON `Traces`, and is then hung up on. So
nothing is done or kept for a viewer that does not ask.
"""

from typing_extensions import TypedDict


class Trace(TypedDict):
    signal: str
    unit: str
    note: str
    """What has been done to the samples."""
    channels: list[str]
    has_sites: bool
    """Whether each channel is a place on the body."""
    length_s: float
    """Of the chart."""
    least_span: float
    """No chart is stretched further than this, or a still signal would look lively."""
    start_s: float
    """Of the first point. All times are counted from now, and so are negative."""
    step_s: float
    points: str
    """Base64 of little-endian 32-bit floats, channel after channel. NaN is a lost sample."""
    beats_s: list[float]
    value: str | None
    """What the signal measures just now, with the unit."""


class Traces(TypedDict):
    session: str
    traces: list[Trace]


def address(boot_id: str) -> str:
    """It is in no folder, so a console finds it past a service's sandbox, whatever its settings."""
    return f"\0affectd-traces-{boot_id}"
