import contextlib
import os
import re
import shutil
import site
import socket
import subprocess
import sys
import zipfile

import pytest
import soundfile

from edge.cli.demo_script import SCENES
from edge.config.settings import Console
from tests import live
from tests.conftest import ROOT
from tests.console.kit import Socket
from tests.voice.kit import word_errors


@pytest.mark.slow(seconds=120)
def test_the_demo_counts_down_and_talks_through_all_four_states_on_its_console(tmp_path):
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # Then something else has taken it.
            stack.enter_context(socket.create_server(("127.0.0.1", Console().port)))
        output = tmp_path / "output"
        command = ["sh", "-c", 'exec "$1" demo > "$0"', output, *live.AFFECTD]
        output.touch()
        typed = live.environment(mqtt__port=live.free_port(), voice__models_dir=tmp_path)
        demo = live.Process(command, typed)
        stack.enter_context(demo)
        printed = live.wait_until(
            lambda: re.search(r"console: (.*)\n", output.read_text()), live.START_S
        )
        assert f":{Console().port}/" not in printed[1]
        console = stack.enter_context(Socket(printed[1], "operator"))
        assert (demo.popen.wait(live.START_S + 120), demo.output) == (0, "")
    said = output.read_text()
    assert said.index("first estimate in") < said.index(" s  arousal low")
    responses = console.all("response")
    assert [(response["state"], response["expression"]) for response in responses] == [
        ("LAHV", "happy_slight"),
        ("HAHV", "happy_strong"),
        ("HALV", "compassionate"),
        ("LALV", "compassionate"),
    ]
    assert re.findall(r'agent:  "(.*)"', said) == [r["text"] for r in responses]
    assert "this conversation is typed. Its models are missing" in said


@pytest.mark.slow(seconds=60)
def test_with_a_voice_the_demo_is_heard_and_answered_aloud(lab, voice_models):
    replies = lab.folder / "replies.wav"
    voice = {"voice__models_dir": voice_models, "voice__output": replies}
    with live.start("demo", mqtt__port=lab.port, console__port=live.free_port(), **voice) as demo:
        live.wait_until(lambda: "agent:" in demo.output, live.START_S + 60)
        live.wait_until(lambda: replies.stat().st_size > 50_000, 60)
        assert demo.stop() == 0
    heard = re.search(r'person: "(.*)"  \[as heard\]', demo.output)[1]
    assert word_errors(heard, SCENES[0].words) <= 3, heard
    assert soundfile.read(replies)[0].max() > 0.05


@pytest.mark.slow(seconds=50)
def test_a_wheel_holds_everything_and_runs_away_from_the_checkout(tmp_path):
    litter = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=litter)
    build = [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
        names = set(wheel.namelist())
    modules = [
        *source.glob("affectd/*"),
        *source.glob("edge/**/*.py"),
        *source.glob("firmware_bridge/**/*.py"),
    ]
    assert {str(path.relative_to(source)) for path in modules} <= names
    assert {f"affectd_models/{name}/CARD.md" for name in ("starter", "demo")} <= names

    # -S keeps the editable install out of sight; the dependencies are named instead.
    path = os.pathsep.join([str(tmp_path / "installed"), *site.getsitepackages()])
    result = subprocess.run(
        [sys.executable, "-S", "-m", "edge", "demo", "--seconds", "8"],
        cwd=tmp_path / "installed",
        env=live.environment(mqtt__port=live.free_port(), voice__models_dir=tmp_path)
        | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert "States seen" in result.stdout
