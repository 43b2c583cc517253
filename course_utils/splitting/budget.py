"""The time that a search has left. The clock only ever stops work; it never steers it."""

import time
from collections.abc import Iterator, Sequence
from numbers import Real

from course_utils.core.progress import progress


class Budget:
    def __init__(self, time_limit: float) -> None:
        if not (isinstance(time_limit, Real) and time_limit > 0):
            raise ValueError(f"time_limit must be a positive number of seconds, not {time_limit!r}")
        self.started: float = time.monotonic()
        self.deadline: float = self.started + time_limit

    def reserve_for_finishing(self) -> None:
        """Call once the input is read: auditing and writing the result take about as long."""
        self.deadline -= 1.5 * (time.monotonic() - self.started)

    def remaining(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    def spent(self) -> bool:
        return self.remaining() == 0

    def steps[Step](self, steps: Sequence[Step], label: str) -> Iterator[Step]:
        """The first of `steps`, and the others while time remains, with progress if it is slow."""
        with progress(steps, label) as bar:
            for step in bar:
                yield step
                if self.spent():
                    return
