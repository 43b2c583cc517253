"""A learner's notebook with the reference solutions in it, for the tests to run."""

import copy

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from course_utils.publishing.pages import exercise_in, is_claim
from course_utils.solutions._source import solution_source


def solved_notebook(notebook: NotebookNode, hidden: bool = True) -> NotebookNode:
    """A copy whose checks and claims raise when they fail. `hidden` adds the hidden cases."""
    solved = copy.deepcopy(notebook)
    solved.cells = [new_code_cell(cell.source) if is_claim(cell) else cell for cell in solved.cells]
    for stub, check in zip(solved.cells, solved.cells[1:], strict=False):
        if exercise := exercise_in(stub):
            stub.source = solution_source(exercise)
            check.source = f"check({exercise.name}, strict=True)"
            if hidden:
                check.source += "\n\nfrom course_utils.hidden import assert_passes_hidden\n\n"
                check.source += f"assert_passes_hidden({exercise.name})"
    return solved
