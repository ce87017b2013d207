"""A heart-rate strap through bleak. Its event loop runs only within the reader's own calls."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Iterator

from bleak import BleakAdapter, BleakClient, BleakScanner
from bleak.backends.device import BLEDevice
from bleak.exc import BleakBluetoothNotAvailableError, BleakDBusError, BleakError

from firmware_bridge.errors import BridgeError
from firmware_bridge.reader import Connection
from firmware_bridge.source import Found
from firmware_bridge.sources.strap import protocol
from firmware_bridge.sources.strap.beats import STREAM, Beats
from firmware_bridge.stamps import StampedTimeline
from firmware_bridge.stream import Device
from firmware_bridge.timeline import Rows

_SCAN_S, _CONNECT_S, _LEAVE_S = 5.0, 20.0, 3.0
_LOW_BATTERY_PERCENT = 15
_MOST_WITHOUT_INTERVALS = 20
_NO_SERVICE = (
    "Bluetooth's service does not answer. Install bluez, and run: systemctl start bluetooth"
)
_LOST = "The link to the strap is down. Check that it is worn, wet and in range."


class StrapDriver:
    device: Device = "strap"
    silence_problem = "The strap sends nothing. Check that it is worn, wet and in range."

    def __init__(self, address: str) -> None:
        self._address = address
        self._runner: asyncio.Runner | None = None
        self._client: BleakClient | None = None
        self._has_intervals = False

    def connect(self, cancel: threading.Event) -> Connection:
        self._runner, self._beats = asyncio.Runner(), Beats()
        self._heard: list[protocol.Measurement] = []
        self._without_intervals = 0
        problem = self._runner.run(self._open_unless(cancel))
        timeline = StampedTimeline(STREAM, "the strap")
        return Connection((STREAM,), None, timeline=timeline, lack=problem)

    def read(self) -> Rows:
        assert self._runner
        assert self._client
        self._runner.run(asyncio.sleep(0))
        heard, self._heard = self._heard, []
        if not heard and not self._client.is_connected:
            raise BridgeError(_LOST)
        self._has_intervals |= any(its.intervals_s for its in heard)
        self._without_intervals += sum(its.rate_bpm > 0 for its in heard)
        if not self._has_intervals and self._without_intervals > _MOST_WITHOUT_INTERVALS:
            raise BridgeError(
                "This sensor sends a heart rate, but not the intervals between beats, which "
                "affectd needs. Use a chest strap that sends them."
            )
        return self._beats.feed(heard, time.monotonic())

    def close(self) -> None:
        runner, client, self._runner, self._client = self._runner, self._client, None, None
        if runner:
            with runner, contextlib.suppress(BleakError, OSError, EOFError):
                if client:
                    runner.run(asyncio.wait_for(client.disconnect(), _LEAVE_S))

    async def _open_unless(self, cancel: threading.Event) -> str | None:
        opening = asyncio.create_task(self._open())
        while not (await asyncio.wait([opening], timeout=0.1))[0]:
            if cancel.is_set():
                opening.cancel()
                await asyncio.wait([opening], timeout=_LEAVE_S)
                raise BridgeError("Stopped while connecting.")
        return opening.result()

    async def _open(self) -> str | None:
        """Returns what the operator should know of its battery."""
        with _explaining():
            held = (its for its in await _connected() if its.address == self._address)
            device = next(held, None) or await BleakScanner.find_device_by_address(
                self._address, _SCAN_S
            )
        if not device:
            raise BridgeError(
                f"The strap {self._address} is not in reach. It wakes when it is worn with wet "
                "electrodes. Disconnect any phone or watch from it."
            )
        client = self._client = BleakClient(device, timeout=_CONNECT_S)
        try:
            await client.connect()
            if not client.services.get_characteristic(protocol.MEASUREMENT):
                raise BridgeError(f"{self._address} is no heart-rate strap. Correct strap.address.")
            level = bytearray()
            with contextlib.suppress(BleakError):  # It need not have one, or may ask for pairing.
                level = await client.read_gatt_char(protocol.BATTERY_LEVEL)
            await client.start_notify(protocol.MEASUREMENT, self._hear)
        except (BleakError, OSError, EOFError):
            raise BridgeError(_LOST) from None
        if level and level[0] < _LOW_BATTERY_PERCENT:
            return f"The battery is low ({level[0]}%). Change it before the next session."
        return None

    def _hear(self, _: object, data: bytearray) -> None:
        if measurement := protocol.decode(bytes(data)):  # One that is damaged counts as lost.
            self._heard.append(measurement)


def find_straps(wait_s: float) -> list[Found]:
    """It only listens, and connects to none."""

    async def scan() -> list[BLEDevice]:
        seen = await BleakScanner.discover(wait_s, service_uuids=[protocol.SERVICE])
        return [*seen, *await _connected()]

    with _explaining():
        names = {its.address: its.name or "with no name" for its in asyncio.run(scan())}
    return [
        Found(f"Heart-rate sensor {name}", ("ppg",), {"address": address})
        for address, name in sorted(names.items())
    ]


async def _connected() -> list[BLEDevice]:
    """BlueZ keeps the link of a program that was killed, and the strap then does not advertise."""
    return await (await BleakAdapter.get()).get_connected_devices([protocol.SERVICE])


@contextlib.contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except BleakBluetoothNotAvailableError as error:
        raise BridgeError(
            f"Bluetooth cannot be used: {error.args[0]} If there is an adapter, run: "
            "sudo rfkill unblock bluetooth; bluetoothctl power on"
        ) from None
    except BleakError as error:
        if isinstance(error, BleakDBusError) and error.dbus_error.endswith(".ServiceUnknown"):
            raise BridgeError(_NO_SERVICE) from None
        raise BridgeError(
            f"Bluetooth cannot search ({error}). Check that this user is in the group bluetooth, "
            "and restart the service bluetooth."
        ) from None
    except (OSError, EOFError):
        raise BridgeError(_NO_SERVICE) from None
