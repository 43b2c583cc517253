"""Questions about where a node lies in the tree that Sphinx makes of a page."""

from collections.abc import Iterator

from docutils import nodes


def ancestors(node: nodes.Node) -> Iterator[nodes.Element]:
    """What holds the node, from the innermost outwards."""
    while node.parent is not None:
        node = node.parent
        yield node


def section_of(node: nodes.Node) -> nodes.section:
    """The innermost section around the node. Its first child is its title."""
    return next(above for above in ancestors(node) if isinstance(above, nodes.section))


def is_spoiler(element: nodes.Element) -> bool:
    """Whether it is a quiz, or the fold around a hint or a solution."""
    return "quiz" in element["classes"] or element.get("design_component") == "dropdown"
