"""A chapter's page as the site runs and shows it: tasks on view, solutions run out of sight."""

import functools
import hashlib
import inspect
from collections.abc import Iterator

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_utils.checking import Exercise
from course_utils.publishing.addresses import KIT_FOLDER, WHEEL_NAME, Addresses
from course_utils.publishing.learner import GENERATED, KERNEL
from course_utils.publishing.pages import PACKAGE, Page, exercise_in, has_tag, is_claim
from course_utils.publishing.task_prose import task_markdown
from course_utils.solutions import reference
from course_utils.solutions._source import signature_source, solution_source

# Anything on stderr fails the build, so silence what is no fault: progress bars, and
# Matplotlib's notice on first building its font cache. The digest is part of the cache's key.
# The last line turns a figure that a phone could not show into such a fault.
PRELUDE = """\
# course_utils {digest}
import os
os.environ["TQDM_DISABLE"] = "1"
import matplotlib.font_manager
import course_utils.publishing.legibility
course_utils.publishing.legibility.watch_figures()"""


@functools.cache
def package_digest() -> str:
    """Changes whenever `course_utils` does."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("*.py")):
        digest.update(path.relative_to(PACKAGE).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()


def site_notebook(page: Page, addresses: Addresses, with_solutions: bool) -> NotebookNode:
    """Both editions run the same code cells, and so share one cache."""
    title, *body = (cell for cell in page.read().cells if not has_tag(cell, GENERATED))
    heading, _, opening = title.source.partition("\n")
    cells = [
        new_markdown_cell(f"{heading}\n\n{_launcher(page, addresses)}\n\n{opening}"),
        _unseen(PRELUDE.format(digest=package_digest())),
    ]
    names = []
    for cell in body:
        if exercise := exercise_in(cell):
            names.append(exercise.name)
            cells.append(new_markdown_cell("\n".join(_exercise_box(exercise, with_solutions))))
            cells.append(_unseen(solution_source(exercise)))
            continue
        if has_tag(cell, "quiz"):
            cell.source = f"::::{{div}} quiz\n{cell.source}\n::::"
        if "alt" in cell.metadata:
            cell.metadata["mystnb"] = {"image": {"alt": cell.metadata["alt"]}}
        cells.append(_unseen(cell.source) if is_claim(cell) else cell)
    cells.append(_unseen(f"from course_utils import ready\nassert ready({', '.join(names)})"))
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def _unseen(source: str) -> NotebookNode:
    return new_code_cell(source, metadata={"tags": ["remove-cell"]})


def _exercise_box(exercise: Exercise, with_solutions: bool) -> Iterator[str]:
    function = reference(exercise)
    parameters = list(inspect.signature(function).parameters)
    yield "::::{div} exercise"
    yield f"**Your turn** · {exercise.worth}\n"
    yield f"```python\n{signature_source(exercise)}\n```"
    yield f":::{{div}} task\n{task_markdown(inspect.getdoc(function) or '', parameters)}\n:::"
    for number, hint in enumerate(exercise.hints, 1):
        yield f":::{{dropdown}} Hint {number}\n{hint}\n:::"
    if with_solutions:
        yield f":::{{dropdown}} Solution\n```python\n{solution_source(exercise)}\n```\n:::"
    yield "The outputs below come from the reference solution."
    yield "::::"


def _launcher(page: Page, addresses: Addresses) -> str:
    def button(text: str, target: str, attribute: str = "") -> str:
        return f'<a class="launch-button" href="{target}" {attribute}>{text}</a>'

    buttons = [button("Download the notebook", f"../{KIT_FOLDER}/{page.name}.ipynb", "download")]
    if colab := addresses.colab_url(page.name):
        buttons.insert(0, button("▶ Open in Colab", colab))
        steps = "Run its first cell and start work."
    elif addresses.site_url:
        steps = "In Colab, choose *File > Upload notebook*, then run its first cell."
    else:
        buttons.append(button("Download the wheel", f"../{KIT_FOLDER}/{WHEEL_NAME}", "download"))
        steps = (
            "In Colab, choose *File > Upload notebook*, drag the wheel (the course's Python "
            "package) into the Files pane, and run the first cell."
        )
    return (
        f":::{{div}} launcher\n<div>{' '.join(buttons)}</div>\n\n"
        f"{steps} Or [work on your own computer](../docs/setup.md).\n:::"
    )
