import pytest
from affectd_models.simulate_cohort import write_cohort


@pytest.fixture(scope="session")
def cohort(tmp_path_factory):
    """The trial table of three simulated people, beside their EDF files."""
    return write_cohort(tmp_path_factory.mktemp("cohort"), 3)
