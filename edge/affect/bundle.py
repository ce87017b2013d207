"""Loading a bundle: a manifest, forests as Python source, and a card."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path

from pydantic import ValidationError

from edge.affect import manifest as layout
from edge.affect.forest import Forest
from edge.affect.manifest import ForestEntry, Manifest
from edge.affect.opinion import Member, Panel
from edge.affect.recipe import Recipe
from edge.common.axes import SHIPPED_BUNDLES, Axis
from edge.common.errors import InputError
from edge.common.folders import state_dir
from edge.modalities.extract import FEATURES_VERSION
from edge.modalities.table import MODALITIES
from firmware_bridge.stream import Signal

MOST_FILE_BYTES = 32 * 2**20
IN_A_NAME = 40
"""How many characters of a pseudonym a personal bundle's name holds."""
# A crash while a bundle was being saved leaves it in a hidden folder, with a suffix.
_PERSONAL = re.compile(r"\.?([\w-]+)-\d{8}-[0-9a-f]{6}(?:\.\w+)?")
_RESTORE = "Copy the bundle again, or make it anew with affectd train."


@dataclass(frozen=True, slots=True)
class Bundle:
    id: str
    recipe: Recipe
    synthetic: bool = False
    window_s: float | None = None
    forests: Mapping[tuple[Signal, Axis], Panel] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)
    """The manifest and the forests' source, as loaded."""

    def check_fit(self, window_s: float, signals: Collection[Signal]) -> None:
        """Refuse a config that would feed the forests other features than they know, or none."""
        if self.window_s not in (None, window_s):
            raise InputError(
                f"The bundle {self.id} was trained on windows of {self.window_s:g} s, but "
                f"window.length_s is {window_s:g}. Set it to {self.window_s:g}, or train a bundle "
                "with this window."
            )
        needed = {signal for signal, _ in self.forests}
        if signals and needed and needed.isdisjoint(signals):
            raise InputError(
                f"The bundle {self.id} needs {' or '.join(sorted(needed))}, but there is only "
                f"{' and '.join(sorted(signals))}. Add that sensor, or choose another bundle."
            )


def locate(name: str) -> Path:
    """The folder of a shipped bundle's name, or of a path."""
    if name in SHIPPED_BUNDLES:
        return Path(str(resources.files("affectd_models") / name))
    return Path(name).expanduser()


def bundle_dir(configured: Path | None) -> Path:
    """The daemon's own folder of bundles: where it saves personal ones, and finds named ones."""
    return configured or state_dir() / "bundles"


def owner_of(name: str) -> str:
    """As much of the pseudonym as a personal bundle's name holds; empty for any other bundle."""
    personal = _PERSONAL.fullmatch(name)
    return personal[1] if personal else ""


def is_personal(name: str, pseudonym: str) -> bool:
    return owner_of(name) == pseudonym[:IN_A_NAME]


def load_bundle(folder: Path) -> Bundle:
    if not (folder / layout.FILE_NAME).is_file():
        raise InputError(
            f"{folder} is not a bundle: there is no {layout.FILE_NAME} in it. Name a folder that "
            f"affectd train wrote, or one of the shipped bundles: {', '.join(SHIPPED_BUNDLES)}."
        )
    files = {layout.FILE_NAME: _read(folder, layout.FILE_NAME)}
    for entry in parse_manifest(files[layout.FILE_NAME], str(folder)).forests:
        files[entry.file] = _read(folder, entry.file)
    return bundle_from_files(files, str(folder))


def bundle_from_files(files: Mapping[str, bytes], where: str) -> Bundle:
    """Check the files against their manifest, and each forest to be only a forest."""
    manifest = parse_manifest(files.get(layout.FILE_NAME, b""), where)
    for entry in manifest.forests:
        if hashlib.sha256(files.get(entry.file, b"")).hexdigest() != entry.sha256:
            raise _damaged(where, f"{entry.file} has changed since it was written")
    members = defaultdict(list)
    for entry in manifest.forests:
        forest = _forest(entry, manifest.recipe, files[entry.file], where)
        members[entry.signal, entry.axis].append(Member(entry, forest))
    return Bundle(
        manifest.id,
        manifest.recipe,
        manifest.synthetic,
        manifest.window_s,
        {key: Panel(its_members) for key, its_members in members.items()},
        files,
    )


def parse_manifest(content: bytes, where: str) -> Manifest:
    try:
        fields = json.loads(content)
        # The versions come first: a newer manifest need not have today's shape.
        if fields["format_version"] > layout.FORMAT_VERSION:
            raise InputError(
                f"The bundle {where} has format version {fields['format_version']}, and this "
                f"affectd reads up to {layout.FORMAT_VERSION}. Upgrade affectd."
            )
        manifest = Manifest.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise _damaged(where, f"{layout.FILE_NAME}, {place}: {fault['msg']}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise _damaged(where, f"{layout.FILE_NAME} is not a manifest in JSON") from None
    if manifest.features_version > FEATURES_VERSION:
        raise InputError(
            f"The bundle {where} uses version {manifest.features_version} of the feature "
            f"definitions, and this affectd knows up to {FEATURES_VERSION}. Upgrade affectd."
        )
    if not manifest.forests:
        raise _damaged(where, f"{layout.FILE_NAME} lists no forest")
    return manifest


def _read(folder: Path, name: str) -> bytes:
    try:
        with (folder / name).open("rb") as file:
            content = file.read(MOST_FILE_BYTES + 1)
    except OSError as error:
        raise _damaged(str(folder), f"{name} cannot be read ({error.strerror})") from None
    if len(content) > MOST_FILE_BYTES:
        raise _damaged(str(folder), f"{name} is over the limit of {MOST_FILE_BYTES >> 20} MiB")
    return content


def _forest(entry: ForestEntry, recipe: Recipe, source: bytes, where: str) -> Forest:
    if entry.signal not in MODALITIES:
        raise InputError(
            f"The bundle {where} needs the signal {entry.signal[:40]!r}, which this affectd has no "
            "modality for. Install the package that adds it, or upgrade affectd."
        )
    names = recipe.inputs(entry.signal)
    if unknown := [name for name in entry.inputs if name not in names]:
        raise InputError(
            f"The bundle {where} needs the {entry.signal} feature {unknown[0]}, which this affectd "
            "does not compute. Upgrade affectd, or train the bundle again."
        )
    try:
        return Forest(source, [names.index(name) for name in entry.inputs])
    except ValueError as error:
        raise _damaged(where, f"{entry.file} is no forest: {error}") from None


def _damaged(where: str, cause: str) -> InputError:
    return InputError(f"The bundle {where} is damaged: {cause}. {_RESTORE}")
