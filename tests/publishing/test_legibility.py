import matplotlib.pyplot as plt
import pytest
from IPython.core.pylabtools import print_figure
from matplotlib.backend_bases import FigureCanvasBase

from course_utils.figures import slider, use_style
from course_utils.publishing.legibility import watch_figures


@pytest.fixture
def complaints(monkeypatch, capsys):
    """What has been said on stderr, with figures watched as in the site's build."""
    monkeypatch.setattr(FigureCanvasBase, "print_figure", FigureCanvasBase.print_figure)
    watch_figures()
    with plt.rc_context():
        use_style()
        yield lambda: capsys.readouterr().err.splitlines()
    plt.close("all")


def labelled(inches, points):
    figure, axes = plt.subplots(figsize=(inches, 2))
    axes.plot([0, 1])
    axes.text(0.5, 0.5, "a label", fontsize=points)
    axes.set_axis_off()
    return figure


def test_the_style_itself_is_legible(complaints):
    figure, axes = plt.subplots()
    axes.plot([1, 5], [1, 1e7], label="a line")
    axes.set(title="A title", xlabel="x")
    axes.legend(title="A legend")
    print_figure(figure)
    assert not complaints()


@pytest.mark.parametrize(
    ("inches", "points", "is_legible"),
    [(5.6, 10, True), (5.6, 9, False), (11.2, 20, True), (11.2, 18, False), (2, 5, False)],
)
def test_text_must_grow_with_the_width(complaints, inches, points, is_legible):
    print_figure(labelled(inches, points))
    assert ["'a label' has" in line for line in complaints()] == ([] if is_legible else [True])


def test_what_sticks_out_of_the_figure_counts_as_width(complaints):
    figure = labelled(5.6, 10)
    figure.text(1, 0.5, "a long note to the right of the figure")
    print_figure(figure)
    assert len(complaints()) == 1


def test_a_slider_is_refused_once_for_any_of_its_frames(complaints):
    slider(lambda points: labelled(5.6, points), [10, 8, 8], label="Size", alt="A line.")
    (complaint,) = complaints()
    assert "needs 10 pt or more, but 'a label' has 8 pt" in complaint
