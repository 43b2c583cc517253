"""The three forms of a table on disk: text with separators, JSON lines and Parquet."""

import csv
import io
import json
import lzma
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import batched, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from course_utils.data import layout
from course_utils.data.files import open_bytes, read_lines

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}
BLOCK_BYTES = 2**22
JSON_START = re.compile(r"""[\s\[]*\{\s*["']""")
JSON_BATCH_ROWS = 10_000
GIVE_POSITIONS = "if it has no header, give positions from 0, such as user=0, item=1"


class Table:
    """A file, and where the wanted columns stand in it."""

    has_header = True

    def __init__(self, path: Path, header: list[str], wanted: Sequence[str | int]) -> None:
        self.path, self.header, self.positions = path, header, layout.locate(wanted, header)

    def unused_names(self) -> list[str]:
        unused = [name.strip() for i, name in enumerate(self.header) if i not in self.positions]
        return unused if self.has_header else []

    def batches(self) -> Iterator[list[pa.Array]]:
        """The wanted columns, some rows at a time."""
        raise NotImplementedError

    def records(self) -> Iterator[tuple[int, Any]]:
        """Each row of a text file that is not blank, with the line on which it starts."""
        raise NotImplementedError

    def place(self, index: int) -> str:
        """Where a row stands, for an error. Only then is it worth counting the lines."""
        line, _ = next(islice(self.records(), index, None))
        return f"line {line}"


class Parquet(Table):
    def __init__(self, path: Path, wanted: Sequence[str | int]) -> None:
        with open_bytes(path) as file:
            # Parquet is read from its end, and a compressed stream cannot go back.
            self.source = path if isinstance(file, pa.OSFile) else pa.py_buffer(file.read())
        super().__init__(path, pyarrow.parquet.read_schema(self.source).names, wanted)

    def batches(self) -> Iterator[list[pa.Array]]:
        names = [self.header[position] for position in self.positions]
        with pyarrow.parquet.ParquetFile(self.source) as file:
            for batch in file.iter_batches(columns=list(set(names))):
                yield batch.select(names).columns

    def place(self, index: int) -> str:
        return f"row {index + 1}"


class JsonLines(Table):
    """Arrow's JSON reader is not used: it refuses a key that holds both 7 and "7"."""

    def __init__(self, path: Path, wanted: Sequence[str | int], encoding: str) -> None:
        self.path, self.encoding = path, encoding
        keys = [key for _, record in islice(self.records(), layout.HEAD_LINES) for key in record]
        super().__init__(path, list(dict.fromkeys(keys)), wanted)

    def records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        # Numbers stay text, as in a CSV file, so that a long id keeps its digits.
        decoder = json.JSONDecoder(parse_int=str, parse_constant=str, parse_float=_json_float)
        for line, text in enumerate(read_lines(self.path, self.encoding), 1):
            if text.strip():
                try:
                    yield line, {**decoder.decode(text)}
                except (json.JSONDecodeError, TypeError):
                    raise ValueError(f"line {line} is not one JSON object: {text[:80]!r}") from None

    def batches(self) -> Iterator[list[pa.Array]]:
        keys = [self.header[position] for position in self.positions]
        for records in batched(self.records(), JSON_BATCH_ROWS, strict=False):
            yield [
                pa.array([_json_cell(*one, key) for one in records], pa.string()) for key in keys
            ]


def _json_float(text: str) -> str:
    """A whole float's digits. One too large to be exact gets an exponent, which no id may have."""
    return text.removesuffix(".0") if abs(float(text)) < 2**53 else f"{float(text):.16e}"


def _json_cell(line: int, record: dict[str, Any], key: str) -> str | None:
    if isinstance(value := record.get(key), str | None):
        return value
    raise ValueError(f"in line {line}, column {key!r}, {value!r} is neither text nor a number")


