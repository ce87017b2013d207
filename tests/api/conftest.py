import contextlib

import pytest

from tests.lab import Lab


@pytest.fixture(scope="package")
def running(tmp_path_factory):
    """One daemon with emulated devices, which records."""
    with contextlib.ExitStack() as stack:
        lab = Lab(tmp_path_factory.mktemp("api"), stack)
        lab.devices()
        lab.record()
        lab.daemon()
        lab.listener().wait_online()
        yield lab
