"""Bold terms link to the glossary, and its entries link back."""

import re

import pytest
from docutils.utils import new_document
from sphinx.util.nodes import make_id

from course_utils.publishing.addresses import Addresses
from course_utils.publishing.glossary import GLOSSARY, Glossary, is_lesson
from course_utils.publishing.learner import notebook_text
from course_utils.publishing.pages import get_page, pages
from tests.publishing.small_site import SmallSite

TEXT = """\
# Glossary

```{glossary}
Bias
  How far ratings lie
  above the *mean*.

Cold start
  Having no history.

Inverted file (IVF)
  An index.

Nearest neighbours
  The closest vectors.

Query
Search vector
  What is searched for.

Sparse matrix
  Mostly zeros.
```
"""


@pytest.mark.parametrize(
    ("phrase", "term"),
    [
        ("bias", "Bias"),
        ("Biases", "Bias"),
        ("cold-start", "Cold start"),
        ("Cold\nstart.", "Cold start"),
        ("inverted files", "Inverted file (IVF)"),
        ("inverted file (IVF)", "Inverted file (IVF)"),
        ("inverted files (IVF)", "Inverted file (IVF)"),
        ("IVF", "Inverted file (IVF)"),
        ("nearest neighbour", "Nearest neighbours"),
        ("queries", "Query"),
        ("search vectors", "Query"),
        ("sparse matrices", "Sparse matrix"),
    ],
)
def test_a_phrase_names_an_entry_in_any_of_its_forms(phrase, term):
    assert Glossary(TEXT).find(phrase).term == term


@pytest.mark.parametrize("phrase", ["", "B", "biased", "sparse", "Why is a query slow?"])
def test_a_part_of_a_term_or_a_sentence_with_one_names_none(phrase):
    assert Glossary(TEXT).find(phrase) is None


def test_markdown_is_linked_only_where_a_link_can_stand():
    untouched = "## A **query**\n`a**query**b` [**query**](x) **not** query **this**\n"
    untouched += "```python\n2**bias**2\n```\n"
    linked = Glossary(TEXT).linked(untouched + "Two **inverted\nfiles**.", "g.html")
    assert linked == untouched + "Two [**inverted\nfiles**](g.html#term-Inverted-file-IVF)."


def test_a_notebook_links_its_terms_only_where_the_site_is_known():
    page = get_page("01_ann")
    link = "**](https://example.org/c/docs/glossary.html#term-Codebook)"
    assert link in notebook_text(page, Addresses("https://example.org/c/"))
    assert "glossary.html" not in notebook_text(page, Addresses())


def test_every_entry_is_bold_in_some_chapter():
    glossary = Glossary.read()
    cells = [cell for page in pages() for cell in page.read().cells if is_lesson(cell)]
    bold = {entry for cell in cells for entry in glossary.entries_in(cell.source)}
    assert bold
    assert [entry.term for entry in glossary.entries if entry not in bold] == []


def test_the_entries_are_in_order_and_no_two_share_a_name():
    glossary = Glossary.read()
    letters = [re.sub(r" \(.*|\W", "", entry.term.lower()) for entry in glossary.entries]
    assert letters == sorted(letters)
    for entry in glossary.entries:
        assert {glossary.find(name) for name in entry.names} == {entry}
        assert not re.search(r"\(Chapters? \d", entry.definition), "these links are generated"


def test_each_anchor_is_the_one_that_sphinx_makes():
    for entry in Glossary.read().entries:
        assert entry.anchor == make_id(None, new_document(""), "term", entry.term)


def links_back(site, anchor):
    definition = site.page(GLOSSARY).find(id=anchor).find_next_sibling("dd")
    return [(link.text, link["href"]) for link in definition.select("a")]


@pytest.mark.slow
def test_links_run_both_ways_and_follow_each_edit(tmp_path):
    site = SmallSite(tmp_path, "glossary_links")
    chapter = (
        "# A\n\n**IVF**, **IVF**, **epoch**\n\n:::{div} quiz\n**bias**\n:::\n\n## B\n\n**IVF**"
    )
    site.build({GLOSSARY: TEXT, "book/01_ann": chapter, "book/02_users": "# C\n\nNothing."})
    anchor = "term-Inverted-file-IVF"
    links = site.page("book/01_ann").select("a.glossary-term")
    assert [link["href"] for link in links] == [f"../docs/glossary.html#{anchor}"] * 3
    assert links_back(site, anchor) == [
        ("Chapter 1", f"../book/01_ann.html#{links[0]['id']}"),
        ("again", f"../book/01_ann.html#{links[2]['id']}"),
    ]
    assert not links_back(site, "term-Bias")

    site.build({"book/02_users": "# C\n\n**Inverted files**"})
    assert [text for text, _ in links_back(site, anchor)] == ["Chapter 1", "again", "Chapter 2"]

    site.build({GLOSSARY: TEXT.replace("Query", "Epoch")})
    assert site.page("book/01_ann").find("a", string="epoch")["title"] == "What is searched for."

    site.build({"book/01_ann": None})
    assert [text for text, _ in links_back(site, anchor)] == ["Chapter 2"]


@pytest.mark.slow
def test_a_site_without_the_glossary_has_no_links_to_it(tmp_path):
    site = SmallSite(tmp_path, "glossary_links")
    site.build({"book/01_ann": "# A\n\n**IVF**"})
    assert site.page("book/01_ann").find("strong").parent.name == "p"
