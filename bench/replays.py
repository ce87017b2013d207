"""Show that a change has left the output alone, on real recordings and stored sessions.

python -m bench.replays store DIR     # before the change
python -m bench.replays compare DIR   # after it
"""

import argparse
import contextlib
import csv
import io
import json
import math
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

from edge.cli.main import main

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
TURNS = (
    "I got the job, and I am so happy!",
    "Yes.",
    "My dog died last week.",
    None,
    "I'm fine.",
    "Sorry?",
    "I am terrified of the exam.",
    "Thanks.",
    "It was a quiet, lovely day.",
    "I want to stop.",
    "Let's go on.",
    "I want to kill myself.",
)
"""Model-written."""


def conversation(path, every_s):
    lines = [{"at_s": 1, "verb": "baseline"}, {"at_s": 95, "verb": "topic", "topic": "storm"}]
    for n, text in enumerate(TURNS):
        at_s = 70 + n * every_s
        lines.append({"at_s": at_s, "verb": "turn_start"})
        lines.append({"at_s": at_s + 0.6 * every_s, "verb": "turn_end", "text": text})
    path.write_text("\n".join(map(json.dumps, lines)))
    return path


def runs(scratch):
    """By name: a command's arguments, and its settings."""
    eeg, wrist = DATA / "eegmat/P00.edf", DATA / "stress_predict/S02.zip"
    slow, quick = (conversation(scratch / f"{s}.jsonl", s) for s in (47, 9))
    for profile in ("default", "paper"):
        settings = {"AFFECTD_PROFILE": profile}
        for model in ("starter", "demo"):
            flags = ["--json", "--model", model, "--events"]
            yield f"wrist-{model}-{profile}", ["replay", wrist, *flags, slow], settings
            yield f"eeg-{model}-{profile}", ["replay", eeg, *flags, quick], settings
        for path in (eeg, wrist, *sorted(DATA.glob("shimmer_ecg/*.gz"))[::40]):
            yield f"{path.name}-{profile}", ["features", path, "--recipe", profile], {}
    for path in sorted(DATA.glob("devices/*")):
        yield path.name, ["replay", path, "--json"], {}
    for path in sorted(ROOT.glob("tests/formats/session-*.sqlite")):
        yield path.name, ["replay", path, "--json"], {}
        yield f"{path.name}-export", ["export", path, "--out", scratch / path.stem], {}


def output_of(arguments, settings):
    """Rows of JSON or of cells, after the exit status."""
    with (
        mock.patch.dict(os.environ, settings),
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.redirect_stderr(io.StringIO()),
    ):
        status = main([*map(str, arguments)])
    lines = out.getvalue().splitlines()
    if arguments[0] == "replay":
        return [status, *map(json.loads, lines)]
    if arguments[0] == "export":
        tables = (Path(line) for line in sorted(lines) if line.endswith(".csv"))
        lines = [line for table in tables for line in table.read_text().splitlines()]
    return [status, *([*map(number_or_text, row)] for row in csv.reader(lines))]


def number_or_text(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def differences(then, now, place):
    """A field that has been added is none, and nor is a change of rounding."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from differences(value, now.get(key, "missing"), f"{place}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for n, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{place}[{n}]")
    elif isinstance(then, float) and isinstance(now, float):
        if not math.isclose(then, now, rel_tol=1e-7, abs_tol=1e-9):
            yield f"{place}: {then} is now {now}"
    elif then != now:
        yield f"{place}: {then!r:.80} is now {now!r:.80}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("store", "compare"))
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    found, count, rows = [], 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        for name, arguments, settings in runs(Path(scratch)):
            output, path = output_of(arguments, settings), args.folder / f"{name}.json"
            count, rows = count + 1, rows + len(output) - 1
            if args.action == "store":
                path.write_text(json.dumps(output))
            else:
                found += differences(json.loads(path.read_text()), output, name)
    print(
        *found[:30], f"{count} runs, {rows} messages and rows, {len(found)} differences", sep="\n"
    )
    sys.exit(bool(found))
