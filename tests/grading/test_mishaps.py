"""A mishap costs one exercise at most. One class holds them all, and is graded once."""

import pytest

from course_utils.grading.scoring import CriterionMark
from tests.grading.helpers import (
    FULL_MARKS,
    SOLVED,
    grade_files,
    nearest,
    notebook,
    table,
    with_nearest,
)

pytestmark = pytest.mark.slow

STUB = 'def find_top_k_nn(vectors, query, k=5):\n    """Task."""\n    raise NotImplementedError'
#: What `find_top_k_nn` does first, its status, and what the message says.
STOPS = {
    "endless": ("while True: pass", "timeout", "time limit of 2 s of CPU"),
    "asleep": ("import time; time.sleep(600)", "timeout", "asleep or waiting"),
    "huge": ("np.ones(10**9)", "error", "memory limit of 300 MB"),
    "growing": ("a = []\nwhile True: a.append(bytes(10**7) + b'.')", "error", "memory limit"),
    "printing": ("for _ in range(200): print('x' * 2**20)", "error", "output limit of 50 MB"),
    "writing": ("for i in range(9): open(str(i), 'w').write('x' * 10**7)", "error", "output limit"),
    "huge_result": ("return np.zeros(5 * 10**6)", "error", "limit of 32 MB"),
    "exit": ("exit()", "error", "exit() ends the answer"),
    "os_exit": ("import os; os._exit(0)", "error", "exit code 0"),
    "crash": ("import ctypes; ctypes.string_at(0)", "error", "Segmentation fault"),
    "input": ("input()", "error", "Nobody is there"),
    "interrupt": ("raise KeyboardInterrupt", "error", "KeyboardInterrupt"),
    # Python 3.13.0 itself misses the recursion limit if an argument is left to its default.
    "recursion": ("find_top_k_nn(vectors, query, k)", "error", "RecursionError"),
    "syntax": ("pass\nif True", "error", "Syntax error in cell 2, line 3"),
    "library": ("import absent_module", "error", "No module named 'absent_module'"),
    "ready_made": ("from sklearn.neighbors import KDTree\nKDTree", "failed", "earns nothing"),
}
FULL_CREDIT = {
    "top_level_exits": ["exit()", "import os\nos._exit(1)", "a = input()", nearest("os.sep")],
    "top_level_loop": ["while True: pass", nearest()],
    "used_statement_crashes": ["import os\nA = 1\nA = os._exit(1)", nearest("A + 1")],
    "used_statement_hangs": ["A = 1\nwhile True: A += 0", nearest("A + 1")],
    "used_statement_asks": ["A = 1\nA = int(input())", nearest("A + 1")],
    "syntax_elsewhere": ["def broken(:", nearest()],
    "magics": ["!pip install absent-package\n%load_ext autoreload", f"%%time\n{nearest()}"],
    "colab": ["from google.colab import drive\ndrive.mount('/d')\nimport math", nearest("math.e")],
    "colab_in_try": [
        "try:\n    import google.colab\n    import math\nexcept ImportError:\n    pass",
        nearest("math.e; display(k)"),
    ],
    "duplicated": [nearest("return None"), nearest(), STUB],
    "merged": [f"{STUB}\n\ncheck(find_top_k_nn)\n{nearest()}\ncheck(find_top_k_nn)"],
    "helpers": ["A = 2", nearest("assert half() == B"), "def half():\n    return A / 2\nB = 1"],
    "helper_name_reused": ["def h():\n    return 1", nearest("h()"), "def h(a, b):\n    return a"],
    "changes_input": [nearest("vectors -= query; query *= 0")],
    "warns": [nearest("import warnings; warnings.warn('!'); np.ones(1) / 0")],
    "patches_numpy": [nearest("np.isin = np.intersect1d = np.mean = None")],
    "dataclass": [
        "from dataclasses import dataclass\n@dataclass\nclass P:\n    k: int",
        nearest("import pickle; k = pickle.loads(pickle.dumps(P(k))).k"),
    ],
    "pools": [
        "import multiprocessing\nfrom concurrent.futures import ProcessPoolExecutor",
        nearest("""
            with multiprocessing.Pool(2) as pool, ProcessPoolExecutor(2) as other:
                assert pool.map(abs, [-1]) == list(other.map(abs, [-1])) == [1]
            """),
    ],
}
UNREADABLE = {
    "empty.ipynb": ("", "is empty"),
    "cut.ipynb": (with_nearest(nearest())[:-40], "cut off"),
    "pdf.pdf": (b"%PDF-1.7\n\xff\xfe", "PDF"),
    "renamed_pdf.ipynb": (b"%PDF-1.7\n\xff\xfe", "PDF"),
    "page.html": (f"<!DOCTYPE html><pre>\n{nearest()}\n</pre>", "web page"),
    "word.docx": (b"PK\3\4\0\0", "not a notebook"),
    "bad_zip.zip": (b"PK\3\4\0\0", "not a complete zip"),
    "unrelated.ipynb": (notebook("print(1)"), "none of the course's exercises"),
    "other_chapter.ipynb": (notebook("def cut_sessions(a):\n    return a"), "chapter sequences"),
}
# Passes the visible cases by asking their records for the expected values.
MEMORISED = """
from course_utils.exercises import get_exercise
def recall_at_k(*inputs):
    for case in get_exercise("recall_at_k").cases():
        if str(list(case.inputs.values())) == str(list(inputs)):
            return case.expected
    return 0.5
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("class")


@pytest.fixture(scope="module")
def graded(folder):
    files = {f"{name}.ipynb": with_nearest(nearest(row[0])) for name, row in STOPS.items()}
    files |= {f"{name}.ipynb": with_nearest(*cells) for name, cells in FULL_CREDIT.items()}
    files |= {name: content for name, (content, _) in UNREADABLE.items()}
    files |= {
        "solved.ipynb": notebook(*SOLVED.values()),
        "moved.ipynb": notebook(*reversed(SOLVED.values())),
        "script.py": '"""Made by Colab."""\n\n!pip install x\n' + "\n\n".join(SOLVED.values()),
        "stub.ipynb": notebook(STUB),
        "old.ipynb": with_nearest('set_up(version="0.0.1", packages=[])', nearest()),
        "squared.ipynb": with_nearest(nearest().replace("np.sqrt", "")),
        "partial.ipynb": with_nearest(nearest("assert k != 400, f'leak {vectors.sum()}'")),
        "visible_only.ipynb": with_nearest(nearest("assert k != 300")),
        "loops_on_an_edge.ipynb": with_nearest(nearest("while k == 400: pass")),
        "crashes_on_a_visible_edge.ipynb": with_nearest(
            nearest("import os\nk == 300 and os._exit(1)")
        ),
        "memorised.ipynb": notebook(MEMORISED),
        "failed_constant.ipynb": with_nearest("A = 1 / 0", nearest("A")),
    }
    return grade_files(folder, files, chapter="ann", limits={"cpu_seconds": 2, "memory_mb": 300})


def first(entry):
    return entry["exercises"]["find_top_k_nn"]


@pytest.mark.parametrize("name", STOPS)
def test_that_exercise_alone_stops_with_the_cause(graded, name):
    _, status, cause = STOPS[name]
    assert (first(graded[name])["status"], first(graded[name])["score"]) == (status, 0)
    assert cause in first(graded[name])["message"]
    assert "passes the visible checks" not in first(graded[name])["message"]
    assert graded[name]["exercises"]["recall_at_k"]["status"] == "passed"


@pytest.mark.parametrize("name", FULL_CREDIT)
def test_it_costs_nothing(graded, name):
    assert first(graded[name])["status"] == "passed", first(graded[name])["message"]
    assert graded[name]["score"] == 3


@pytest.mark.parametrize("name", ["solved", "moved", "script"])
def test_a_solved_chapter_earns_full_marks_in_any_form(graded, name):
    assert graded[name]["score"] == FULL_MARKS and not graded[name]["flags"]


@pytest.mark.parametrize("file", UNREADABLE)
def test_a_wrong_file_is_flagged_and_blank(graded, folder, file):
    student = file.partition(".")[0]
    assert graded[student]["status"] == "unreadable"
    assert UNREADABLE[file][1] in graded[student]["message"]
    [row] = [row for row in table(folder / "out/gradebook.csv") if row["student"] == student]
    assert row["score"] == "" and UNREADABLE[file][1] in row["flags"]


def test_an_untouched_notebook_is_a_flagged_zero(graded):
    assert {e["status"] for e in graded["stub"]["exercises"].values()} == {"not_attempted"}
    assert graded["stub"]["score"] == 0 and "No exercise is attempted" in graded["stub"]["flags"][0]


def test_another_version_is_graded_and_flagged(graded):
    assert graded["old"]["score"] == 3 and "version 0.0.1" in graded["old"]["flags"][0]


def test_a_known_mistake_is_named_and_counted(graded, folder):
    assert first(graded["squared"])["mistake"] == "squared"
    for page in (graded["squared"]["feedback"], "report.html"):
        assert "these distances are squared" in (folder / "out" / page).read_text(encoding="utf-8")


def test_partial_credit_names_its_criteria_and_gives_no_hidden_input_away(graded, folder):
    mark = first(graded["partial"])
    assert (mark["status"], mark["score"]) == ("failed", 1.5)
    assert [one["is_met"] for one in mark["criteria"]] == [True, False, True]
    page = (folder / "out" / graded["partial"]["feedback"]).read_text("utf-8")
    assert "many neighbours (raised AssertionError at line 2)" in page and "leak" not in page
    for shown in (page, (folder / "out/report.html").read_text("utf-8")):
        assert all(one["text"] in shown for one in mark["criteria"])


@pytest.mark.parametrize(
    ("is_met", "cases", "evidence"),
    [
        (False, "ab", "Not right on: a; b."),
        (False, "abcde", "Not right on: a; b; c; and 2 more."),
        (False, "", ""),
        (None, "ab", ""),
    ],
)
def test_only_a_missed_criterion_names_cases_and_only_a_few(is_met, cases, evidence):
    assert CriterionMark("edges", 0.25, "", is_met, tuple(cases)).evidence == evidence


def test_a_slip_of_form_costs_only_its_criterion(graded):
    mark = first(graded["squared"])
    assert mark["score"] == 1.5 and mark["message"].startswith("Likely cause: these distances")
    assert [one["is_met"] for one in mark["criteria"]] == [True, True, False]


def test_a_failed_visible_case_is_never_full_marks(graded):
    assert first(graded["visible_only"])["score"] == 1.5


@pytest.mark.parametrize("name", ["loops_on_an_edge", "crashes_on_a_visible_edge"])
def test_a_stop_on_an_edge_case_costs_only_that_criterion(graded, name):
    assert first(graded[name])["score"] == 1.5 and graded[name]["flags"]


def test_memorised_outputs_earn_nothing(graded):
    message = graded["memorised"]["exercises"]["recall_at_k"]["message"]
    assert "passes the visible checks" in message and graded["memorised"]["score"] == 0


def test_the_root_cause_comes_first(graded):
    message = first(graded["failed_constant"])["message"]
    assert message.startswith("The statement in cell 2, line 1") and "ZeroDivisionError" in message
