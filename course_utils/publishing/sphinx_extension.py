"""The Sphinx extension that `_config.yml` loads: it swaps in the pages and adds the downloads."""

from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from course_utils.publishing.addresses import KIT_FOLDER, WHEEL_NAME, Addresses
from course_utils.publishing.contents import book_files
from course_utils.publishing.kit import write_kit
from course_utils.publishing.landing import chapter_table
from course_utils.publishing.pages import Page, pages
from course_utils.publishing.site_page import package_digest, site_notebook

logger = logging.getLogger(__name__)


def _page(app: Sphinx, docname: str) -> Page | None:
    return next((page for page in pages(Path(app.srcdir)) if docname == f"book/{page.name}"), None)


def _swap_in_page(app: Sphinx, docname: str, source: list[str]) -> None:
    root = Path(app.srcdir)
    if page := _page(app, docname):
        app.env.note_dependency(str(page.script))
        # The class edition is built from a copy of the sources that has no solutions.
        with_solutions = (root / "course_utils" / "solutions").exists()
        notebook = site_notebook(page, Addresses.from_environment(), with_solutions)
        source[0] = nbformat.writes(notebook)
    elif "<!-- chapters -->" in source[0]:
        source[0] = source[0].replace("<!-- chapters -->", chapter_table(pages(root)))
        for page in pages(root):
            app.env.note_dependency(str(page.script))
    else:
        link = f'<a href="../{KIT_FOLDER}/{WHEEL_NAME}" download>(download it)</a>'
        source[0] = source[0].replace("<!-- wheel -->", link)


def _require_alt_text(app: Sphinx, doctree: nodes.document) -> None:
    for image in doctree.findall(nodes.image):
        if not image.get("alt"):
            logger.warning('a figure has no alt text: add alt="..." to its cell', location=image)
        # With a fixed height, a figure would be squeezed on a narrow screen.
        image.attributes.pop("height", None)


def _refuse_stderr(app: Sphinx, doctree: nodes.document) -> None:
    for block in doctree.findall(nodes.literal_block):
        if "stderr" in block["classes"]:
            logger.warning(f"a cell wrote to stderr:\n{block.astext()}", location=block)


def _drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """No page starts a kernel, and Jupyter Book adds Thebe's script twice, which is an error."""
    context["script_files"] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes}"
    ]


def _add_downloads(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        write_kit(Path(app.srcdir), Path(app.outdir, KIT_FOLDER), Addresses.from_environment())
        # GitHub Pages would otherwise leave out the folders that start with an underscore.
        Path(app.outdir, ".nojekyll").touch()


def _drop_unlisted(app: Sphinx, error: Exception | None) -> None:
    """Sphinx copies all that lies in the folder of static files."""
    static = Path(app.srcdir, "book", "_static")
    for path in set(filter(Path.is_file, static.rglob("*"))) - set(book_files(Path(app.srcdir))):
        Path(app.outdir, "_static", path.relative_to(static)).unlink(missing_ok=True)


def setup(app: Sphinx) -> dict[str, Any]:
    # Sphinx reads every page again when this value changes.
    app.add_config_value(
        "course_inputs", f"{package_digest()} {Addresses.from_environment()}", "env"
    )
    app.setup_extension("course_utils.publishing.glossary_links")
    app.setup_extension("course_utils.publishing.search")
    app.connect("source-read", _swap_in_page)
    app.connect("doctree-read", _require_alt_text, priority=100)
    app.connect("doctree-read", _refuse_stderr)
    app.connect("html-page-context", _drop_thebe)
    app.connect("build-finished", _add_downloads)
    app.connect("build-finished", _drop_unlisted)
    return {"parallel_read_safe": False}
