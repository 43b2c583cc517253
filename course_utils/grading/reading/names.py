"""Which global names a top-level statement binds, changes and uses."""

import ast
import dis
import functools
import hashlib
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import Literal, NamedTuple

from course_utils.checking.inspecting import is_stub

NOT_PYTHON = (SyntaxError, ValueError, RecursionError, MemoryError)
#: Calls that change how a library behaves for everybody, whatever names an answer uses.
SETTINGS = {"setrecursionlimit", "set_default_dtype", "set_option", "seterr"}
_ONLY_LOOK = {"print", "display", "check", "hint", "solution", "ready", "progress", "help", "exit"}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

Kind = Literal["import", "function", "stub", "setting", "other"]


class Names(NamedTuple):
    """What can be told of a statement without running it."""

    #: The same for statements that differ only in layout and comments.
    fingerprint: bytes
    kind: Kind
    binds: frozenset[str]
    #: Names whose item or attribute it assigns.
    stores_into: frozenset[str]
    #: Names that it may change by a call made only for its effect, as in `table.update(more)`.
    touches: frozenset[str]
    calls: frozenset[str]
    #: What it needs in order to run, and what the functions in it need once they are called.
    uses_now: frozenset[str]
    uses_later: frozenset[str]
    #: The globals that the functions in it change once they are called.
    changes_later: frozenset[str]
    #: The top-level packages that it imports, at any depth.
    packages: frozenset[str]


@functools.lru_cache(maxsize=1024)
def names_in(text: str) -> Names:
    """Analyse one statement. Raises `SyntaxError` for what parses but does not compile."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
        code = compile(tree, "", "exec")
    node = tree.body[0]
    outer = list(dis.get_instructions(code))
    inner = [step for nested in _nested(code) for step in dis.get_instructions(nested)]
    now, later = (
        _named(outer, "LOAD_NAME", "LOAD_GLOBAL"),
        _named(inner, "LOAD_NAME", "LOAD_GLOBAL"),
    )
    binds = _named(outer, "STORE_NAME", "STORE_GLOBAL")
    run_now, everything = list(_run_now(node)), list(ast.walk(node))
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        binds = frozenset("*")
    changes_later = (_stored_into(everything) | _touched(everything)) & later
    return Names(
        fingerprint=hashlib.sha256(ast.dump(node).encode()).digest(),
        kind=_kind(node, code),
        binds=binds,
        stores_into=_stored_into(run_now),
        touches=_touched(run_now),
        calls=_called(run_now),
        uses_now=now if isinstance(node, ast.FunctionDef) else now | later,
        uses_later=later,
        changes_later=changes_later | _named(inner, "STORE_GLOBAL"),
        packages=frozenset(n.partition(".")[0] for n in _named(outer + inner, "IMPORT_NAME")),
    )


def _kind(node: ast.stmt, code: CodeType) -> Kind:
    match node:
        case ast.Import() | ast.ImportFrom():
            return "import"
        case ast.FunctionDef(name):
            body = next(nested for nested in _nested(code) if nested.co_name == name)
            return "stub" if is_stub(body) else "function"
        case ast.Expr(ast.Call(ast.Attribute(attr=name) | ast.Name(name))) if name in SETTINGS:
            return "setting"
    return "other"


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def _named(steps: list[dis.Instruction], *operations: str) -> frozenset[str]:
    return frozenset(step.argval for step in steps if step.opname in operations)


def _run_now(node: ast.AST) -> Iterator[ast.AST]:
    """The parts of a statement, less the bodies of its functions and classes."""
    yield node
    is_definition = isinstance(node, _DEFINITIONS)
    for child in node.decorator_list if is_definition else ast.iter_child_nodes(node):  # type: ignore[attr-defined]
        yield from _run_now(child)


def _roots(nodes: list[ast.expr]) -> frozenset[str]:
    """`table` for each of `table`, `table[key].append` and `table.get(key).items`."""
    roots = set()
    for node in nodes:
        while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
            node = node.func if isinstance(node, ast.Call) else node.value
        if isinstance(node, ast.Name):
            roots.add(node.id)
    return frozenset(roots)


def _stored_into(nodes: list[ast.AST]) -> frozenset[str]:
    parts = [node for node in nodes if isinstance(node, ast.Attribute | ast.Subscript)]
    return _roots([part for part in parts if not isinstance(part.ctx, ast.Load)])


def _touched(nodes: list[ast.AST]) -> frozenset[str]:
    touched: list[ast.expr] = []
    for node in nodes:
        match node:
            case ast.Expr(ast.Call(ast.Name(name))) if name in _ONLY_LOOK:
                pass
            case ast.Expr(ast.Call() as call) | ast.Expr(ast.ListComp(ast.Call() as call)):
                passed = [*call.args, *(keyword.value for keyword in call.keywords)]
                touched += [value for value in passed if not isinstance(value, ast.Call)]
                touched += [call.func] if isinstance(call.func, ast.Attribute) else []
    return _roots(touched)


def _called(nodes: list[ast.AST]) -> frozenset[str]:
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    return _roots(called + [d for node in nodes for d in getattr(node, "decorator_list", [])])
