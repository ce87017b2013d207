"""The deployment files, and ways to run them away from the system's own folders."""

import os
import shutil
import subprocess
from pathlib import Path

from tests.conftest import require

SYSTEMD = Path(__file__).resolve().parents[2] / "systemd"


def tool(name):
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    require(path, name)
    return path


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=200, **options)


def call(function, *arguments, **options):
    """Runs a function of common.sh, and returns all that it printed."""
    script = 'set -euo pipefail; source "$0"; "$@"'
    done = run("bash", "-c", script, SYSTEMD / "common.sh", function, *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def rewritten(name, replacements):
    text = (SYSTEMD / name).read_text()
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, str(new))
    return text
