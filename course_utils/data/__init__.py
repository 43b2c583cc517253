"""Every source of data, as one table of interactions.

The table has `user` and `item` and, where the source has them, `time` (without a zone; UTC if the
source gives one), `rating`, `weight`, `order`, `category` and `session`.
"""

from course_utils.data.columns import find_columns
from course_utils.data.complete_journey import load_complete_journey, load_promotions
from course_utils.data.hm import load_hm
from course_utils.data.interactions import load_30music, read_interactions
from course_utils.data.movielens import load_films, load_movielens
from course_utils.data.shop import Shop

__all__ = [
    "Shop",
    "find_columns",
    "load_30music",
    "load_complete_journey",
    "load_films",
    "load_hm",
    "load_movielens",
    "load_promotions",
    "read_interactions",
]
