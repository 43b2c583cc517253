"""Items as vectors of their terms: categories, words, and the tenths in which numbers lie."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

N_BINS = 10
_WORD = re.compile(r"\w\w+")


def term_matrix(attributes: pd.DataFrame, max_terms: int) -> csr_array:
    """A TF-IDF row for each item, over the commonest terms that two items share, if any."""
    vectoriser = TfidfVectorizer(analyzer=list, min_df=2, max_features=max_terms, dtype=np.float32)
    try:
        return csr_array(vectoriser.fit_transform(_terms(attributes)))
    except ValueError:
        return csr_array((len(attributes), 0), dtype=np.float32)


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
