"""Fetches the daemon's newest samples for an operator's page that asks for them."""

import asyncio
import contextlib

from pydantic import TypeAdapter, ValidationError

from edge.common.errors import AffectdError
from edge.wire.traces import Traces, address

_SHAPE = TypeAdapter(Traces)
_WAIT_S = 1.5
_WHO_MAY = "To see the signals, run the console on the daemon's computer, as its user or with sudo."


async def fetch_traces(boot_id: str) -> Traces:
    try:
        async with asyncio.timeout(_WAIT_S):
            reader, writer = await asyncio.open_unix_connection(address(boot_id))
            with contextlib.closing(writer):
                return _SHAPE.validate_json(await reader.read())
    except TimeoutError:
        raise AffectdError("The daemon is too busy to show the signals.") from None
    except (OSError, ValidationError):
        raise AffectdError(_WHO_MAY) from None
