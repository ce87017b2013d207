"""The wall clock, which a Pi has no battery to keep."""

import ctypes
import time

from edge.doctor.finding import Outcome

_PLAUSIBLE_YEARS = range(2026, 2060)
_TIME_ERROR = 5
_TIMEX_BYTES = 512  # More than struct timex on any Linux. All zero, it asks and changes nothing.


def is_synchronised() -> bool | None:
    """The kernel's own view, by adjtimex(2); None where that cannot be asked."""
    adjtimex = getattr(ctypes.CDLL(None), "adjtimex", None)
    state: int = adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES)) if adjtimex else -1
    return None if state < 0 else state != _TIME_ERROR


def check_clock(now_s: float, synchronised: bool | None, *, uses_tls: bool) -> Outcome:
    now = time.gmtime(now_s)
    date = time.strftime("%Y-%m-%d %H:%M UTC", now)
    advice = (
        f"Only file names{', certificates' if uses_tls else ''} and the time field depend on it. "
        "With a network, run sudo timedatectl set-ntp true; without, sudo date -s 'DATE TIME'"
    )
    if now.tm_year not in _PLAUSIBLE_YEARS:
        return "warning", f"{date} cannot be right. {advice}"
    if synchronised is None:
        return "not checked", f"{date}; the system does not say whether that is synchronised."
    if synchronised:
        return "ok", f"{date}, synchronised."
    return "warning", f"{date}, not synchronised. {advice}"
