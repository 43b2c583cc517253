"""A reader can count, in chapter 1's diagrams, what their titles say."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from course_utils.figures import ann as diagrams
from course_utils.figures import use_style


@pytest.fixture(autouse=True)
def _as_on_the_page():
    with plt.rc_context():
        use_style()
        yield
    plt.close("all")


def markers(ax, *labels):
    drawn = [each.get_offsets() for each in ax.collections if each.get_label() in labels]
    return np.vstack([np.asarray(each) for each in drawn])


def closest_in_points(ax, positions):
    ax.figure.draw_without_rendering()
    return pdist(ax.transData.transform(positions)).min() * 72 / ax.figure.dpi


def test_the_inverted_file_shows_each_found_and_missed_neighbour_apart():
    diagrams.draw_inverted_files()
    for ax, n_found in zip(plt.gcf().axes, (3, 5), strict=True):
        assert f"{n_found} of 5 found" in ax.get_title("left")
        assert (len(markers(ax, "found")), len(markers(ax, "missed"))) == (n_found, 5 - n_found)
        assert closest_in_points(ax, markers(ax, "found", "missed", "query")) > 9


def test_reranking_shows_as_many_returned_points_in_the_circle_as_it_counts():
    diagrams.draw_reranking()
    for ax, n_found in zip(plt.gcf().axes, (2, 5), strict=True):
        (circle,), returned = ax.patches, markers(ax, "returned")
        assert f"{n_found} of 5 found" in ax.get_title("left")
        assert (np.linalg.norm(returned - circle.center, axis=1) < circle.radius).sum() == n_found
        assert closest_in_points(ax, returned) > 9
