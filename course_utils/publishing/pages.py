"""Where the book's sources are, and how a chapter's page is read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from nbformat import NotebookNode

from course_utils.checking import Chapter, Exercise
from course_utils.exercises import get_chapter, get_exercise

PACKAGE = Path(__file__).parents[1]
_CHECKOUT = PACKAGE.parent
#: The folder with `_toc.yml`: the checkout, or the copy that a wheel installs beside the package.
ROOT = _CHECKOUT if (_CHECKOUT / "_toc.yml").exists() else _CHECKOUT / "course_utils_book"


@dataclass(frozen=True)
class Page:
    """One `NN_chapter[_more].py` of the book."""

    script: Path

    @property
    def name(self) -> str:
        return self.script.stem

    @property
    def chapter_name(self) -> str:
        return self.name.split("_")[1]

    @property
    def chapter(self) -> Chapter:
        return get_chapter(self.chapter_name)

    def read(self) -> NotebookNode:
        import jupytext  # Here, because Colab lacks it and `course precheck` lists the pages.

        return jupytext.read(self.script, fmt="py:percent")


def listed_files(root: Path = ROOT) -> list[str]:
    """Every page that `_toc.yml` lists, as it spells them."""
    toc = yaml.safe_load((root / "_toc.yml").read_text(encoding="utf-8"))
    return [toc["root"], *_files_under(toc)]


def _files_under(entry: dict[str, Any]) -> Iterator[str]:
    for child in (
        child for key in ("parts", "chapters", "sections") for child in entry.get(key, ())
    ):
        if "file" in child:
            yield child["file"]
        yield from _files_under(child)


def pages(root: Path = ROOT) -> list[Page]:
    """The chapters' pages that `_toc.yml` lists, in order."""
    names = (name for name in listed_files(root) if re.match(r"book/\d\d_", name))
    return [Page((root / name).with_suffix(".py")) for name in sorted(names)]


def get_page(name: str) -> Page:
    """The page whose file is `name`, with or without its folder and extension, listed or not."""
    script = ROOT / "book" / f"{Path(name).stem}.py"
    if not script.is_file():
        raise ValueError(f"There is no page {name!r} in {ROOT / 'book'}.")
    return Page(script)


def exercise_in(cell: NotebookNode) -> Exercise | None:
    """The exercise whose stub `cell` is, if it is one."""
    return get_exercise(cell.metadata["exercise"]) if "exercise" in cell.metadata else None


def is_claim(cell: NotebookNode) -> bool:
    """Whether a cell tests the prose. Jupytext makes it a raw cell, which no notebook runs."""
    return cell.metadata.get("active") == "py"


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())
