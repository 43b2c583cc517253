"""Inputs and results as short text."""

import reprlib
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

MAX_LINES = 30
MAX_LINE_LENGTH = 160


class _Short(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxdict = self.maxset = self.maxfrozenset = 24
        self.maxstring = self.maxother = 120

    def repr1(self, x: Any, level: int) -> str:
        if isinstance(x, pd.DataFrame | pd.Series):
            return f"\n{x.to_string(max_rows=24)}\n"
        if isinstance(x, np.ndarray):
            # Small values are rounding noise only beside larger ones.
            is_noise = x.dtype.kind == "f" and bool((abs(x) > 1e-3).any())
            text = np.array2string(x, 76, 5, is_noise, separator=", ", threshold=100)
            text += f" (shape {x.shape})" if x.size > 100 else ""
            return f"\n{text}\n" if "\n" in text else text
        if sparse.issparse(x) and max(x.shape) <= 10:
            return self.repr1(x.toarray(), level)
        if sparse.issparse(x):
            return f"<sparse matrix of shape {x.shape}>"
        if isinstance(x, np.generic):
            x = x.item()
        return repr(float(f"{x:.7g}")) if isinstance(x, float) else super().repr1(x, level)


def labelled(label: str, value: Any) -> str:
    """`label = value`, indented, with long values cut short and tables on lines of their own."""
    lines = []
    for line in _Short().repr(value).strip("\n").splitlines():
        is_list = line[:1] in "[{(," and len(line) > 88
        lines += textwrap.wrap(line, 88) if is_list else [line[:MAX_LINE_LENGTH]]
    if len(lines) > MAX_LINES:
        lines[MAX_LINES:] = ["..."]
    if len(lines) == 1:
        return f"  {label} = {lines[0]}"
    return f"  {label} =\n" + textwrap.indent("\n".join(lines), " " * 6)


def size(value: Any) -> int:
    """How many numbers and strings a value holds."""
    if isinstance(value, Mapping):
        return sum(map(size, value.values()))
    if isinstance(value, list | tuple | set):
        return sum(map(size, value))
    return int(getattr(value, "size", 1))
