"""The glossary's entries, and which of them a bold phrase names."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from course_utils.publishing.pages import ROOT, has_tag

GLOSSARY = "docs/glossary"
_ENTRY = re.compile(r"^(\S.*)\n((?:\S.*\n)*)((?: +\S.*\n)+)", re.MULTILINE)
# What may hold two stars, or a bold phrase that cannot become a link, comes first and is skipped.
_BOLD = re.compile(
    r"""
    ^[ ]*```.*?^[ ]*```
    | ^\#+[ ][^\n]*
    | `[^`]+`
    | \$\$.+?\$\$
    | \[[^\]]*\]\([^)]*\)
    | \*\*(?P<phrase>[^\s*].*?)\*\*
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_PLURAL_ENDINGS = (
    ("", "s"),
    ("", "es"),
    ("y", "ies"),
    ("ix", "ices"),
    ("ex", "ices"),
    ("is", "es"),
)


@dataclass(frozen=True)
class Entry:
    term: str
    definition: str
    #: The lines between the term and its definition.
    synonyms: tuple[str, ...] = ()

    @property
    def anchor(self) -> str:
        """The entry's id on the glossary's page, as Sphinx makes it."""
        letters = unicodedata.normalize("NFKD", self.term).encode("ascii", "ignore").decode()
        return re.sub(r"[^A-Za-z0-9._]+", "-", f"term-{letters}").rstrip("-")

    @property
    def tooltip(self) -> str:
        """The definition without its Markdown."""
        return re.sub(r"[`$*]", "", self.definition)

    @property
    def names(self) -> list[str]:
        """The term and its synonyms. "Inverted file (IVF)" is also "Inverted file" and "IVF"."""
        parts = re.fullmatch(r"(.+) \((.+)\)", self.term)
        return [self.term, *(parts.groups() if parts else ()), *self.synonyms]


class Glossary:
    """The entries of the `{glossary}` block in a page's Markdown."""

    def __init__(self, markdown: str) -> None:
        block = markdown.partition("```{glossary}\n")[2]
        self.entries = [
            Entry(term, " ".join(text.split()), tuple(synonyms.splitlines()))
            for term, synonyms, text in _ENTRY.findall(block)
        ]
        self._by_name = {_plain(name): entry for entry in self.entries for name in entry.names}

    @classmethod
    def read(cls, root: Path = ROOT) -> "Glossary":
        return cls((root / f"{GLOSSARY}.md").read_text(encoding="utf-8"))

    def find(self, phrase: str) -> Entry | None:
        """The entry that `phrase` names, in any letter case, in the singular or the plural."""
        phrase = _plain(phrase)
        for wording in (phrase, re.sub(r" \(.+\)$", "", phrase)):
            for form in _forms(wording):
                if form in self._by_name:
                    return self._by_name[form]
        return None

    def entries_in(self, markdown: str) -> list[Entry]:
        """The entries that a text has in bold."""
        found = (self.find(match["phrase"] or "") for match in _BOLD.finditer(markdown))
        return [entry for entry in found if entry]

    def linked(self, markdown: str, url: str) -> str:
        """The text with each bold term linked to its entry, on the glossary's page at `url`."""

        def link(match: re.Match[str]) -> str:
            entry = self.find(match["phrase"] or "")
            return f"[{match[0]}]({url}#{entry.anchor})" if entry else match[0]

        return _BOLD.sub(link, markdown)


def is_lesson(cell: NotebookNode) -> bool:
    """Whether a cell's terms are linked. A quiz's are not: the entry might answer it."""
    return cell.cell_type == "markdown" and not has_tag(cell, "quiz")


def _plain(phrase: str) -> str:
    """Without what differs between mentions: case, hyphens, markup, and a closing stop or colon."""
    words = re.sub(r"[`$*]", "", phrase).casefold().replace("-", " ").split()
    return " ".join(words).rstrip(".:,")


def _forms(phrase: str) -> Iterator[str]:
    """The phrase, then whatever might be its plural or its singular."""
    yield phrase
    for singular, plural in _PLURAL_ENDINGS:
        for ending, other in ((singular, plural), (plural, singular)):
            if phrase.endswith(ending):
                yield phrase.removesuffix(ending) + other
