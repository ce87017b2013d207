"""Finding a Cyton. Its dongle is a common adapter, so only an answer settles what it is."""

import contextlib
import threading
from pathlib import Path

from firmware_bridge.checks import Host
from firmware_bridge.errors import BridgeError
from firmware_bridge.port import Port
from firmware_bridge.source import Found
from firmware_bridge.sources.cyton import protocol
from firmware_bridge.sources.cyton.checks import dongles

_STOCK_NAME = "FT231X"
"""The dongle keeps its chip's name. Other products with its USB id mostly have their own."""
_LISTEN_S, _ANSWER_S = 0.5, 3.0


def find_cytons(host: Host) -> list[Found]:
    named = {link.resolve(): link for link in sorted(host.dev.glob("cyton*")) if link.exists()}
    products = {Path(port.device).resolve(): port.product or "" for port in host.list_ports()}
    found = [_ask(link) for link in named.values()]
    for link in (link for link in dongles(host) if link.resolve() not in named):
        if _STOCK_NAME not in products.get(link.resolve(), link.name):
            continue
        if _is_open_elsewhere(link):
            found.append(_unsure(link, "Another program has it open, so it was left alone."))
        else:
            found.append(_ask(link))
    return found


def _ask(link: Path) -> Found:
    try:
        answer = _answer(link)
    except BridgeError as error:
        return _unsure(link, str(error))
    if b"Device failed to poll Host" in answer:
        return _unsure(link, "The dongle cannot hear a Cyton. Switch the board to PC.")
    if not protocol.REPLIES[protocol.RESET].search(answer):
        return _unsure(link, "No Cyton answers. Set the dongle's switch to GPIO 6.")
    board = "cyton-daisy" if b"On Daisy" in answer else "cyton"
    return Found(f"OpenBCI {board} on {link}", ("eeg",), {"board": board, "port": str(link)})


def _answer(link: Path) -> bytes:
    port = Port(str(link), threading.Event())
    try:
        unasked = b"".join(port.listen(_LISTEN_S))
        packets = protocol.CytonDecoder([0], daisy=False, gain=protocol.DEFAULT_GAIN).feed(unasked)
        if unasked and not len(packets) and protocol.END_OF_REPLY not in unasked:
            raise BridgeError("It sends something that a Cyton does not, so it was left alone.")
        port.write(protocol.STOP)
        port.drain()
        port.write(protocol.RESET)
        heard = b""
        for data in port.listen(_ANSWER_S):
            if (heard := heard + data).endswith(protocol.END_OF_REPLY):
                break
        return heard
    finally:
        port.close(b"")


def _unsure(link: Path, why: str) -> Found:
    return Found(f"What may be an OpenBCI dongle on {link}", ("eeg",), {"port": str(link)}, why)


def _is_open_elsewhere(link: Path) -> bool:
    """Few programs lock their port. Those of other users cannot be seen."""
    port = link.resolve()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            for handle in (process / "fd").iterdir():
                with contextlib.suppress(OSError):
                    if handle.readlink() == port:
                        return True
    return False
