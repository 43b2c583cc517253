"""Some columns of a file, a batch of rows at a time, with errors that say where a cell stands."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from course_utils.core.progress import progress
from course_utils.data.cells import BadCell
from course_utils.data.tables import Table, explained, open_table

ROW_INDEX = "\0row"
Converter = Callable[..., pa.ChunkedArray]


class Rows(NamedTuple):
    """Some rows of a file, with their cells as written."""

    file: Table
    table: pa.Table

    @staticmethod
    def join(batches: Sequence["Rows"]) -> "Rows":
        return Rows(batches[0].file, pa.concat_tables(batch.table for batch in batches))

    def read(self, column: str | int, convert: Converter, *options: Any) -> pa.ChunkedArray:
        """A column, converted by a function such as `as_ids`."""
        cells = self.table[repr(column)]
        try:
            return convert(cells, *options)
        except BadCell as bad:
            place = self.file.place(self.table[ROW_INDEX][bad.index].as_py())
            cause = f"in {place}, column {column!r}, {cells[bad.index].as_py()!r} {bad.problem}"
        except pa.ArrowNotImplementedError:
            cause = f"column {column!r} holds {cells.type}"
        raise ValueError(f"Cannot read {self.file.path}: {cause}")


def stream_rows(
    path: str | Path, columns: Sequence[str | int], encoding: str = "utf-8"
) -> Iterator[Rows]:
    """The `columns` of a file, in batches of rows. Only blank rows are passed over."""
    file, n_rows = open_table(path, columns, encoding), 0
    with explained(file.path, encoding):
        for arrays in progress(file.batches(), file.path.name):
            cells = dict(zip(map(repr, columns), arrays, strict=True))
            indices = np.arange(n_rows, n_rows + len(arrays[0]))
            n_rows += len(indices)
            if len(indices):
                yield Rows(file, pa.table(cells | {ROW_INDEX: indices}))
        if n_rows == 0:
            raise ValueError("it has a header but no rows")


def read_rows(path: str | Path, columns: Sequence[str | int], encoding: str = "utf-8") -> Rows:
    """All that `stream_rows` gives, at once."""
    return Rows.join(list(stream_rows(path, columns, encoding)))
