"""The lines that an experimenter has prepared for the Wizard-of-Oz panel."""

from pathlib import Path
from typing import Literal

from edge.common.toml_file import read_toml, validated
from edge.dialog.speech import Id, Speech, Table
from edge.wire.client import Fields


class Line(Table):
    text: Speech
    face: Id | None = None
    label: Speech | None = None


class LineFile(Table):
    version: Literal[1] = 1
    lines: tuple[Line, ...]


def read_lines(path: Path | None) -> list[Fields]:
    if not path:
        return []
    file = validated(LineFile, read_toml(path, "file of lines"), f"The file of lines {path}")
    return [line.model_dump() for line in file.lines]
