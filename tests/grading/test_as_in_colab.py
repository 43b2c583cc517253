"""What is right in Colab is right here; and where it cannot be, nobody is blamed."""

import importlib.util
import json
import re
from importlib import metadata

import pytest

from course_utils.grading import libraries
from tests.grading.helpers import (
    grade_files,
    nearest,
    needs_confinement,
    notebook,
    with_nearest,
)

pytestmark = pytest.mark.slow

CHAINED = "import pandas as pd\nt = pd.DataFrame({'k': [0]})\nt['k'][0] = k\nk = t['k'][0]"
OLD_HABITS = {
    "chained": CHAINED,
    "floats_into_zeros": "import pandas as pd\nt = pd.DataFrame({'a': [0]})\nt.loc[0, 'a'] = 0.5",
    "removed_function": "np.in1d([1], [1]); np.trapz([1, 2])",
}
ON_FILES = """
    import fcntl, os, pathlib, shutil, sqlite3, tarfile, tempfile, h5py, pandas as pd
    home = pathlib.Path(tempfile.mkdtemp())
    (a := home / "a").write_text("text")
    a.touch(); a.chmod(0o600); os.utime(a, (1, 1)); os.truncate(a, 2)
    shutil.copy(a, home / "b"); shutil.copy2(a, home / "c")
    (home / "d").mkdir(); (home / "b").rename(home / "d/b"); shutil.move(home / "c", home / "d")
    shutil.copytree(home / "d", home / "e")
    os.symlink(a, home / "f"); os.link(a, home / "g")
    assert {(home / name).read_text() for name in ("d/b", "e/c", "f", "g")} == {"te"}
    with open(a, "r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX); os.fchmod(file.fileno(), 0o644)
        os.posix_fallocate(file.fileno(), 0, 10)
    with sqlite3.connect(home / "db") as database:
        database.execute("create table t (x)")
    with h5py.File(home / "h5", "w") as file:
        file["x"] = vectors
    with tarfile.open(home / "tar", "w") as archive:
        archive.add(a, "h")
    shutil.unpack_archive(home / "tar", home, "tar")
    np.save(home / "v.npy", vectors); vectors = np.load(home / "v.npy", mmap_mode="r")
    pd.DataFrame({"x": [1]}).to_parquet(home / "p"); pd.read_parquet(home / "p")
    shutil.rmtree(home)
    """
RIGHT = {
    "widgets": ["from tqdm.notebook import tqdm", nearest("list(tqdm(range(2)))")],
    "timeit": ["t = %timeit -n 1 -r1 -qo sum([1]) # how long?", nearest("assert t.best > 0")],
    "timeit_inside": [nearest("t = %timeit -o -q abs(k)\nassert t.average > 0")],
    "pylab": ["%pylab inline", nearest("plt.figure; k = int(array(k))")],
    "files": [nearest(ON_FILES)],
}
SQUARED = nearest("{}").replace("np.sqrt", "")
#: Each is also wrong in a known way, and must not be told so.
DOUBTFUL = {
    "library": (["import polars", SQUARED.format("if not k: polars")], "imports polars"),
    "shell": (["n = !nproc", SQUARED.format("if not k: n")], "`n = !nproc` in cell 2, line 1"),
    "script": (["%run helpers.py", SQUARED.format("if k > 2: helper()")], "`%run helpers.py`"),
    "cell_magic": (["%%cython\ndef f(): pass", SQUARED.format("f()")], "`%%cython`"),
    "variable": (["%env A=1", SQUARED.format("import os; os.getenv('A')")], "`%env A=1`"),
    "gpu": ([SQUARED.format("raise RuntimeError('No CUDA GPUs are available')")], "needs a GPU"),
    "drive": ([SQUARED.format("open('/content/drive/x')")], "needs a file"),
    "hidden_only": ([nearest("if k == 400: import polars")], "imports polars"),
}
MISPLACED = {
    "renamed": (nearest().replace("find_top_k_nn", "find_topk_nn"), "under the name find_topk_nn"),
    "prefixed": (nearest().replace("find_top", "my_find_top"), "under the name my_find_top_k_nn"),
    "commented": (re.sub("(?m)^", "# ", nearest()), "commented out"),
    "written_out": (f"%%writefile a.py\n{nearest()}", "not run as Python"),
}


def with_cell(text, **changes):
    cells = json.loads(with_nearest(text))
    cells["cells"][1].update(changes)
    return json.dumps(cells)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("class")


