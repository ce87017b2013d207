"""What the sources check for `affectd doctor`. Ports are listed and looked at, never opened."""

import grp
import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from serial.tools.list_ports import comports
from serial.tools.list_ports_common import ListPortInfo

from firmware_bridge.errors import BridgeError
from firmware_bridge.port import resolve
from firmware_bridge.source import Checks, Outcome
from firmware_bridge.stream import Device

_PROGRAM_S = 10.0


@dataclass(frozen=True, slots=True)
class Host:
    """Where this computer describes its devices."""

    sys: Path = Path("/sys")
    dev: Path = Path("/dev")
    list_ports: Callable[[], Iterable[ListPortInfo]] = comports
    programs: str | None = None
    """Where to look for them, if not on the PATH."""

    def attribute(self, *parts: str | Path) -> str | None:
        """A value in sysfs, or None if it is not there."""
        try:
            return self.sys.joinpath(*parts).read_text(errors="replace").strip()
        except OSError:
            return None

    def output(self, program: str, *arguments: str) -> str:
        """What a program prints; nothing if it is missing or hangs."""
        if not (path := shutil.which(program, path=self.programs)):
            return ""
        try:
            done = subprocess.run(
                [path, *arguments], capture_output=True, timeout=_PROGRAM_S, check=False
            )
        except subprocess.TimeoutExpired:
            return ""
        return done.stdout.decode(errors="replace")


def real_port(pattern: str | None) -> Path | None:
    """None if there is none, for a reason that the check of the port gives."""
    try:
        return Path(resolve(pattern)).resolve() if pattern else None
    except (BridgeError, OSError):
        return None


def port_checks(device: Device, pattern: str | None, suggestion: Callable[[], str]) -> Checks:
    """`suggestion` says which port it could be, if it is not the configured one."""

    def check_port() -> Outcome:
        if not pattern:
            return "not checked", f"{device}.port is not set. {suggestion()}"
        try:
            path = Path(resolve(pattern))
        except BridgeError as error:
            return "fault", f"{error} {suggestion()}"
        if not path.is_char_device():
            return "fault", f"{path} is not a serial port. {suggestion()}"
        return "ok", f"{path} is {path.resolve()}." if path.is_symlink() else f"{path} is there."

    checks: Checks = {f"{device} port": check_port}
    if port := real_port(pattern):
        checks[f"{device} permission"] = lambda: _check_permission(port)
    return checks


def offer(ports: Sequence[Path], device: Device, what: str) -> str:
    lines = " or ".join(f"port = {json.dumps(str(port), ensure_ascii=False)}" for port in ports)
    return f"If this is {what}, write under [{device}]: {lines}"


def _check_permission(port: Path) -> Outcome:
    if os.access(port, os.R_OK | os.W_OK, effective_ids=True):
        return "ok", f"This user may open {port}."
    stat = port.stat()
    groups = [group.gr_name for group in grp.getgrall() if group.gr_gid == stat.st_gid != 0]
    fix = (
        f"Run sudo usermod -aG {groups[0]} $USER, then log in again."
        if groups and stat.st_mode & 0o060 == 0o060
        else 'Give it GROUP="dialout", MODE="0660" in a udev rule, and join that group.'
    )
    return "fault", f"This user may not open {port}. {fix}"
