"""A Sphinx extension that marks each line of code or output, so that it can wrap legibly.

CSS cannot see how far a line is indented. Told that, `fit.css` hangs the rest of a wrapped line
under the line's own indentation, where it would otherwise start at column 0.
"""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any

from pygments.formatters import HtmlFormatter
from sphinx.application import Sphinx

_TAG = re.compile(r"<[^>]*>")
_GAP = re.compile(r"\S {2,}\S")


class LineFormatter(HtmlFormatter):
    def wrap(self, source: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """Pygments gives each line as a 1 and its markup. A 0 marks what is not a line."""
        lines = [line.replace("\n", "") for _, line in source]
        texts = [html.unescape(_TAG.sub("", line)) for line in lines]
        if sum(bool(_GAP.search(text)) for text in texts) > 1:
            # Columns that are aligned by spaces are better shrunk a little than wrapped.
            yield 0, f'<pre class="aligned" style="--columns:{max(map(len, texts))}">'
        else:
            yield 0, "<pre>"
        for line, text in zip(lines, texts, strict=True):
            indent = len(text) - len(text.lstrip(" "))
            yield 1, f'<span class="code-line" style="--indent:{indent}">{line}</span>\n'
        yield 0, "</pre>"


def _use_formatter(app: Sphinx) -> None:
    if highlighter := getattr(app.builder, "highlighter", None):
        highlighter.formatter = LineFormatter


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("builder-inited", _use_formatter)
    return {"parallel_read_safe": True}
