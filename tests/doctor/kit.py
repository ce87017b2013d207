"""A lab in a temporary folder."""

import contextlib
import os
import tempfile
from pathlib import Path

from edge.config.loading import load_config
from firmware_bridge.checks import Host
from firmware_bridge.emulation.faults import parse_fault
from firmware_bridge.emulation.participant import REST, simulate
from firmware_bridge.emulation.rig import Rig
from firmware_bridge.sources.cyton import Eeg
from firmware_bridge.sources.shimmer import Shimmer
from tests.live import free_port

SITES = ("Fp1", "-", "C3", "C4")
_NOBODY = 65534


def rig(link_dir, *faults):
    tracks = simulate(lambda _: REST, channels=[site for site in SITES if site != "-"])
    return Rig(
        tracks,
        link_dir,
        [Eeg(channels=SITES), Shimmer()],
        faults=[parse_fault(fault) for fault in faults],
    )


def config_with(**sections):
    """The broker's port is always one of the test's own."""
    return load_config(defaults={"device_id": "test", "mqtt": {"port": free_port()}}, **sections)


def host_in(folder, files=None, ports=()):
    """`files` are below sys/ and dev/. A Path stands for a link to it."""
    for name, content in (files or {}).items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
        else:
            path.write_text(f"{content}\n")
    return Host(folder / "sys", folder / "dev", lambda: ports, str(folder / "bin"))


def sdptool_in(folder, address, channel):
    """A stand-in that knows one device. `channel` is None if that is off."""
    record = (
        f"Searching for SP on {address} ...\n"
        'Service Class ID List:\n  "Serial Port" (0x1101)\n'
        'Protocol Descriptor List:\n  "L2CAP" (0x0100)\n  "RFCOMM" (0x0003)\n'
        f"    Channel: {channel}"
    )
    folder.mkdir(exist_ok=True)
    (folder / "sdptool").write_text(
        f'#!/bin/sh\n[ "$* {channel is not None}" = "search --bdaddr {address} SP True" ] ||\n'
        f"{{ echo 'Failed to connect to SDP server: Host is down'; exit 255; }}\necho '{record}'\n"
    )
    (folder / "sdptool").chmod(0o755)


def by_check(findings):
    return {finding.check: finding for finding in findings}


@contextlib.contextmanager
def closed_folder():
    """One that can be listed but not written to, holding a file "port" that cannot be opened."""
    with tempfile.TemporaryDirectory() as name:
        folder, user = Path(name), os.geteuid()
        (folder / "port").touch(0o000)
        folder.chmod(0o555)
        os.seteuid(user or _NOBODY)  # Nothing is closed to root.
        try:
            yield folder
        finally:
            os.seteuid(user)
