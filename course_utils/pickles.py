"""Open a pickled model under another pandas than the one that wrote it."""

import os
import pickle
from typing import Any

import pandas as pd


def read_pickle(path: str | os.PathLike[str]) -> Any:
    """As `pickle.load`, but pandas 2.2 also reads the text columns that pandas 3 wrote.

    A pickle can run any code, so read only your own.
    """
    with open(path, "rb") as file:  # noqa: PTH123
        return _Unpickler(file).load()


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if found is pd.StringDtype and pd.__version__.startswith("2.2."):
            # pandas 3 also passes the value that stands for missing text.
            return lambda storage, _missing=None: pd.StringDtype(storage)
        return found
