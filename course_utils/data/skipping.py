"""Pass over the old start of a log whose lines begin with their date, without parsing it."""

import os
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np

BLOCK_BYTES = 2**20
DATE_BYTES = len("2020-09-22")
# The last eight bytes of a date, read as one number, sort as this century's dates do.
_DASHES, _DASH_PLACES = (int.from_bytes(b"\0\0%b\0\0%b\0\0" % (x, x)) for x in (b"-", b"\xff"))


class Start(NamedTuple):
    """Where in a file to start reading, and how many rows lie above that."""

    offset: int = 0
    n_rows: int = 0


def recent_start(path: Path, first_column: str, last_days: int) -> Start:
    """A line above which every row is too old for the file's `last_days`.

    Every line's date is looked at, so the file need not be sorted. Skipping ends at the first
    block with a line that is recent or of another form; a compressed file has no other.
    """
    with path.open("rb") as file:
        header = file.readline(BLOCK_BYTES)
        file.seek(max(0, file.seek(0, os.SEEK_END) - BLOCK_BYTES))
        last_line = file.read().rstrip().rpartition(b"\n")[2]
        try:
            too_old = date.fromisoformat(last_line[:DATE_BYTES].decode()) - timedelta(last_days)
        except (ValueError, OverflowError):
            return Start()
        if too_old.year < 2000 or not header.startswith(first_column.encode()):
            return Start()
        limit = int.from_bytes(too_old.isoformat().encode()[-8:])
        block = np.empty(BLOCK_BYTES, np.uint8)
        dates: np.ndarray = np.ndarray(
            BLOCK_BYTES - DATE_BYTES + 1, ">u8", block, DATE_BYTES - 8, (1,)
        )
        start = Start(len(header))
        file.seek(start.offset)
        while file.readinto(block.data) == BLOCK_BYTES:
            ends = np.flatnonzero(block[:-DATE_BYTES] == ord("\n")) + 1
            found = dates[np.append(0, ends[:-1])]
            if not len(ends) or found.max() > limit or ((found & _DASH_PLACES) != _DASHES).any():
                break
            start = Start(file.seek(start.offset + int(ends[-1])), start.n_rows + len(ends))
    return start if start.n_rows else Start()
