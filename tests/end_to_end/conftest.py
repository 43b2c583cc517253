import os
import subprocess
import sys
from pathlib import Path

import pytest

from course_utils.publishing.pages import ROOT


@pytest.fixture(scope="session")
def site():
    """The built site, or the one that COURSE_SITE names, such as a preview."""
    folder = Path(os.environ.get("COURSE_SITE") or ROOT / "_build" / "html").resolve()
    assert (folder / "index.html").exists(), "run `make book` first"
    return folder


@pytest.fixture(scope="session")
def class_edition(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class") / "edition"
    subprocess.run([sys.executable, "-m", "course_utils", "release", "--out", folder], check=True)
    return folder
