import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

SLOW_PREFIXES = ("tests/browser/", "tests/test_lessons.py", "tests/test_released.py")


def pytest_collection_modifyitems(items):
    """Workers take whole files in this order. With the slow ones first, they finish together."""
    items.sort(key=lambda item: not item.nodeid.startswith(SLOW_PREFIXES))


@pytest.fixture(scope="session")
def unavailable():
    """Skip a test that lacks something from outside the project, unless CI demands that it runs."""
    return pytest.fail if os.environ.get("POLYLAB_REQUIRE_ALL") == "1" else pytest.skip


@pytest.fixture(scope="session")
def shared_data(unavailable):
    directory = Path(__file__).parents[2] / "shared" / "data"
    if not directory.is_dir():
        unavailable("the reference data in ../shared/data is not here")
    return directory
