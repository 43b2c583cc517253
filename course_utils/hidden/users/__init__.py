"""Hidden cases of chapter 2."""

from course_utils.hidden.users.features import (
    cosine_feature,
    encode_customers,
    mean_purchase_vectors,
)
from course_utils.hidden.users.learned import doc2vec_user_vectors, train_lstm
from course_utils.hidden.users.lsi import lsi_text_vectors
from course_utils.hidden.users.negatives import sample_negatives
from course_utils.hidden.users.ranks import mean_reciprocal_rank

__all__ = [
    "cosine_feature",
    "doc2vec_user_vectors",
    "encode_customers",
    "lsi_text_vectors",
    "mean_purchase_vectors",
    "mean_reciprocal_rank",
    "sample_negatives",
    "train_lstm",
]
