"""Chapter 0's opening: a list for a reader's favourite films, from titles as people write them."""

from course_utils.basics.favourites import recommend_films
from course_utils.basics.titles import find_films

__all__ = ["find_films", "recommend_films"]
