"""Everything that has been found so far."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from edge.doctor.finding import Finding, Status
from edge.doctor.quality import Channel


@dataclass(frozen=True, slots=True)
class Report:
    checks: list[Finding]
    signals: list[Finding]
    channels: list[Channel]
    activity: str = ""
    is_complete: bool = False

    def count(self, status: Status) -> int:
        return sum(finding.status == status for finding in (*self.checks, *self.signals))

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": not self.count("fault"),
            "complete": self.is_complete,
            "checks": [asdict(finding) for finding in (*self.checks, *self.signals)],
            "channels": [
                asdict(channel)
                | {"size_uv": _number(channel.size_uv)}
                | {"impedance_kohm": _number(channel.impedance_kohm)}
                for channel in self.channels
            ],
        }


def _number(value: float | None) -> float | None:
    return round(value, 1) if value is not None and math.isfinite(value) else None
