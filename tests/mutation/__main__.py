"""Mutate each reference solution, and see how many of the mutants the checks refuse.

    python -m tests.mutation [CHAPTER or EXERCISE ...]

A mutant that passes must be listed in `survivors/CHAPTER.toml`, as `equivalent` (still a right
answer) or as `missed`, with the reason. One that is not listed counts as missed.
"""

import multiprocessing
import os
import sys
import tomllib
from collections import Counter
from pathlib import Path

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from course_utils.checking.judging import failures_of
from course_utils.exercises import chapters
from course_utils.hidden import hidden_cases
from tests.mutation.mutants import mutants

TARGET = 0.98
SEED = 0
SECONDS, SLOW_SECONDS = 10, 120
SURVIVORS = Path(__file__).with_name("survivors")


def passes(exercise, source, cases):
    """Whether a mutant passes every case, in a process that a loop or a crash cannot outlast."""

    def run():
        import resource

        seconds = SLOW_SECONDS if exercise.slow else SECONDS
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_DATA, (2**32, 2**32))
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        namespace = {"__name__": "learner"}
        exec(source, namespace)
        os._exit(any(failures_of(exercise, namespace[exercise.name], cases)))

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    process.join()
    return process.exitcode == 0


def try_exercise(exercise, listed):
    """Counts of the mutants that are killed, equivalent and missed."""
    cases = [*exercise.cases(), *hidden_cases(exercise, SEED)]
    original, changed = mutants(exercise)
    exec(original, {"__name__": "learner"})  # Its imports, once for all the mutants.
    assert passes(exercise, original, cases), f"{exercise.name} fails its own checks"
    counts, survivors = Counter(), set()
    for line, source in tqdm(changed.items(), exercise.name, leave=False, disable=None):
        if not passes(exercise, source, cases):
            counts["killed"] += 1
            continue
        survivors.add(line)
        kind = "equivalent" if line in listed.get("equivalent", {}) else "missed"
        counts[kind] += 1
        if kind == "missed":
            print(f"  missed: {line!r} ({listed.get('missed', {}).get(line, 'NOT LISTED')})")
    for line in {line for lines in listed.values() for line in lines} - survivors:
        print(f"  listed, but does not survive: {line!r}")
    print(f"{exercise.name}: {describe(counts)}", flush=True)
    return counts


def describe(counts):
    return ", ".join(f"{counts[kind]} {kind}" for kind in ("killed", "missed", "equivalent"))


def main(names):
    total = Counter()
    for chapter in chapters():
        path = SURVIVORS / f"{chapter.name}.toml"
        listed = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
        for exercise in chapter.exercises:
            # A project is scored by how well it does, so a changed one is no wrong answer.
            if not exercise.standing and (not names or {chapter.name, exercise.name} & {*names}):
                total += try_exercise(exercise, listed.get(exercise.name, {}))
    share = total["killed"] / (total["killed"] + total["missed"])
    print(f"In all: {describe(total)}. {share:.1%} of those that change behaviour fail.")
    return share < TARGET


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main(sys.argv[1:]))
