"""Hidden cases of chapter 4.

Whether a rule binds is too delicate to leave to chance. So each table has a planted shape, and the
seed draws its ids and the order of its rows.
"""

from course_utils.hidden.splitting.auditing import audit_split
from course_utils.hidden.splitting.graphs import cooccurrence_cliques
from course_utils.hidden.splitting.models import solve_disjoint, solve_soft
from course_utils.hidden.splitting.stepping import local_search_step

__all__ = [
    "audit_split",
    "cooccurrence_cliques",
    "local_search_step",
    "solve_disjoint",
    "solve_soft",
]
