"""The learner's process: define one answer, then call it on whatever inputs arrive."""

import __future__

import contextlib
import dataclasses
import importlib
import json
import os
import pickle
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import IO, Any, NoReturn

from course_utils.checking import Chapter, Exercise, Raised
from course_utils.checking.calling import call
from course_utils.checking.inspecting import off_limits_used
from course_utils.exercises import get_chapter
from course_utils.grading.running import protocol, surroundings
from course_utils.grading.running.protocol import Allowance, Job, Step, send
from course_utils.grading.running.scratch import rehearse_confinement


def load(chapter_name: str) -> Chapter:
    """Do all that is the same for every answer of a chapter."""
    chapter = get_chapter(chapter_name)
    for module in chapter.preload:
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    surroundings.imitate_notebook()
    surroundings.run_pools_in_threads()
    surroundings.replace_entropy()
    return chapter


def serve(chapter: Chapter, restrict: Callable[[Allowance], None] | None = None) -> NoReturn:
    """Serve one job over standard input and output, with the current folder as scratch."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(Path.cwd())
    if hasattr(os, "register_at_fork"):
        # A forked copy that kept the pipe would keep the grader waiting.
        os.register_at_fork(after_in_child=lambda: os.dup2(2, replies.fileno()))
    job: Job = pickle.load(requests)
    if restrict:
        restrict(job.allowance)
    if job.rehearse:
        rehearse_confinement(Path.cwd().resolve())
    exercise = next(exercise for exercise in chapter.exercises if exercise.name == job.exercise)
    answer = _define(job, replies).get(exercise.name)
    obstacle = _off_limits(exercise, answer) if callable(answer) else protocol.MISSING
    send(replies, protocol.READY, obstacle.encode())
    with contextlib.suppress(EOFError):
        while callable(answer):
            _reply(exercise, answer, pickle.load(requests), replies)
    os._exit(0)


def _define(job: Job, replies: IO[bytes]) -> dict[str, Any]:
    notebook = sys.modules["__main__"] = ModuleType("__main__")
    _write_cells(job.steps)
    send(replies, protocol.STEP)  # The grader now knows that the process is sound.
    surroundings.seed_generators({package for step in job.steps for package in step.packages})
    for step in job.steps:
        send(replies, protocol.STEP)
        try:
            source = "\n" * (step.line - 1) + step.text
            flags = __future__.annotations.compiler_flag
            exec(compile(source, step.label, "exec", flags), vars(notebook))
        except BaseException as error:
            send(
                replies,
                protocol.STEP_FAILED,
                f"{type(error).__name__}: {error}"[:300].encode(errors="replace"),
            )
    return vars(notebook)


def _write_cells(steps: tuple[Step, ...]) -> None:
    """Tracebacks, `inspect` and Numba's cache look for a function's source in a file."""
    cells: dict[str, dict[int, str]] = defaultdict(dict)
    for step in steps:
        cells[step.label].update(enumerate(step.text.split("\n"), step.line))
    for label, lines in cells.items():
        text = "".join(f"{lines.get(number, '')}\n" for number in range(1, max(lines) + 1))
        Path(label).write_text(text, encoding="utf-8")


def _off_limits(exercise: Exercise, answer: Callable[..., Any]) -> str:
    try:
        return off_limits_used(exercise, answer) or ""
    except Exception:
        return ""  # An object too odd to inspect is judged by its results.


def _reply(exercise: Exercise, answer: Callable[..., Any], inputs: Any, replies: IO[bytes]) -> None:
    try:
        result = call(exercise, answer, inputs)
    except BaseException as error:
        result = Raised(type(error).__name__, "")
    with contextlib.suppress(Exception):
        sys.stdout.flush()  # What was printed counts now, not whenever the buffer fills.
    if isinstance(result, Raised):
        send(replies, protocol.RAISED, json.dumps(dataclasses.astuple(result)).encode())
    else:
        send(replies, protocol.RETURNED, result)
