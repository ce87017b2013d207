"""Writing a bundle, whole or not at all."""

import hashlib
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from edge.affect import manifest as layout
from edge.affect.manifest import ForestEntry, Manifest
from edge.affect.recipe import Recipe
from edge.config import Config
from edge.errors import InputError
from edge.learn.forests import Fitted
from edge.learn.transpile import transpile
from edge.signals.extract import FEATURES_VERSION


def bundle_files(
    forests: Sequence[Fitted], bundle_id: str, recipe: Recipe, config: Config, *, synthetic: bool
) -> tuple[Manifest, dict[str, bytes]]:
    files, entries = {}, []
    for forest in forests:
        name = layout.forest_file(forest.signal, forest.axis)
        files[name] = transpile(forest.model)
        entries.append(
            ForestEntry(
                signal=forest.signal,
                axis=forest.axis,
                file=name,
                sha256=hashlib.sha256(files[name]).hexdigest(),
                inputs=forest.inputs,
            )
        )
    manifest = Manifest(
        format_version=layout.FORMAT_VERSION,
        features_version=FEATURES_VERSION,
        id=bundle_id,
        synthetic=synthetic,
        window_s=config.window.length_s,
        baseline_s=config.baseline.seconds if recipe.uses_baseline else None,
        recipe=recipe,
        forests=tuple(entries),
    )
    files[layout.FILE_NAME] = manifest.model_dump_json(indent=1).encode() + b"\n"
    return manifest, files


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


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    folder = folder.resolve()
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        new = Path(scratch, "new")
        new.mkdir()
        for name, content in files.items():
            (new / name).write_bytes(content)
        if folder.exists():
            shutil.move(folder, Path(scratch, "old"))
        new.rename(folder)
