"""affectd from Python: talk to a running daemon, and read or replay what was recorded."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edge.api.client import Client as Client
    from edge.common.errors import AffectdError as AffectdError
    from edge.common.errors import InputError as InputError
    from edge.wire.client import NoAnswer as NoAnswer
    from edge.wire.client import Refused as Refused

_HOMES = {
    "Client": "edge.api.client",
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
