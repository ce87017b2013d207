"""BlueZ with heart-rate straps, as bleak meets it: on the private D-Bus of tests.loopback."""

import asyncio
import contextlib
import os
import shutil
import struct
import subprocess
import tempfile
import threading
from dataclasses import dataclass

from dbus_fast import Message, MessageType, Variant
from dbus_fast.aio import MessageBus

from tests.conftest import require

ADDRESS = "A0:9E:1A:12:34:56"
_ADAPTER, _DEVICE = "/org/bluez/hci0", "org.bluez.Device1"
_CHARACTERISTIC = "org.bluez.GattCharacteristic1"
_TYPES = {str: "s", bool: "b", list: "as", bytes: "ay", int: "n"}
_BUS = """<busconfig><listen>{}</listen><auth>EXTERNAL</auth><policy context="default">
<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""


def measurement(*ticks, bpm=70, contact=None, energy_kj=None, is_wide=False):
    flags = is_wide | {None: 0, False: 0b100, True: 0b110}[contact]
    flags |= (energy_kj is not None) << 3 | bool(ticks) << 4
    energy = b"" if energy_kj is None else struct.pack("<H", energy_kj)
    head = struct.pack("<BH" if is_wide else "<BB", flags, bpm)
    return head + energy + struct.pack(f"<{len(ticks)}H", *ticks)


def _uuid(short):
    return f"0000{short}-0000-1000-8000-00805f9b34fb"


def _variants(properties):
    return {key: Variant(_TYPES[type(value)], value) for key, value in properties.items()}


@dataclass
class Peripheral:
    address: str = ADDRESS
    name: str = "Polar H10 12345678"
    is_strap: bool = True
    battery_percent: int = 80
    is_in_range: bool = True
    is_connected: bool = False
    is_notifying: bool = False
    connections: int = 0

    @property
    def path(self):
        return f"{_ADAPTER}/dev_{self.address.replace(':', '_')}"

    def objects(self):
        service, characteristic = ("180d", "2a37") if self.is_strap else ("1812", "2a4d")
        device = {"Address": self.address, "Name": self.name, "Alias": self.name}
        device |= {"Adapter": _ADAPTER, "UUIDs": [_uuid(service)]}
        device |= dict.fromkeys(("Connected", "ServicesResolved"), self.is_connected)
        yield self.path, {_DEVICE: device}
        for n, (outer, inner) in enumerate([(service, characteristic), ("180f", "2a19")], 1):
            path = f"{self.path}/service00{n}0"
            yield path, {"org.bluez.GattService1": {"UUID": _uuid(outer), "Device": self.path}}
            its = {"UUID": _uuid(inner), "Service": path, "Flags": ["read", "notify"]}
            yield f"{path}/char00{n}1", {_CHARACTERISTIC: its}


class Bluez(contextlib.ExitStack):
    def __init__(self, *peripherals, is_powered=True):
        super().__init__()
        self.peripherals, self._is_powered, self._scans = peripherals, is_powered, 0

    def __enter__(self):
        require(shutil.which("dbus-daemon"), "dbus-daemon")
        address = os.environ["DBUS_SYSTEM_BUS_ADDRESS"]
        config = self.enter_context(tempfile.NamedTemporaryFile("w"))
        print(_BUS.format(address), file=config, flush=True)
        command = ["dbus-daemon", "--nofork", "--print-address", f"--config-file={config.name}"]
        daemon = self.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        self.callback(daemon.terminate)
        assert daemon.stdout.readline()
        ready = threading.Event()
        thread = threading.Thread(target=lambda: asyncio.run(self._serve(address, ready)))
        thread.start()
        assert ready.wait(20)
        self.callback(thread.join)
        self.callback(self._loop.call_soon_threadsafe, self._bus.disconnect)
        return self

    def notify(self, peripheral, data):
        path = f"{peripheral.path}/service0010/char0011"
        self._loop.call_soon_threadsafe(self._changed, path, _CHARACTERISTIC, {"Value": data})

    def walk_off(self, peripheral):
        peripheral.is_in_range = peripheral.is_notifying = False
        self._loop.call_soon_threadsafe(self._link, peripheral, False)

    async def _serve(self, address, ready):
        self._loop = asyncio.get_running_loop()
        self._bus = await MessageBus(address).connect()
        self._bus.add_message_handler(self._answer)
        await self._bus.request_name("org.bluez")
        ready.set()
        while self._bus.connected:
            for its in self.peripherals:
                if self._scans and its.is_in_range and not its.is_connected:
                    self._changed(its.path, _DEVICE, {"RSSI": -60})
            await asyncio.sleep(0.05)

    def _answer(self, call):
        if call.message_type != MessageType.METHOD_CALL:
            return None
        its = next((its for its in self.peripherals if call.path.startswith(its.path)), None)
        match call.member:
            case "GetManagedObjects":
                adapter = {"Powered": self._is_powered, "Roles": ["central"]}
                objects = {_ADAPTER: {"org.bluez.Adapter1": adapter}}
                objects |= dict(pair for its in self.peripherals for pair in its.objects())
                body = {
                    path: {name: _variants(properties) for name, properties in interfaces.items()}
                    for path, interfaces in objects.items()
                }
                return Message.new_method_return(call, "a{oa{sa{sv}}}", [body])
            case "StartDiscovery" | "StopDiscovery":
                self._scans += 1 if call.member == "StartDiscovery" else -1
            case "Connect" | "Disconnect":
                its.connections += call.member == "Connect"
                self._link(its, call.member == "Connect")
            case "StartNotify":
                its.is_notifying = True
            case "ReadValue":
                return Message.new_method_return(call, "ay", [bytes([its.battery_percent])])
        return Message.new_method_return(call)

    def _link(self, peripheral, is_up):
        peripheral.is_connected, peripheral.is_notifying = is_up, False
        changes = dict.fromkeys(("Connected", "ServicesResolved"), is_up)
        self._changed(peripheral.path, _DEVICE, changes)

    def _changed(self, path, interface, changes):
        names = "org.freedesktop.DBus.Properties", "PropertiesChanged", "sa{sv}as"
        self._bus.send(Message.new_signal(path, *names, [interface, _variants(changes), []]))
