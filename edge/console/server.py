"""The web server: pages and their sockets on one port, in a thread of its own."""

import asyncio
import concurrent.futures
import contextlib
import ipaddress
import logging
import socket
import threading
from collections.abc import Callable
from http import HTTPStatus
from typing import Self

from aiohttp import WSCloseCode, web
from pydantic import BaseModel, ValidationError

from edge.common.ports import is_free, listen
from edge.config.settings import Config, Console
from edge.console.guard import Guard, Role
from edge.console.https import https_context
from edge.console.hub import Hub
from edge.console.lines import read_lines
from edge.console.pages import Pages, plain
from edge.console.peer import Peer
from edge.console.relay import TOPICS, Relay
from edge.dialog.faces import BLENDSHAPES
from edge.dialog.mouths import MOUTHS, VRM_MOUTHS
from edge.study.runner import Runner
from edge.study.state import Study
from edge.wire.client import DaemonClient, Fields
from edge.wire.page_audio import socket_path

MOST_MESSAGE_BYTES = 32_768
MOST_PAGES = 16
"""Of each role, so that participants' pages cannot keep the operator out."""
REFUSED = 4401
_SOCKETS: dict[str, Role] = {"/socket/operator": "operator", "/socket/participant": "participant"}
_KEY_S = 5.0
_REQUEST_S = 60.0
"""To send a request, and again to take its answer."""
_PING_S = 14.0
"""A page that has been silent for this long is pinged, and has half as long to answer."""


class _Key(BaseModel):
    key: str


