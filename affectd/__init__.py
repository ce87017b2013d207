"""affectd from Python: talk to a running daemon, and read or replay what was recorded."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edge.api.arrays import Signal as Signal
    from edge.api.client import Client as Client
    from edge.api.offline import features as features
    from edge.api.offline import replay as replay
    from edge.api.session import Session as Session
    from edge.api.session import read_session as read_session
    from edge.common.errors import AffectdError as AffectdError
    from edge.common.errors import InputError as InputError
    from edge.wire.client import NoAnswer as NoAnswer
    from edge.wire.client import Refused as Refused

_HOMES = {
    "Client": "edge.api.client",
    "read_session": "edge.api.session",
    "Session": "edge.api.session",
    "features": "edge.api.offline",
    "replay": "edge.api.offline",
    "Signal": "edge.api.arrays",
    "AffectdError": "edge.common.errors",
    "InputError": "edge.common.errors",
    "NoAnswer": "edge.wire.client",
    "Refused": "edge.wire.client",
}

if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.
    __all__ = list(_HOMES)

    def __dir__() -> list[str]:
        return __all__

    def __getattr__(name: str) -> object:
        """Each is imported when it is first used, so that a client loads no kernels."""
        if name not in _HOMES:
            raise AttributeError(f"affectd has no {name}. It has {', '.join(_HOMES)}.")
        return getattr(importlib.import_module(_HOMES[name]), name)
