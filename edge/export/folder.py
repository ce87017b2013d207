"""Writes files into a folder: all of them or none, and for their owner only.

They hold people's words, so they have no names until all are complete. FAT and NFS can name a
file only by copying it, so that is how it is done everywhere.
"""

import fcntl
import logging
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from edge.common.errors import AffectdError, InputError

log = logging.getLogger(__name__)

_DRAFTS = ".export-incomplete"
# Its arguments are the drafts' folder, their destination, and patterns of what must go from there.
_MOVE_OR_DISCARD = """
trap "" HUP INT TERM
read -r _ && cd "$2" && rm -rf -- $3 && cd "$1" && mv -f -- $(ls -A) "$2"
status=$?
rm -rf "$1"
exit $status
"""

Writers = Mapping[str, Callable[[IO[Any]], object]]
"""By the name of the file that each fills."""


def write_folder(
    folder: Path,
    writers: Writers,
    sources: Iterable[Path],
    *,
    replace: bool,
    stale: Sequence[str] = (),
) -> list[Path]:
    make_folder(folder)
    with ExitStack() as stack:
        files = {name: stack.enter_context(_nameless(folder, name)) for name in writers}
        for name, write in writers.items():
            log.info("Writing %s.", name)
            write(files[name])
        with drafts_for(folder, stale) as drafts:
            for name, file in files.items():
                _copy_and_close(file, drafts / name)
            # A long export leaves time for another to finish.
            check_targets(folder, [*writers, *stale], sources, replace=replace)
    return [folder / name for name in writers]


def check_targets(
    folder: Path, names: Iterable[str], sources: Iterable[Path], *, replace: bool
) -> None:
    """`sources` are never replaced."""
    kept = set(map(os.path.realpath, sources))
    for target in filter(os.path.lexists, (folder / name for name in names)):
        if target.is_dir() or os.path.realpath(target) in kept:
            raise InputError(f"{target} is in the way. Move it, or choose another --out.")
        if not replace:
            raise InputError(
                f"{target} exists. Choose another --out, or add --force to replace it."
            )


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Give --out a folder you may write to."
        ) from None


def _nameless(folder: Path, name: str) -> IO[Any]:
    if name.endswith(".bdf"):
        return tempfile.TemporaryFile(dir=folder)
    return tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace", newline="", dir=folder)


def _copy_and_close(file: IO[Any], path: Path) -> None:
    path.touch(mode=0o600)
    with file, path.open("wb") as copy:
        file.seek(0)
        shutil.copyfileobj(getattr(file, "buffer", file), copy)
        copy.flush()
        os.fsync(copy.fileno())


@contextmanager
def drafts_for(folder: Path, stale: Sequence[str]) -> Iterator[Path]:
    """A killed process cannot tidy up, so a shell that outlives it moves or discards the drafts.

    What matches a pattern in `stale` goes as they come. Neither may have a space in a name.
    """
    drafts = folder.absolute() / _DRAFTS
    with ExitStack() as stack:
        stack.callback(os.close, lock := os.open(folder, os.O_RDONLY))
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(drafts, ignore_errors=True)  # A power cut ends the shell too.
        command = [
            "/bin/sh",
            "-c",
            _MOVE_OR_DISCARD,
            "sh",
            str(drafts),
            str(drafts.parent),
            " ".join(stale),
        ]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, pass_fds=[lock], start_new_session=True
        ) as shell:
            drafts.mkdir(mode=0o700)
            yield drafts
            shell.communicate(b"complete\n")
    if shell.returncode:
        raise AffectdError(f"Cannot put the files into {folder}. Choose another --out.")
