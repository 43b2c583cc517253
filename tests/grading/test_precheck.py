import os
import shutil
import subprocess
import sys

import pytest

from course_utils.cli import main
from course_utils.grading.running import confinement
from course_utils.publishing.pages import PACKAGE, ROOT
from tests.grading.helpers import nearest, with_nearest, write_files

#: The course depends on these, but a Colab runtime may have none of them.
NOT_IN_COLAB = ["jupytext", "py_landlock", "pyseccomp", "faiss", "gensim", "ortools"]


@pytest.mark.slow
def test_precheck_in_the_class_edition_with_few_packages(tmp_path):
    withheld = shutil.ignore_patterns("solutions", "hidden")
    shutil.copytree(PACKAGE, tmp_path / "course_utils", ignore=withheld)
    shutil.copytree(ROOT / "book", tmp_path / "course_utils_book/book")
    shutil.copy(ROOT / "_toc.yml", tmp_path / "course_utils_book")
    write_files(tmp_path, {f"{name}.py": "raise ImportError" for name in NOT_IN_COLAB})
    write_files(tmp_path, {"mine.ipynb": with_nearest(nearest().replace("np.sqrt", ""), "def é(:")})

    def course(*arguments):
        command = [sys.executable, "-m", "course_utils", *arguments]
        environment = os.environ | {"PYTHONIOENCODING": "ascii"}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    done = course("precheck", "mine.ipynb")
    assert done.returncode == 0, done.stderr
    for words in ("recall_at_k: right", "are squared", "cell 3, line 1", "hidden checks follow"):
        assert words in done.stdout
    assert "course precheck" in course("grade", "mine.ipynb", "--out", "grades").stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "words"),
    [
        ("import pytest", "Warning: it imports pytest, which the grader may not have"),
        ("files = !ls", "the grader does not run `files = !ls` in cell 2, line 2"),
        ("open('{folder}/mine.ipynb').read()", "The cause may lie with the grader"),
        ("open('{folder}/new.txt', 'w')", "The cause may lie with the grader"),
        ("import os; os.system('true')", "The cause may lie with the grader"),
        ("open('own.txt', 'w').close(); import scipy.stats", "find_top_k_nn: right\nrecall_at_k"),
    ],
)
def test_precheck_warns_even_where_nothing_is_confined(first, words, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(confinement, "obstacle", lambda: "this is Colab")
    write_files(tmp_path, {"mine.ipynb": with_nearest(nearest(first.format(folder=tmp_path)))})
    assert main(["precheck", str(tmp_path / "mine.ipynb")]) == 0
    assert words in capsys.readouterr().out


def test_precheck_says_why_a_file_is_unreadable(tmp_path, capsys):
    assert main(["precheck", str(write_files(tmp_path, {"a.pdf": "%PDF"}) / "a.pdf")]) == 1
    assert "is a PDF" in capsys.readouterr().out
