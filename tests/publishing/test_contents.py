"""An edition holds what the course lists, and publishing loses nothing."""

import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
import yaml

from course_utils.publishing.addresses import WHEEL_NAME, Addresses
from course_utils.publishing.contents import book_files, copy_course, package_files
from course_utils.publishing.kit import write_kit
from course_utils.publishing.pages import PACKAGE, ROOT, Page
from course_utils.publishing.published import require_same_edition
from course_utils.publishing.sync import sync

STRAYS = [
    "book/solved/01_ann.ipynb",
    "book/01_ann.py.bak",
    "book/01_ann_solved.py",
    "book/_static/answers.png",
    "docs/marking-notes.md",
    "course_utils/my_answers.py",
    "course_utils/solutions_old/ann.py",
    "course_utils/exercises/ann/searching.py.orig",
    "course_utils/grading/reporting/templates/notes.html",
]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs the repository")
def test_no_module_and_no_static_file_is_left_out():
    listing = ["git", "ls-files", "course_utils", "book/_static"]
    tracked = subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    listed = {*book_files(), *(PACKAGE / name for name in package_files())}
    assert {ROOT / name for name in tracked if (ROOT / name).exists()} <= listed


@pytest.mark.slow
def test_what_lies_about_in_a_checkout_reaches_no_wheel(tmp_path):
    copy_course(tmp_path)
    for name in STRAYS:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("secret = 'the marking notes'")
    code = (
        "from pathlib import Path; from course_utils.publishing.kit import *;"
        "write_kit(Path.cwd(), Path('kit'), Addresses())"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    with zipfile.ZipFile(tmp_path / "kit" / WHEEL_NAME) as wheel:
        assert "course_utils/cli.py" in wheel.namelist()
        assert not [name for name in wheel.namelist() if b"the marking notes" in wheel.read(name)]


@pytest.mark.slow
def test_an_earlier_wheel_survives_a_build(tmp_path):
    (earlier := tmp_path / "course_utils-0.0.1-py3-none-any.whl").write_text("installed by some")
    write_kit(ROOT, tmp_path, Addresses())
    assert earlier.exists() and (tmp_path / WHEEL_NAME).exists()


def test_one_edition_is_never_published_over_the_other(tmp_path):
    for edition, member in (("open", "solutions/__init__.py"), ("class", "__init__.py")):
        (tmp_path / edition / "notebooks").mkdir(parents=True)
        with zipfile.ZipFile(tmp_path / edition / "notebooks" / WHEEL_NAME, "w") as wheel:
            wheel.writestr(f"course_utils/{member}", "")
    for published in ("open", "nothing yet"):
        require_same_edition(tmp_path / "open", tmp_path / published)
    with pytest.raises(ValueError, match="holds the class edition"):
        require_same_edition(tmp_path / "open", tmp_path / "class")


def test_the_workflow_guards_first_and_deletes_nothing():
    workflow = yaml.safe_load((ROOT / ".github/workflows/publish.yml").read_text(encoding="utf-8"))
    *_, guard, push = workflow["jobs"]["publish"]["steps"]
    assert "publishing guard" in guard["run"]
    assert push["with"]["keep_files"] and "force_orphan" not in push["with"]


@pytest.mark.slow
def test_sync_spares_an_answer_written_in_the_paired_notebook(tmp_path):
    for path in ROOT.glob("book/01_ann.*"):
        shutil.copy(path, tmp_path)
    page, paired = Page(tmp_path / "01_ann.py"), tmp_path / "01_ann.ipynb"
    page.script.write_text(
        page.script.read_text("utf-8").replace("**Time:**", "**Time:** Now"), "utf-8"
    )
    sync(page)
    notebook = nbformat.read(paired, 4)
    assert any("**Time:** Now" in cell.source for cell in notebook.cells)
    next(cell for cell in notebook.cells if "exercise" in cell.metadata).source += "  # mine"
    nbformat.write(notebook, paired)
    with pytest.raises(ValueError, match="has been edited"):
        sync(page)
    assert "# mine" in paired.read_text("utf-8")
