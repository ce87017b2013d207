"""Replay real recordings here and on an emulated Raspberry Pi 4 processor, and compare.

    python -m bench.arm_replay DATA

DATA holds eegmat/ and stress_predict/. It needs uv, and Debian's debootstrap and qemu-user-static.
Debian's arm64 Python and the aarch64 wheels are kept in build/arm for the next run.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from bench.arm_wheels import PROJECT, tool, uv_pip

TOLERANCE = 0.02
"""A forest is a step function: a feature that differs in its last bit either changes nothing, or
crosses a threshold and moves that tree's vote, which is at most 0.01 among 100 trees. This allows
for two such trees in one window. Levels and reasons must be equal."""

RECORDINGS = ("eegmat/P00.edf", "stress_predict/S02.zip")
SIGNALS = ("eeg", "ppg", "eda")
_PACKAGES = {"edge": "edge", "firmware_bridge": "firmware_bridge", "models": "affectd_models"}
# Under qemu, LLVM would look for the processor in the host's /proc/cpuinfo.
_CPU = {"NUMBA_CPU_NAME": "cortex-a72", "NUMBA_CPU_FEATURES": "+neon,+fp-armv8,+crc"}
# ONNX Runtime looks there too, and crashes on an x86's. qemu prefers a file under its own root.
_CORE = """processor : {}
Features : fp asimd evtstrm crc32 cpuid
CPU implementer : 0x41
CPU architecture: 8
CPU variant : 0x0
CPU part : 0xd08
CPU revision : 3

"""

Affect = dict[str, Any]


def arm_python(folder: Path) -> Path:
    """A script that runs Debian's arm64 Python under qemu. It needs no binfmt registration."""
    root, python = folder / "root", folder / "root/usr/bin/python-under-qemu"
    (root / "proc").mkdir(parents=True, exist_ok=True)
    (root / "proc/cpuinfo").write_text("".join(map(_CORE.format, range(os.cpu_count()))))
    if python.exists():
        return python
    qemu = tool("qemu-aarch64-static", "apt install qemu-user-static")
    download = [tool("debootstrap", "apt install debootstrap"), "--download-only", "--arch=arm64"]
    download += ["--variant=minbase", "--include=python3,libstdc++6,libgomp1"]
    subprocess.run([*download, "bookworm", folder / "debs"], check=True, stdout=subprocess.DEVNULL)
    for deb in (folder / "debs").rglob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", deb, root], check=True)
    shutil.rmtree(folder / "debs")
    # With -0 the script is sys.executable, so the child that compiles forests is emulated too.
    command = [qemu, "-cpu", "cortex-a72", "-L", root, "-0", python, root / "usr/bin/python3"]
    python.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    python.chmod(0o755)
    return python


def arm_packages(folder: Path) -> Path:
    """The versions that are installed here, so that only the processor differs."""
    pins, site = folder / "versions.txt", folder / "site"
    pins.write_text("".join({f"{each.name}=={each.version}\n" for each in distributions()}))
    wanted = ("-r", PROJECT / "pyproject.toml", "--extra", "voice")
    uv_pip("install", "bookworm", "--target", site, "-c", pins, *wanted)
    return site


def snapshot(folder: Path) -> Path:
    """One copy of the code and the bundles for both runs, whatever is edited meanwhile."""
    copy = folder / "source"
    shutil.rmtree(copy, ignore_errors=True)
    for source, name in _PACKAGES.items():
        shutil.copytree(PROJECT / source, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    own = next(iter(distributions(name="affectd")))
    (metadata := copy / f"affectd-{own.version}.dist-info").mkdir()
    (metadata / "METADATA").write_text(f"Name: affectd\nVersion: {own.version}\n")
    return copy


def replay(python: Path, source: Path, recordings: list[Path], **extra: str) -> list[Affect]:
    def output(*arguments: str | Path) -> str:
        return subprocess.check_output(
            [python, *arguments], cwd=source, env=os.environ | extra, text=True
        )

    machine = output("-c", "import platform; print(platform.machine())").strip()
    print(f"Replaying on {machine}.", file=sys.stderr)
    messages = map(json.loads, output("-m", "edge", "replay", "--json", *recordings).splitlines())
    return [message["payload"] for message in messages if message["topic"] == "affect"]


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, f"{path}.{key}".lstrip("."))
    else:
        yield path, value


def compare(here: list[Affect], there: list[Affect]) -> tuple[dict[str, list[float]], list[str]]:
    """The differences in each probability, and whatever is beyond the tolerance or unequal."""
    gaps, faults = defaultdict(list), []
    if len(here) != len(there):
        faults.append(f"{len(here)} windows here, {len(there)} on Arm")
    for ours, theirs in zip(here, there, strict=False):
        for (path, a), (_, b) in zip(_leaves(ours), _leaves(theirs), strict=True):
            is_probability = path.endswith((".p_high", ".arousal", ".valence"))
            agrees = a == b
            if is_probability and a is not None and b is not None:
                gaps[path].append(abs(a - b))
                agrees = abs(a - b) <= TOLERANCE
            if not agrees:
                faults.append(f"at {ours['end_s']} s, {path} is {a} here and {b} on Arm")
    unscored = [name for name in SIGNALS if f"modalities.{name}.arousal" not in gaps]
    return gaps, faults + [f"no window of {name} was scored" for name in unscored]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--folder", type=Path, default=PROJECT / "build/arm", metavar="DIR")
    args = parser.parse_args()
    recordings, folder = [args.data.resolve() / name for name in RECORDINGS], args.folder.resolve()
    if missing := [path for path in recordings if not path.is_file()]:
        parser.error(f"there is no {missing[0]}")
    folder.mkdir(parents=True, exist_ok=True)

    python, site, source = arm_python(folder), arm_packages(folder), snapshot(folder)
    here = replay(Path(sys.executable), source, recordings, CACHE_DIRECTORY=f"{folder}/cache-here")
    on_arm = {"CACHE_DIRECTORY": f"{folder}/cache-arm", "PYTHONPATH": str(site), **_CPU}
    there = replay(python, source, recordings, **on_arm)

    gaps, faults = compare(here, there)
    levels = [affect["arousal"]["level"] for affect in there]
    print(f"{len(there)} windows on Arm: {levels.count('high')} high, {levels.count('low')} low")
    for path, each in sorted(gaps.items()):
        print(f"{path:26}{len(each):5} compared, largest difference {max(each):.4f}")
    if faults:
        sys.exit("\n".join([*faults[:20], f"{len(faults)} disagreements."]))
    print(f"Levels and reasons are equal, and probabilities are within {TOLERANCE}.")


if __name__ == "__main__":
    main()
