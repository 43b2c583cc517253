"""Nothing in the class edition holds a solution or a hidden check."""

import ast
import html
import json
import re
import subprocess
import sys
import zipfile

import pytest

from course_utils.exercises import all_exercises
from course_utils.publishing.addresses import KIT_FOLDER, WHEEL_NAME
from course_utils.publishing.pages import PACKAGE
from tests.end_to_end.links import dead_links

pytestmark = pytest.mark.end_to_end

TELLING_LENGTH = 100


def squeezed(text):
    return re.sub(r"\s+", "", text)


def contents(folder):
    """Every file's text as a reader would get it, the wheel's files included."""
    files = {str(path): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    with zipfile.ZipFile(folder / KIT_FOLDER / WHEEL_NAME) as wheel:
        files |= {f"wheel/{name}": wheel.read(name) for name in wheel.namelist()}
    texts = {name: data.decode(errors="ignore") for name, data in files.items()}
    for name, text in texts.items():
        if name.endswith(".html"):
            texts[name] = html.unescape(re.sub(r"</?(span|pre|div)\b[^>]*>", "", text))
        elif name.endswith(".ipynb"):
            texts[name] += "".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    return texts


def secrets(package):
    """For each function, stretches of its body too long to be anybody else's by chance."""
    for path in (PACKAGE / package).rglob("*.py"):
        if path.parent.name == package and path.name.startswith("_"):
            continue
        source = path.read_text("utf-8")
        for function in ast.parse(source).body:
            if isinstance(function, ast.FunctionDef):
                first = function.body[bool(ast.get_docstring(function))].lineno - 1
                body = squeezed("".join(source.splitlines()[first : function.end_lineno]))
                starts = range(0, max(1, len(body) - TELLING_LENGTH), 20)
                yield function.name, [body[start : start + TELLING_LENGTH] for start in starts]


def leaked(texts, package):
    everything = squeezed("".join(texts))
    return {name for name, parts in secrets(package) if any(p in everything for p in parts)}


def test_the_search_finds_every_solution_and_hidden_check_in_the_open_edition(site):
    texts = contents(site)
    pages = [text for name, text in texts.items() if name.endswith(".html")]
    assert leaked(pages, "solutions") >= set(all_exercises())
    hidden = {name for name, _ in secrets("hidden")}
    assert len(hidden) > 30 and leaked(texts.values(), "hidden") == hidden


def test_and_none_in_the_class_edition(class_edition):
    texts = contents(class_edition)
    assert not [name for name in texts if re.search(r"/(solutions|hidden|tests)/|\.pyc$", name)]
    assert not leaked(texts.values(), "solutions")
    assert not leaked(texts.values(), "hidden")


def test_an_instructor_chooses_chapters_and_an_address(site, tmp_path):
    options = ["--chapter", "ann", "--site-url", "https://example.org/c", "--repository", "a/b"]
    command = [sys.executable, "-m", "course_utils", "release", "--out", tmp_path, *options]
    subprocess.run(command, check=True)
    assert {path.stem for path in tmp_path.rglob("[0-9][0-9]_*")} == {"01_ann"}
    assert "github/a/b/blob/gh-pages" in (tmp_path / "book/01_ann.html").read_text("utf-8")
    assert "https://example.org/c/" in (tmp_path / KIT_FOLDER / "01_ann.ipynb").read_text("utf-8")
    assert not dead_links(tmp_path)
