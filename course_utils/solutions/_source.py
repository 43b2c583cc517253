"""A solution's text as a learner sees it: as a stub, or whole, and without type annotations."""

import ast
import copy
import inspect

from course_utils.checking import Exercise
from course_utils.exercises import all_exercises
from course_utils.solutions import reference

TODO = "    # TODO: replace the next line with your code.\n    raise NotImplementedError"


def stub_source(exercise: Exercise) -> str:
    """The signature, the docstring and a TODO."""
    text = _without_annotations(inspect.getsource(reference(exercise)))
    docstring = _docstring(ast.parse(text).body[0])
    return "\n".join([*text.splitlines()[: docstring.end_lineno], TODO])


def signature_source(exercise: Exercise) -> str:
    """The line that starts with `def`."""
    return stub_source(exercise).partition("\n")[0]


def solution_source(exercise: Exercise) -> str:
    """The function less its docstring, after the imports and helpers that it needs."""
    module = inspect.getmodule(reference(exercise))
    assert module is not None
    text = _without_annotations(inspect.getsource(module))
    lines, statements = text.splitlines(), ast.parse(text).body
    function = next(node for node in statements if _defined(node) == [exercise.name])
    docstring = _docstring(function)

    helpers = [node for node in statements if not set(_defined(node)) & set(all_exercises())]
    needed, names = [function], _names(function)
    while more := [n for n in helpers if n not in needed and set(_defined(n)) & names]:
        needed += more
        names = names.union(*map(_names, more))

    imports, blocks = [], []
    for node in sorted(needed[1:], key=lambda node: node.lineno):
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [alias for alias in node.names if _bound(alias) in names]
            imports.append(ast.unparse(node))
        else:
            start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            blocks.append("\n".join(lines[start - 1 : node.end_lineno]))
    body = "\n".join(lines[docstring.end_lineno : function.end_lineno]).lstrip("\n")
    blocks.append("\n".join([*lines[function.lineno - 1 : docstring.lineno - 1], body]))
    return "\n\n\n".join(filter(None, ["\n".join(imports), *blocks]))


def _docstring(function: ast.stmt) -> ast.stmt:
    if not isinstance(function, ast.FunctionDef) or not ast.get_docstring(function):
        raise ValueError("A solution is a function whose docstring specifies the exercise.")
    return function.body[0]


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _defined(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.Import() | ast.ImportFrom():
            return [_bound(alias) for alias in node.names]
        case ast.Assign():
            return [name for target in node.targets for name in _names(target)]
    return []


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _without_annotations(source: str) -> str:
    """Rewrite only the annotated lines, so that comments and layout stay."""
    lines = source.splitlines()
    nodes = [
        n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.FunctionDef | ast.AnnAssign)
    ]
    for node in sorted(nodes, key=lambda node: -node.lineno):
        first, indent = node.lineno - 1, " " * node.col_offset
        if isinstance(node, ast.FunctionDef):
            arguments = copy.deepcopy(node.args)
            for part in ast.walk(arguments):
                if isinstance(part, ast.arg):
                    part.annotation = None
            signature = ast.unparse(arguments).replace("'", '"')
            assert node.returns is not None
            lines[first : node.returns.end_lineno] = [f"{indent}def {node.name}({signature}):"]
        elif node.value is not None and node.annotation.end_lineno == node.lineno:
            rest = lines[first][node.annotation.end_col_offset :]
            lines[first] = f"{indent}{ast.unparse(node.target)}{rest}"
    return "\n".join(lines)
