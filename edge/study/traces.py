"""Finding what this computer stores about one participant."""

import fcntl
import json
import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path

from edge.affect import manifest
from edge.affect.bundle import IN_A_NAME, bundle_dir, owner_of
from edge.common.errors import AffectdError, InputError
from edge.config.settings import Config
from edge.export.session import FILES
from edge.sessions.layout import NAME, SUFFIX, UNNAMED
from edge.sessions.reader import Session
from edge.study.ownership import ownership
from edge.study.progress import progress_path

_LOGS = ("-wal", "-shm", "-journal")
_LOG_NAME = re.compile(rf"(.+)(?:{'|'.join(_LOGS)})(\.gz)?", re.IGNORECASE)
_RESULTS = (*FILES, "report.html", "participants.tsv")
_ARCHIVES = {".zip", ".tar", ".tgz", ".7z", ".rar", ".xz", ".bz2", ".zst"}
_FLOCK = struct.Struct("hhqqi4x")
_OTHER_CASE = "its pseudonym differs in letter case"
_NO_PSEUDONYM = "it has no pseudonym (affectd forget unnamed deletes all such)"
_LINK = "it is a link, which is not followed"


class Traces:
    def __init__(self, config: Config, pseudonym: str) -> None:
        recordings, bundles = config.recording.dir, bundle_dir(config.model.dir)
        audio = config.voice.audio_dir
        progress = progress_path(pseudonym, "any").parent
        self.places = [place for place in (recordings, audio, bundles, progress) if place]
        self.paths: list[Path] = []
        """Certainly this participant's."""
        self.unsure: dict[Path, str] = {}
        """What could hold something of theirs, or be someone else's, and why."""
        self._pseudonym, self._stem = pseudonym, pseudonym[:IN_A_NAME]
        self._sessions: list[Path] = []
        if recordings:
            self._find_sessions(recordings)
        for path in _listing(progress):
            self._claim(path, path.name.partition(".")[0], pseudonym)
        self._find_bundles(bundles)
        if audio:
            self._find_audio(audio)
        # One of these folders may lie within another.
        self.unsure = {
            path: why
            for path, why in self.unsure.items()
            if not any(path.absolute().is_relative_to(own.absolute()) for own in self.paths)
        }

    def refuse_if_in_use(self) -> None:
        """SQLite holds a lock on a file that it is recording to, and a crash releases it."""
        for path in filter(_is_locked, self._sessions):
            raise AffectdError(
                f"{path} is still being recorded or read, so nothing was deleted. Stop the "
                "daemon, or end a named session (affectd ctl session_end), and try again."
            )

    def _claim(self, path: Path, owner: str, wanted: str) -> None:
        if owner == wanted and not path.is_symlink():
            self.paths.append(path)
        elif owner.lower() == wanted.lower():
            self.unsure[path] = _LINK if owner == wanted else _OTHER_CASE

    def _find_sessions(self, folder: Path) -> None:
        files = list(self._files(folder, folder))
        found = {path: ownership(path) for path in files}
        mention = re.compile(rf"(?<![^\W_]){re.escape(self._pseudonym)}(?![^\W_])", re.IGNORECASE)
        # Listed again, since SQLite makes an index beside a log that it reads.
        for path in self._files(folder, folder):
            main = path if found.get(path) else _main_file(path)
            # A file may have been renamed. Its name counts only if its content cannot be read.
            held, named = found.get(main), NAME.fullmatch(main.name.removesuffix(".gz"))
            owner = held.pseudonym if held else named[1] if named else ""
            if owner.lower() == self._pseudonym.lower():
                self._claim(path, owner, self._pseudonym)
            elif held and self._stem in map(owner_of, held.bundles):
                self.unsure[path] = f"it is a session of {owner} that holds their personal bundle"
            elif owner == UNNAMED:
                self.unsure[path] = _NO_PSEUDONYM
            elif path.name in _RESULTS:
                self.unsure[path.parent] = "it holds an export or a report"
            elif not owner and {*map(str.lower, path.suffixes)} & _ARCHIVES:
                self.unsure[path] = "it is an archive, which is not searched"
            elif not owner and mention.search(str(path.relative_to(folder))):
                self.unsure[path] = "its name suggests them, but it cannot be read as a session"
            elif not owner and SUFFIX in path.name.lower():
                self.unsure[path] = "it cannot be read as a session, so it could be anyone's"
        self._sessions = list(self.paths)

    def _find_audio(self, folder: Path) -> None:
        """A person's folder goes whole only if it holds nothing but sound."""
        for person in _listing(folder):
            owner = person.name
            if owner.lower() != self._pseudonym.lower():
                continue
            if person.is_symlink():
                self._claim(person, owner, self._pseudonym)
            elif person.is_dir():
                files = _listing(person)
                sounds = [path for path in files if ".flac" in path.suffixes]
                for path in [person] if sounds == files else sounds:
                    self._claim(path, owner, self._pseudonym)

    def _files(self, folder: Path, top: Path) -> Iterator[Path]:
        for path in _listing(folder):
            if path.is_symlink():
                if not Path(os.path.realpath(path)).is_relative_to(top.resolve()):
                    self.unsure[path] = _LINK
            elif path.is_file():
                yield path
            elif path.is_dir() and path.name.startswith(".export-"):
                self.unsure[path] = "an interrupted export or report left it"
            elif path.is_dir():
                try:
                    yield from self._files(path, top)
                except OSError as error:
                    self.unsure[path] = f"it cannot be searched ({error.strerror})"

    def _find_bundles(self, folder: Path) -> None:
        is_shared = len(self._pseudonym) >= IN_A_NAME
        fitted = {name for path in self._sessions if is_shared for name in _bundles_fitted(path)}
        for path in _listing(folder):
            name = _bundles_id(path)
            if is_shared and owner_of(name) == self._stem and name not in fitted:
                self.unsure[path] = "its name holds only the start of a pseudonym"
            else:
                self._claim(path, owner_of(name), self._stem)


def _listing(folder: Path) -> list[Path]:
    """Unlike a glob, it fails on a folder that may not be read."""
    try:
        return sorted(folder.iterdir())
    except FileNotFoundError:
        return []


def _main_file(path: Path) -> Path:
    """The session that a log belongs to. Either may have been gzipped."""
    if not (log := _LOG_NAME.fullmatch(path.name)):
        return path
    plain, packed = path.with_name(log[1]), path.with_name(f"{log[1]}.gz")
    return next(filter(Path.exists, (packed, plain) if log[2] else (plain, packed)), plain)


def _is_locked(path: Path) -> bool:
    """Asked, since taking a lock would need leave to write to a copy that is read-only."""
    try:
        with path.open("rb") as file:
            answer = fcntl.fcntl(file, fcntl.F_GETLK, _FLOCK.pack(fcntl.F_WRLCK, 0, 0, 0, 0))
    except FileNotFoundError:
        return False
    return bool(_FLOCK.unpack(answer)[0] != fcntl.F_UNLCK)


def _bundles_id(folder: Path) -> str:
    """From its manifest if that can be read, since the folder may have been renamed."""
    try:
        return str(json.loads((folder / manifest.FILE_NAME).read_bytes())["id"])
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return folder.name


def _bundles_fitted(path: Path) -> list[str | None]:
    try:
        return [job.calibration["bundle"] for job in Session(path).results() if job.calibration]
    except InputError:
        return []
