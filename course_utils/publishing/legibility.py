"""Refuses, while the site is built, a figure whose text a phone would shrink too far."""

import contextlib
import functools
import math
import sys
from collections.abc import Iterator
from typing import Any
from unittest import mock

from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.text import Text

#: A figure of this width needs text of this size, and a wider one needs more in proportion.
INCHES, POINTS = 5.6, 10
#: A phone's column. A figure that is narrower still is not enlarged to fill it.
_PHONE_INCHES = 3.7


def watch_figures() -> None:
    """Complain on stderr, which fails the build, of each illegible figure that is rendered.

    An exception would stop the page at its first such figure. This way one run names them all.
    """
    render = FigureCanvasBase.print_figure
    said: set[str] = set()  # A slider's frames would each say the same.

    @functools.wraps(render)
    def checked(canvas: FigureCanvasBase, *arguments: Any, **options: Any) -> Any:
        with _drawn_texts() as texts:
            result = render(canvas, *arguments, **options)
        inches = _width(canvas.figure, is_cropped=options.get("bbox_inches") == "tight")
        if (complaint := _complaint(texts, inches)) and complaint not in said:
            said.add(complaint)
            print(complaint, file=sys.stderr)
        return result

    FigureCanvasBase.print_figure = checked  # type: ignore[method-assign, assignment]


@contextlib.contextmanager
def _drawn_texts() -> Iterator[dict[str, float]]:
    """Each text's smallest size. A search of the figure would also find those of hidden axes."""
    texts: dict[str, float] = {}
    draw = Text.draw

    def noted(text: Text, renderer: Any) -> None:
        if text.get_visible() and (words := text.get_text().strip()):
            texts[words] = min(float(text.get_fontsize()), texts.get(words, math.inf))
        draw(text, renderer)

    with mock.patch.object(Text, "draw", noted):
        yield texts


def _width(figure: Figure, is_cropped: bool) -> float:
    """A cropped picture is as wide as what is drawn, which may reach beyond the figure."""
    return float(figure.get_tightbbox().width if is_cropped else figure.get_figwidth())


def _complaint(texts: dict[str, float], inches: float) -> str | None:
    # Rounded down to a half point, so that a label which just sticks out is no fault.
    needed = math.floor(2 * POINTS * max(inches, _PHONE_INCHES) / INCHES + 1e-6) / 2
    small = sorted((words for words in texts if texts[words] < needed), key=texts.__getitem__)
    if not small:
        return None
    return (
        f"A phone could not show this figure's text. The figure is {inches:.1f} inches wide, so it "
        f"needs {needed:g} pt or more, but {small[0]!r} has {texts[small[0]]:.3g} pt. Keep the "
        f"figure within {INCHES} inches, with any legend beside it, and use no font size under "
        f"{POINTS}. To make room, stack the panels or shorten the labels."
    )
