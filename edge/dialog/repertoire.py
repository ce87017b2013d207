"""All that the agent can say and show: a bank, a script and faces."""

from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path

from edge.common.toml_file import read_toml, validated
from edge.dialog.bank import Bank
from edge.dialog.faces import FACES, Faces, read_faces
from edge.dialog.script import Script

SHIPPED = Path(str(resources.files("edge.dialog")))


@dataclass(frozen=True, slots=True)
class Repertoire:
    bank: Bank
    script: Script
    faces: Faces


def load_repertoire(
    bank: Path | None = None, script: Path | None = None, faces: Path | None = None
) -> Repertoire:
    """What is not given is the shipped one. Faces are added to the shipped ones."""
    return Repertoire(
        load_bank(bank) if bank else _shipped().bank,
        load_script(script) if script else _shipped().script,
        {**FACES, **read_faces(faces)} if faces else FACES,
    )


def load_bank(path: Path) -> Bank:
    return validated(Bank, read_toml(path, "reply bank"), f"The reply bank {path}")


def load_script(path: Path) -> Script:
    return with_phrases(_read_script(path))


def with_phrases(script: Script) -> Script:
    """Those that it leaves out are the shipped ones."""
    return script.model_copy(update={"phrases": _shipped().script.phrases | script.phrases})


def _read_script(path: Path) -> Script:
    return validated(Script, read_toml(path, "script"), f"The script {path}")


@cache
def _shipped() -> Repertoire:
    bank, script = load_bank(SHIPPED / "replies.toml"), _read_script(SHIPPED / "script.toml")
    return Repertoire(bank, script, FACES)
