"""The files that the course is made of. Nothing else in a checkout reaches an edition.

`_toc.yml` lists the pages. The pages and `_config.yml` name images and modules, and those modules
import others. So a backup, a solved notebook or a page of notes is left out, wherever it lies.
"""

import ast
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from course_utils.publishing.pages import PACKAGE, ROOT, listed_files, pages

WITHHELD = ("solutions", "hidden")
_PROJECT_FILES = (
    "_config.yml",
    "_toc.yml",
    "pyproject.toml",
    "README.md",
    "CHANGELOG.md",
    "LICENSE",
)
# What `_config.yml` does not name: licences, and the files that the extensions add to pages.
_STATIC_FILES = (
    "glossary.css",
    "mathjax/LICENSE",
    "search/arrival.js",
    "search/engine.js",
    "search/minisearch.js",
    "search/minisearch-LICENSE",
    "search/results.js",
    "search/search.css",
    "search/terms.js",
    "search/words.js",
)
_TEMPLATES = ("feedback.html", "feedback.txt", "page.html", "recommend.html", "report.html")
_PACKAGE_DATA = (
    "py.typed",
    "colab-versions.txt",
    *(f"templates/{name}" for name in _TEMPLATES),
)
_MODULE = re.compile(rf"\b{PACKAGE.name}(?:\.\w+)*")
_IMAGE = re.compile(
    r"""(?:\]\(|src=["']|\{(?:image|figure)\} )([^\s)"']+\.(?:svg|png|jpe?g|gif))"""
)


def copy_course(target: Path, root: Path = ROOT) -> None:
    """Lay out the course as a checkout in `target`. `root` may be such a copy, less some files."""
    package = root / PACKAGE.name if (root / PACKAGE.name).is_dir() else PACKAGE
    copies = {path: target / path.relative_to(root) for path in book_files(root)}
    for name in package_files():
        if (package / name).exists():
            copies[package / name] = target / PACKAGE.name / name
    for source, copy in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, copy)


def book_files(root: Path = ROOT) -> list[Path]:
    """The project's own files, the pages' sources, and the images and scripts that they use."""
    texts = [root / name for name in _PROJECT_FILES] + _page_sources(root)
    config = (root / "_config.yml").read_text(encoding="utf-8")
    used = [root / "book" / "_static" / name for name in _STATIC_FILES]
    for name in re.findall(r"[\w/-]+\.(?:css|js|svg|png|ico)\b", config):
        used += [root / name, root / "book" / "_static" / name]
    for path in texts:
        used += [path.parent / name for name in _IMAGE.findall(path.read_text(encoding="utf-8"))]
    inside = (path.resolve() for path in used if path.resolve().is_relative_to(root.resolve()))
    found = {root / path.relative_to(root.resolve()) for path in inside if path.is_file()}
    return sorted({*texts, *found})


def package_files() -> list[Path]:
    """Within the package: the modules that the command and the pages reach, and its data."""
    wanted = [PACKAGE.name]
    for page in pages():
        parts = ("exercises", *WITHHELD)
        wanted += [f"{PACKAGE.name}.{part}.{page.chapter_name}" for part in parts]
        wanted += _modules_in(page.script)
    for path in [ROOT / "_config.yml", *_page_sources(ROOT)]:
        wanted += _MODULE.findall(path.read_text(encoding="utf-8"))
    found: set[Path] = set()
    while wanted:
        for path in set(_files_of(wanted.pop())) - found:
            found.add(path)
            wanted += _modules_in(path)
    return sorted([*(path.relative_to(PACKAGE) for path in found), *map(Path, _PACKAGE_DATA)])


def _page_sources(root: Path) -> list[Path]:
    scripts = {page.script.with_suffix(".ipynb"): page.script for page in pages(root)}
    listed = (root / name for name in listed_files(root))
    return [scripts.get(path, path if path.suffix else path.with_suffix(".md")) for path in listed]


def _files_of(module: str) -> Iterator[Path]:
    """What Python reads to import a dotted name, whose last parts may be attributes."""
    path = PACKAGE.parent
    for part in module.split("."):
        path /= part
        if not (path / "__init__.py").is_file():
            yield from filter(Path.is_file, [path.with_suffix(".py")])
            return
        yield from filter(Path.is_file, [path / "__init__.py", path / "__main__.py"])


def _modules_in(path: Path) -> Iterable[str]:
    """The course's modules that a file imports, or names in a string to import them later."""
    text = path.read_text(encoding="utf-8")
    names = _MODULE.findall(text)
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom):
            above = path.relative_to(PACKAGE.parent).parts[: -node.level]
            module = ".".join(filter(None, [*above, node.module]))
            names += [f"{module}.{alias.name}" for alias in node.names]
    return filter(_MODULE.fullmatch, names)
