"""Items whose attributes and text resemble those of the user's own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

from course_utils.core.validation import require_count
from course_utils.pipeline.history import History
from course_utils.pipeline.kernels import product
from course_utils.pipeline.sources.item_based import ItemBased
from course_utils.pipeline.sources.ridge import ridge_inverse

N_BINS = 10
_WORD = re.compile(r"\w\w+")


@dataclass(eq=False, kw_only=True)
class Content(ItemBased):
    """Scores from the items' attributes, so that an item with no events can be recommended.

    It needs `TwoStage(items=...)`. An item is the TF-IDF vector of its terms: its categories, the
    words of its text, and the tenth in which each of its numbers lies. Of the terms that two items
    share, the `max_terms` commonest are used. A user is the ridge regression, with the
    regularisation `penalty`, that tells their items from the rest by those terms.
    """

    name = "content"
    views = {"recent": 3}
    penalty: float = 10.0
    max_terms: int = 5_000

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count(max_terms=self.max_terms)

    def fit(self, history: History, seed: int) -> None:
        super().fit(history, seed)
        if history.item_attributes is None:
            raise ValueError("Content needs the items' attributes: pass them as items=")
        vectoriser = TfidfVectorizer(
            analyzer=list, min_df=2, max_features=self.max_terms, dtype=np.float32
        )
        try:
            self._terms = csr_array(vectoriser.fit_transform(_terms(history.item_attributes)))
        except ValueError:
            raise ValueError("no two items share a category, a word or a number") from None
        # An item with no events was on nobody's screen, so it is no example of a dislike.
        self._inverse = ridge_inverse(self._terms[np.unique(history.item)], self.penalty)

    def spread(self, profiles: csr_array) -> np.ndarray:
        tastes = product(profiles @ self._terms, self._inverse)
        return product(self._terms, np.ascontiguousarray(tastes.T)).T

    def similarity(self, batch: History) -> np.ndarray:
        return product(self._terms, self._terms[batch.item].T.toarray(order="C")).T


def _terms(attributes: pd.DataFrame) -> Iterator[list[str]]:
    columns = [_column_terms(str(name), values) for name, values in attributes.items()]
    for row in zip(*columns, strict=True):
        yield [term for terms in row for term in terms]


def _column_terms(name: str, values: pd.Series) -> list[list[str]]:
    if is_numeric_dtype(values):
        if values.nunique() > N_BINS:
            values = np.ceil(values.rank(pct=True) * N_BINS)
        return [[] if np.isnan(value) else [f"{name}={value}"] for value in values]
    return [_text_terms(name, text) for text in values.fillna("")]


def _text_terms(name: str, text: str) -> list[str]:
    """The words of a text. A category too short to hold a word is a term itself."""
    words = _WORD.findall(text.lower())
    return words if words or not text else [f"{name}={text}"]
