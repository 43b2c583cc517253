"""Grading.

The class is generated: chapter 1's notebook with the solutions in it, some spoilt at random, and no
two answers with the same text, so nothing is graded from memory. Each grader runs the same visible
and hidden cases through the same judges, on all cores, from its start to its written results.
nbgrader 0.9.6 and otter-grader 7.0 get only the answers' cells, because they would run the lecture
too, and otter-grader runs without Docker. Both grade the first 10 submissions, and the faster one
grades all 100. Their count of passed exercises must equal ours. Most of our time goes on what
they do not do: a confined process for each exercise, and reading whole notebooks.

Memory is the peak of the grader's own process, on one zip. In those classes one answer of each
submission is new, and the others repeat. It grows with the class, because the term's record is held
in memory.
"""

import itertools
import json
import os
import pickle
import re
import resource
import sqlite3
import subprocess
import sys
import sysconfig
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.harness import Row, duration, in_fresh_process, speed_row
from course_utils.exercises import get_chapter
from course_utils.grading.classroom import grade
from course_utils.grading.marker import usable_cores
from course_utils.grading.sample import Notebook, generated_notebooks
from course_utils.hidden import hidden_cases

CHECKOUT = Path(__file__).parents[1]
#: They need other versions of packages than the course has, so they get an environment to share.
PEERS = CHECKOUT / "_build" / "grading-peers"
PINS = ["nbgrader==0.9.6", "otter-grader==7.0.0"]
#: The answers must compute with the same libraries under every grader.
PINS += [f"{name}=={metadata.version(name)}" for name in ("numpy", "pandas")]
EXERCISES = get_chapter("ann").exercises
SEED = 7

CHECK = """\
import pickle
from course_utils.checking.judging import try_cases
from course_utils.exercises import get_exercise
with open("{folder}/{name}.pickle", "rb") as file:
    assert try_cases(get_exercise("{name}"), {name}, pickle.load(file)).status == "passed"
"""
OTTER_TEST = """\
from otter.test_files import test_case
OK_FORMAT, name = False, "{name}"
@test_case(points=1)
def test(env):
    exec({check!r}, dict(env))
"""
OTTER_RUN = """\
import pathlib, otter.api
passed = sum(
    otter.api.grade_submission(str(path), "autograder.zip", quiet=True).total
    for path in pathlib.Path().glob("*.ipynb")
)
pathlib.Path("passed").write_text(str(int(passed)))
"""

#: What to run in a prepared folder, and how to count the passes afterwards.
Prepared = tuple[list[Any], Callable[[], int]]


def install_peers() -> None:
    if not (PEERS / "bin" / "nbgrader").exists():
        uv = [sys.executable, "-m", "uv"]
        subprocess.run([*uv, "venv", "-q", "--clear", "-p", sys.executable, PEERS], check=True)
        subprocess.run([*uv, "pip", "install", "-q", "--compile", "-p", PEERS, *PINS], check=True)
    [site] = PEERS.glob("lib/*/site-packages")
    (site / "course.pth").write_text(f"{sysconfig.get_path('purelib')}\n{CHECKOUT}\n")


def answers(notebook: Notebook) -> dict[str, str]:
    cells = (cell for cell in notebook["cells"] if "exercise" in cell["metadata"])
    return {cell["metadata"]["exercise"]: "".join(cell["source"]) for cell in cells}


def write(path: Path, cells: list[Any]) -> None:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def for_nbgrader(folder: Path, notebooks: list[Notebook], checks: dict[str, str]) -> Prepared:
    def cell(source: str, name: str, is_test: bool) -> Any:
        role = {"grade": is_test, "locked": is_test, "solution": not is_test, "task": False}
        role |= {"grade_id": name, "schema_version": 3, **({"points": 1} if is_test else {})}  # type: ignore[dict-item]
        return new_code_cell(source, metadata={"nbgrader": role})

    def cells(notebook: Notebook) -> Iterator[Any]:
        for name, source in answers(notebook).items():
            yield from (cell(source, name, False), cell(checks[name], f"check_{name}", True))

    def count() -> int:
        query = "select sum(auto_score) from grade"
        return int(sqlite3.connect(folder / "gradebook.db").execute(query).fetchone()[0])

    write(folder / "source/ann/ann.ipynb", list(cells(notebooks[0])))
    for number, notebook in enumerate(notebooks):
        write(folder / f"submitted/s{number}/ann/ann.ipynb", list(cells(notebook)))
    nbgrader = PEERS / "bin" / "nbgrader"
    timed({folder: [nbgrader, "generate_assignment", "ann"]})
    return [nbgrader, "autograde", "ann"], count


