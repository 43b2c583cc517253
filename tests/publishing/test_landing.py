"""The landing page starts at, and lists, what an edition has."""

from course_utils.publishing.landing import chapter_table
from course_utils.publishing.pages import get_page, pages


def test_the_whole_course_starts_at_chapter_0():
    text = chapter_table(pages())
    assert 'href="00_basics.html">Start with chapter 0' in text
    assert "| [](./00_basics.ipynb) | 6 exercises, just under an hour |" in text
    assert text.count(".ipynb") == len(pages())


def test_an_edition_without_it_links_only_to_its_own_pages():
    text = chapter_table([get_page("01_ann")])
    assert 'href="01_ann.html">Start with chapter 1' in text and "basics" not in text
