"""All that the agent can say and show: a bank, a script and faces."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path

from edge.common.toml_file import read_toml, validated
from edge.dialog.bank import Bank
from edge.dialog.faces import FACES, Faces, read_faces
from edge.dialog.safety import SAFE_RESPONSES
from edge.dialog.script import Script
from edge.modalities.words.types import Risk

SHIPPED = Path(str(resources.files("edge.dialog")))
SCRIPT_NAMES = ("coach",)
"""Of the shipped scripts that dialog.script can name."""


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
    is_shipped = str(path) in SCRIPT_NAMES
    return with_phrases(_read_script(SHIPPED / f"{path}.toml" if is_shipped else path))


def with_phrases(script: Script) -> Script:
    """Those that it leaves out are the shipped ones."""
    return script.model_copy(update={"phrases": _shipped().script.phrases | script.phrases})


def language_warning(repertoire: Repertoire, safe_responses: Mapping[Risk, str]) -> str | None:
    if repertoire.script.is_english:
        return None
    english = {
        "the replies (empathy.bank)": repertoire.bank == _shipped().bank,
        "safe responses under [empathy]": safe_responses.items() & SAFE_RESPONSES.items(),
    }
    left = " and ".join(what for what, is_english in english.items() if is_english)
    return (
        f"The script's language is {repertoire.script.language}, and words are read only in "
        "English. They will give no valence, and words of danger will usually raise no alert. "
        "Someone who speaks the language must follow the conversation."
    ) + (f" Still in English: {left}." if left else "")


def _read_script(path: Path) -> Script:
    return validated(Script, read_toml(path, "script"), f"The script {path}")


@cache
def _shipped() -> Repertoire:
    bank, script = load_bank(SHIPPED / "replies.toml"), _read_script(SHIPPED / "script.toml")
    return Repertoire(bank, script, FACES)
