"""Reading a small text file that a person wrote."""

from pathlib import Path

from pydantic import SecretStr

from edge.common.errors import InputError


def read_text(path: Path, what: str, most_mib: int = 1) -> str:
    """Any line ending becomes a newline."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read((most_mib << 20) + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read the {what} {path}: {error.strerror}. Check the path and its permissions."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"The {what} {path} is not UTF-8 text. Save it as UTF-8.") from None
    if len(text) > most_mib << 20:
        raise InputError(f"The {what} {path} is over the limit of {most_mib} MiB. Check the path.")
    return text


def read_secret(given: SecretStr | None, path: Path | None, key: str) -> str | None:
    """The setting `key`, or else what is in the file that `key`_file names."""
    if given or not path:
        return given.get_secret_value() if given else None
    if not (secret := read_text(path, f"{key}_file").strip("\n")):
        raise InputError(f"{key}_file {path} is empty. Write the secret in it.")
    return secret
