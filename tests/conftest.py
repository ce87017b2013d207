import contextlib
import gc
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings

from tests import forked, loopback

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"

# Neither the developer's settings nor their cache take part.
os.environ["CACHE_DIRECTORY"] = str(ROOT / "build" / "cache")
os.environ["STATE_DIRECTORY"] = str(ROOT / "build" / "state")
for name in [name for name in os.environ if name.startswith("AFFECTD_")]:
    del os.environ[name]
loopback.confine()

# These keep no pace with a clock, so they can take the time that the other tests leave.
_COMPUTING = (
    *("bench/", "tests/affect/", "tests/config/", "tests/contract/", "tests/dialog/", "tests/dsp/"),
    *("tests/engine/", "tests/export/", "tests/formats/", "tests/learn/", "tests/modalities/"),
    *("tests/readers/", "tests/report/", "tests/trials/", "tests/api/test_data.py"),
    *("tests/cli/test_imports.py", "tests/sources/test_decoders.py", "tests/voice/test_hearing.py"),
    "tests/wire/test_requests.py",
)
_LIVE = {"lab", "browser"}


def require(present, what):
    """Skip on a developer's machine; in CI everything must be there."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def pytest_configure():
    gc.disable()  # Until the tests are collected, since importing makes little garbage.
    gc.set_threshold(50_000)  # In a heap this large, collecting often triples some tests' time.
    # The cores are busy with other tests, and each of joblib's workers would import everything.
    os.environ.update(LOKY_MAX_CPU_COUNT="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")


def pytest_collection_finish():
    forked.enable()  # By now, libraries have added their own variables to the environment.
    gc.freeze()
    gc.enable()


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """The longest files come first, or the run would end waiting for one alone."""
    for item in items:
        if item.nodeid.startswith(_COMPUTING) and not _LIVE & {*item.fixturenames}:
            item.add_marker("computes")
    yield  # Here -m and -k make their choice.
    seconds = Counter()
    for item in items:
        slow = item.get_closest_marker("slow")
        usual_s = 0.1 if item.get_closest_marker("computes") else 2
        seconds[item.path] += slow.kwargs.get("seconds", 10) if slow else usual_s
    items.sort(key=lambda item: -seconds[item.path])


@pytest.fixture(autouse=True)
def _own_folders():
    """No test resumes another's session, or finds its alerts, or inherits its variables."""
    with (
        tempfile.TemporaryDirectory() as state,
        tempfile.TemporaryDirectory(dir="/dev/shm") as runtime,
        mock.patch.dict(os.environ, STATE_DIRECTORY=state, RUNTIME_DIRECTORY=runtime),
    ):
        yield


@pytest.fixture
def cold_start(monkeypatch):
    """Commands start as a user's do, with every core. In this environment they are not forked."""
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT")


@pytest.fixture(scope="session")
def data():
    require(DATA.is_dir(), "the public recordings in ../shared/data")
    return DATA


@pytest.fixture(scope="session")
def cohort(tmp_path_factory):
    """The trial table of three simulated people, beside their EDF files."""
    from affectd_models.simulate_cohort import write_cohort

    return write_cohort(tmp_path_factory.mktemp("cohort"), 3)


@pytest.fixture
def lab(tmp_path):
    from tests.lab import Lab

    with contextlib.ExitStack() as stack:
        yield Lab(tmp_path, stack)


@pytest.fixture(scope="session")
def voice_models():
    """The folder that affectd models fills, which takes the network only once."""
    from edge.config.settings import Voice
    from edge.voice import models

    require(shutil.which("espeak-ng"), "espeak-ng")
    folder = models.folder_of(Voice())
    if models.lack_of(Voice()):
        require(os.environ.get("CI"), "the voice's models: run affectd models")
        for model in models.needed(Voice()):
            models.fetch(model, folder)
    return folder
