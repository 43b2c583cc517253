"""Stop a process that passes its limits, and say which."""

import contextlib
import os
import threading
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from course_utils.grading.running.launching import CAN_FORK
from course_utils.grading.running.protocol import MEGABYTE, Allowance

TICK = 0.05
MAX_FILES = 500
MAX_THREADS = 500
#: The wall clock, and the time spent neither computing nor queueing for a core, in CPU limits.
WALL_FACTOR, WAITING_FACTOR = 30, 2
MIN_WAITING_SECONDS = 5
#: For the interpreter and the libraries to load, where each process loads its own.
START_SECONDS = 120


class Stop(NamedTuple):
    """Why a process did not finish. `cause` completes a sentence that starts with "It"."""

    cause: str
    is_timeout: bool = False
    #: The machine may be to blame, so the verdict is not kept for the next run.
    is_doubtful: bool = False


OUT_OF_TIME = Stop("used up its share of the time that there is for all the answers", True, True)


def out_of_memory(allowance: Allowance) -> Stop:
    return Stop(f"asked for more than the memory limit of {allowance.memory_mb:g} MB")


class Watch(threading.Thread):
    """Looks at a process twenty times a second, until `done` is set."""

    def __init__(
        self, pid: int, scratch: Path, output: int, cancelled: threading.Event, deadline: float
    ):
        super().__init__(daemon=True)
        self.scratch, self.output, self.cancelled = scratch, output, cancelled
        self.deadline = deadline
        self.process = psutil.Process(pid)
        self.done = threading.Event()
        self.stop: Stop | None = None
        self._lock = threading.Lock()
        self._base_memory = 0
        self._begin(Allowance(START_SECONDS, float("inf"), float("inf")), 0)

    def allow(self, allowance: Allowance) -> None:
        """Start the clocks again, with these limits."""
        with self._lock, contextlib.suppress(psutil.Error):
            self._base_memory = self._base_memory or self._memory()
            self._begin(allowance, self._cpu_seconds())

    def run(self) -> None:
        while not self.done.wait(TICK):
            self.check(TICK)

    def check(self, elapsed: float = 0) -> None:
        """Kill the process if it is past a limit."""
        with self._lock, contextlib.suppress(psutil.Error):
            self.stop = self.stop or self._past_output() or self._past_limit(elapsed)
            if self.stop or self.cancelled.is_set():
                # Unconfined, it may have children, which would hold its pipes open.
                for process in [*self.process.children(recursive=True), self.process]:
                    process.kill()

    def _begin(self, allowance: Allowance, cpu_seconds: float) -> None:
        self._allowance = allowance
        self._cpu_at_start = self._cpu_at_last_tick = cpu_seconds
        # Counted in ticks, so that a laptop may sleep in the middle of a run.
        self._wall = self._waiting = 0.0

    def _family(self) -> list[psutil.Process]:
        # On Windows, an environment's python.exe only starts the real one.
        return [self.process, *([] if CAN_FORK else self.process.children(recursive=True))]

    def _cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self._family())

    def _memory(self) -> int:
        return sum(process.memory_info().rss for process in self._family())

    def _past_limit(self, elapsed: float) -> Stop | None:
        seconds, cpu = self._allowance.cpu_seconds, self._cpu_seconds()
        if cpu - self._cpu_at_start > seconds:
            return Stop(f"passed the time limit of {seconds:g} s of CPU. Is a loop endless?", True)
        if self._memory() - self._base_memory > self._allowance.memory_mb * MEGABYTE:
            return out_of_memory(self._allowance)
        if elapsed and self.process.num_threads() > MAX_THREADS:
            return Stop(f"passed the limit of {MAX_THREADS} threads")
        if time.monotonic() > self.deadline:
            return OUT_OF_TIME
        self._wall += elapsed
        if elapsed and cpu == self._cpu_at_last_tick:
            idle = self.process.status() not in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
            self._waiting += elapsed * idle
        self._cpu_at_last_tick = cpu
        if self._waiting > (limit := max(WAITING_FACTOR * seconds, MIN_WAITING_SECONDS)):
            return Stop(f"passed the time limit of {limit:g} s asleep or waiting", True)
        if self._wall > (limit := WALL_FACTOR * max(seconds, 1)):
            return Stop(f"passed the time limit of {limit:g} s on the wall clock", True, True)
        return None

    def _past_output(self) -> Stop | None:
        limit = self._allowance.output_mb
        size, count, folders = os.fstat(self.output).st_size, 0, [str(self.scratch)]
        while folders and count <= MAX_FILES:
            try:
                with os.scandir(folders.pop()) as entries:
                    for _, entry in zip(range(MAX_FILES + 1), entries, strict=False):
                        count += 1
                        size += entry.stat(follow_symlinks=False).st_size
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue  # It was a temporary file.
            except OSError:
                return Stop("made a folder that the grader cannot look into")
        if count > MAX_FILES:
            return Stop(f"passed the limit of {MAX_FILES} files")
        if size > limit * MEGABYTE:
            return Stop(f"printed or wrote more than the output limit of {limit:g} MB")
        return None
