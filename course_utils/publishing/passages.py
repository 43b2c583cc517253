"""Cut a page into the passages that a search can lead to, and give each an anchor."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from docutils import nodes
from sphinx import addnodes

from course_utils.publishing.doctrees import is_spoiler
from course_utils.publishing.plain_maths import plain_maths


@dataclass
class Passage:
    """A paragraph, a table's row or a block of code."""

    anchor: str
    text: str
    #: Its bold phrases, which are the terms that it explains.
    bold: str = ""
    is_code: bool = False


@dataclass
class Topic:
    """A section, a glossary entry or a documented name. A search lists each topic at most once."""

    anchor: str
    heading: str
    passages: list[Passage] = field(default_factory=list)
    is_entry: bool = False


def topics_of(doctree: nodes.document) -> list[Topic]:
    """The page's topics, its title's first. This adds the passages' anchors to `doctree`."""
    topics: list[Topic] = []
    taken: set[str] = set()

    def visit(element: nodes.Element, topic: Topic | None) -> None:
        if new_topic := _topic_opened_by(element):
            topics.append(topic := new_topic)
        if not isinstance(element, nodes.paragraph | nodes.row | nodes.literal_block):
            for child in element.children:
                if isinstance(child, nodes.Element) and not _is_left_out(child):
                    visit(child, topic)
        elif topic and (passage := _passage(element, taken)):
            topic.passages.append(passage)

    visit(doctree, None)
    return topics


def _topic_opened_by(element: nodes.Element) -> Topic | None:
    if isinstance(element, nodes.section):
        return Topic(element["ids"][0], _prose(element[0]))
    if isinstance(element, nodes.definition_list_item) and "glossary" in element.parent["classes"]:
        terms = list(element.findall(nodes.term))
        return Topic(terms[0]["ids"][0], " / ".join(map(_prose, terms)), is_entry=True)
    if isinstance(element, addnodes.desc):
        signature = next(element.findall(addnodes.desc_signature))
        if signature["ids"]:
            return Topic(signature["ids"][0], signature["fullname"])
    return None


def _is_left_out(element: nodes.Element) -> bool:
    """Answers, what cells print, and what every chapter repeats."""
    # An exercise's task has a box of its own, within the exercise's.
    is_caption = isinstance(element, nodes.paragraph) and "exercise" in element.parent["classes"]
    return (
        is_spoiler(element)
        or is_caption
        or element.get("nb_element") == "cell_code_output"
        or "launcher" in element["classes"]
        or isinstance(element, nodes.thead | nodes.system_message)
    )


def _passage(element: nodes.Element, taken: set[str]) -> Passage | None:
    is_code = isinstance(element, nodes.literal_block)
    text = _code(element) if is_code else _prose(element)
    if not text:
        return None
    # Named by its text, so that a saved link survives edits to the rest of the page.
    anchor = "p-" + hashlib.sha256(text.encode()).hexdigest()[:8]
    while anchor in taken:
        anchor += "x"
    taken.add(anchor)
    element["ids"].append(anchor)
    bold = " · ".join(_prose(phrase) for phrase in element.findall(nodes.strong))
    return Passage(anchor, text, bold, is_code)


def _code(block: nodes.Element) -> str:
    """Its lines, less those that hold LaTeX, such as a figure's labels."""
    lines = (line.strip() for line in block.astext().splitlines())
    return "\n".join(line for line in lines if line and not re.search(r"\$.+\$", line))


def _prose(node: nodes.Node) -> str:
    if isinstance(node, nodes.row):
        return " · ".join(filter(None, map(_prose, node.children)))
    return " ".join("".join(_pieces(node)).split())


def _pieces(node: nodes.Node) -> Iterator[str]:
    if isinstance(node, nodes.Text):
        yield node.astext()
    elif isinstance(node, nodes.math):
        yield plain_maths(node.astext())
    elif not isinstance(node, nodes.raw | nodes.math_block):
        for child in node.children:
            yield from _pieces(child)
