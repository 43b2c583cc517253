"""Hidden cases of chapter 3."""

from course_utils.hidden.reduction.decomposing import perform_svd, reduce_pca
from course_utils.hidden.reduction.embedding import reduce_tsne
from course_utils.hidden.reduction.factorising import factorise_ratings
from course_utils.hidden.reduction.fitting import perform_sgd
from course_utils.hidden.reduction.indexing import build_interaction_matrix, index_ids
from course_utils.hidden.reduction.stretching import find_poorest_reduction

__all__ = [
    "build_interaction_matrix",
    "factorise_ratings",
    "find_poorest_reduction",
    "index_ids",
    "perform_sgd",
    "perform_svd",
    "reduce_pca",
    "reduce_tsne",
]
