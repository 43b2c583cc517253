"""The code in a notebook or a script, or the reason why a file has none."""

import json
import re
from pathlib import PurePath
from typing import Any, NamedTuple

from course_utils.grading.reading.magics import PYTHON_CELL, as_typed

MAX_CODE_CHARACTERS = 2_000_000
SCRIPT = "the script"
_COLAB_NOTICE = "# Commented out IPython magic"
_PASSED = re.compile(r"✓ (\w+): right")


class Unreadable(ValueError):
    """A file that cannot be graded. The message completes a sentence that starts with its name."""


class Cell(NamedTuple):
    """Code or text, and what messages call it: "cell 7" counts text cells too."""

    label: str
    source: str
    is_code: bool = True
    #: The exercises that the cell's saved output calls right.
    passed: frozenset[str] = frozenset()


def read_cells(name: str, content: bytes) -> list[Cell]:
    """The cells of a notebook, or a script as a single cell."""
    text = content.decode("utf-8-sig", errors="replace")
    start, suffix = text[:1000].lstrip(), PurePath(name).suffix.lower()
    if not text.strip():
        raise Unreadable("is empty")
    if start.startswith("%PDF"):
        raise Unreadable("is a PDF, not a notebook")
    if start.startswith("<"):
        raise Unreadable("is a web page (HTML), not a notebook")
    if "\0" in start:
        raise Unreadable("is not a notebook or a Python script in UTF-8")
    if start.startswith("{"):
        cells = _notebook_cells(text)
    elif suffix in (".py", ".txt", ".ipynb"):
        cells = [Cell(SCRIPT, _as_typed(_plain_lines(text)))]
    else:
        raise Unreadable("is not a notebook or a Python script")
    if sum(len(cell.source) for cell in cells if cell.is_code) > MAX_CODE_CHARACTERS:
        raise Unreadable(f"holds more than {MAX_CODE_CHARACTERS:,} characters of code")
    return cells


def _plain_lines(text: str) -> str:
    """Line ends as Python counts them, and nothing that it cannot compile or write."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", re.sub(r"\r\n?", "\n", text))


def _notebook_cells(text: str) -> list[Cell]:
    # nbformat would reject or warn of much that does not matter here, such as missing metadata.
    try:
        cells = json.loads(text, strict=False)["cells"]
        return [
            Cell(
                f"cell {number}",
                _plain_lines("".join(cell.get("source") or "")),
                cell.get("cell_type", "code") == "code",
                _passed(cell.get("outputs")),
            )
            for number, cell in enumerate(cells, 1)
        ]
    except (ValueError, RecursionError):
        raise Unreadable("is cut off or damaged: it is not complete JSON") from None
    except (KeyError, TypeError, AttributeError):
        raise Unreadable("is JSON, but not a notebook of format 4") from None


def _passed(outputs: Any) -> frozenset[str]:
    try:
        texts = ["".join(output.get("text", "")) for output in outputs or ()]
    except (TypeError, AttributeError):
        return frozenset()  # Damaged outputs cost no answer.
    return frozenset(name for text in texts for name in _PASSED.findall(text))


def _as_typed(script: str) -> str:
    """Undo what saving a notebook as a script does to it, keeping the line numbers."""
    script = re.sub(r"(?m)^.*run_line_magic.*$", lambda line: as_typed(line[0]), script)
    # Text cells become plain strings, in which LaTeX such as \underbrace is a syntax error.
    script = re.sub(r'(?<=\n\n)"""(?=[^\s.,)])', 'r"""', script)
    if _COLAB_NOTICE not in script:
        return script
    # A cell with a cell magic is commented out whole; elsewhere, each line that starts with %.
    script = re.sub(
        rf"(?m)^# {PYTHON_CELL}.*(?:\n#.*)*",
        lambda cell: re.sub("(?m)^# ?", "", cell[0]),
        script,
    )
    return re.sub(r"(?m)^# (?= +%|%[a-zA-Z])", "", script)
