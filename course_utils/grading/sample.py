"""A generated class, as Canvas would deliver it, from solutions that are spoilt at random."""

import ast
import contextlib
import copy
import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from course_utils.exercises import get_chapter, get_exercise
from course_utils.grading.reporting.feedback import zipped
from course_utils.grading.reporting.names import RESULTS_FILE
from course_utils.publishing.addresses import Addresses
from course_utils.publishing.learner import notebook_text
from course_utils.publishing.pages import pages
from course_utils.solutions._source import solution_source
from course_utils.text import write_table
from course_utils.writing import Rewrite

DOWNLOAD, ROSTER = "generated_submissions.zip", "generated_roster.csv"
WORDS_FOR_STUDENT = ("Student", "Élève", "Студент", "学生", "طالب")
_SWAPS: dict[type, type] = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Div: ast.Mult, ast.GtE: ast.Gt}

Notebook = dict[str, Any]


def slips(source: str) -> Iterator[str]:
    """The function with one small change each: a sign, a constant, an order or a missing call."""
    for position, node in enumerate(ast.walk(ast.parse(source))):
        match node:
            case ast.BinOp(op=op) if type(op) in _SWAPS:
                change: dict[str, Any] = {"op": _SWAPS[type(op)]()}
            case ast.Compare(ops=[op]) if type(op) in _SWAPS:
                change = {"ops": [_SWAPS[type(op)]()]}
            case ast.Constant(int(value)) if not isinstance(value, bool):
                change = {"value": value + 1}
            case ast.Return(ast.Tuple(parts)):
                change = {"value": ast.Tuple(parts[::-1])}
            case ast.Assign(value=ast.Call(args=[inner])) | ast.Return(ast.Call(args=[inner])):
                change = {"value": inner}
            case _:
                continue
        tree = ast.parse(source)
        vars(list(ast.walk(tree))[position]).update(change)
        yield ast.unparse(tree)


def generated_notebooks(chapter: str, seed: int = 0) -> Iterator[Notebook]:
    """Notebooks without end, by students of all abilities. No two answers have the same text."""
    get_chapter(chapter)
    page = next(page for page in pages() if page.chapter_name == chapter)
    blank = json.loads(notebook_text(page, Addresses()))
    names = [
        cell["metadata"]["exercise"] for cell in blank["cells"] if "exercise" in cell["metadata"]
    ]
    right = {name: solution_source(get_exercise(name)) for name in names}
    wrong = {name: list(slips(source)) or [source] for name, source in right.items()}
    rng = random.Random(seed)
    while True:
        notebook, ability = copy.deepcopy(blank), rng.betavariate(4, 1.5)
        for cell in notebook["cells"]:
            if (name := cell["metadata"].get("exercise")) and rng.random() < 0.8 + ability / 4:
                source = right[name] if rng.random() < ability else rng.choice(wrong[name])
                head, _, body = source.partition(f"def {name}(")
                signature, _, body = body.partition(":\n")
                remark = f"    # Generated answer {rng.getrandbits(48):x}"
                cell["source"] = f"{head}def {name}({signature}:\n{remark}\n{body}"
        yield notebook


def _with_line(line: str) -> Callable[[str], str]:
    return lambda text: text.replace("    # Generated answer", f"    {line}  #", 1)


#: What happens to every seventh student's file, in turn: its suffix, and its text.
_MISHAPS: list[tuple[str, Callable[[str], str]]] = [
    (".ipynb", lambda text: text[: len(text) // 2]),
    (".ipynb", _with_line("if True")),
    (".pdf", lambda text: "%PDF-1.7 a generated stand-in"),
    (".ipynb", _with_line("while True: pass")),
    (".ipynb", _with_line("import os; os._exit(1)")),
]


@contextlib.contextmanager
def written_sample(out: Path, chapter: str, n_students: int) -> Iterator[tuple[Path, Path, Path]]:
    """Write a download and a roster to `out`. Give their paths, and a folder to grade them into.

    If the block fails, they are taken away again.
    """
    title, grades = get_chapter(chapter).title, out / "grades"
    words = (WORDS_FOR_STUDENT[n % len(WORDS_FOR_STUDENT)] for n in range(1, n_students + 1))
    names = {number: f"{word}{number:03}" for number, word in enumerate(words, 1)}
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{title} (1)"]
    rows = [
        [f"Generated, {name}", 1000 + n, "", "", "Generated class", ""] for n, name in names.items()
    ]
    with Rewrite(out) as folder:
        _require_no_real_grades(grades, is_sample=DOWNLOAD in folder.read_ledger().ledger)
        folder.stage(DOWNLOAD).write_bytes(zipped(_files(chapter, names)))
        write_table(folder.stage(ROSTER), [header, *rows])
        folder.commit()
        yield out / DOWNLOAD, out / ROSTER, grades


def _require_no_real_grades(grades: Path, is_sample: bool) -> None:
    if is_sample and (grades / RESULTS_FILE).exists():
        entries = json.loads((grades / RESULTS_FILE).read_bytes())["submissions"]
        if all(entry["student"].startswith("generated") for entry in entries):
            return
    if grades.exists() and any(not path.name.startswith(".") for path in grades.iterdir()):
        raise ValueError(f"{grades} holds files that are not the sample's. Choose another --out.")


def _files(chapter: str, names: dict[int, str]) -> Iterator[tuple[str, bytes]]:
    for (number, name), notebook in zip(names.items(), generated_notebooks(chapter), strict=False):
        if number % 19 == 0:
            continue
        suffix, text = ".ipynb", json.dumps(notebook, indent=1)
        if number % 7 == 0 and number // 7 <= len(_MISHAPS):
            suffix, spoil = _MISHAPS[number // 7 - 1]
            text = spoil(text)
        late = "LATE_" * (number % 11 == 0)
        prefix = f"generated{name.lower()}_{late}{1000 + number}_{50000 + number}"
        yield f"{prefix}_{chapter}{suffix}", text.encode()
