"""nbval runs every page twice. Notebooks store no outputs, so only a cell that raises fails."""

import pytest

from course_utils.publishing.addresses import Addresses
from course_utils.publishing.learner import learner_notebook
from course_utils.publishing.pages import get_page, is_claim, pages
from course_utils.publishing.solved import solved_notebook
from tests.notebooks.nbval_run import run_nbval

pytestmark = pytest.mark.notebooks
every_page = pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)


@every_page
def test_untouched(page, tmp_path):
    done = run_nbval(learner_notebook(page, Addresses()), tmp_path)
    assert done.returncode == 0, done.stdout


@every_page
def test_solved_with_the_hidden_checks_and_the_claims(page, tmp_path):
    done = run_nbval(solved_notebook(learner_notebook(page, Addresses())), tmp_path)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("broken", "complaint"),
    [
        ("distances[nearest] ** 2", "squared"),
        ("distances[nearest] * (1 + (k == 400))", "fails a hidden check"),
    ],
)
def test_a_broken_solution_fails(broken, complaint, tmp_path):
    notebook = solved_notebook(learner_notebook(get_page("01_ann"), Addresses()))
    cell = next(cell for cell in notebook.cells if "def find_top_k_nn" in cell.source)
    assert "return distances[nearest]" in cell.source
    cell.source = cell.source.replace("distances[nearest]", broken)
    done = run_nbval(notebook, tmp_path)
    assert done.returncode == 1 and complaint in done.stdout


def test_a_false_claim_fails(tmp_path):
    notebook = learner_notebook(get_page("01_ann"), Addresses())
    claim = next(filter(is_claim, notebook.cells))
    claim.source = "assert 2 + 2 == 5, 'the prose is wrong'"
    notebook.cells = [claim]
    done = run_nbval(solved_notebook(notebook), tmp_path)
    assert done.returncode == 1 and "the prose is wrong" in done.stdout
