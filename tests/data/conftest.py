import pytest

from course_utils.data import read_interactions


@pytest.fixture
def write(tmp_path):
    def write(content, name="log.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def read(write):
    def read(content, name="log.csv", **options):
        return read_interactions(write(content, name), **options)

    return read
