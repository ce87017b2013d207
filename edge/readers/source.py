"""The bytes of a file or of a zip's member, gunzipped if need be, with failures as InputError."""

import gzip
import io
import lzma
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from edge.common.errors import InputError

MAX_UNPACKED_BYTES = 8 << 30
_BLOCK_BYTES = 1 << 20
_DAMAGE = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True, slots=True)
class Source:
    path: Path
    member: str | None = None

    def __str__(self) -> str:
        return f"{self.member} in {self.path}" if self.member else str(self.path)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self._explaining(), ExitStack() as stack:
            # Every track reads the file afresh, which a pipe would not allow.
            if not stat.S_ISREG(self.path.stat().st_mode):
                kind = "a folder" if self.path.is_dir() else "a pipe or a device"
                raise InputError(f"{self.path} is {kind}. Name a file instead.")
            file = _gunzipped(stack.enter_context(self.path.open("rb")), stack)
            if self.member:
                archive = stack.enter_context(self._archive(file))
                file = _gunzipped(stack.enter_context(self._member(archive, self.member)), stack)
            yield file

    def is_folder(self) -> bool:
        with self._explaining():
            return self.member is None and self.path.is_dir()

    def head(self, n_bytes: int) -> bytes:
        if self.is_folder():
            return b""
        with self.open() as file:
            if head := file.read(n_bytes):
                return head
        raise InputError(f"{self} is empty. Copy or export it again.")

    def measure(self, tail_bytes: int = 0) -> tuple[int, bytes]:
        """The unpacked size and the last bytes. Finding them tests a packed file's checksum."""
        with self.open() as file:
            plain = isinstance(file, io.BufferedReader)
            size = file.seek(max(0, self.path.stat().st_size - tail_bytes)) if plain else 0
            tail = b""
            while block := file.read(_BLOCK_BYTES):
                size += len(block)
                tail = (tail + block)[-tail_bytes:] if tail_bytes else b""
                if not plain:
                    self._check_unpacked(size)
            return size, tail

    def inside(self) -> list["Source"] | None:
        """The files of a zip, or of a folder and its sub-folders; None for anything else."""
        if self.is_folder():
            with self._explaining():
                paths = [*self.path.iterdir(), *self.path.glob("*/*")]
            return [Source(path) for path in sorted(paths)]
        if self.head(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
            return None
        with self.open() as file, self._archive(file) as archive:
            return [Source(self.path, name) for name in sorted(archive.namelist())]

    def _archive(self, file: IO[bytes]) -> zipfile.ZipFile:
        try:
            return zipfile.ZipFile(file)
        except (NotImplementedError, ValueError) as error:
            raise zipfile.BadZipFile from error

    def _member(self, archive: zipfile.ZipFile, name: str) -> IO[bytes]:
        self._check_unpacked(archive.getinfo(name).file_size)
        try:
            return archive.open(name)
        except (RuntimeError, ValueError) as error:
            raise InputError(
                f"{self} is encrypted or packed in an unusual way. Unzip it and name the folder."
            ) from error

    def _check_unpacked(self, size: int) -> None:
        if size > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{self} unpacks to more than {MAX_UNPACKED_BYTES >> 30} GiB. Unpack it first."
            )

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            raise InputError(
                f"{self} cannot be unpacked: it is damaged or cut short. Copy or download it again."
            ) from error
        except FileNotFoundError as error:
            raise InputError(f"{self.path} does not exist. Check the path.") from error
        except OSError as error:
            raise InputError(
                f"{self} cannot be read: {error.strerror or error}. "
                "Check the path and its permissions."
            ) from error


def _gunzipped(file: IO[bytes], stack: ExitStack) -> IO[bytes]:
    packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    return cast("IO[bytes]", stack.enter_context(gzip.GzipFile(fileobj=file))) if packed else file


def is_session(path: Path) -> bool:
    return Source(path).head(16) == b"SQLite format 3\0"
