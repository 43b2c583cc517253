"""Run benchmarks, and rewrite their sections of docs/benchmarks.md.

A `bench_NAME.py` yields rows from `run()`. Its docstring is the section's title and method.
"""

import argparse
import importlib
import inspect
import re
from pathlib import Path

from benchmarks.harness import Row

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "benchmarks.md"
HEADER = "| task | ours | peer | ratio | target |\n|---|---|---|---|---|"


def table_line(row: Row) -> str:
    target = row.target + {True: ", met", False: ", **missed**", None: ""}[row.met]
    return f"| {row.task} | {row.ours} | {row.peer} | {row.ratio} | {target} |"


def measure(name: str) -> str | None:
    """The section for the page, or None if the benchmark lacks its data."""
    module = importlib.import_module(f"benchmarks.bench_{name}")
    title, _, method = (inspect.getdoc(module) or name).partition("\n\n")
    lines = []
    for row in module.run():
        lines.append(table_line(row))
        print(lines[-1], flush=True)
    if not lines:
        return None
    return "\n".join([f"## {title.rstrip('.')}\n", method, "", HEADER, *lines])


def record(name: str, section: str) -> None:
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    block = f"{start}\n\n{section}\n\n{end}"
    page = PAGE.read_text(encoding="utf-8")
    page, replaced = re.subn(f"{start}.*{end}", lambda _: block, page, flags=re.DOTALL)
    PAGE.write_text(page if replaced else f"{page}\n{block}\n", encoding="utf-8")


def main() -> None:
    known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(known)}; all by default")
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    for name in names:
        if section := measure(name):
            record(name, section)


if __name__ == "__main__":
    main()
