import json
import subprocess
import sys

import nbformat
import pytest

from course_utils.cli import main
from course_utils.publishing.pages import pages


def test_help_loads_no_heavy_library():
    code = "import sys, course_utils.cli as cli; cli.build_parser(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "IPython", "nbformat", "jinja2"} & set(loaded)


def test_list_gives_chapters_exercises_and_points(capsys):
    main(["list", "--json"])
    listing = json.loads(capsys.readouterr().out)["chapters"]
    names = ["basics", "ann", "users", "reduction", "splitting", "sequences", "capstone"]
    assert [chapter["name"] for chapter in listing] == names
    assert [chapter["number"] for chapter in listing] == list(range(len(names)))
    assert listing[1]["exercises"][0].items() >= {"name": "find_top_k_nn", "points": 2}.items()
    main(["list"])
    assert "find_top_k_nn" in capsys.readouterr().out


@pytest.mark.slow
def test_notebooks_never_overwrites_a_learners_work(tmp_path):
    (tmp_path / "01_ann.ipynb").write_text("my answers")
    main(["notebooks", "--out", str(tmp_path)])
    assert (tmp_path / "01_ann.ipynb").read_text() == "my answers"
    for name in {page.name for page in pages()} - {"01_ann"}:
        nbformat.validate(nbformat.read(tmp_path / f"{name}.ipynb", 4))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--chapter", "an"], "There is no chapter 'an'"),
        (["--site-url", 'https://example.org/"; import os'], "http(s) URL"),
        (["--repository", "https://github.com/a/b"], "owner/name"),
    ],
)
def test_release_names_a_bad_option(options, cause, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["release", "--out", str(tmp_path), *options])
    assert cause in capsys.readouterr().err


def test_release_leaves_a_used_folder_alone(tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SystemExit, match="2"):
        main(["release", "--out", str(tmp_path)])
    assert "is not empty" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
