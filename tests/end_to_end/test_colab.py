"""Colab, imitated: its Python and its packages' versions, a new runtime for every notebook."""

import os
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_notebook

from course_utils.publishing.addresses import KIT_FOLDER, WHEEL_NAME, Addresses
from course_utils.publishing.learner import learner_notebook
from course_utils.publishing.pages import exercise_in, get_page, pages
from course_utils.publishing.solved import solved_notebook
from tests.end_to_end.outside import environment, served

pytestmark = pytest.mark.end_to_end

RUNTIME = Path(__file__).with_name("colab-runtime.txt")
BEFORE = """\
import google.protobuf, matplotlib.pyplot, numpy, pandas
from importlib import metadata as _metadata
_versions = {d.name: d.version for d in _metadata.distributions() if d.name != "absl-py"}"""
AFTER = """\
assert {name: _metadata.version(name) for name in _versions} == _versions
assert "site-packages" in __import__("course_utils").__file__"""


def runtime(tmp_path, *packages):
    return environment(tmp_path / "runtime", "-r", RUNTIME, *packages)


def execute(cells, python, folder):
    """Run the cells in a new kernel, and return all that they printed."""
    notebook = new_notebook(cells=[new_code_cell(BEFORE), *cells, new_code_cell(AFTER)])
    manager = AsyncKernelManager()
    manager.kernel_spec.argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    client = NotebookClient(notebook, manager, timeout=900)
    env = os.environ | {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}
    client.execute(cwd=folder, env=env, cleanup_kc=True)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    return "".join(output.get("text", "") for output in outputs)


def set_up_cell(addresses):
    cells = learner_notebook(get_page("01_ann"), addresses).cells
    return next(cell for cell in cells if cell.cell_type == "code")


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_a_released_notebook_runs_untouched_and_solved(page, class_edition, tmp_path):
    content = tmp_path / "content"
    content.mkdir()
    shutil.copy(class_edition / KIT_FOLDER / WHEEL_NAME, content)
    notebook = nbformat.read(class_edition / KIT_FOLDER / f"{page.name}.ipynb", 4)
    solved = solved_notebook(notebook, hidden=False)
    exercises = list(filter(None, map(exercise_in, notebook.cells)))
    names = [exercise.name for exercise in exercises]
    needs_torch = any("torch" in exercise.extras for exercise in exercises)

    with runtime(tmp_path, *(["torch==2.11.*"] if needs_torch else [])) as python:
        asking = new_code_cell(f"solution({names[0]})\nhint({names[0]})")
        printed = execute([*notebook.cells, asking], python, content)
        assert "Installing" in printed and "Solutions are withheld" in printed
        assert all(f"{name}: not attempted" in printed for name in names)

        printed = execute(solved.cells, python, content)
        assert "Installing" not in printed and "Skipped" not in printed

        nbformat.write(solved, content / "mine.ipynb")
        command = [python.with_name("course"), "precheck", "mine.ipynb"]
        report = subprocess.check_output(command, cwd=content, text=True)
        assert "hidden" in report
        assert all(f"{name}: right" in report.replace(" (optional)", "") for name in names), report


def test_the_first_cell_installs_from_the_site_or_asks_for_the_wheel(site, tmp_path):
    with runtime(tmp_path) as python, served(site) as url:
        with pytest.raises(CellExecutionError, match="beside this notebook"):
            execute([set_up_cell(Addresses())], python, tmp_path)
        use = new_code_cell("import faiss, course_utils.solutions")
        assert "Ready." in execute([set_up_cell(Addresses(url)), use], python, tmp_path)
