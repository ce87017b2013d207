"""Show that every dependency has a wheel for 64-bit Raspberry Pi OS, so that nothing is compiled.

    python -m bench.arm_wheels

It needs uv, because pip's --platform would still judge environment markers by this machine.
"""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
# Python's version, and a wheel platform that asks for no newer glibc than the release has.
RELEASES = {
    "bookworm": ("3.11", "aarch64-manylinux_2_36"),
    "trixie": ("3.13", "aarch64-manylinux_2_40"),
}


def tool(name: str, package: str) -> str:
    beside_python = shutil.which(name, path=Path(sys.executable).parent)
    return beside_python or shutil.which(name) or sys.exit(f"This needs {name}: {package}.")


def uv_pip(verb: str, release: str, *arguments: str | Path) -> str:
    """Runs `uv pip VERB` for a release on Arm, with source distributions forbidden."""
    python, platform = RELEASES[release]
    command = [
        *(tool("uv", "pip install uv"), "pip", verb, "--quiet", "--only-binary", ":all:"),
        *("--python", sys.executable, "--python-version", python, "--python-platform", platform),
    ]
    done = subprocess.run([*command, *arguments], stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"The dependencies do not resolve to wheels for Python {python} on {platform}.")
    return done.stdout


def main() -> None:
    for release, (python, _) in RELEASES.items():
        wanted = (PROJECT / "pyproject.toml", "--extra", "voice")
        lock = uv_pip("compile", release, "--format", "pylock.toml", *wanted)
        packages = tomllib.loads(lock)["packages"]
        native = []
        for package in packages:
            files = [wheel.get("name") or wheel["url"] for wheel in package["wheels"]]
            if any("linux" in file and file.endswith("aarch64.whl") for file in files):
                native.append(f"{package['name']} {package['version']}")
            elif not any(file.endswith("-any.whl") for file in files):
                sys.exit(f"{package['name']} has no wheel for aarch64.")
        if any(package["name"] == "brainflow" for package in packages):
            sys.exit("BrainFlow was chosen, but its wheel holds no libraries for aarch64.")
        print(f"{release}, Python {python}: {len(packages)} wheels, {len(native)} for aarch64:")
        print(f"  {', '.join(native)}")


if __name__ == "__main__":
    main()
