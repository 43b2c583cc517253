"""Progress for long work."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(steps: Iterable[Any], task: str) -> tqdm:
    """A progress bar that appears only once the work has proved long."""
    return tqdm(steps, desc=task, delay=5, leave=False)
