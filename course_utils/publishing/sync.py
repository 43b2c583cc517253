"""Write the stubs into a page's script, and its paired notebook beside it."""

import re
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from course_utils.publishing.addresses import Addresses
from course_utils.publishing.learner import learner_notebook, with_stable_ids
from course_utils.publishing.pages import Page, exercise_in, has_tag
from course_utils.solutions._source import stub_source
from course_utils.writing import Update

PAIRING = {
    "formats": "ipynb,py:percent",
    "notebook_metadata_filter": "-jupytext.text_representation.jupytext_version",
}
QUIZ = re.compile(
    r"(?P<question>.+?)\n\n(?P<options>- A\. .+?)\n\n<details><summary>Answer</summary>\n\n"
    r"\*\*(?P<right>[A-F])\*\* is right\.\n\n(?P<reasons>- A\. .+?)\n\n</details>",
    re.DOTALL,
)


def synced_files(page: Page) -> dict[Path, str]:
    """What the page's script and notebook should hold."""
    notebook = learner_notebook(page, Addresses())
    for cell, following in zip(notebook.cells, notebook.cells[1:], strict=False):
        if exercise := exercise_in(cell):
            cell.source = stub_source(exercise)
            if following.source != f"check({exercise.name})":
                raise ValueError(
                    f"{page.name}: a cell check({exercise.name}) must follow its stub."
                )
        if has_tag(cell, "quiz"):
            _validate_quiz(page, cell)
    with_stable_ids(notebook).metadata["jupytext"] = dict(PAIRING)
    return {
        page.script.with_suffix(".ipynb"): nbformat.writes(notebook) + "\n",
        page.script: jupytext.writes(notebook, fmt="py:percent"),
    }


def sync(page: Page) -> None:
    files, paired = synced_files(page), page.script.with_suffix(".ipynb")
    if paired.exists():
        _require_nothing_lost(paired, files[paired])
    with Update(page.script.parent) as update:
        for path, text in files.items():
            if not path.exists() or path.read_text(encoding="utf-8") != text:
                update.stage(path.name).write_bytes(text.encode())
        update.commit()


def _require_nothing_lost(paired: Path, new_text: str) -> None:
    """A cell's id is a digest of the text that `sync` wrote, so an edited cell stands out."""
    notebook = nbformat.read(paired, 4)
    ids = {cell.get("id") for cell in notebook.cells}
    kept = {cell.source for cell in nbformat.reads(new_text, 4).cells}
    for number, cell in enumerate(with_stable_ids(notebook).cells, 1):
        if cell.source and cell.id not in ids and cell.source not in kept:
            raise ValueError(
                f"Cell {number} of {paired} has been edited, and would be overwritten. "
                "Move the notebook elsewhere, and run again."
            )


def _validate_quiz(page: Page, cell: NotebookNode) -> None:
    if quiz := QUIZ.fullmatch(cell.source.strip()):
        options = re.findall(r"^- ([A-F])\. ", quiz["options"], re.MULTILINE)
        reasons = re.findall(r"^- ([A-F])\. ", quiz["reasons"], re.MULTILINE)
        if options == reasons and quiz["right"] in options:
            return
    raise ValueError(f"{page.name}: this quiz is not as in docs/authoring.md:\n{cell.source}")
