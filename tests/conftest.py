import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--seeds", type=int, default=12, help="seeds to try the hidden checks on")


@pytest.fixture
def desk(tmp_path, capsys, monkeypatch):
    from tests.grading.helpers import Desk

    monkeypatch.chdir(tmp_path)
    return Desk(tmp_path, capsys)


@pytest.fixture
def many_seeds(request):
    return request.config.getoption("--seeds")
