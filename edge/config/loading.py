"""Loading the settings: one TOML file, overridden by AFFECTD_SECTION__KEY in the environment."""

import difflib
import os
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from edge.common.axes import SHIPPED_BUNDLES
from edge.common.errors import InputError
from edge.common.toml_file import problem, read_toml, refusal, suggest
from edge.config.settings import Config, is_sound_file
from edge.dialog.repertoire import SCRIPT_NAMES
from firmware_bridge.source import Section
from firmware_bridge.sources.table import SOURCES

_ENV_PREFIX = "AFFECTD_"
_PATH_KEYS = (
    *(f"{name}.{key}" for name, source in SOURCES.items() for key in source.path_keys),
    *("model.path", "model.dir", "empathy.bank", "recording.dir"),
    *("mqtt.password_file", "mqtt.ca_file", "mqtt.cert_file", "mqtt.key_file"),
    *("console.password_file", "console.cert_file", "console.key_file"),
    *("console.vrm", "console.lines"),
    *("words.encoder", "words.concepts", "dialog.script", "empathy.faces", "llm.api_key_file"),
    *("voice.input", "voice.output", "voice.models_dir", "voice.audio_dir"),
)
_NAMES = {"model.path": SHIPPED_BUNDLES, "dialog.script": SCRIPT_NAMES}


class _Environment(BaseSettings, Config):
    model_config = SettingsConfigDict(
        env_prefix=_ENV_PREFIX,
        env_nested_delimiter="__",
        env_ignore_empty=True,
        enable_decoding=False,
    )


def all_keys() -> list[str]:
    keys = []
    for name, field in Config.model_fields.items():
        inner = type(field.default).model_fields if isinstance(field.default, Section) else ()
        keys += [f"{name}.{key}" for key in inner] or [name]
    return keys


def load_config(
    path: Path | None = None, *, defaults: dict[str, Any] | None = None, **fixed: Any
) -> Config:
    """Each overrides the one before: `defaults`, the file, the environment, `fixed`."""
    _refuse_misspelt_variables()
    from_file = read_toml(path, "config") if path else {}
    from_environment = EnvSettingsSource(_Environment)()
    try:
        # Paths in the file are relative to the file; those from elsewhere, to where the user is.
        settings = _merged(defaults or {}, _anchored(from_file, path), from_environment, fixed)
        return Config.model_validate(settings)
    except ValidationError as error:
        raise refusal(error, lambda fault: _explain(fault, path)) from None


def _merged(*layers: dict[str, Any]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = merged[key] | value if both_tables else value
    return merged


def _anchored(settings: dict[str, Any], path: Path | None) -> dict[str, Any]:
    for section, key in (name.split(".") for name in _PATH_KEYS):
        table = settings.get(section)
        if not (path and isinstance(table, dict) and isinstance(value := table.get(key), str)):
            continue
        if section == "voice" and key in ("input", "output") and not is_sound_file(value):
            continue
        if value and value not in _NAMES.get(f"{section}.{key}", ()):
            table[key] = str(path.absolute().parent / os.path.expanduser(value))  # noqa: PTH111
    return settings


def _variable(key: str) -> str:
    return _ENV_PREFIX + key.replace(".", "__").upper()


def _refuse_misspelt_variables() -> None:
    known = [_variable(key).removeprefix(_ENV_PREFIX) for key in all_keys()]
    for name in os.environ:
        rest = name.removeprefix(_ENV_PREFIX).upper()
        if name.startswith(_ENV_PREFIX) and "__".join(rest.split("__")[:2]) not in known:
            nearest = difflib.get_close_matches(rest, known, n=1, cutoff=0 if "__" in rest else 0.8)
            if nearest:
                raise InputError(
                    f"{name} is not a setting. Did you mean {_ENV_PREFIX}{nearest[0]}?"
                )


def _explain(fault: ErrorDetails, path: Path | None) -> str:
    key = ".".join(str(part) for part in fault["loc"][:2])
    source = _variable(key) if _variable(key) in os.environ else path or "Settings"
    if fault["type"] == "extra_forbidden":
        return f"{source}: {key} is not a setting. {_nearest_key(key)}"
    if fault["type"] == "model_type":
        return f"{source}: {key} is a section. Write [{key}] on a line, with its keys below."
    return ": ".join(filter(None, [str(source), key, problem(fault, Config)]))


def _nearest_key(key: str) -> str:
    keys = all_keys()
    section, _, leaf = key.rpartition(".")
    if misplaced := [known for known in keys if known.rpartition(".")[2] == leaf.lower()]:
        return f"Did you mean {' or '.join(misplaced)}?"
    if section:
        siblings = [known.split(".")[1] for known in keys if known.startswith(f"{section}.")]
        return suggest(leaf, siblings).replace("mean ", f"mean {section}.")
    return suggest(key, Config.model_fields)
