"""Split a cell into top-level statements, so that a magic or a syntax error spoils no other."""

import ast
import functools
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from course_utils.grading.reading import magics
from course_utils.grading.reading.names import NOT_PYTHON

#: Parsing starts again after each fault; past this many characters in all, the rest is given up.
MAX_REPARSED = 30_000_000
_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")


class Piece(NamedTuple):
    """A top-level statement from `line` on, or text that is none, with its syntax error."""

    line: int
    text: str
    error: str = ""
    error_line: int = 0
    #: The text is a magic or a shell command whose effect is lost.
    is_dropped: bool = False


@functools.lru_cache(maxsize=256)  # A class hands in the same lecture cells again and again.
def pieces(source: str) -> tuple[Piece, ...]:
    """The statements of a cell, in order. Imports of several names come one name at a time."""
    first = source.lstrip()
    if first.startswith("%%") and not re.match(magics.PYTHON_CELL, first):
        return (Piece(1, first, is_dropped=True),) if magics.matters(first) else ()
    # IPython takes the first line's indentation off a whole cell.
    indent = re.findall(r"^(?:[ \t]*\n)*([ \t]*)", source)[0]
    lines = [line.removeprefix(indent) for line in source.split("\n")]
    with warnings.catch_warnings(action="ignore"):
        return tuple(_split(lines))


def _split(lines: list[str]) -> Iterator[Piece]:
    start, stop, budget = 0, len(lines), MAX_REPARSED
    fault = (0, "")
    while start < len(lines):
        text = "\n".join(lines[start:stop])
        budget -= len(text) + 1000
        if budget < 0:
            yield Piece(start + 1, text, "too many errors to read on", start + 1)
            return
        try:
            tree = ast.parse(text)
        except NOT_PYTHON as error:
            row = min(start + (getattr(error, "lineno", None) or 1), stop) - 1
            if rewritten := magics.as_python(lines[row]):
                python, is_dropped = rewritten
                if is_dropped:
                    yield Piece(row + 1, lines[row].strip(), is_dropped=True)
                _rewrite(lines, row, python)
            else:
                fault = (row + 1, _renumbered(reason(error), start))
                stop = next((r for r in range(row, start, -1) if _starts(lines, r)), start)
            continue
        for node in tree.body:
            yield from _pieces_of(node, lines, start)
        start = next((r for r in range(stop + 1, len(lines)) if _starts(lines, r)), len(lines))
        if stop < len(lines):
            yield Piece(stop + 1, "\n".join(lines[stop:start]), fault[1], fault[0])
        stop = len(lines)


def reason(error: Exception) -> str:
    return getattr(error, "msg", "it is too long or too deeply nested to read")


def _renumbered(message: str, offset: int) -> str:
    return re.sub(r"(?<=line )\d+", lambda number: str(int(number[0]) + offset), message)


def _starts(lines: list[str], row: int) -> bool:
    return bool(_STARTS_STATEMENT.match(lines[row])) and not lines[row - 1].startswith("@")


def _rewrite(lines: list[str], row: int, python: str) -> None:
    """Put Python in a magic's place. Where nothing is left of it, its next lines go too."""
    continued, lines[row] = lines[row].endswith("\\") and not python.endswith("\\"), python
    while continued and (row := row + 1) < len(lines):
        continued, lines[row] = lines[row].endswith("\\"), ""


def _pieces_of(node: ast.stmt, lines: list[str], offset: int) -> Iterator[Piece]:
    line = offset + min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    match node:
        case ast.Expr(ast.Constant()) | ast.Pass():
            return
        case ast.Import(names):
            yield from (Piece(line, ast.unparse(ast.Import([name]))) for name in names)
        case ast.ImportFrom(module, names, level):
            for name in names:
                yield Piece(line, ast.unparse(ast.ImportFrom(module, [name], level)))
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_cell_magic"),
                [ast.Constant(str(magic)), _, ast.Constant(str(body))],
            )
        ):
            # This is how Jupyter exports a cell magic to a script.
            yield from (piece._replace(line=line) for piece in pieces(f"%%{magic}\n{body}"))
        case _:
            own = [row.encode() for row in lines[line - 1 : offset + (node.end_lineno or 0)]]
            own[-1] = own[-1][: node.end_col_offset]
            own[0] = own[0][node.col_offset :]
            yield Piece(line, b"\n".join(own).decode())
