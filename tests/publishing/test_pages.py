"""What every page of the book keeps to."""

import re

import pytest

from course_utils.exercises import chapters
from course_utils.publishing.pages import exercise_in, has_tag, pages
from course_utils.publishing.sync import synced_files

every_page = pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)


@every_page
def test_the_stubs_and_the_paired_notebook_are_fresh(page):
    for path, text in synced_files(page).items():
        assert path.read_text(encoding="utf-8") == text, "run `make sync`"


@every_page
def test_a_page_reads_in_colab_and_ends_with_progress(page):
    cells = page.read().cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert not re.search(r"```\{|:::|\{\w+\}`|\]\((?!https?://|#)", prose), "MyST or a local link"
    assert all(f"**{label}:**" in prose for label in ("Time", "Prerequisites"))
    assert any(f'progress("{page.chapter_name}")' == cell.source for cell in cells)


@pytest.mark.parametrize("chapter", chapters(), ids=lambda chapter: chapter.name)
def test_a_chapter_has_its_exercises_a_quiz_and_a_slider(chapter):
    cells = [cell for page in pages() if page.chapter is chapter for cell in page.read().cells]
    assert [exercise_in(cell) for cell in cells if exercise_in(cell)] == list(chapter.exercises)
    assert sum(has_tag(cell, "quiz") for cell in cells) >= 5
    assert any("slider(" in cell.source for cell in cells)
