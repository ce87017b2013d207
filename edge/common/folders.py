"""Where this user's affectd keeps what must outlast a process."""

import hashlib
import os
from pathlib import Path

import platformdirs

from edge.common.errors import AffectdError


def state_dir() -> Path:
    return Path(os.environ.get("STATE_DIRECTORY") or platformdirs.user_data_dir("affectd"))


def runtime_dir() -> Path:
    """In memory, so it never reaches a disk and goes with a reboot. One for each state folder."""
    root = Path(os.environ.get("RUNTIME_DIRECTORY") or f"/dev/shm/affectd-{os.getuid()}")
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    if root.lstat().st_uid != os.getuid():
        raise AffectdError(f"{root} belongs to another user. Remove it, or set RUNTIME_DIRECTORY.")
    folder = root / hashlib.sha256(os.fsencode(state_dir().absolute())).hexdigest()[:12]
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def write_privately(path: Path, content: bytes) -> None:
    """Whole or not at all, through a power cut too, and for its owner only."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.new")
    with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