class Separated(Table):
    """Arrow parses the rows. The slower `csv` reads them only to find the line at fault."""

    def __init__(
        self, path: Path, wanted: Sequence[str | int], encoding: str, head: list[str]
    ) -> None:
        self.encoding = encoding
        separator = layout.likely_separator(head)
        rows = layout.split_rows(head, separator)
        header = layout.evident_header(rows)
        if names := [column for column in wanted if isinstance(column, str)]:
            try:
                header = layout.named_layout(head, names, [*layout.CSV_SEPARATORS, separator])
            except ValueError as error:
                if header is None:
                    first_line = next(filter(str.strip, head)).rstrip()
                    advice = f"Its first line is {first_line!r}: {GIVE_POSITIONS}"
                    raise ValueError(f"{error}. {advice}") from None
                layout.locate(names, header.fields)  # Its error lists the right columns.
        elif wanted and header and layout.n_usual_names(header.fields) < 2:
            warnings.warn(f"{path}: {header.fields} is taken for a header", stacklevel=2)
        self.has_header = header is not None
        self.separator, self.lines_above, fields = header or rows[0]._replace(lines_above=0)
        super().__init__(path, fields, wanted)

    def _lines(self) -> tuple[Iterable[str], str]:
        return layout.as_csv(read_lines(self.path, self.encoding), self.separator)

    def records(self, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        lines, delimiter = self._lines()
        rows = csv.reader(islice(lines, self.lines_above, None), delimiter=delimiter, strict=strict)
        line = self.lines_above + 1
        try:
            for fields in rows:
                if "".join(fields).strip():
                    yield line, fields
                line = self.lines_above + rows.line_num + 1
        except csv.Error:
            raise ValueError(f"a quotation mark on line {line} is not closed properly") from None

    def _check_rows(self) -> None:
        """Arrow's errors name no line, and it lets a stray quotation mark swallow rows."""
        for line, fields in self.records(strict=True):
            if len(fields) != len(self.header):
                width = len(self.header)
                raise ValueError(f"line {line} should have {width} fields, but is {fields}")

    def batches(self) -> Iterator[list[pa.Array]]:
        if next(self.records(), None) is None:
            return
        spans_lines = False
        try:
            for batch in self._parsed():
                texts = (cells.buffers()[2].to_pybytes() for cells in batch.columns)
                spans_lines |= any(b"\n" in text or b"\r" in text for text in texts)
                yield _without_blank_rows(batch).select(self.positions).columns
        except pa.ArrowInvalid:
            self._check_rows()
            raise
        if spans_lines:
            self._check_rows()

    def _parsed(self) -> Iterator[pa.RecordBatch]:
        lines, delimiter = self._lines()

        def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
            return "error" if row.text.replace(delimiter, "").strip() else "skip"

        names = [str(position) for position in range(len(self.header))]
        with open_bytes(self.path) as file:
            if delimiter != self.separator:
                file = io.BytesIO("".join(lines).encode(self.encoding))
            yield from pyarrow.csv.open_csv(
                file,
                pyarrow.csv.ReadOptions(
                    block_size=BLOCK_BYTES,
                    skip_rows=self.lines_above,
                    column_names=names,
                    encoding=self.encoding,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=delimiter, newlines_in_values=True, invalid_row_handler=skip_if_blank
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )


def _without_blank_rows(batch: pa.RecordBatch) -> pa.RecordBatch:
    filled = (pc.not_equal(pc.utf8_trim_whitespace(cells), "") for cells in batch.columns)
    first = next(filled)
    return batch if pc.all(first).as_py() else batch.filter(reduce(pc.or_, filled, first))


@contextmanager
def explained(path: Path, encoding: str) -> Iterator[None]:
    """Turn whatever a faulty file raises into a ValueError that names the file."""
    try:
        yield
    except UnicodeError:
        cause = f"it is not {encoding} text: save it as CSV UTF-8, or name its `encoding`"
        raise ValueError(f"Cannot read {path}: {cause}") from None
    except (
        ValueError, OSError, EOFError, csv.Error, zipfile.BadZipFile, zlib.error, lzma.LZMAError
    ) as error:  # fmt: skip
        raise ValueError(f"Cannot read {path}: {error}") from None


def open_table(path: str | Path, wanted: Sequence[str | int], encoding: str) -> Table:
    """The table in a file, whose content tells its form."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"{path} is not a file")
    csv.field_size_limit(max(csv.field_size_limit(), BLOCK_BYTES))  # To accept what Arrow does.
    with explained(path, encoding):
        if path.suffix.lower() in WORKBOOKS:
            raise ValueError("it is a workbook: save the sheet as CSV UTF-8")
        with open_bytes(path) as file:
            if file.read(4) == b"PAR1":
                return Parquet(path, wanted)
        head = list(islice(read_lines(path, encoding), layout.HEAD_LINES))
        if not re.search(r"\w", "".join(head)):
            raise ValueError("it is empty")
        if ".jsonl" in path.suffixes or JSON_START.match("".join(head)):
            return JsonLines(path, wanted, encoding)
        return Separated(path, wanted, encoding, head)
