"""People who liked these films also liked..."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import sparse

from course_utils.basics.likes import likes_by_title, load_likes
from course_utils.basics.titles import find_films
from course_utils.core.validation import require_count

#: A film with fewer likes is not recommended: its similarities are mostly chance.
MIN_LIKES = 5


def recommend_films(favourites: str | Iterable[str], top_n: int = 8) -> pd.DataFrame:
    """The `top_n` MovieLens films with the highest sum of cosine similarities to `favourites`.

    The titles are read as `find_films` reads them. A film that nobody liked says nothing, and
    with nothing to go on, the list is of the most liked films.

    Returns:
        A frame with the column `film`, indexed by rank from 1.
    """
    require_count(top_n=top_n)
    films, n_likes = find_films(favourites), likes_by_title()
    for film in films:
        if not n_likes[film]:
            print(f'Nobody here liked "{film}", so it cannot shape the list.')
        elif n_likes[film] < MIN_LIKES:
            print(f'Few people here liked "{film}", so what it brings is mostly chance.')
    if n_likes[films].any():
        scores = _summed_similarities(films)
    else:
        print("With no favourite to go on, here are the most liked films.")
        scores = n_likes
    best = scores[n_likes >= MIN_LIKES].drop(films, errors="ignore").nlargest(top_n)
    return pd.DataFrame({"film": best.index}, index=range(1, len(best) + 1))


def _summed_similarities(films: list[str]) -> pd.Series:
    likes, n_likes = load_likes(), likes_by_title()
    rows = n_likes.index.get_indexer(likes["item"])
    # With each film's row scaled to length 1, a dot product of two rows is their cosine.
    unit = sparse.csr_array(
        (n_likes.to_numpy()[rows] ** -0.5, (rows, likes["user"].to_numpy())),
        shape=(len(n_likes), likes["user"].max() + 1),
    )
    is_favourite = n_likes.index.isin(films).astype(np.float64)
    return pd.Series(unit @ (unit.T @ is_favourite), index=n_likes.index)
