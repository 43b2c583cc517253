"""The package installed outside the checkout, with the newest libraries that it admits."""

import json
import shutil
import subprocess
import sys

import nbformat
import pytest

from course_utils.publishing.addresses import KIT_FOLDER, WHEEL_NAME
from course_utils.publishing.pages import ROOT, pages
from course_utils.publishing.solved import solved_notebook
from tests.end_to_end.outside import environment, uv

pytestmark = pytest.mark.end_to_end


def git_url(folder):
    """A repository of the checkout as it stands, committed or not."""
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        subprocess.run([*git, *step], cwd=folder, check=True)
    return f"git+{folder.as_uri()}"


def test_the_unit_tests_pass_on_the_newest_libraries(tmp_path):
    with environment(tmp_path / "env", "-e", f"{ROOT}[book]", "hypothesis", "pytest") as python:
        quick = ["-m", "not (slow or notebooks or end_to_end)"]
        grading = ["tests/grading/test_as_in_colab.py", "tests/released"]
        unneeded = ["--ignore=tests/end_to_end", "--ignore=tests/publishing"]
        for chosen in ([*quick, *unneeded], grading):
            command = [python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *chosen]
            done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout


def test_every_library_has_a_wheel_for_intel_macs(tmp_path):
    """pip takes the newest release whether it has a wheel or not, so both ways must agree."""
    found = []
    for name, more in (("any", []), ("wheels", ["--only-binary", ":all:"])):
        target = ["--python-platform", "x86_64-apple-darwin", "--python", sys.executable]
        plain = ["--no-header", "--no-annotate", "-o", tmp_path / name]
        uv("pip", "compile", ROOT / "pyproject.toml", "--extra", "lstm", *target, *plain, *more)
        found.append((tmp_path / name).read_text(encoding="utf-8"))
    assert found[0] == found[1] and "numba==" in found[0]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_hands_out_notebooks_and_grades_them(source, site, tmp_path):
    package = site / KIT_FOLDER / WHEEL_NAME if source == "wheel" else git_url(tmp_path / "repo")
    with environment(tmp_path / "env", package) as python:

        def course(*arguments):
            subprocess.run([python.with_name("course"), *arguments], cwd=tmp_path, check=True)

        course("notebooks", "--out", "handed-out")
        written = sorted(path.stem for path in (tmp_path / "handed-out").iterdir())
        assert written == [page.name for page in pages()]
        notebook = nbformat.read(tmp_path / "handed-out" / "01_ann.ipynb", 4)
        nbformat.write(notebook, tmp_path / "idle.ipynb")
        nbformat.write(solved_notebook(notebook, hidden=False), tmp_path / "keen.ipynb")
        course("grade", "idle.ipynb", "keen.ipynb", "--out", "grades", "--seed", "7")

    results = json.loads((tmp_path / "grades" / "results.json").read_text("utf-8"))
    statuses = {
        entry["student"]: {exercise["status"] for exercise in entry["exercises"].values()}
        for entry in results["submissions"]
    }
    assert statuses == {"idle": {"not_attempted"}, "keen": {"passed"}}