@pytest.fixture(scope="module")
def graded(folder):
    cells = RIGHT | {name: [nearest(first)] for name, first in OLD_HABITS.items()}
    cells |= {name: row[0] for name, row in DOUBTFUL.items()}
    cells |= {name: [row[0]] for name, row in MISPLACED.items()}
    cells["harmless"] = ["!pip install x\n%matplotlib inline\n!wget x", SQUARED.format("pass")]
    files = {f"{name}.ipynb": with_nearest(*own) for name, own in cells.items()}
    passed = [{"output_type": "stream", "text": ["✓ find_top_k_nn: right. It passes"]}]
    files |= {
        "text.ipynb": with_cell(nearest(), cell_type="markdown"),
        "passed_there.ipynb": with_cell(SQUARED.format("pass"), outputs=passed),
        "only_renamed.ipynb": notebook(MISPLACED["renamed"][0]),
        "exported.py": f"get_ipython().run_line_magic('pylab', 'inline')\n{nearest('array')}",
    }
    return grade_files(folder, files, limits={"cpu_seconds": 60})


def first(entry):
    return entry["exercises"]["find_top_k_nn"]


@pytest.mark.parametrize("name", [*RIGHT, "exported"])
def test_notebook_habits_cost_nothing(graded, name):
    assert first(graded[name])["status"] == "passed", first(graded[name])["message"]


@pytest.mark.parametrize("name", OLD_HABITS)
def test_old_habits_pass_on_colabs_versions_and_are_flagged_on_others(graded, name):
    if first(graded[name])["status"] != "passed":
        assert libraries.unlike_colab() and "Colab has" in graded[name]["flags"][0]
        assert first(graded[name])["mistake"] is None


@pytest.mark.parametrize("name", DOUBTFUL)
def test_where_the_grader_may_be_the_cause_it_flags_and_blames_nothing(graded, name):
    assert DOUBTFUL[name][1] in graded[name]["flags"][0]
    assert first(graded[name])["mistake"] is None
    assert "Likely cause" not in first(graded[name])["message"]


def test_a_pass_in_the_saved_notebook_is_a_reason_to_look(graded):
    assert "passed `check` in the saved notebook" in graded["passed_there"]["flags"][0]


def test_a_magic_that_the_answer_does_not_need_hides_no_mistake(graded):
    assert first(graded["harmless"])["mistake"] == "squared" and not graded["harmless"]["flags"]


@pytest.mark.parametrize("name", [*MISPLACED, "text"])
def test_an_answer_in_the_wrong_place_is_pointed_out(graded, folder, name):
    why = MISPLACED[name][1] if name in MISPLACED else "in a text cell"
    page = (folder / "out" / graded[name]["feedback"]).read_text(encoding="utf-8")
    for told in (graded[name]["flags"][0], page):
        assert "in cell 2" in told and why in told and "still the stub" not in told


def test_a_file_with_only_such_answers_says_where_they_are(graded):
    assert "under the name find_topk_nn" in graded["only_renamed"]["message"]


@needs_confinement
def test_other_versions_are_announced(desk, monkeypatch):
    other = {"pandas": "pandas 9.9 (Colab has 2.2.3)"}
    for module in ("libraries", "doubts"):
        monkeypatch.setattr(f"course_utils.grading.{module}.unlike_colab", lambda: other)
    desk.write({"al.ipynb": with_nearest(nearest(f"{CHAINED}\nk = 1"))})
    assert "This grader runs pandas 9.9" in desk.grade("al.ipynb")
    assert desk.entry("al")["flags"] == ["find_top_k_nn ran on pandas 9.9 (Colab has 2.2.3)."]


def test_the_pins_are_colabs():
    pins = (libraries.PACKAGE.parent / "requirements.txt").read_text(encoding="utf-8").split()
    wanted = re.findall(r"(?m)^\S+==\S+", libraries.COLAB_VERSIONS.read_text(encoding="utf-8"))
    pinned = {pin.partition("==")[0]: pin for pin in pins}
    for pin in (pin.lower().replace("_", "-") for pin in wanted):
        assert pinned.get(pin.partition("==")[0], pin) == pin
    assert {"numpy", "pandas"} <= pinned.keys() and metadata.version("ipywidgets")


def test_what_precheck_counts_on_is_installed():
    assert all(map(importlib.util.find_spec, libraries.INSTALLED))