def for_otter(folder: Path, notebooks: list[Notebook], checks: dict[str, str]) -> Prepared:
    for number, notebook in enumerate(notebooks):
        write(folder / f"s{number}.ipynb", list(map(new_code_cell, answers(notebook).values())))
    with zipfile.ZipFile(folder / "autograder.zip", "w") as archive:
        archive.writestr("otter_config.json", "{}")
        for name, check in checks.items():
            archive.writestr(f"tests/{name}.py", OTTER_TEST.format(name=name, check=check))
    return [PEERS / "bin" / "python", "-c", OTTER_RUN], lambda: int((folder / "passed").read_text())


def timed(commands: dict[Path, list[Any]]) -> tuple[float, float]:
    """Wall and CPU seconds of commands that run side by side, each in its folder."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    environment["PATH"] = f"{PEERS / 'bin'}:{environment['PATH']}"
    wall, used = time.perf_counter(), cpu()
    running = [
        subprocess.Popen(c, cwd=cwd, env=environment, **quiet) for cwd, c in commands.items()
    ]
    if any([process.wait() for process in running]):  # noqa: C419
        raise RuntimeError(f"One of these failed: {commands}")
    return time.perf_counter() - wall, cpu() - used


def ours(folder: Path, notebooks: list[Notebook]) -> tuple[float, float, int]:
    folder.mkdir(exist_ok=True)
    for number, notebook in enumerate(notebooks):
        (folder / f"s{number}.ipynb").write_text(json.dumps(notebook, indent=1))
    command = [sys.executable, "-m", "course_utils", "grade", ".", "--out=out", f"--seed={SEED}"]
    times = timed({folder: command})
    entries = json.loads((folder / "out/results.json").read_bytes())["submissions"]
    return *times, sum(m["status"] == "passed" for e in entries for m in e["exercises"].values())


def theirs(
    prepare: Callable[..., Prepared], root: Path, notebooks: list[Notebook], passed: int
) -> tuple[float, float]:
    checks = {e.name: CHECK.format(folder=root, name=e.name) for e in EXERCISES}
    cores = min(usable_cores(), len(notebooks))
    folders = [Path(tempfile.mkdtemp(dir=root)) for _ in range(cores)]
    shares = {f: prepare(f, notebooks[n::cores], checks) for n, f in enumerate(folders)}
    times = timed({folder: command for folder, (command, _) in shares.items()})
    if (found := sum(count() for _, count in shares.values())) != passed:
        raise RuntimeError(f"{prepare.__name__} passed {found} answers, and we passed {passed}")
    return times


def grade_zip(path: Path) -> int:
    return grade([path], path.with_suffix(""), seed=SEED).counts["graded"]


def peak_memory(root: Path, n_students: int) -> float:
    with zipfile.ZipFile(path := root / f"{n_students}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number, notebook in enumerate(itertools.islice(generated_notebooks("ann"), n_students)):
            first, mark, rest = json.dumps(notebook).partition("Generated answer")
            text = first + mark + re.sub(r"Generated answer \w+", "", rest)
            archive.writestr(f"student_{number + 1}_{number + 9000}_01_ann.ipynb", text)
    graded, gigabytes = in_fresh_process(grade_zip, path)
    assert graded == n_students
    return gigabytes * 1000


def run() -> Iterator[Row]:
    install_peers()
    notebooks = list(itertools.islice(generated_notebooks("ann"), 100))
    peers = {"nbgrader": for_nbgrader, "otter-grader": for_otter}
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        for exercise in EXERCISES:
            cases = [*exercise.cases(), *hidden_cases(exercise, SEED)]
            (root / f"{exercise.name}.pickle").write_bytes(pickle.dumps(cases))

        wall, _, passed = ours(root / "few", notebooks[:10])
        few = {peer: theirs(peers[peer], root, notebooks[:10], passed)[0] for peer in peers}
        yield from (speed_row("10 submissions", wall, peer, few[peer]) for peer in peers)

        faster = min(few, key=few.__getitem__)
        wall, cpu, passed = ours(root / "all", notebooks)
        again, *_ = ours(root / "all", notebooks)
        their_wall, their_cpu = theirs(peers[faster], root, notebooks, passed)
        yield speed_row("100 submissions", wall, faster, their_wall, target=10)
        yield speed_row("100 submissions, CPU time", cpu, faster, their_cpu)
        yield Row("100 submissions again, unchanged", duration(again))

        small, large = peak_memory(root, 300), peak_memory(root, 3000)
        yield Row(
            "peak memory, 3,000 submissions",
            f"{large:.0f} MB",
            f"ours with 300: {small:.0f} MB",
            f"{large / small:.2f}x",
            "flat (under 1.25x)",
            large / small < 1.25,
        )
