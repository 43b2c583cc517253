from bs4 import BeautifulSoup
from pygments import highlight
from pygments.lexers import PythonLexer

from course_utils.publishing.code_lines import LineFormatter


def block(code):
    marked = highlight(code, PythonLexer(), LineFormatter())
    return BeautifulSoup(marked, "html.parser").pre


def test_each_line_knows_its_indentation_and_the_text_is_unchanged():
    code = 'def f(a):\n    """One <b>\n\n      two."""\n    return a < 1\n'
    assert block(code).text == code
    indents = [line["style"] for line in block(code).select(".code-line")]
    assert indents == [f"--indent:{spaces}" for spaces in (0, 4, 0, 6, 4)]


def test_only_aligned_columns_are_marked_for_shrinking():
    assert block("a    <1\nlong  2\n")["style"] == "--columns:7"
    assert not block("A sentence.\nAnd another.\n").attrs
