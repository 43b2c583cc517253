"""Hidden cases of latent semantic indexing.

Every training matrix but that of the seed's cases has a rank of at most `dimensions` + 10. A
randomised SVD is then exact, so that all seeds and solvers agree.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from course_utils.checking import EDGES, IDEA, Case
from course_utils.exercises.users._shared import SEED
from course_utils.hidden import REFERENCE

VOCABULARY = "vocabulary"


def _words(n_words: int) -> list[str]:
    """Letters alone, so that how an answer reads digits shows only where that is planted."""
    letters = str.maketrans("0123456789", "abcdefghij")
    return [f"word{number}".translate(letters) for number in range(n_words)]


def _lines(rng: np.random.Generator, n_lines: int, words: Sequence[str]) -> list[str]:
    """Different texts, each of up to a third of the words, and none with a word twice."""
    lines: dict[str, None] = {}
    while len(lines) < n_lines:
        length = rng.integers(max(2, len(words) // 4), max(5, len(words) // 3 + 1))
        lines[" ".join(rng.choice(words, length, replace=False))] = None
    return list(lines)


def _is_clear(train: pd.Series, dimensions: int) -> bool:
    """Whether the last direction kept stands out from the next, for single precision too."""
    weights = TfidfVectorizer(min_df=3).fit_transform(train.fillna("")).toarray()
    values = np.linalg.svd(weights, compute_uv=False)
    return len(values) > dimensions and values[dimensions - 1] - values[dimensions] > 0.02


def lsi_text_vectors(rng: np.random.Generator) -> Iterator[Case]:
    def case(
        about: str,
        criterion: str,
        more_train: Sequence[Any] = (),
        more_texts: Sequence[Any] = (),
        *,
        words: Sequence[str] = tuple(_words(10)),
        n_train: int = 60,
        n_texts: int = 9,
        dimensions: int = 5,
    ) -> Case:
        """Ordinary texts, and after them the planted ones."""
        while True:
            train = pd.Series([*_lines(rng, n_train, words), *more_train], dtype=object)
            if _is_clear(train, dimensions):
                break
        texts = pd.Series([*_lines(rng, n_texts, words), *more_texts], dtype=object)
        inputs = {"train_texts": train, "texts": texts, "dimensions": dimensions}
        return Case(about, **inputs, expected=REFERENCE, criterion=criterion)

    for dimensions in (3, 4, 6):
        yield case("ordinary texts", IDEA, dimensions=dimensions)

    def planted(about: str, *lines: str) -> Case:
        return case(about, VOCABULARY, lines, lines)

    yield planted("words of two texts, and of three", "two three worda", "wordb three two", "three")
    yield planted("a word that one text repeats", "worda once once once once", "wordb wordc once")
    yield planted("repeated words", "worda worda worda wordb", "wordc wordd wordc wordc wordc")
    yield case("unseen words", VOCABULARY, (), ["new worda", "new wordb", "new wordc", "new"])
    yield case(
        "capitals, digits, accents and punctuation",
        VOCABULARY,
        ["Worda, WORDB!", "wordc-wordd x", "x worde/wordf", "x", "cafe worda", "wordb's cafe"],
        ["WORDC;wordd", "cafe x", "CAFÉ", "worda_wordb"],
        words=[*_words(8), "500", "café"],
    )
    common = ["the", "and", "of", "none", "nan", "null", "wine", "wines"]
    yield case("words that are often dropped", VOCABULARY, words=common)
    everywhere = [f"{line} always" for line in _lines(rng, 40, _words(10))]
    yield case("a word in every text", VOCABULARY, everywhere, ["always"], n_train=0)
    yield case("far more words than texts", VOCABULARY, words=_words(1500), n_train=14)

    gaps = [None, np.nan, ""] * 8
    yield case("missing and empty texts", EDGES, gaps, [*gaps[:3], "worda"])
    yield case("only missing texts to project", EDGES, (), gaps[:2], n_texts=0)
    yield case("repeated texts", EDGES, ["worda wordb"] * 20, ["worda wordc"] * 3)
    yield case("one text, and one dimension", EDGES, n_texts=1, dimensions=1)
    yield case("one word more than dimensions", EDGES, dimensions=9)
    # Each word is in five of the nine texts, so that the rule on rare words plays no part.
    is_in = np.random.default_rng(0).permuted(np.tile(np.arange(9) < 5, (20, 1)), axis=1).T
    few = [" ".join(np.array(_words(20))[row]) for row in is_in]
    yield case("one text more than dimensions", EDGES, few, n_train=0, dimensions=8)
    shuffled = case("rows in no order, with labels of their own", EDGES, gaps[:2], gaps[:2])
    for name in ("train_texts", "texts"):
        texts = shuffled[name]
        shuffled.inputs[name] = texts.set_axis(3 * texts.index + 7).sample(frac=1, random_state=rng)
    yield shuffled
    default = case("arguments left at their defaults", EDGES, words=_words(38), dimensions=32)
    del default.inputs["dimensions"]
    yield default

    lines = pd.Series(_lines(rng, 150, _words(120)))
    for about, seed in [("two calls with a seed of 0", 0), ("two calls with the same seed", 4)]:
        yield Case(about, train_texts=lines, texts=lines, dimensions=4, seed=seed, criterion=SEED)
