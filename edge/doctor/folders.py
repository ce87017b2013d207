"""The folders that the daemon writes to. Checking them creates nothing."""

import os
import shutil
from pathlib import Path

from edge.doctor.finding import Outcome

_BYTES_PER_HOUR = 100e6
_LEAST_HOURS, _AMPLE_HOURS = 1, 10


def check_recording(folder: Path | None) -> Outcome:
    if folder is None:
        return "ok", "Recording is off. Set recording.dir to keep sessions."
    if obstacle := _obstacle(folder):
        return "fault", (
            f"Cannot record to {folder}: {obstacle}. Set recording.dir to a folder that this user "
            "may write to."
        )
    return judge_room(folder, shutil.disk_usage(_nearest(folder)).free)


def judge_room(folder: Path, free_bytes: int) -> Outcome:
    hours = free_bytes / _BYTES_PER_HOUR
    found = (
        f"Recording is on, to {folder}: {free_bytes / 1e9:.2f} GB free, about "
        f"{hours:.{int(hours < _AMPLE_HOURS)}f} hours."
    )
    if hours >= _AMPLE_HOURS:
        return "ok", found
    return "fault" if hours < _LEAST_HOURS else "warning", f"{found} Move old sessions away."


def check_cache(folder: Path) -> Outcome:
    if obstacle := _obstacle(folder):
        return "warning", (
            f"Cannot keep compiled code in {folder}: {obstacle}. Starts may be slow. Set "
            "CACHE_DIRECTORY to a folder that this user may write to."
        )
    return "ok", f"Compiled code is kept in {folder}."


def _nearest(folder: Path) -> Path:
    """The folder, or what it would be created in. Path.exists would raise on a closed parent."""
    return next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))


def _obstacle(folder: Path) -> str | None:
    nearest = _nearest(folder)
    if not nearest.is_dir():
        return f"{nearest} is not a folder"
    if not os.access(nearest, os.W_OK | os.X_OK, effective_ids=True):
        return f"{nearest} is not writable"
    return None
