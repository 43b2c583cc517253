"""The learner's notebook: the page's own cells, between a set-up and a note on handing in."""

import hashlib
import json
from collections import Counter

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_utils import __version__
from course_utils.publishing.addresses import WHEEL_NAME, Addresses
from course_utils.publishing.glossary import GLOSSARY, Glossary, is_lesson
from course_utils.publishing.pages import Page, has_tag, is_claim

GENERATED = "notebook-only"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}

WELCOME = """\
**Working in this notebook.** In Colab, first choose *File > Save a copy in Drive*, or your work
is lost with the tab. Then run the cells from the top.

- An exercise is a function with a `TODO`. Its docstring is the whole task. Keep its name.
- `check(f)` tries your function `f`, `hint(f)` gives the next hint, and `solution(f)` shows ours
  unless your instructor withholds it.
- A cell that starts with `if ready(f):` is skipped until `f` passes. Run it again then."""

SET_UP = """\
# Set-up: installs the course in Colab, and does nothing where it is installed already.
import importlib.util
import pathlib
import subprocess
import sys

if importlib.util.find_spec("course_utils") is None:
    wheel = next(pathlib.Path().glob("course_utils-*-any.whl"), "{wheel_url}")
    if not wheel:
        raise FileNotFoundError(
            "Put {wheel_name} beside this notebook "
            "(in Colab, drag it into the Files pane), then run this cell again."
        )
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", wheel]
    if (done := subprocess.run(pip, capture_output=True, text=True)).returncode:
        raise RuntimeError(f"Could not install {{wheel}}:\\n{{done.stderr}}")
    importlib.invalidate_caches()

from course_utils.colab import set_up

set_up(version="{version}", packages={packages})"""

HAND_IN = """\
## Handing in

If you take this course in a class, hand in this notebook as one file: in Colab,
*File > Download > Download .ipynb*. The grader runs only your exercise functions and the imports,
helpers and constants that they use, not the rest of the chapter.

To see the saved file as the grader will, put it beside this notebook (in Colab, drag it into the
Files pane) and run `!course precheck {name}.ipynb` in a new cell. That uses the visible checks.
Grading adds hidden checks: the same docstrings, tried on other inputs."""


def learner_notebook(page: Page, addresses: Addresses) -> NotebookNode:
    """The page as a notebook whose first code cell installs the course from `addresses`."""
    title, *body = (cell for cell in page.read().cells if not has_tag(cell, GENERATED))
    if addresses.site_url:
        glossary = Glossary.read(page.script.parents[1])
        url = f"{addresses.site_url.rstrip('/')}/{GLOSSARY}.html"
        for cell in filter(is_lesson, [title, *body]):
            cell.source = glossary.linked(cell.source, url)
    set_up = SET_UP.format(
        wheel_url=addresses.wheel_url,
        wheel_name=WHEEL_NAME,
        version=__version__,
        packages=json.dumps(sorted([*page.chapter.packages, *page.chapter.data])),
    )
    tagged = {"tags": [GENERATED]}
    cells = [
        title,
        new_markdown_cell(WELCOME, metadata=tagged),
        new_code_cell(set_up, metadata=tagged),
        *body,
        new_markdown_cell(HAND_IN.format(name=page.name), metadata=tagged),
    ]
    return with_stable_ids(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}))


def with_stable_ids(notebook: NotebookNode) -> NotebookNode:
    """Name each cell by its text, so that writing the notebook again changes nothing."""
    repeats: Counter[str] = Counter()
    for cell in notebook.cells:
        repeats[cell.source] += 1
        cell.id = hashlib.sha256(f"{repeats[cell.source]} {cell.source}".encode()).hexdigest()[:12]
        cell.metadata.pop("lines_to_next_cell", None)
    return notebook


def notebook_text(page: Page, addresses: Addresses) -> str:
    """The file that learners get, without the cells that test the prose's claims."""
    notebook = learner_notebook(page, addresses)
    notebook.cells = [cell for cell in notebook.cells if not is_claim(cell)]
    return nbformat.writes(notebook) + "\n"
