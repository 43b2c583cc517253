"""The site's search in headless Chromium, on a desktop and on a phone."""

import json
import os
import re
import shutil
from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

from course_utils.publishing.glossary import Glossary
from course_utils.publishing.search import PASSAGES_FILE
from tests.end_to_end.outside import served

pytestmark = pytest.mark.end_to_end

PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)
on_both_screens = pytest.mark.parametrize("tab", [1280, 390], indirect=True)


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


@pytest.fixture
def tab(request, browser, url):
    """A tab whose test fails on any console error or outside request."""
    tab = browser.new_page(viewport={"width": getattr(request, "param", 1280), "height": 800})
    tab.set_default_timeout(PATIENCE_MS)
    faults = []

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    tab.route(lambda address: not address.startswith((url, "file:")), refuse)
    tab.on("pageerror", lambda error: faults.append(f"{tab.url}: {error}"))
    tab.on("console", lambda m: m.type == "error" and faults.append(f"{tab.url}: {m.text}"))
    yield tab
    tab.close()
    assert not faults


def open_search(tab, url, query=""):
    tab.goto(f"{url}/search.html?{urlencode({'q': query})}")


def search(tab, query):
    """Where each result leads, without the words to mark."""
    tab.locator("#search-form input").fill(query)
    tab.keyboard.press("Enter")
    script = "links => links.map(link => link.pathname + link.hash)"
    return tab.eval_on_selector_all(".search-hit a", script)


def expect_marked_in_view(tab, word):
    tab.wait_for_url(re.compile(r"\?mark="))
    # Formulas move the passage as they are set.
    tab.evaluate("() => window.MathJax?.startup?.promise.then(() => null)")
    mark = tab.locator(":target mark", has_text=re.compile(word, re.IGNORECASE)).first
    expect(mark).to_be_in_viewport()
    is_on_top = """mark => {
        const box = mark.getClientRects()[0];
        return mark.contains(document.elementFromPoint(box.x + 2, box.y + box.height / 2));
    }"""
    assert mark.evaluate(is_on_top), "the header covers it"


def topics(folder):
    script = (folder / "_static" / PASSAGES_FILE).read_text("utf-8")
    for page in json.loads(script[script.index("[") : script.rindex(";")]):
        for topic in page["topics"]:
            yield page["url"], topic


@on_both_screens
@pytest.mark.parametrize(
    ("query", "word"), [("product quantization", "quantisation"), ("recall", "recall")]
)
def test_the_search_button_leads_to_the_passage(tab, url, query, word):
    tab.goto(f"{url}/docs/setup.html")
    tab.locator(".search-button__button:visible").first.click()
    tab.locator("input[type=search]:visible").fill(query)
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/search.html*")
    hit = tab.locator(".search-hit:has(a[href^='book/0'])").first
    expect(hit.locator("mark").first).to_be_visible()
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")

    hit.click()
    expect_marked_in_view(tab, word)
    assert tab.evaluate("scrollY") > 1000
    assert tab.locator(".math:not(:has(svg)), [data-mjx-error]").count() == 0

    tab.go_back()
    expect(tab.locator("#search-form input")).to_have_value(query)
    expect(hit).to_be_visible()


def test_it_works_from_a_folder_and_by_keyboard_alone(tab, site):
    tab.goto((site / "docs/setup.html").as_uri())
    tab.keyboard.press("ControlOrMeta+k")
    tab.keyboard.type("codebook\n")
    tab.wait_for_url("**/search.html*")
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "ArrowDown"):
        tab.keyboard.press(key)
    expect(tab.locator(".search-hit a").nth(1)).to_be_focused()
    tab.keyboard.press("Enter")
    expect_marked_in_view(tab, "codebook")


