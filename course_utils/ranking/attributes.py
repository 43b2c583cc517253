"""From tables of attributes to numbers: item vectors by LSI, category codes, raw user columns."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import OneHotEncoder

from course_utils.core.ids import distinct, require_like
from course_utils.core.validation import require_positive

MAX_VALUES = 500
MIN_DF = 3
HM_COLUMNS = {"age", "FN", "Active", "club_member_status", "fashion_news_frequency"}


def lsi_vectors(
    train_items: pd.DataFrame,
    items: pd.DataFrame,
    dimensions: int = 32,
    *,
    text: Sequence[str] | None = None,
    seed: int = 0,
) -> np.ndarray:
    """Latent semantic indexing: a float32 vector for each row of `items`.

    Attributes with at most 500 values are one-hot encoded, the words that three or more items
    use are weighted by TF-IDF, and a truncated SVD compresses that sparse matrix. All three are
    fitted on `train_items`; values and words that they lack are ignored.

    Args:
        train_items: the attributes of the items to learn from.
        items: the same columns for the items to describe, seen or not.
        dimensions: the vectors' length. Those that the matrix is too small to fill are zero.
        text: the columns of text, which may have gaps. By default, the columns of strings that
            have too many values for one-hot encoding.
        seed: seeds the randomised SVD.
    """
    require_positive(dimensions=dimensions)
    few = _few_valued(train_items)
    if text is None:
        text = [name for name in train_items.select_dtypes(exclude="number") if name not in few]
    elif isinstance(text, str):
        text = [text]
    few = [name for name in few if name not in text]
    if missing := [name for name in [*few, *text] if name not in items or name not in train_items]:
        raise ValueError(f"the items have no columns {missing}")

    blocks = [_one_hot(train_items[few], items[few])] if few else []
    blocks += _tfidf(_joined(train_items, text), _joined(items, text))
    if not blocks:
        raise ValueError(
            f"the items need an attribute with at most {MAX_VALUES} values, "
            f"or a word that {MIN_DF} of them share"
        )
    train, described = (sparse.hstack(side, "csr") for side in zip(*blocks, strict=True))
    if train.shape[1] > dimensions:
        svd = TruncatedSVD(dimensions, random_state=seed)
        with np.errstate(invalid="ignore", divide="ignore"):  # items may all be alike
            vectors = svd.fit(train).transform(described)
    else:
        vectors = described.toarray()
    return np.pad(vectors.astype(np.float32), [(0, 0), (0, dimensions - vectors.shape[1])])


def category_codes(train_items: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    """The attributes with at most 500 values as integer codes; -1 is missing or unseen."""
    codes = {
        name: _codes(items[name], distinct(train_items[name].dropna()))
        for name in _few_valued(train_items)
    }
    return pd.DataFrame(codes, index=items.index)


def raw_attributes(train_users: pd.DataFrame, users: pd.DataFrame) -> pd.DataFrame:
    """Numeric columns for each row of `users`, learned from `train_users`.

    Gaps in numbers are filled with the training mean, and other attributes with at most 500
    values are one-hot encoded. H&M's customers give five columns: `age`, `FN`, `Active`,
    `club_member` (an active membership) and `fashion_news` (any).
    """
    if set(users) >= HM_COLUMNS:
        train_users, users = _hm_columns(train_users), _hm_columns(users)
    means = train_users.select_dtypes(["number", "bool"]).astype(float).mean().fillna(0)
    table = users[means.index].astype(float).fillna(means)
    for name in _few_valued(train_users.drop(columns=means.index)):
        values = sorted(train_users[name].dropna().unique(), key=str)
        codes = _codes(users[name], distinct(values))
        flags = {f"{name}={value}": codes == code for code, value in enumerate(values)}
        table = pd.concat([table, pd.DataFrame(flags, index=users.index)], axis=1)
    return table.astype(np.float32)


def _codes(values: pd.Series, known: pd.Index) -> np.ndarray:
    """Each value's index in `known`, or -1. Unlike ids, attributes may have gaps and mix types."""
    codes = known.astype(object).get_indexer(values.astype(object))
    if (codes < 0).all():
        require_like(values.dropna().head(1), known, f"the column {values.name!r}")
    return codes


def _hm_columns(customers: pd.DataFrame) -> pd.DataFrame:
    return customers[["age"]].assign(
        FN=customers["FN"].isin([1]),
        Active=customers["Active"].isin([1]),
        club_member=customers["club_member_status"].isin(["ACTIVE"]),
        fashion_news=customers["fashion_news_frequency"].isin(["Regularly", "Monthly"]),
    )


def _few_valued(table: pd.DataFrame) -> list[str]:
    return [name for name in table if 0 < table[name].nunique() <= MAX_VALUES]


def _one_hot(train: pd.DataFrame, items: pd.DataFrame) -> tuple[sparse.csr_matrix, ...]:
    codes = category_codes(train, train).to_numpy(), category_codes(train, items).to_numpy()
    known = [np.arange(highest + 1) for highest in codes[0].max(axis=0)]
    encoder = OneHotEncoder(categories=known, handle_unknown="ignore").fit(codes[0])
    return tuple(encoder.transform(side) for side in codes)


def _joined(items: pd.DataFrame, text: Sequence[str]) -> pd.Series:
    columns = [items[name].astype("string") for name in text]
    return sum((" " + column.fillna("") for column in columns), pd.Series("", items.index))


def _tfidf(train: pd.Series, texts: pd.Series) -> list[tuple[sparse.csr_matrix, ...]]:
    """The two TF-IDF matrices, or nothing where no word is common enough."""
    counter = CountVectorizer(min_df=MIN_DF)
    try:
        counts = counter.fit_transform(train)
    except ValueError:
        return []
    weights = TfidfTransformer().fit(counts)
    return [(weights.transform(counts), weights.transform(counter.transform(texts)))]
