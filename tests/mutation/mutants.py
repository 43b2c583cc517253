"""A solution with one small change each, by Cosmic Ray's operators and in its calls."""

import ast
import itertools
import re

from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from course_utils.solutions._source import solution_source

# Nobody writes << for +. Such mutants die of a TypeError, and would flatter the count.
_UNLIKELY = re.compile(r"BinaryOperator_\w+_(Bit|[LR]Shift)|ComparisonOperator_\w+_Is|Exception")


_OPPOSITES = [
    ("min", "max"),
    ("argmin", "argmax"),
    ("minimum", "maximum"),
    ("any", "all"),
    ("mean", "sum"),
    ("zeros", "ones"),
    ("first", "last"),
    ("head", "tail"),
    ("nunique", "count"),
    ("log2", "log"),
]
_SWAPS = dict(_OPPOSITES) | {second: first for first, second in _OPPOSITES}


def mutants(exercise):
    """The solution's source; and each mutant's, under the line that differs."""
    original = _tidied(solution_source(exercise))
    found = {}
    for text in [*_by_cosmic_ray(original), *_in_calls(original)]:
        try:
            source = _tidied(text)
        except SyntaxError:
            continue
        pairs = zip(original.splitlines(), source.splitlines(), strict=False)
        if line := next((new.strip() for old, new in pairs if old != new), None):
            while found.get(line, source) != source:
                line += " (again)"
            found[line] = source
    return original, found


def _tidied(source):
    return ast.unparse(ast.parse(source)) + "\n"


def _by_cosmic_ray(source):
    for name in sorted(operator_names()):
        operator = get_operator(name)
        if not operator.arguments() and not _UNLIKELY.search(name):
            texts = (mutate_code(source, operator(), number) for number in itertools.count())
            yield from itertools.takewhile(bool, texts)


def _in_calls(source):
    """Array code has few operators. Its slips are a call left out, or one for its opposite."""
    lines = source.encode().splitlines(keepends=True)
    for node in ast.walk(ast.parse(source)):
        for new in _changes(node):
            row, before = node.lineno - 1, b"".join(lines[: node.lineno - 1])
            line = lines[row][: node.col_offset] + new.encode() + lines[row][node.end_col_offset :]
            yield b"".join([before, line, *lines[row + 1 :]]).decode()


def _changes(node):
    match node:
        case ast.Call(func=function, args=arguments, keywords=keywords):
            if isinstance(function, ast.Attribute) and not arguments:
                yield ast.unparse(function.value)
            if len(arguments) == 1:
                yield f"({ast.unparse(arguments[0])})"
            for keyword in keywords:
                others = [other for other in keywords if other is not keyword]
                yield ast.unparse(ast.Call(function, arguments, others))
        case ast.Attribute(value=owner, attr=name) if name in _SWAPS:
            yield ast.unparse(ast.Attribute(owner, _SWAPS[name]))
        case ast.Name(id=name) if name in _SWAPS:
            yield _SWAPS[name]
        case ast.Expr(ast.Call()) | ast.AugAssign():
            yield "pass"
