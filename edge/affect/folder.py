"""Writing a bundle's folder, whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from edge.affect import manifest as layout
from edge.common.errors import InputError


def check_destination(folder: Path, *, replace: bool) -> None:
    """Before the work of training. Only a folder that holds nothing but a bundle is replaced."""
    try:
        folder.absolute().parent.mkdir(parents=True, exist_ok=True)
        Path(tempfile.mkdtemp(dir=folder.absolute().parent)).rmdir()
        names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    except OSError as error:
        raise InputError(
            f"Cannot write {folder}: {error.strerror}. Choose another --out."
        ) from None
    ours = {name for name in names if layout.is_bundle_file(name)} | {"__pycache__"}
    if names - ours:
        raise InputError(f"{folder} holds other files. Give --out a new or empty folder.")
    if names and not replace:
        raise InputError(f"{folder} already holds a bundle. Choose another --out, or add --force.")


def write_folder(folder: Path, files: Mapping[str, bytes], mode: int = 0o777) -> None:
    folder = folder.resolve()
    # Named after the bundle, so that affectd forget finds what a crash leaves.
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        new = Path(scratch, "new")
        new.mkdir(mode)
        for name, content in files.items():
            with (new / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # Or a power cut could leave empty files in the bundle.
        if folder.exists():
            shutil.move(folder, Path(scratch, "old"))
        new.rename(folder)
