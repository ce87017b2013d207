import pytest

from edge.modalities.words.reader import Reader


@pytest.fixture(scope="session")
def read():
    return Reader().read
