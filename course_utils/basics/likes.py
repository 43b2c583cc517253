"""MovieLens as likes, with each film's title for its id."""

import functools

import pandas as pd

from course_utils.data import load_films, load_movielens

MIN_STARS = 4


@functools.cache
def load_likes() -> pd.DataFrame:
    """`user` and `item` of each rating of four stars or more. Do not change the frame."""
    ratings = load_movielens()
    ratings["item"] = ratings["item"].map(load_films()["title"])
    return ratings.loc[ratings["rating"] >= MIN_STARS, ["user", "item"]].drop_duplicates()


@functools.cache
def likes_by_title() -> pd.Series:
    """The number of likes of every film, even of one with none. The most liked comes first."""
    titles = sorted(set(load_films()["title"]))
    counts = load_likes()["item"].value_counts().reindex(titles, fill_value=0)
    return counts.sort_values(ascending=False, kind="stable")
