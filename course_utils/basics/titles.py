"""From a title as people write it to the one that MovieLens has."""

import difflib
import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from course_utils.basics.likes import likes_by_title

N_SUGGESTIONS = 3
LAST_YEAR = 2016
_ARTICLES = "the|a|an|le|la|les|l'|il|el|los|las|der|die|das"
_NUMERALS = {"ii": "2", "iii": "3", "iv": "4"}
_YEAR = re.compile(r"\s*\((\d{4})\)\s*$")


def find_films(titles: str | Iterable[str]) -> list[str]:
    """MovieLens's own titles for the films that `titles` name.

    Letter case, accents, punctuation and a leading article do not matter: "the matrix" finds
    "Matrix, The (1999)". A year in brackets chooses between films of one name; without it, the
    most liked is taken. For a title that names no film, this prints the closest ones and goes on.
    """
    found = []
    for title in [titles] if isinstance(titles, str) else titles:
        name, year = _without_year(str(title))
        namesakes = _films_by_name().get(_simplified(name), [])
        matches = [film for film in namesakes if year in ("", _without_year(film)[1])]
        if title in likes_by_title().index:
            found.append(title)
        elif matches:
            found.append(matches[0])
        else:
            print(_advice(title, namesakes or _closest(_simplified(name))))
    return list(dict.fromkeys(found))


def _advice(title: str, suggestions: list[str]) -> str:
    if not suggestions:
        return f'"{title}" was not found. Try another, from {LAST_YEAR} or before.'
    quoted = (f'  "{film}"' for film in suggestions[:N_SUGGESTIONS])
    return "\n".join([f'No film is called exactly "{title}". Did you mean:', *quoted])


def _closest(name: str) -> list[str]:
    """The films whose names hold these words, or start them, or are spelt much like them."""
    films = _films_by_name()
    holding = [known for known in films if f" {name} " in f" {known} "]
    starting = [known for known in films if name.startswith(f"{known} ")]
    alike = difflib.get_close_matches(name, films, N_SUGGESTIONS, cutoff=0.7)
    return list(
        dict.fromkeys(film for known in holding + alike + starting for film in films[known])
    )


@functools.cache
def _films_by_name() -> dict[str, list[str]]:
    """The films that go by each simplified name, the most liked first."""
    films = defaultdict(list)
    for film in likes_by_title().index:
        # Other languages' titles are in brackets, and a series' name comes before a colon.
        full = _without_year(film)[0]
        title, *in_brackets = re.split(r" \((?:a\.k\.a\. )?", full)
        names = [full, title, *in_brackets, *re.split(r": | - ", title)]
        for name in dict.fromkeys(_simplified(name.rstrip(")")) for name in names):
            films[name].append(film)
    return {name: found for name, found in films.items() if name}


def _without_year(title: str) -> tuple[str, str]:
    year = _YEAR.search(title)
    return _YEAR.sub("", title), year[1] if year else ""


def _simplified(name: str) -> str:
    """Lower-case words, without accents, punctuation, or an article at either end."""
    name = name.strip().casefold().replace("&", " and ").replace("’", "'")
    name = re.sub(rf", ({_ARTICLES})(?=$|:)", "", name)
    name = re.sub(rf"^({_ARTICLES}) ", "", name)
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    words = re.findall(r"\w+", re.sub(r"['.]", "", "".join(letters)))
    return " ".join(_NUMERALS.get(word, word) for word in words)
