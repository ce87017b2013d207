"""One page's socket. Nothing here lets a page hold up the server or another page."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from edge.common.errors import AffectdError
from edge.common.rate_limit import TokenBucket
from edge.console.guard import Role
from edge.wire.client import Fields

MOST_WAITING_BYTES = 4 * 2**20
MOST_CALLS, CALLS_PER_S = 100, 20.0


class Call(BaseModel):
    n: int = 0
    """Echoed in the result."""
    verb: str
    fields: Fields = {}
    session: str | None = None
    """The id of the session that the page was showing."""


class Peer:
    def __init__(self, connection: ServerConnection, role: Role) -> None:
        self.role = role
        self._connection = connection
        self._waiting: asyncio.Queue[bytes] = asyncio.Queue()
        self._waiting_bytes = 0
        self._shown: dict[str, Fields | None] = {}

    def send(self, topic: str, body: object, age_s: float = 0.0) -> None:
        """A page that has stopped reading is cut off. It reconnects when it can."""
        message = {"topic": topic, "body": body, "age_s": round(age_s, 3)}
        data = to_json(message, inf_nan_mode="null")
        self._waiting_bytes += len(data)
        if self._waiting_bytes > MOST_WAITING_BYTES:
            self._connection.transport.abort()
        else:
            self._waiting.put_nowait(data)

    def show(self, topic: str, body: Fields | None) -> None:
        """Sends only a change."""
        if topic not in self._shown or self._shown[topic] != body:
            self._shown[topic] = body
            self.send(topic, body)

    async def serve(self, answer: Callable[["Peer", Call], Awaitable[Fields]]) -> None:
        async def respond(call: Call) -> None:
            try:
                result = await answer(self, call)
            except AffectdError as error:
                result = {"ok": False, "error": str(error)}
            self.send("result", result | {"n": call.n})

        calls = TokenBucket(MOST_CALLS, CALLS_PER_S)
        tasks = {asyncio.create_task(self._write())}
        try:
            async for message in self._connection:
                if not calls.take(time.monotonic()):
                    await self._connection.close(CloseCode.POLICY_VIOLATION, "Too many messages.")
                    return
                tasks.add(task := asyncio.create_task(respond(Call.model_validate_json(message))))
                task.add_done_callback(tasks.discard)
                await asyncio.sleep(0)  # A call that came before the socket closed is still made.
        except ValidationError:
            await self._connection.close(CloseCode.INVALID_DATA, "That is not a call.")
        finally:
            for task in tasks:
                task.cancel()

    async def _write(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            while True:
                data = await self._waiting.get()
                await self._connection.send(data, text=True)
                self._waiting_bytes -= len(data)
