"""The landing page's starting point and table of chapters, from the pages that an edition has."""

import re

from course_utils.publishing.pages import Page, exercise_in


def chapter_table(pages: list[Page]) -> str:
    """Markdown: a link to the first page, then each page with its exercises and its stated time."""
    start = f'<a class="launch-button" href="{pages[0].name}.html">'
    rows = [
        f"<div>{start}Start with chapter {pages[0].chapter.number} →</a></div>",
        "",
        "| chapter | work |",
        "|---|---|",
    ]
    for page in pages:
        cells = page.read().cells
        # The time alone, without any remark that follows it.
        stated = re.search(r"\*\*Time:\*\* ([^.,;\n]+)", "\n".join(cell.source for cell in cells))
        if stated is None:
            raise ValueError(f"{page.name} does not state its **Time:**")
        exercises = sum(exercise_in(cell) is not None for cell in cells)
        work = f"{exercises} {'exercise' if exercises == 1 else 'exercises'}, {stated[1]}"
        rows.append(f"| [](./{page.name}.ipynb) | {work} |")
    return "\n".join(rows)
