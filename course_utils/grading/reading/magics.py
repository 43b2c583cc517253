"""IPython's own syntax, as the Python that it stands for.

IPython's transformer would renumber the lines, and hide a timed statement in a string.
"""

import ast
import re

from course_utils.grading.reading.names import NOT_PYTHON

#: Cell magics whose body is the learner's Python.
PYTHON_CELL = r"%%(?:time|timeit|capture|prun)\b"

_ASSIGNED = r"(?P<target>[\w, .\[\]'\"]+=\s*)?"
_MAGIC = re.compile(
    rf"""(?P<indent>\s*+)(?:
        {_ASSIGNED}(?P<command>(?:!(?!=)|%%?[a-zA-Z]).*)
        | \?{{1,2}}[\w.]+\s*$ | [\w.]+\?{{1,2}}\s*$
        | (?:pip|conda|cd|ls|cat|mkdir|rm|cp|mv)\s+[^\s=(]
    )""",
    re.VERBOSE,
)
_TIMED = re.compile(
    r"%(?P<magic>timeit|time|prun)\s+(?:-[a-zA-Z]+(?:(?<=[nrp])\s*\d+)?\s+)*(?P<code>.+)"
)
_PYLAB = (
    "import numpy, matplotlib, numpy as np, matplotlib.pyplot as plt; "
    "from matplotlib import mlab, pylab, pyplot; from pylab import *; from numpy import *"
)
#: These change what is shown or installed, and never what an answer computes.
_HARMLESS = re.compile(
    r"[!%](?:pip|conda|ls|pwd|course)\b|%(?:matplotlib|config|(?:re)?load_ext|autoreload|whos?)\b"
    rf"|%%(?:html|markdown|latex|svg|javascript|js)\b|{PYTHON_CELL}"
)
_EXPORTED = re.compile(r"get_ipython\(\)\.run_line_magic\(('\w+'), (['\"].*['\"])\)$")


def as_python(line: str) -> tuple[str, bool] | None:
    """A magic's line in Python, and whether some effect is lost. None if the line is no magic."""
    if not (magic := _MAGIC.match(line)):
        return None
    indent, target, command = magic["indent"], magic["target"] or "", magic["command"] or ""
    if timed := _TIMED.fullmatch(command):
        if timed["magic"] != "timeit":
            return f"{indent}{target}{timed['code']}", False
        if not target:
            return f"{indent}pass", False
        if _is_expression(timed["code"]):
            # `surroundings` supplies the name. Only a line's last part can be a comment.
            code = ast.unparse(ast.parse(timed["code"]))
            return f"{indent}{target}__timeit__(lambda: ({code}))", False
    if re.match(r"%pylab\b", command) and not indent:
        return _PYLAB, False
    return f"{indent}pass", bool(target) or matters(command)


def matters(command: str) -> bool:
    """Whether an answer might depend on this magic or shell command."""
    return bool(command) and not _HARMLESS.match(command)


def as_typed(line: str) -> str:
    """Undo what Jupyter's export to a script does to a line magic."""
    try:
        return _EXPORTED.sub(lambda m: "%{} {}".format(*map(ast.literal_eval, m.groups())), line)
    except NOT_PYTHON:
        return line


def _is_expression(code: str) -> bool:
    try:
        ast.parse(code, mode="eval")
    except NOT_PYTHON:
        return False
    return True
