"""What can be told of an answer without calling it: is it the stub, and what does it use?"""

import dis
import inspect
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from course_utils.checking.records import Exercise

ALWAYS_OFF_LIMITS = ("course_utils.solutions", "course_utils.hidden")
# The toolkit is built on it, so it holds a piece of whatever part of the toolkit is banned.
TOOLKIT_CORE = "course_utils.core"


def is_stub(code: CodeType) -> bool:
    """Whether a function's body is no more than a docstring, `pass` and the stub's `raise`."""
    if set(code.co_names) - {"NotImplementedError"}:
        return False
    steps = list(dis.get_instructions(code))
    if any("FAST" in step.opname or "DEREF" in step.opname for step in steps):
        return False
    if code.co_names:
        return True
    return all(step.argval is None or step.opname == "RESUME" for step in steps)


def is_open(answer: Any) -> bool:
    """Whether `answer`, decorated or not, is still the stub."""
    function = inspect.unwrap(answer)
    return isinstance(function, FunctionType) and is_stub(function.__code__)


def banned_names(exercise: Exercise) -> list[str]:
    """All that an answer may not use: the exercise's `off_limits`, and what they imply."""
    banned = [*exercise.off_limits, *ALWAYS_OFF_LIMITS]
    if any(name.startswith("course_utils.") for name in exercise.off_limits):
        banned.append(TOOLKIT_CORE)
    return banned


def off_limits_used(exercise: Exercise, answer: Any) -> str | None:
    """The first of the exercise's ready-made versions that the answer or its helpers name."""
    home = getattr(inspect.unwrap(answer), "__module__", None) or ""
    # An exercise's name that is bound to a library's function has no code of the learner's.
    banned = banned_names(exercise)
    library = home.partition(".")[0] in {name.partition(".")[0] for name in banned}
    for path in _paths(answer, None if library else home, set()):
        for name in banned:
            if _matches(name, path):
                return name
    return None


def _matches(name: str, path: str) -> bool:
    if name.startswith("."):
        return path.endswith(name)
    # Libraries define in private modules: sklearn.decomposition.PCA is ...decomposition._pca.PCA.
    package, *parts = name.split(".")
    top, *rest = path.split(".")
    remaining = iter(rest)
    return package == top and all(part in remaining for part in parts)


def _path(value: Any) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    named = value if hasattr(value, "__qualname__") else type(value)
    return f"{getattr(named, '__module__', '')}.{named.__qualname__}"


def _paths(value: Any, home: str | None, seen: set[int]) -> Iterator[str]:
    """Dotted names of `value` and, if the module `home` defines it, of all that it uses."""
    if id(value) in seen:
        return
    seen.add(id(value))
    if not (path := _path(value)).startswith(f"{home}."):
        yield path
    if isinstance(value, ModuleType):
        return
    for wrapper in ("__wrapped__", "func"):
        if inner := inspect.getattr_static(value, wrapper, None) and getattr(value, wrapper):
            yield from _paths(inner, home, seen)
    if isinstance(value, FunctionType) and value.__module__ == home:
        scope = dict(value.__globals__)
        for name, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
            if cell != type(cell)():
                scope[name] = cell.cell_contents
        yield from _code_paths(value.__code__, scope, {}, home, seen)
    elif isinstance(value, type) and value.__module__ == home:
        for member in (*value.__bases__, *vars(value).values()):
            yield from _paths(member, home, seen)


def _code_paths(
    code: CodeType, scope: dict[str, Any], imported: dict[str, str], home: str, seen: set[int]
) -> Iterator[str]:
    path = module = ""
    for step in dis.get_instructions(code):
        # Python fuses two steps on local variables into one, with both names.
        names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
        if step.opname == "IMPORT_NAME":
            module, path = step.argval, step.argval.partition(".")[0]
        elif step.opname == "IMPORT_FROM":
            path = module if module.endswith(f".{step.argval}") else f"{module}.{step.argval}"
        elif step.opname.startswith("STORE_") and module and path:
            imported[names[0]], path = path, ""
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            path = f"{path}.{step.argval}"
            yield from _with_origin(path)
        elif "LOAD_" in step.opname and step.opname != "LOAD_CONST" and names[-1] in imported:
            path = imported[names[-1]]
            yield from _with_origin(path)
        elif _loads_outer_name(step, code) and step.argval in scope:
            path = _path(scope[step.argval])
            yield from _paths(scope[step.argval], home, seen)
        # `import a.b.c as d` swaps and pops on its way down to c.
        elif step.opname not in ("EXTENDED_ARG", "SWAP", "POP_TOP"):
            path, module = "", ""
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            local = {*code.co_varnames, *code.co_cellvars}
            outer = {name: value for name, value in scope.items() if name not in local}
            yield from _code_paths(constant, outer, imported, home, seen)


def _with_origin(path: str) -> Iterator[str]:
    """A dotted name and, as a module may only pass a function on, where that is defined."""
    yield path
    module, _, name = path.rpartition(".")
    if callable(member := getattr(sys.modules.get(module), "__dict__", {}).get(name)):
        yield _path(member)


def _loads_outer_name(step: dis.Instruction, code: CodeType) -> bool:
    is_free = step.opname == "LOAD_DEREF" and step.argval in code.co_freevars
    return is_free or step.opname in ("LOAD_GLOBAL", "LOAD_NAME")
