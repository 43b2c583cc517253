import inspect
import re

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from course_utils.exercises import all_exercises
from course_utils.publishing.task_prose import task_markdown
from course_utils.solutions import reference


def rendered(docstring, parameters=("a", "b")):
    return BeautifulSoup(MarkdownIt().render(task_markdown(docstring, parameters)), "html.parser")


def texts(page, selector):
    return [tag.text.strip() for tag in page.select(selector)]


def test_parameters_and_results_become_lists():
    page = rendered("a, b: two\n      lines\n\nReturn\n  x:    one\n  long: two\nin any\norder.")
    assert texts(page, "li") == ["a, b: two lines", "x: one", "long: two"]
    assert texts(page, "p") == ["Return", "in any order."]


def test_a_colon_in_a_sentence_makes_no_list():
    assert texts(rendered("Note: ties may go\neither way."), "p") == [
        "Note: ties may go either way."
    ]


def test_a_markdown_list_stays_one():
    page = rendered("The columns:\n0. `age`, in\n   years\n1. height")
    assert texts(page, "ol[start='0'] li") == ["age, in years", "height"]


def test_an_indented_formula_is_code_and_two_columns_are_a_list():
    page = rendered("Minimise\n\n    |p|**2\n\n    a half   at least 1\n    all      at least 2")
    assert texts(page, "pre") == ["|p|**2"]
    assert texts(page, "li") == ["a half: at least 1", "all: at least 2"]


def test_only_backticks_are_markup():
    sentence = "Return a*b*c, x**2 + y**2, f[i](j), <k> and __len__ of "
    page = rendered(f"{sentence}`a*_b`.")
    assert page.text.strip() == f"{sentence}a*_b." and texts(page, "p *") == ["a*_b"]


@pytest.mark.parametrize("name", all_exercises())
def test_no_word_or_sign_of_a_task_is_lost(name):
    function = reference(all_exercises()[name])
    docstring = inspect.getdoc(function)
    page = rendered(docstring, list(inspect.signature(function).parameters))
    without_bullets = re.sub(r"(?m)^ *([-*]|\d+\.) ", "", docstring)

    def signs(text):
        return re.findall(r"[^\s`:]", text)

    assert signs(page.text) == signs(without_bullets)
