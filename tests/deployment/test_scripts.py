import os
import re
import stat
import string
import sys
import tomllib

import pytest

from tests.deployment.files import SYSTEMD, call, rewritten, run, tool
from tests.doctor.kit import sdptool_in


def test_shellcheck_finds_nothing():
    done = run(tool("shellcheck"), "-x", *SYSTEMD.glob("*.sh"), cwd=SYSTEMD.parent)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.fixture
def refusal(tmp_path):
    """Runs a script without root, on a system where it finds no command that writes."""
    (tmp_path / "dirname").symlink_to(tool("dirname"))
    for name, body in {
        "dpkg": f'[ "$1" = --print-architecture ] && echo "$ARCH" || exec {tool("dpkg")} "$@"',
        "getconf": 'echo "glibc $GLIBC"',
    }.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)

    def refuse(script, *arguments, **system):
        # Bash takes EUID from the environment, so even in CI the script stops at need_root.
        env = {"PATH": str(tmp_path), "EUID": "1000", "ARCH": "arm64", "GLIBC": "2.36"} | system
        done = run(tool("bash"), SYSTEMD / script, *arguments, env=env)
        return done.returncode, done.stderr

    return refuse


@pytest.mark.parametrize(
    ("system", "advice"),
    [
        ({"ARCH": "armhf"}, "Raspberry Pi OS (64-bit)"),
        ({"GLIBC": "2.31"}, "Bookworm or later"),
        ({"GLIBC": "2.36"}, "with sudo"),
        ({"GLIBC": "2.41"}, "with sudo"),
    ],
)
def test_the_installer_says_what_the_system_lacks(refusal, system, advice):
    status, said = refusal("install.sh", **system)
    assert status == 1
    assert advice in said


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        (["install.sh", "--device"], "no option --device"),
        (["install.sh", "--device-id"], "cannot be a name"),
        (["install.sh", "--device-id", "lab/1"], "cannot be a name"),
        (["install.sh", "--device-id", "operator"], "account of the broker"),
        (["install.sh", "--voice", "--device-id", "voice"], "account of the broker"),
        (["account.sh"], "Usage"),
        (["account.sh", "lab:1"], "cannot be a name"),
        (["attach.sh", "shimmer"], "Usage"),
        (["attach.sh", "shimmer", "00:06:66"], "not a Bluetooth address"),
        (["attach.sh", "shimmer", "00:06:66:12:AB:CD", "31"], "not a channel"),
        (["attach.sh", "cyton", "no-such-port"], "no port no-such-port"),
    ],
)
def test_bad_usage_is_explained(refusal, command, advice):
    status, said = refusal(*command)
    assert status == 2
    assert advice in said


@pytest.mark.parametrize(
    ("served", "given", "bound"), [(1, [], 1), (2, [], 2), (None, ["2"], 2), (None, [], None)]
)
def test_a_shimmer_is_bound_to_the_channel_that_it_serves(tmp_path, served, given, bound):
    address, settings = "00:06:66:12:AB:CD", tmp_path / "shimmer.env"
    sdptool_in(tmp_path, address, served)
    (tmp_path / "common.sh").write_text(
        rewritten("common.sh", {"/run/systemd/system": tmp_path / "unbooted", "EUID == 0": "1"})
    )
    (tmp_path / "attach.sh").write_text(rewritten("attach.sh", {"/etc/affectd": tmp_path}))

    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = run("bash", tmp_path / "attach.sh", "shimmer", address, *given, env=path)

    if bound is None:
        assert (done.returncode, settings.exists()) == (1, False)
        assert "Switch it on" in done.stderr
        return
    unit = (SYSTEMD / "affectd-shimmer.service").read_text()
    start = string.Template(re.search("ExecStart=(.*)", unit)[1])
    command = start.substitute(dict(line.split("=") for line in settings.read_text().split()))
    assert command == f"/usr/bin/rfcomm bind 0 {address} {bound}"


def test_the_installer_builds_from_every_folder_that_the_package_has():
    build = tomllib.loads((SYSTEMD.parent / "pyproject.toml").read_text())["tool"]["setuptools"]
    tops = {name.partition(".")[0] for name in build["packages"]}
    copied = re.search(r'cp -r "\$here"/\.\./\{(.*)\}', (SYSTEMD / "install.sh").read_text())[1]
    assert {build["package-dir"].get(top, top) for top in tops} <= set(copied.split(","))


def test_a_password_is_private_random_and_made_once(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    assert call("make_password", first) + call("make_password", second) == ""
    password = first.read_text()
    call("make_password", first)
    assert first.read_text() == password != second.read_text()
    assert len(bytes.fromhex(password)) == 16
    assert stat.S_IMODE(first.stat().st_mode) == 0o600


def test_hashing_replaces_one_account_and_shows_the_password_nowhere(tmp_path):
    (spies := tmp_path / "spies").mkdir()
    for name in ("mosquitto_passwd", "awk", "head"):
        (spies / name).write_text(f'#!/bin/sh\necho "$@" >>{spies}/seen\nexec {tool(name)} "$@"\n')
        (spies / name).chmod(0o755)
    (tmp_path / "1").write_text("hunter2\n")
    (hashes := tmp_path / "hashes").write_text("01:kept\n1:old\n10:kept\n")

    path = f"{spies}:{os.environ['PATH']}"
    printed = call("hash_password", tmp_path / "1", hashes, env={"PATH": path})

    new, *others = hashes.read_text().splitlines()
    assert new.startswith("1:$7$")
    assert others == ["01:kept", "10:kept"]
    assert "hunter2" not in printed + new + (spies / "seen").read_text()
    assert sorted(each.name for each in tmp_path.iterdir()) == ["1", "hashes", "spies"]


def test_an_upgrade_replaces_a_file_only_until_the_user_edits_it(tmp_path):
    source, target, offered = tmp_path / "source", tmp_path / "acl", tmp_path / "acl.new"

    def install(version):
        source.write_text(version)
        return call("install_editable", source, target, tmp_path / "shipped")

    assert install("1") + install("2") == ""
    assert target.read_text() == "2"
    target.write_text("mine")
    assert install("2") == ""
    assert not offered.exists()
    assert str(offered) in install("3")
    assert (target.read_text(), offered.read_text()) == ("mine", "3")


@pytest.mark.parametrize(
    "text", ['[mqtt]\nusername="a"\npassword_file="gone"', '[words]\nencoder="gone"']
)
def test_preparing_stops_an_upgrade_whose_config_would_not_start(tmp_path, text):
    (config := tmp_path / "affectd.toml").write_text(text)
    done = run(sys.executable, "-m", "edge", "run", "--prepare", "--config", config)
    assert done.returncode == 2
    assert "gone" in done.stderr
    assert "Traceback" not in done.stderr
