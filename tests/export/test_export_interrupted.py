import errno
import os
import signal
import subprocess
import sys

import pytest

from edge.export.folder import write_folder

# Without O_TMPFILE, tempfile takes the way that it takes on FAT and NFS.
EXPORT = """
import os, subprocess, sys, tempfile
from pathlib import Path
from edge.export.folder import write_folder

folder, moment, has_tmpfile = sys.argv[1:]
tempfile._O_TMPFILE_WORKS = has_tmpfile == "True"

def wait(*_):
    print("now", flush=True)
    sys.stdin.read()

def second(file):
    file.write("new")
    file.flush()
    if moment == "writing":
        wait()

if moment == "naming":
    os.fsync = wait
if moment == "moving":
    subprocess.Popen.wait = wait
writers = {"a.csv": lambda file: file.write("new"), "b.csv": second}
write_folder(Path(folder), writers, [], replace=True, stale=["c.csv"])
"""
EARLIER = {"a.csv": "old", "b.csv": "old", "c.csv": "old"}


@pytest.fixture
def out(tmp_path):
    (folder := tmp_path / "out").mkdir()
    for name, text in EARLIER.items():
        (folder / name).write_text(text)
    return folder


def contents(folder):
    return {path.name: path.is_file() and path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("moment", "has_tmpfile", "ending"),
    [
        ("writing", True, signal.SIGKILL),
        ("writing", False, signal.SIGTERM),
        ("naming", True, signal.SIGHUP),
        ("naming", False, signal.SIGKILL),
        ("moving", True, signal.SIGKILL),
    ],
)
def test_a_killed_export_leaves_all_of_one_export_and_none_of_the_other(
    out, moment, has_tmpfile, ending
):
    command = [sys.executable, "-c", EXPORT, out, moment, str(has_tmpfile)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True) as export:
        assert export.stdout.readline() == b"now\n"
        if moment == "writing":
            assert contents(out) == EARLIER  # What a power cut would leave.
        os.killpg(export.pid, ending)
        export.stdout.read()  # Ends when all that it started has ended.
    assert contents(out) == ({"a.csv": "new", "b.csv": "new"} if moment == "moving" else EARLIER)


def test_a_full_disk_leaves_only_the_earlier_export(out, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_folder(out, {"a.csv": lambda file: file.write("new")}, [], replace=True)
    assert contents(out) == EARLIER


def test_the_next_export_clears_what_a_power_cut_left(out):
    (out / ".export-incomplete").mkdir()
    (out / ".export-incomplete" / "d.csv").write_text("cut")
    write_folder(out, {"a.csv": lambda file: file.write("new")}, [], replace=True)
    assert contents(out) == EARLIER | {"a.csv": "new"}
