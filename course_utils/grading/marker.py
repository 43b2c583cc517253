"""Score many answers of one chapter at once, and remember the outcomes."""

import math
import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from course_utils.checking import Case, Exercise
from course_utils.exercises import get_chapter
from course_utils.grading.memory import Memory
from course_utils.grading.reading.program import Answer
from course_utils.grading.running.launching import Isolation, Launcher, new_launcher
from course_utils.grading.running.protocol import Job
from course_utils.grading.scoring import Checks, Outcome, score, without_running
from course_utils.grading.settings import Limits


class Marker:
    """Runs up to `jobs` answers at a time. Starts nothing until there is something to run.

    `hidden` draws an exercise's hidden cases from `seed`. With a `deadline`, by `time.monotonic`,
    one student's answers share the time that is left.
    """

    def __init__(
        self,
        chapter: str,
        hidden: Callable[[Exercise, int], Sequence[Case]],
        seed: int,
        limits: Limits,
        isolation: Isolation,
        memory: Memory,
        jobs: int,
        deadline: float = math.inf,
    ):
        self.chapter, self.hidden, self.limits = chapter, hidden, limits
        self.isolation, self.memory, self.jobs = isolation, memory, jobs
        self.seed, self.deadline = seed, deadline
        self.n_run = 0
        self._checks: dict[Exercise, Checks] = {}
        self._launchers: list[Launcher] = []
        self._idle: queue.SimpleQueue[Launcher] = queue.SimpleQueue()
        self._threads = ThreadPoolExecutor(jobs)
        self._cancelled = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cancelled.set()
        self._threads.shutdown(cancel_futures=True)
        for launcher in self._launchers:
            launcher.close()

    def submit(self, exercise: Exercise, answer: Answer) -> Future[Outcome]:
        """The outcome of an answer: from memory, or once it has run."""
        key = self.memory.key(
            exercise.name,
            answer,
            self.limits.allowance(exercise),
            self.seed,
            self.isolation.confine,
        )
        if known := self.memory.get(key) if answer.readings else without_running(answer):
            return _settled(known)
        if len(self._launchers) < self.jobs:
            self._launchers.append(new_launcher(self.chapter, self.isolation))
            self._idle.put(self._launchers[-1])
        if exercise not in self._checks:
            try:
                self._checks[exercise] = Checks(exercise, self.hidden(exercise, self.seed))
            except (ImportError, RuntimeError) as error:
                cause = f"could not be checked here: {error}"
                if not exercise.optional:
                    raise ValueError(f"{exercise.name} {cause}") from error
                return _settled(Outcome("error", message="It could not be checked.", doubt=cause))
        self.n_run += 1
        return self._threads.submit(self._score, key, exercise, answer)

    def _score(self, key: bytes, exercise: Exercise, answer: Answer) -> Outcome:
        if known := self.memory.get(key):  # The same answer was ahead in the queue.
            return known
        launcher, allowance = self._idle.get(), self.limits.allowance(exercise)
        job = Job(exercise.name, (), allowance, self.isolation.rehearse, self._share(exercise))
        try:
            outcome = score(answer, self._checks[exercise], job, launcher, self._cancelled)
        finally:
            self._idle.put(launcher)
        if not outcome.is_provisional:
            self.memory.put(key, outcome)
        return outcome

    def _share(self, exercise: Exercise) -> float:
        """When an answer must end, to leave the later ones time in proportion to their limits."""
        exercises = get_chapter(self.chapter).exercises
        limits = [
            self.limits.allowance(e).cpu_seconds for e in exercises[exercises.index(exercise) :]
        ]
        now = time.monotonic()
        return now + (self.deadline - now) * limits[0] / sum(limits)


def _settled(outcome: Outcome) -> Future[Outcome]:
    future: Future[Outcome] = Future()
    future.set_result(outcome)
    return future


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