class ConsoleServer:
    """Serves while entered. `finished` is set when its study is, or if serving fails."""

    def __init__(
        self, config: Config, study: Study | None = None, *, any_port: bool = False
    ) -> None:
        self.finished: concurrent.futures.Future[None] = concurrent.futures.Future()
        self._config, self._study, self._any_port = config, study, any_port
        self._tls, self.fingerprint = https_context(config.console)
        self._guard = Guard(config.console)
        self._voice_path = socket_path(config)
        self._pages = Pages(study.protocol.pictures if study else (), config.console.vrm)
        mouths = {viseme: MOUTHS[viseme] | VRM_MOUTHS[viseme] for viseme in MOUTHS}
        address = self._pages.vrm_address
        vrm = address and {"address": address, "names": BLENDSHAPES}
        key = self._guard.participant_key
        self._avatar_path = f"/avatar#{key}" if key else "/avatar"
        self._hello: dict[str, Fields] = {
            "operator": {
                "device_id": config.device_id,
                "avatar": self._avatar_path,
                "key": self._guard.operator_key,
                "mouths": mouths,
                "lines": read_lines(config.console.lines),
            },
            "participant": {
                "mouths": mouths,
                "vrm": vrm,
            },
        }
        self._stopping: concurrent.futures.Future[None] = concurrent.futures.Future()

    def __enter__(self) -> Self:
        logging.getLogger("aiohttp").setLevel(logging.CRITICAL)  # It logs every bad request.
        bind = ipaddress.ip_address(self._config.console.bind)
        with contextlib.ExitStack() as stack:
            sock = stack.enter_context(_listen(self._config.console, self._any_port))
            host = f"[{bind}]" if bind.version == 6 else str(bind)
            host = socket.gethostname() if bind.is_unspecified else host
            self.address = f"{self._guard.scheme}://{host}:{sock.getsockname()[1]}"
            self.avatar_address = self.address + self._avatar_path
            client = stack.enter_context(DaemonClient(self._config, *TOPICS, lasting=True))
            relay = Relay(client)
            thread = threading.Thread(target=self._run, args=[sock, relay], name="console")
            thread.start()
            stack.callback(thread.join)
            stack.callback(self._stopping.set_result, None)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def operator_address(self) -> str:
        invitation = self._guard.invitation
        return f"{self.address}/#{invitation}" if invitation else f"{self.address}/"

    def on_new_address(self, tell: Callable[[str], None]) -> None:
        """`tell` gets the operator's next address whenever one has been used up."""
        self._guard.on_invitation = lambda: tell(self.operator_address)

    def _run(self, sock: socket.socket, relay: Relay) -> None:
        try:
            asyncio.run(self._serve(sock, relay))
        except Exception as error:  # noqa: BLE001 - raised again in the thread that waits.
            self.finished.set_exception(error)
        else:
            self.finished.set_result(None)

    async def _serve(self, sock: socket.socket, relay: Relay) -> None:
        self._hub = Hub(relay, self._pages, self._study, self._hello, self._voice_path)
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._route)
        app.on_response_prepare.append(_hide_server_name)
        server = web.AppRunner(app, keepalive_timeout=_REQUEST_S, shutdown_timeout=0.25)
        await server.setup()
        await web.SockSite(server, sock, ssl_context=self._tls).start()
        study = []
        if self._study:
            runner = Runner(self._study, relay)
            relay.listeners.append(runner.hear)
            study.append(asyncio.create_task(runner.run()))
        helpers = [asyncio.create_task(job) for job in (relay.listen(), self._hub.beat())]
        done, _ = await asyncio.wait(
            [*helpers, *study, asyncio.shield(asyncio.wrap_future(self._stopping))],
            return_when=asyncio.FIRST_COMPLETED,
        )
        for task in study:  # It may have a last word for the daemon.
            task.cancel()
            await asyncio.wait(study)
        await asyncio.sleep(0.1)  # For the last screen to reach the pages.
        await asyncio.gather(*(peer.close(WSCloseCode.GOING_AWAY, "") for peer in self._hub.peers))
        await server.cleanup()
        for ended in done:
            ended.result()

    async def _route(self, request: web.Request) -> web.StreamResponse:
        role = _SOCKETS.get(request.path)
        if refusal := self._guard.refusal(request, is_socket=bool(role)):
            return plain(HTTPStatus.FORBIDDEN, refusal)
        if request.method != "GET":
            return plain(HTTPStatus.METHOD_NOT_ALLOWED, "The console answers only GET.")
        if not (transport := request.transport):
            raise ConnectionResetError
        if role:
            return await self._admit(request, transport, role)
        response = await asyncio.to_thread(self._pages.get, request.path)
        response.force_close()
        try:
            async with asyncio.timeout(_REQUEST_S):
                await response.prepare(request)
                await response.write_eof()
        except TimeoutError:
            transport.abort()
        return response

    async def _admit(
        self, request: web.Request, transport: asyncio.Transport, role: Role
    ) -> web.WebSocketResponse:
        websocket = web.WebSocketResponse(
            timeout=1,
            heartbeat=_PING_S,
            compress=False,
            max_msg_size=MOST_MESSAGE_BYTES + 1,  # The first size that is refused.
        )
        await websocket.prepare(request)
        peer = Peer(websocket, transport, role)
        try:
            async with asyncio.timeout(_KEY_S):
                key = _Key.model_validate_json(await websocket.receive_str()).key
        except (TimeoutError, TypeError, ValidationError):  # TypeError: it closed instead.
            return websocket
        refusal = self._guard.key_refusal(role, key, request.remote or "")
        if not refusal and sum(other.role == role for other in self._hub.peers) >= MOST_PAGES:
            refusal = f"{MOST_PAGES} pages are open already. Close one, and reload this."
        await (peer.close(REFUSED, refusal) if refusal else self._hub.serve(peer))
        return websocket


async def _hide_server_name(_: web.Request, response: web.StreamResponse) -> None:
    del response.headers["Server"]


def _listen(console: Console, any_port: bool) -> socket.socket:
    port = (
        0 if any_port and not is_free(console.bind, console.port, "console.port") else console.port
    )
    advice = "If that is another console or study, which serve the same pages, stop it"
    return listen(console.bind, port, "console.port", advice)
