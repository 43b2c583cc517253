"""A Sphinx extension: a chapter's bold terms link to the glossary, and its entries link back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.nodes import make_refnode

from course_utils.publishing.doctrees import ancestors, is_spoiler, section_of
from course_utils.publishing.glossary import GLOSSARY, Entry, Glossary
from course_utils.publishing.pages import Page, pages


@dataclass(frozen=True)
class Mention:
    """The first time that a section has an entry in bold."""

    entry: Entry
    section_title: str
    anchor: str


def _mentions(env: BuildEnvironment) -> dict[str, list[Mention]]:
    """By page. Sphinx saves its environment, so this also has the pages that it does not reread."""
    return vars(env).setdefault("course_mentions", {})


def _chapter_pages(app: Sphinx) -> dict[str, Page]:
    return {f"book/{page.name}": page for page in pages(Path(app.srcdir))}


def _link_terms(app: Sphinx, doctree: nodes.document) -> None:
    docname = app.env.docname
    # The preview of one page has no glossary.
    if docname not in _chapter_pages(app) or GLOSSARY not in app.env.found_docs:
        return
    app.env.note_dependency(str(app.env.doc2path(GLOSSARY)))
    glossary = Glossary.read(Path(app.srcdir))
    mentions: dict[tuple[Entry, str], Mention] = {}
    for bold in list(doctree.findall(nodes.strong)):
        entry = glossary.find(bold.astext())
        if entry is None or not _may_be_linked(bold):
            continue
        link = make_refnode(app.builder, docname, GLOSSARY, entry.anchor, [], entry.tooltip)
        link["classes"].append("glossary-term")
        bold.parent.replace(bold, link)
        link += bold

        section = section_of(link)
        if (key := (entry, section["ids"][0])) not in mentions:
            count = sum(mention.entry == entry for mention in mentions.values())
            anchor = f"bold-{entry.anchor}" + (f"--{count + 1}" if count else "")
            link["ids"].append(anchor)
            mentions[key] = Mention(entry, section[0].astext(), anchor)
    _mentions(app.env)[docname] = list(mentions.values())


def _may_be_linked(bold: nodes.strong) -> bool:
    unfit = (nodes.reference, addnodes.pending_xref, nodes.title)
    return not any(isinstance(above, unfit) or is_spoiler(above) for above in ancestors(bold))


def _link_back(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if docname != GLOSSARY:
        return
    glossary = Glossary.read(Path(app.srcdir))
    chapter_pages = _chapter_pages(app)
    for item in doctree.findall(nodes.definition_list_item):
        term, *_, definition = item.children
        if (entry := glossary.find(term.astext())) is None:
            continue
        line = nodes.paragraph(classes=["glossary-mentions"])
        previous = ""
        for name, page in chapter_pages.items():
            for mention in _mentions(app.env).get(name, []):
                if mention.entry == entry:
                    chapter = f"Chapter {page.chapter.number}"
                    if previous:
                        line += nodes.Text(", " if chapter == previous else " · ")
                    label = nodes.Text("again" if chapter == previous else chapter)
                    line += make_refnode(
                        app.builder, GLOSSARY, name, mention.anchor, label, mention.section_title
                    )
                    previous = chapter
        if line.children:
            definition += line


def _forget(app: Sphinx, env: BuildEnvironment, docname: str) -> None:
    _mentions(env).pop(docname, None)


def _rewrite_glossary(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Its links change with the chapters, even when its own source does not."""
    return [GLOSSARY] if GLOSSARY in env.found_docs else []


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_css_file("glossary.css")
    app.connect("env-purge-doc", _forget)
    # Early, because Sphinx gathers a page's dependencies in the same event.
    app.connect("doctree-read", _link_terms, priority=100)
    app.connect("env-updated", _rewrite_glossary)
    app.connect("doctree-resolved", _link_back)
    return {"parallel_read_safe": False}
