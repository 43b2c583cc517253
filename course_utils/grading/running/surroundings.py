"""Make an answer's process look enough like a notebook, and behave the same on every run."""

import builtins
import concurrent.futures
import contextlib
import importlib
import multiprocessing.context
import multiprocessing.pool
import os
import random
import sys
import threading
import timeit
import warnings
from collections.abc import Callable, Collection
from typing import Any
from unittest.mock import MagicMock

import numpy as np

from course_utils.exercises import data_packages

_entropy = random.Random(0)


def imitate_notebook() -> None:
    """Stand in for Colab's and IPython's own names, and hide what an answer may not import."""
    warnings.simplefilter("ignore")
    vars(builtins).update(display=print, get_ipython=MagicMock(), __timeit__=_timeit)
    with contextlib.suppress(ImportError):
        importlib.import_module("google")
    google: Any = sys.modules.setdefault("google", MagicMock())
    google.colab = sys.modules["google.colab"] = MagicMock()
    for name in (*data_packages(), "course_utils.solutions", "course_utils.hidden"):
        sys.modules[name] = None  # type: ignore[assignment]


def _timeit(statement: Callable[[], object]) -> object:
    """What `%timeit -o` returns, from one run in place of the thousands that it would make."""
    from IPython.core.magics.execution import TimeitResult

    seconds = timeit.timeit(statement, number=1)
    return TimeitResult(1, 1, seconds, seconds, [seconds], 0, 3)


def run_pools_in_threads() -> None:
    """A confined answer can start no process, and needs none to be right."""
    context: Any = multiprocessing.context.BaseContext
    context.Lock = lambda _: threading.Lock()
    context.Pool = staticmethod(multiprocessing.pool.ThreadPool)
    vars(multiprocessing).update(Pool=multiprocessing.pool.ThreadPool)
    vars(concurrent.futures).update(ProcessPoolExecutor=concurrent.futures.ThreadPoolExecutor)


def replace_entropy() -> None:
    """Make generators that are given no seed, such as `default_rng()`, repeatable too."""
    seed = random.Random.seed

    def seed_repeatably(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, _entropy.getrandbits(64) if a is None else a, version)

    random.Random.seed = seed_repeatably  # type: ignore[method-assign]
    vars(random).update(seed=random._inst.seed, _urandom=_entropy.randbytes)
    vars(os).update(urandom=_entropy.randbytes)


def seed_generators(packages: Collection[str]) -> None:
    """Seed with constants: anything drawn from the class's seed would tell of it."""
    random.seed(0)
    np.random.seed(0)
    with contextlib.suppress(ImportError):
        if "torch" in packages or "torch" in sys.modules:
            importlib.import_module("torch").manual_seed(0)
    with contextlib.suppress(ImportError):
        if "numba" in packages:
            # The public way is to compile a function that seeds, which takes half a second.
            helper = importlib.import_module("numba._helperlib")
            helper.rnd_seed(helper.rnd_get_np_state_ptr(), 0)
            helper.rnd_seed(helper.rnd_get_py_state_ptr(), 0)
