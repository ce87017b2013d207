"""The commands features and replay as functions, which take arrays as well as files."""

import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from edge.affect.recipe import RECIPES
from edge.api.arrays import Signal, Table, table_of, track_of
from edge.api.replaying import messages_of, of_session, of_tracks
from edge.common.errors import InputError
from edge.common.toml_file import suggest
from edge.config.loading import load_config
from edge.config.settings import Config
from edge.export.windows import features_table
from edge.readers.options import Options
from edge.readers.read import read_together
from edge.readers.request_script import request_from
from edge.readers.source import is_session
from edge.wire.client import as_json
from edge.wire.messages import enveloped
from firmware_bridge.stream import Track

log = logging.getLogger(__name__)

File = str | os.PathLike[str]
_FILE = (str, os.PathLike)
Recordings = File | Sequence[File] | Mapping[str, Signal]


def features(
    recordings: Recordings,
    *,
    config: File | None = None,
    recipe: str = "default",
    channels: Sequence[str] | None = None,
    columns: str | None = None,
    pick: str | None = None,
    align: bool = False,
) -> Table:
    """A row for each window: whether each signal is usable, and its raw features."""
    if recipe not in RECIPES:
        raise InputError(f"There is no recipe {recipe}. {suggest(recipe, RECIPES)}")
    settings = load_config(Path(config) if config else None)
    tracks = _tracks(recordings, settings, channels, columns, pick, align)
    return table_of(*features_table(tracks, settings, RECIPES[recipe]))


def replay(
    recordings: Recordings,
    *,
    config: File | None = None,
    model: File | None = None,
    events: Iterable[Mapping[str, object]] = (),
    channels: Sequence[str] | None = None,
    columns: str | None = None,
    pick: str | None = None,
    align: bool = False,
) -> Iterator[tuple[str, dict[str, Any]]]:
    """The topics and payloads that a daemon would publish, with `time` counted from the start.

    `events` are requests such as {"at_s": 70, "verb": "turn_end", "text": "Hello"}.
    """
    config, model = Path(config) if config else None, str(model) if model else None
    script = [request_from(as_json(event), f"events[{n}]") for n, event in enumerate(events)]
    paths = [] if isinstance(recordings, Mapping) else _paths(recordings)
    if len(paths) == 1 and is_session(paths[0]):
        if script or channels or columns or pick or align:
            raise InputError(
                "A session holds its own signals and requests. To change those, replay "
                "read_session(path).signals."
            )
        prepared = of_session(paths[0], config, model)
    else:
        settings = load_config(config)
        tracks = _tracks(recordings, settings, channels, columns, pick, align)
        prepared = of_tracks(tracks, script, settings, model)
    # Through JSON, so that a payload is just what a client gets, and shares nothing with the next.
    return (
        (message.topic, json.loads(json.dumps(enveloped(message, "replay", seq, at_s))))
        for seq, (at_s, message) in enumerate(messages_of(prepared))
    )


def _paths(files: File | Sequence[File]) -> list[Path]:
    listed = [files] if isinstance(files, _FILE) else files
    if not isinstance(listed, Iterable) or not all(isinstance(file, _FILE) for file in listed):
        raise InputError('Give files, or signals by name: {"ppg": affectd.Signal(values, 128)}.')
    return list(map(Path, listed))


def _tracks(
    recordings: Recordings,
    config: Config,
    channels: Sequence[str] | None,
    columns: str | None,
    pick: str | None,
    align: bool,
) -> list[Track]:
    if isinstance(recordings, Mapping):
        if channels or columns or pick or align:
            raise InputError("channels, columns, pick and align are for files, not for a Signal.")
        return [track_of(name, signal) for name, signal in recordings.items()]
    sites = channels if channels is None or isinstance(channels, str) else ",".join(channels)
    paths, options = _paths(recordings), Options.given(sites, columns, pick, config.listed_sites)
    tracks, notes = read_together(paths, [options] * len(paths), align=align)
    for note in notes:
        log.warning("%s", note)
    return tracks
