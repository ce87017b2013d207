import contextlib
import gc
import os
import shutil
import tempfile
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


def require(present, what):
    """Skip on a developer's machine; in CI everything must be there."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def pytest_configure():
    gc.set_threshold(50_000)  # In a heap this large, collecting often triples some tests' time.
    # The cores are busy with other tests, and each of joblib's workers would import everything.
    os.environ.update(LOKY_MAX_CPU_COUNT="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")


def pytest_collection_finish():
    forked.enable()  # By now, libraries have added their own variables to the environment.


def pytest_collection_modifyitems(items):
    """A test that needs extra time starts first, or the run would end waiting for it alone."""
    items.sort(key=lambda item: item.get_closest_marker("timeout") is None)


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
