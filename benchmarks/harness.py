"""What the benchmarks share: a row of results, and the ways to measure one."""

import multiprocessing
import re
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple


class Row(NamedTuple):
    """One line of a table on the benchmarks page."""

    task: str
    ours: str
    peer: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None


def seconds(work: Callable[[], object], repeat: int = 3) -> float:
    """The median wall time of `work`."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def duration(value: float) -> str:
    """Seconds, written in the unit that suits them."""
    return f"{value * 1000:.3g} ms" if value < 1 else f"{value:.3g} s"


def speed_row(task: str, ours: float, peer: str, theirs: float, target: float | None = None) -> Row:
    """Compare two times in seconds. `target` is how many times as fast ours should be."""
    ratio = theirs / ours
    row = Row(task, duration(ours), f"{peer}: {duration(theirs)}", f"{ratio:.2f}x")
    return row if target is None else row._replace(target=f"{target:g}x", met=ratio >= target)


def accuracy_row(
    task: str, ours: float, peer: str, theirs: float, target: float | None = None
) -> Row:
    """Compare two values of a metric. `target` is the value that ours should reach."""
    row = Row(task, f"{ours:.4f}", f"{peer}: {theirs:.4f}", f"{ours / theirs:.3f}x")
    return row if target is None else row._replace(target=f"{target:.3f}", met=ours >= target)


def _with_peak(work: Callable[..., Any], args: tuple[Any, ...]) -> tuple[Any, float]:
    result = work(*args)
    # ru_maxrss would carry over the parent's peak; VmHWM starts afresh with the program.
    kilobytes = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]
    return result, int(kilobytes) * 1024 / 1e9


def in_fresh_process(work: Callable[..., Any], *args: Any) -> tuple[Any, float]:
    """The result of a top-level function run in a new interpreter, and its peak memory in GB."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, work, args).result()
