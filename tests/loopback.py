"""Keeps LSL on this computer, and Bluetooth away from the real one, for us and our children."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

_PORTS = 48
_LSL = """
[ports]
IPv6 = disable
MulticastPort = {port}
BasePort = {base}
PortRange = {count}
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
[lab]
KnownPeers = {{127.0.0.1}}
SessionID = test-{pid}
[log]
level = -3
"""


def confine():
    """Each process that calls it has streams of its own, on ports below those of tests.live."""
    folder, pid = Path(tempfile.mkdtemp()), os.getpid()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    port = 10_000 + pid % 40 * _PORTS
    settings = _LSL.format(port=port, base=port + 1, count=_PORTS - 1, pid=pid)
    (folder / "lsl_api.cfg").write_text(settings)
    os.environ["LSLAPICFG"] = str(folder / "lsl_api.cfg")
    os.environ["DBUS_SYSTEM_BUS_ADDRESS"] = f"unix:path={folder}/bus"