def test_both_spellings_find_the_same(tab, url):
    open_search(tab, url)
    for british, american in [
        ("quantisation", "quantization"),
        ("regularised", "regularized"),
        ("nearest neighbours", "nearest neighbors"),
        ("favourite", "favorite"),
        ("catalogue", "catalog"),
        ("centred", "centered"),
        ("integer programme", "integer program"),
        ("labelled", "labeled"),
        ("licence", "license"),
    ]:
        found = search(tab, british)
        assert found and found == search(tab, american), british
    assert any("#term-Product-quantisation" in hit for hit in search(tab, "quantization")[:3])
    assert any("#term-Nearest-neighbours" in hit for hit in search(tab, "neighbor")[:3])


def test_each_glossary_entry_comes_first_for_its_name(tab, url):
    open_search(tab, url)
    entries = Glossary.read().entries
    first_hits = """queries => queries.map(query => {
        const form = document.getElementById("search-form");
        form.elements.q.value = query;
        form.requestSubmit();
        return document.querySelector(".search-hit a").hash;
    })"""
    found = tab.evaluate(first_hits, [entry.term for entry in entries])
    assert found == [f"#{entry.anchor}" for entry in entries]
    for query in ("PQ", "What is product quantization?"):
        assert "#term-Product-quantisation" in search(tab, query)[0]
    tab.keyboard.press("Enter")
    expect_marked_in_view(tab, "quantisation")


@pytest.mark.parametrize("query", ["codebooks", "codebo", "codebok"])
def test_results_come_as_a_plural_unfinished_or_mistyped_word_is_typed(tab, url, query):
    open_search(tab, url)
    tab.keyboard.type(query)
    expect(tab.locator("#search-status")).to_contain_text(query)
    expect(tab.locator(".search-hit a").first).to_have_text("Codebook")


def test_a_documented_name_and_a_name_in_code_are_found(tab, url):
    open_search(tab, url)
    assert search(tab, "TwoStage.save")[0].endswith("TwoStage.save")
    search(tab, "IndexFlatL2")
    tab.locator(".search-hit:has(code) a[href^='book/01']").first.click()
    expect_marked_in_view(tab, "IndexFlatL2")


def test_a_long_list_comes_in_parts(tab, url):
    open_search(tab, url, "user")
    expect(tab.locator(".search-hit")).to_have_count(20)
    tab.get_by_role("button", name="Show more").click()
    expect(tab.locator(".search-hit")).to_have_count(40)
    expect(tab.locator(".search-hit a").nth(20)).to_be_focused()


@on_both_screens
def test_a_query_stays_text(tab, url):
    for query in ("<blink>recall</blink>", "a.*(b [\\", "__proto__ 50% & #", "zq" * 200):
        open_search(tab, url, query)
        assert query in tab.locator("#search-status").text_content()
        assert tab.locator("blink").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(tab.locator("#search-status")).to_contain_text("Nothing was found")
    tab.goto(f"{url}/docs/glossary.html?{urlencode({'mark': '<blink> ( recall'})}#term-Recall")
    expect_marked_in_view(tab, "recall")
    assert tab.locator("blink").count() == 0


def test_every_passage_is_on_its_page_and_is_no_answer_menu_or_latex(site):
    anchors = {}
    for page, topic in topics(site):
        if page not in anchors:
            soup = BeautifulSoup((site / page).read_bytes(), "html.parser")
            for unwanted in soup.select(".quiz, .exercise details, nav, .toctree-wrapper"):
                unwanted.extract()
            anchors[page] = {tag["id"] for tag in soup.select("article [id]")}
        assert topic["anchor"] in anchors[page]
        for passage in topic["passages"]:
            assert passage["anchor"] in anchors[page], passage
            if page.startswith("book/") and not passage["is_code"]:
                assert not re.search(r"\\[A-Za-z(]|[_^]\{", passage["text"]), passage
    assert "book/01_ann.html" in anchors


def test_the_editions_search_the_same_text_so_none_of_it_is_a_solution(site, class_edition):
    assert list(topics(class_edition)) == list(topics(site))
