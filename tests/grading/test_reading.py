"""Which statements an answer gets. The programs are run here, in the tests' own process."""

import contextlib
import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.grading.reading import program, work
from course_utils.grading.reading.cells import Unreadable, read_cells
from course_utils.grading.reading.names import names_in
from course_utils.grading.reading.program import Programs
from tests.grading.helpers import notebook

RETURNS_X = "def recall_at_k():\n    return X"
RETURNS_1 = "def recall_at_k():\n    return 1"
STUB = 'def recall_at_k():\n    """Task."""\n    # TODO\n    raise NotImplementedError'
LECTURE = ["import math", "X = 'lecture'", "X = 'later lecture'", "helper = [0]", "boom()"]


@pytest.fixture(autouse=True)
def lecture(monkeypatch):
    known = frozenset(names_in(text).fingerprint for text in LECTURE)
    monkeypatch.setattr(work, "_lecture", lambda chapter: known)


def read(text, name="s.ipynb"):
    return Programs(work.read_work(read_cells(name, text.encode()), "ann")).answer("recall_at_k")


def value(steps):
    namespace = {}
    for step in steps:
        with contextlib.suppress(Exception):
            exec(step.text, namespace)
    return namespace["recall_at_k"]()


GIVES_ONE = {
    "constant above": ["X = 1", RETURNS_X],
    "constant below": [RETURNS_X, "X = 1"],
    "last constant": ["X = 0", RETURNS_X, "X = 1"],
    "last definition": ["def recall_at_k():\n    return 0", RETURNS_1],
    "stub left below": [RETURNS_1, STUB],
    "stub left above, in one cell": [f"{STUB}\n{RETURNS_1}"],
    "cells upside down": [RETURNS_X, "X = Y - 1", "Y = floor(2.5)", "from math import floor"],
    "default from below": ["def recall_at_k(x=X):\n    return x", "X = 1"],
    "decorator from below": [f"@cache\n{RETURNS_1}", "from functools import cache"],
    "wrapped afterwards": [
        "def recall_at_k():\n    return 0",
        "def plus(f):\n    return lambda: f() + 1",
        "recall_at_k = plus(recall_at_k)",
    ],
    "recursive": ["def recall_at_k(n=3):\n    return recall_at_k(n - 1) if n else 1"],
    "lambda": [STUB, "recall_at_k = lambda: 1"],
    "alias": ["def mine():\n    return 1", "recall_at_k = mine"],
    "class": ["class A:\n    def f(self):\n        return Y", "Y = 1", "X = A().f()", RETURNS_X],
    "item assigned": ["T = {}", "T['a'] = 1", "X = T['a']", RETURNS_X],
    "method called": ["T = []", "def recall_at_k():\n    return len(T)", "T.append(5)"],
    "filled in a loop": ["T = []\nfor i in range(1):\n    T.append(i)\nX = len(T)", RETURNS_X],
    "filled by a helper": ["T = []\ndef fill(t):\n    t += [1]\nfill(T)\nX = T[0]", RETURNS_X],
    "global set by a helper": ["def init():\n    global X\n    X = 1\ninit()", RETURNS_X],
    "registered by a decorator": [
        "T = []\ndef register(f):\n    T.append(f)\n@register\ndef one():\n    return 1",
        "def recall_at_k():\n    return T[0]()",
    ],
    "augmented": ["X = 0", "X += 1", RETURNS_X],
    "later assignment fails": ["X = 1", "X = 1 / 0", RETURNS_X],
    "one of two imports fails": ["import absent_module, math", "X = math.ceil(0.5)", RETURNS_X],
    "star import": ["from math import *", "def recall_at_k():\n    return ceil(0.5)"],
    "in a try": ["try:\n    import absent_module\nexcept ImportError:\n    X = 1", RETURNS_X],
    "semicolons": ["é = 'é'; X = 1; exit()", RETURNS_X],
    "indented cell": ["\n  X = 1\n  Y = 2", RETURNS_X],
    "lecture's import": ["import math", "def recall_at_k():\n    return math.ceil(0.5)"],
    "lecture rebinds a constant": ["X = 1", RETURNS_X, "X = 'lecture'"],
    "lecture rebinds a helper": [
        "def helper():\n    return 1",
        "helper = [0]",
        "def recall_at_k():\n    return helper()",
    ],
    "shell and line magics": ["!pip install it's\n%matplotlib inline\nX = 1\nX?", RETURNS_X],
    "continued shell line": ["!pip install a \\\n   b c\nX = 1", RETURNS_X],
    "bare pip": ["pip install numpy\nX = 1", RETURNS_X],
    "timed cell": [f"%%time\n{RETURNS_1}"],
    "timed line": ["%time X = 1", RETURNS_X],
    "magic in the answer": ["def recall_at_k():\n    !ls\n    a = %time 1\n    return a"],
    "magic in a string": ["X = len('''\n!a\n'''.strip()) - 1", RETURNS_X],
    "modulo on its own line": ["X = (3\n%int(2))", RETURNS_X],
    "another language": ["X = 1", "%%bash\nX=2", RETURNS_X],
    "syntax error above, in one cell": [f"def other(:\n    pass\n\n{RETURNS_1}"],
    "syntax error below, in one cell": [f"{RETURNS_1}\nprint((1)\nY = 2"],
    "open string in the cell": [f"Y = 'a\n{RETURNS_1}\nZ = '''b"],
    "return outside a function": [f"{RETURNS_1}\nreturn 2"],
    "absurd number": ["Y = 0x" + "f" * 9000, RETURNS_1],
    "absurd nesting": ["Y = " + "-" * 50_000 + "1", RETURNS_1],
}


