"""One page's socket. Nothing here lets a page hold up the server or another page."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable

from aiohttp import WSCloseCode, WSMsgType
from aiohttp.web import WebSocketResponse
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json

from edge.common.errors import AffectdError
from edge.common.rate_limit import TokenBucket
from edge.console.guard import Role
from edge.wire.client import Fields

MOST_WAITING_BYTES = 4 * 2**20
MOST_CALLS, CALLS_PER_S = 100, 20.0
# A page sends 25 frames of sound a second, and those of a stalled network all at once.
MOST_FRAMES, FRAMES_PER_S = 1000, 50.0


class Call(BaseModel):
    n: int = 0
    """Echoed in the result."""
    verb: str
    fields: Fields = {}
    session: str | None = None
    """The id of the session that the page was showing."""
    id: str | None = Field(default=None, pattern=r"^[0-9a-f]{32}$")
    """Of a request that the page may send again, and that must be carried out only once."""
    again: bool = False


class Peer:
    def __init__(self, socket: WebSocketResponse, transport: asyncio.Transport, role: Role) -> None:
        self.role = role
        self.character_trouble: str | None = None
        self._socket, self._transport = socket, transport
        self._waiting: asyncio.Queue[tuple[bytes, WSMsgType]] = asyncio.Queue()
        self._waiting_bytes = 0
        self._shown: dict[str, Fields | None] = {}

    def send(self, topic: str, body: object, age_s: float = 0.0) -> None:
        message = {"topic": topic, "body": body, "age_s": round(age_s, 3)}
        self._put(to_json(message, inf_nan_mode="null"), WSMsgType.TEXT)

    def play(self, sound: bytes) -> None:
        self._put(sound, WSMsgType.BINARY)

    def _put(self, data: bytes, kind: WSMsgType) -> None:
        """A page that has stopped reading is cut off. It reconnects when it can."""
        self._waiting_bytes += len(data)
        if self._waiting_bytes > MOST_WAITING_BYTES:
            self._transport.abort()
        else:
            self._waiting.put_nowait((data, kind))

    def show(self, topic: str, body: Fields | None) -> None:
        """Sends only a change."""
        if topic not in self._shown or self._shown[topic] != body:
            self._shown[topic] = body
            self.send(topic, body)

    async def serve(
        self,
        answer: Callable[["Peer", Call], Awaitable[Fields]],
        hear: Callable[["Peer", bytes], None],
    ) -> None:
        async def respond(call: Call) -> None:
            try:
                result = await answer(self, call)
            except AffectdError as error:
                result = {"ok": False, "error": str(error)}
            self.send("result", result | {"n": call.n})

        calls, frames = TokenBucket(MOST_CALLS, CALLS_PER_S), TokenBucket(MOST_FRAMES, FRAMES_PER_S)
        tasks = {asyncio.create_task(self._write())}
        try:
            async for message in self._socket:
                if message.type is WSMsgType.ERROR:  # aiohttp has closed it, with the reason.
                    return
                is_sound = message.type is WSMsgType.BINARY and self.role == "participant"
                if not (frames if is_sound else calls).take(time.monotonic()):
                    await self.close(WSCloseCode.POLICY_VIOLATION, "Too many messages.")
                    return
                if is_sound:
                    hear(self, message.data)
                    continue
                call = Call.model_validate_json(message.data)
                tasks.add(task := asyncio.create_task(respond(call)))
                task.add_done_callback(tasks.discard)
                await asyncio.sleep(0)  # A call that came before the socket closed is still made.
        except ValidationError:
            await self.close(WSCloseCode.INVALID_TEXT, "That is not a call.")
        finally:
            for task in tasks:
                task.cancel()

    async def close(self, code: int, reason: str) -> None:
        await self._socket.close(code=code, message=reason.encode(), drain=False)

    async def _write(self) -> None:
        with contextlib.suppress(ConnectionError):
            while True:
                data, kind = await self._waiting.get()
                await self._socket.send_frame(data, kind)
                self._waiting_bytes -= len(data)
