"""The built site in headless Chromium, on a laptop and on a phone."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright
from pygments import highlight
from pygments.lexers import PythonLexer

from course_utils.exercises import chapters
from course_utils.publishing.code_lines import LineFormatter
from course_utils.publishing.pages import pages
from tests.end_to_end.links import dead_links, site_pages
from tests.end_to_end.outside import served

pytestmark = pytest.mark.end_to_end

PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)
FIRST_PAGES = [next(p.name for p in pages() if p.chapter is chapter) for chapter in chapters()]
MISFITS = Path(__file__).with_name("misfits.js").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def url(site):
    with served(site) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    found = os.environ.get("CHROMIUM") or shutil.which("google-chrome") or shutil.which("chromium")
    assert found, "install Chromium, or set CHROMIUM to its path"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=["--disable-gpu"])


@pytest.fixture(params=[1280, 390], ids=["laptop", "phone"])
def tab(request, browser, url):
    """A tab whose test fails on any console error, failed request or outside request."""
    tab = browser.new_page(viewport={"width": request.param, "height": 800})
    tab.set_default_timeout(PATIENCE_MS)
    faults = []

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    tab.route(lambda address: not address.startswith(url), refuse)
    tab.on("pageerror", lambda error: faults.append(f"{tab.url}: {error}"))
    tab.on("console", lambda m: m.type == "error" and faults.append(f"{tab.url}: {m.text}"))
    yield tab
    tab.close()
    assert not faults


def visit(tab, address):
    tab.goto(address)
    tab.evaluate("() => window.MathJax?.startup?.promise.then(() => null)")


def settle(tab):
    """Wait for what the page does on the next frames, such as fitting its tables."""
    tab.evaluate(
        "async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame) }"
    )


def misfits(tab):
    """What a reader could not see whole, with every fold open and every quiz answered."""
    tab.eval_on_selector_all(".quiz button", "options => options.forEach(one => one.click())")
    tab.eval_on_selector_all("article details", "folds => folds.forEach(fold => fold.open = true)")
    settle(tab)
    return tab.evaluate(MISFITS)


def visit_with(tab, site, url, content):
    """Show a page of the site, one that loads MathJax, with `content` as its whole article."""
    page = BeautifulSoup((site / "docs" / "notation.html").read_bytes(), "html.parser")
    article = page.select_one("article.bd-article")
    article.clear()
    page.select_one("#pst-page-toc-nav").decompose()
    article.append(BeautifulSoup(content, "html.parser"))
    address = f"{url}/docs/planted.html"
    tab.route(address, lambda route: route.fulfill(body=str(page), content_type="text/html"))
    visit(tab, address)


def formula(terms):
    return f'<div class="math">\\[{" + ".join(["x^2"] * terms)}\\]</div>'


def marked(code):
    return highlight(code, PythonLexer(), LineFormatter())


def output(frame):
    return f'<div class="cell_output"><div class="output text_html">{frame.to_html()}</div></div>'


def test_no_link_is_dead(site):
    assert not dead_links(site)


def test_every_page_fits_and_shows_its_maths_and_pictures(tab, site, url):
    faults = []
    for path in site_pages(site):
        if path == site / "index.html":
            continue
        visit(tab, f"{url}/{path.relative_to(site)}")
        faults += [f"{path.relative_to(site)} {fault}" for fault in misfits(tab)]
        assert tab.locator(".math:not(:has(svg)), [data-mjx-error]").count() == 0, path.name
        broken = "images => images.filter(i => !i.naturalWidth || !i.alt).length"
        assert tab.eval_on_selector_all("article img", broken) == 0, path.name
        prose = "".join(tab.locator("article p").all_inner_texts())
        assert "\\frac" not in prose and "$$" not in prose and ":::" not in prose, path.name
    assert not faults, "\n".join(faults)


def test_each_kind_of_misfit_is_noticed(tab, site, url):
    words = "many words " * 30
    planted = {
        "px of content in a div": f'<div style="overflow:hidden;white-space:nowrap">{words}</div>',
        "px of content in a pre": f"<details><summary>Fold</summary><pre>{words}</pre></details>",
        "left of its indentation": f'<pre style="white-space:pre-wrap">    {words}</pre>',
        "formula shrunk": formula(40),
        "breaks in a table": '<table style="width:3em"><tr><td>'
        '<code style="overflow-wrap:anywhere">min_items</code></td></tr></table>',
        "labels of": '<img src="../_images/course-map.svg" width="150">',
        "columns wrap": f'<div class="cell_output">{marked(f"a  b  {words}\n" * 2)}</div>',
        "left out columns": output(pd.DataFrame({"a": [1], "...": ["..."]})),
    }
    visit_with(tab, site, url, "".join(planted.values()))
    faults = misfits(tab)
    assert [kind for kind in planted if not any(kind in fault for fault in faults)] == []


def test_what_is_too_wide_is_made_to_fit(tab, site, url):
    code = f"if a:\n\n    b = {'c + ' * 60}d"
    table = pd.DataFrame({f"column_number_{n}": [0.123456] for n in range(9)})
    fold = f"<details><summary>Fold</summary>{output(table)}</details>"
    terms = 11 if tab.viewport_size["width"] < 800 else 20
    visit_with(tab, site, url, formula(terms) + marked(code) + fold)
    assert misfits(tab) == []
    drawn, column = (tab.locator(part).first.bounding_box() for part in (".math svg", ".math"))
    assert drawn["width"] == pytest.approx(column["width"], abs=1)
    tab.locator("article pre").select_text()
    assert tab.evaluate("getSelection().toString()").rstrip("\n") == code


def test_a_card_labels_each_value_and_the_table_returns_when_there_is_room(tab, site, url):
    rows = pd.MultiIndex.from_product([["EASE"], [1, 2]], names=["model", "seed"])
    columns = pd.MultiIndex.from_product([["validation", "test"], ["precision", "coverage"]])
    tab.set_viewport_size({"width": 320, "height": 800})
    visit_with(tab, site, url, output(pd.DataFrame([[1, 2, 3, 4], [5, 6, 7, 8]], rows, columns)))
    card = tab.locator("table.cards tbody tr").last.locator("th:visible, td:visible").all()
    assert {cell.get_attribute("data-label"): cell.inner_text() for cell in card} == {
        "model": "EASE",
        "seed": "2",
        "validation, precision": "5",
        "validation, coverage": "6",
        "test, precision": "7",
        "test, coverage": "8",
    }
    tab.set_viewport_size({"width": 1280, "height": 800})
    expect(tab.locator("article thead")).to_be_visible()
    assert tab.locator("article th:visible", has_text="EASE").count() == 1


def test_the_contents_lead_to_a_section_and_leave_it_in_view(tab, url):
    visit(tab, f"{url}/docs/authoring.html")
    if tab.viewport_size["width"] < 800:
        tab.locator(".secondary-toggle:visible").click()
    tab.locator("#pst-page-toc-nav a", has_text="The page").click()
    expect(tab.locator("dialog[open]")).to_have_count(0)
    expect(tab.locator("#the-page > h2")).to_be_in_viewport()


def test_the_menu_leads_to_a_chapter(tab, url):
    tab.goto(url)
    tab.wait_for_url("**/book/index.html")
    if tab.viewport_size["width"] < 800:
        tab.locator(".primary-toggle:visible").first.click()
    tab.locator("nav.bd-links a:visible", has_text="Approximate nearest").click()
    expect(tab.locator("article h1")).to_contain_text("Approximate nearest neighbours")


@pytest.mark.parametrize("name", FIRST_PAGES)
def test_folds_quizzes_and_sliders_work(tab, url, name):
    visit(tab, f"{url}/book/{name}.html")
    expect(tab.locator(".exercise .task p").first).to_be_visible()
    fold = tab.locator(".exercise details", has_text="Solution").last
    expect(fold.locator("pre")).to_be_hidden()
    fold.locator("summary").click()
    expect(fold.locator("pre")).to_be_visible()

    quizzes = tab.locator(".quiz").all()
    assert len(quizzes) >= 5
    for quiz in quizzes:
        assert quiz.locator(".quiz-reason:visible").count() == 0
        buttons = quiz.get_by_role("button").all()
        for button in buttons:
            button.dispatch_event("click")
        assert quiz.locator(".quiz-reason:visible").count() == len(buttons)
        assert quiz.locator("li.right").count() == 1

    sliders = tab.locator(".course-slider").all()
    assert sliders
    for slider in sliders:
        seen = set()
        for key in ("Home", "End"):
            slider.get_by_role("slider").press(key)
            seen.add(slider.locator("img:visible").get_attribute("src"))
        assert len(seen) == 2
    for slider in tab.locator(".course-slider:has(button)").all():
        before = slider.locator("output").inner_text()
        slider.get_by_role("button", name="Play").click()
        expect(slider.locator("output")).not_to_have_text(before)