@pytest.mark.parametrize("case", GIVES_ONE)
def test_the_answer_gets_what_it_needs(case):
    cells = [{"cell_type": "code", "source": cell} for cell in GIVES_ONE[case]]
    assert value(read(json.dumps({"cells": cells})).readings[0]) == 1


def test_nothing_else_is_run():
    noise = ["import os", "os._exit(0)", "print(X)", "Y = X + 1", "check(recall_at_k)", "boom()"]
    answer = read(notebook("X = 1", "def recall_at_k():\n    return X, os", *noise))
    assert [[step.text[:5] for step in steps] for steps in answer.readings] == [
        ["X = 1", "def r", "impor"],
    ]


def test_a_name_of_the_lecture_means_what_it_did_where_the_answer_stands():
    answer = read(notebook("X = 'lecture'", RETURNS_X, "X = 'later lecture'"))
    assert [value(steps) for steps in answer.readings] == ["lecture"]


def test_a_name_that_is_used_again_later_gives_a_second_reading():
    answer = read(notebook("X = 1", RETURNS_X, "X = 2", "check(recall_at_k)", "X = 3"))
    assert [value(steps) for steps in answer.readings] == [3, 2]


def test_a_variable_that_takes_the_answers_name_hides_no_answer():
    assert value(read(notebook(RETURNS_1, "recall_at_k = recall_at_k() / 2")).readings[-1]) == 1
    assert len(read(notebook(RETURNS_1, "recall_at_k = lambda: 0")).readings) == 1


def test_the_stub_is_no_attempt():
    assert not read(notebook(STUB, "check(recall_at_k)")).attempted


def test_a_syntax_error_names_its_cell_and_line():
    [fault] = read(notebook("X = 1", STUB, "\ndef recall_at_k():\n    return (1 +* 2)")).faults
    assert fault.startswith("Syntax error in cell 3, line 3") and fault.endswith("return (1 +* 2)")


def test_colabs_script_is_read_as_its_notebook():
    script = r'''
        # -*- coding: utf-8 -*-
        """01_ann.ipynb

        Automatically generated by Colab.
        """

        !pip install faiss-cpu

        """The distance $\underbrace{x}_\xi$, as in

        def recall_at_k():
            return 0
        """

        # Commented out IPython magic to ensure Python compatibility.
        # %%time
        # def recall_at_k():
        # 
        #     return X + Y

        # Commented out IPython magic to ensure Python compatibility.
        # %time X = 0
        Y = (3
        #      % 2)
        '''  # noqa: W291
    answer = read(textwrap.dedent(script).replace("\n", "\r\n"), "s.py")
    assert value(answer.readings[0]) == 1 and not answer.faults


def test_jupyters_script_is_read_as_its_notebook():
    script = f"get_ipython().run_cell_magic('time', '', {RETURNS_1!r})"
    assert value(read(script, "s.py").readings[0]) == 1


@given(st.lists(st.text("()[]'\"\\:=%!@# \t\n\x0c\0adef1", max_size=30), max_size=4))
def test_no_text_in_other_cells_costs_the_answer(junk):
    cells = [{"cell_type": "code", "source": cell} for cell in [*junk, RETURNS_1, *junk]]
    assert value(read(json.dumps({"cells": cells})).readings[0]) == 1


@pytest.mark.parametrize("text", ['{"cells": 3}', '{"cells": [3]}', "{}", '{"a": ' + "[" * 10**5])
def test_json_that_is_no_notebook_is_unreadable(text):
    with pytest.raises(Unreadable):
        read_cells("s.ipynb", text.encode())


@pytest.mark.slow
def test_too_much_code_is_unreadable(monkeypatch):
    monkeypatch.setattr(program, "MAX_EFFORT", 10_000)
    with pytest.raises(Unreadable, match="too many statements to follow"):
        read(notebook("X = 0\n" + "X += 1\n" * 200, RETURNS_X))
    with pytest.raises(Unreadable, match="characters of code"):
        read(notebook("#" * 3_000_000))
    with pytest.raises(Unreadable, match="statements"):
        read(notebook("a = 1\n" * 20_001))
