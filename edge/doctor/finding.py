"""The outcome of one check."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from edge.common.errors import AffectdError
from firmware_bridge.errors import BridgeError

Status = Literal["ok", "warning", "fault", "not checked"]
Outcome = tuple[Status, str]


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    status: Status
    message: str
    """What was found and, unless all is well, what to do about it."""


def attempt(check: str, examine: Callable[[], Outcome]) -> Finding:
    """Whatever goes wrong in one check is its finding, so that the others still run."""
    try:
        return Finding(check, *examine())
    except (AffectdError, BridgeError) as error:
        return Finding(check, "fault", str(error))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return Finding(check, "fault", f"{place}{error.strerror}. Check it and its permissions.")
    except Exception as error:  # noqa: BLE001 - its text is left out, as it could hold a secret.
        return Finding(
            check, "fault", f"The check itself failed ({type(error).__name__}). Please report it."
        )
