"""A Sphinx extension: the search page, and the passages that it searches.

Sphinx's own search knows only which page has a word. The scripts in `book/_static/search` take its
place. They get the passages from a script, not by a request, so they work from a folder too.
"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from course_utils.publishing.passages import Topic, topics_of

PASSAGES_FILE = "search/passages.js"
# `language_data.js` is Sphinx's, and has the stemmer and the stop words.
_SEARCH_PAGE_SCRIPTS = (
    "language_data.js",
    PASSAGES_FILE,
    "search/minisearch.js",
    "search/terms.js",
    "search/engine.js",
    "search/results.js",
)
_SEARCH_PAGE = """\
<h1>Search</h1>
<noscript><p>Searching needs JavaScript.</p></noscript>
<form class="bd-search d-flex align-items-center" id="search-form" role="search">
  <i class="fa-solid fa-magnifying-glass"></i>
  <input type="search" class="form-control" name="q" aria-label="Search the course"
    placeholder="Search the course" autocomplete="off" autocapitalize="off" spellcheck="false">
</form>
<p id="search-status" role="status"></p>
<ol id="search-hits"></ol>
<button id="search-more" type="button" hidden>Show more</button>"""


def _topics(env: BuildEnvironment) -> dict[str, list[Topic]]:
    """By page. Sphinx saves its environment, so this also has the pages that it does not reread."""
    return vars(env).setdefault("course_topics", {})


def _collect(app: Sphinx, doctree: nodes.document) -> None:
    _topics(app.env)[app.env.docname] = topics_of(doctree)
    # The theme loads Sphinx's index with every page, so keep that nearly empty.
    app.env.metadata[app.env.docname]["nosearch"] = ""


def _forget(app: Sphinx, env: BuildEnvironment, docname: str) -> None:
    _topics(env).pop(docname, None)


def _replace_search_page(
    app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any
) -> str | None:
    if page != "search":
        return None
    # Written first, because a script's address ends in a checksum of the file.
    _write_passages(app)
    for script in _SEARCH_PAGE_SCRIPTS:
        app.add_js_file(script, loading_method="defer")
    context.update(title="Search", body=_SEARCH_PAGE)
    return "page.html"


def _write_passages(app: Sphinx) -> None:
    pages = [
        {
            "url": app.builder.get_target_uri(docname),
            "title": topics[0].heading,
            "weight": _weight(docname),
            "topics": [asdict(topic) for topic in topics],
        }
        for docname, topics in sorted(_topics(app.env).items())
        if topics
    ]
    path = Path(app.outdir, "_static", PASSAGES_FILE)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"const SEARCH_PAGES = {json.dumps(pages)};\n", encoding="utf-8")


def _weight(docname: str) -> float:
    """Most who search are learners: the lessons come before the manual, and the changelog last."""
    return {"book": 1.5, "docs": 1.0}.get(docname.split("/")[0], 0.5)


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_css_file("search/search.css")
    app.add_js_file("search/words.js", loading_method="defer")
    app.add_js_file("search/arrival.js", loading_method="defer")
    app.connect("env-purge-doc", _forget)
    app.connect("doctree-read", _collect, priority=900)
    app.connect("html-page-context", _replace_search_page, priority=100)
    return {"parallel_read_safe": False}
