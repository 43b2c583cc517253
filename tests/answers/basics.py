import math
from collections import Counter

import numpy as np
import pandas as pd
from scipy.spatial import distance
from sklearn.metrics import average_precision_score, ndcg_score

from course_utils.basics import recommend_films
from course_utils.ranking import list_metrics
from tests.answers.registry import earns, ready_made, right, wrong


def liked_by(likes, user):
    return set(likes["item"][likes["user"] == user])


def unseen_counts(likes, user):
    return likes["item"][~likes["item"].isin(liked_by(likes, user))].value_counts()


@right("most_popular_unseen")
def with_a_counter(likes, user, k):
    seen = liked_by(likes, user)
    counts = Counter(item for item in likes["item"] if item not in seen)
    return [item for item, _ in counts.most_common(k)]


@right("most_popular_unseen")
def as_an_index_with_other_ties(likes, user, k):
    counts = likes.groupby("item")["user"].nunique().sort_values()[::-1]
    return counts.index[~counts.index.isin(liked_by(likes, user))][:k]


@right("most_popular_unseen")
def as_a_column(likes, user, k):
    return unseen_counts(likes, user).reset_index()["item"].head(k)


@wrong("most_popular_unseen", "seen_kept")
@earns("most_popular_unseen", 0)
def without_the_users_rows(likes, user, k):
    return likes[likes["user"] != user]["item"].value_counts().index[:k]


@wrong("most_popular_unseen", "cut_first")
def cut_and_then_filtered(likes, user, k):
    top = likes["item"].value_counts().index[:k]
    return [item for item in top if item not in liked_by(likes, user)]


@wrong("most_popular_unseen", "rarest")
def ascending(likes, user, k):
    return unseen_counts(likes, user).sort_values().index[:k]


@wrong("most_popular_unseen", "with_counts")
@earns("most_popular_unseen", 0.75)
def with_counts(likes, user, k):
    return unseen_counts(likes, user).head(k)


@wrong("most_popular_unseen", "new_user")
@earns("most_popular_unseen", 0.75)
def looked_up(likes, user, k):
    seen = likes.groupby("user")["item"].agg(list).to_dict()[user]
    return likes["item"].value_counts().drop(seen).index[:k]


@earns("most_popular_unseen", 0.75)
def among_the_top_twenty(likes, user, k):
    return unseen_counts(likes, user).head(20).index[:k]


@ready_made("most_popular_unseen")
@ready_made("count_also_liked")
def by_the_toolkit(likes, *_):
    return recommend_films([])


def fans_items(likes, item):
    return likes["item"][likes["user"].isin(likes["user"][likes["item"] == item])]


@right("count_also_liked")
def with_sets_and_zeros(likes, item):
    fans = {name: set(rows["user"]) for name, rows in likes.groupby("item")}
    return {name: len(fans[name] & fans.get(item, set())) for name in fans if name != item}


@right("count_also_liked")
def by_a_merge(likes, item):
    rows = likes.merge(likes.loc[likes["item"] == item, ["user"]])
    return rows.groupby("item").size().drop(item, errors="ignore").astype(float)


@wrong("count_also_liked", "itself")
@earns("count_also_liked", 0.75)
def with_itself(likes, item):
    return fans_items(likes, item).value_counts()


@wrong("count_also_liked", "everyone")
@earns("count_also_liked", 0)
def of_everyone(likes, item):
    return likes["item"][likes["item"] != item].value_counts()


@wrong("count_also_liked", "shares")
def as_shares(likes, item):
    return by_a_merge(likes, item) / (likes["item"] == item).sum()


@wrong("count_also_liked", "nobody")
@earns("count_also_liked", 0.75)
def dropped_blindly(likes, item):
    return with_itself(likes, item).drop(item)


@earns("count_also_liked", 0.75)
def only_the_top_twenty(likes, item):
    return by_a_merge(likes, item).nlargest(20)


@earns("count_also_liked", 0.75)
def all_but_the_first(likes, item):
    return with_itself(likes, item).iloc[1:]


def over(top, bottom):
    return top / bottom if bottom else 0


@right("cosine_between")
def with_norms(a, b):
    return over(a @ b, np.linalg.norm(a) * np.linalg.norm(b))


@right("cosine_between")
def in_plain_python(a, b):
    return over(sum(x * y for x, y in zip(a, b, strict=True)), math.hypot(*a) * math.hypot(*b))


@wrong("cosine_between", "not_divided")
def dot_product(a, b):
    return a @ b


@wrong("cosine_between", "no_root")
def squared_lengths(a, b):
    return over(a @ b, (a @ a) * (b @ b))


@wrong("cosine_between", "brackets")
def without_brackets(a, b):
    return over(a @ b, np.linalg.norm(a)) * np.linalg.norm(b)


@wrong("cosine_between", "no_squares")
@earns("cosine_between", 5 / 6)
def for_zeros_and_ones(a, b):
    return over(a @ b, abs(a.sum() * b.sum()) ** 0.5)


@wrong("cosine_between", "zero_length")
@earns("cosine_between", 5 / 6)
def unguarded(a, b):
    with np.errstate(invalid="ignore"):
        return a @ b / (np.linalg.norm(a) * np.linalg.norm(b))


@earns("cosine_between", 5 / 6)
def never_negative(a, b):
    return abs(with_norms(a, b))


@earns("cosine_between", 5 / 6)
def zero_by_its_largest_entry(a, b):
    return 0 if a.max() == 0 or b.max() == 0 else with_norms(a, b)


@ready_made("cosine_between")
def by_scipy(a, b):
    return 1 - distance.cosine(a, b)


def ranks_of_hits(relevant, recommended, k):
    return [rank for rank, item in enumerate(recommended[:k], 1) if item in relevant]


def n_hits(relevant, recommended, k):
    return len(set(relevant) & set(recommended[:k]))


def most_hits(relevant, k):
    return min(k, len(set(relevant)))


def by_index(recommended, k):
    return [recommended[position] for position in range(k)]


@right("precision_and_recall")
def with_sets(relevant, recommended, k):
    hits = n_hits(relevant, recommended, k)
    return [hits / k, over(hits, len(set(relevant)))]


@wrong("precision_and_recall", "counts")
def as_counts(relevant, recommended, k):
    return (n_hits(relevant, recommended, k),) * 2


@wrong("precision_and_recall", "capped")
def recall_of_the_possible(relevant, recommended, k):
    hits = n_hits(relevant, recommended, k)
    return hits / k, over(hits, most_hits(relevant, k))


@wrong("precision_and_recall", "short_list")
@earns("precision_and_recall", 5 / 6)
def precision_of_the_length(relevant, recommended, k):
    hits = n_hits(relevant, recommended, k)
    return over(hits, len(recommended[:k])), over(hits, len(set(relevant)))


@wrong("precision_and_recall", "no_cut")
@earns("precision_and_recall", 5 / 6)
def pair_of_the_whole_list(relevant, recommended, k):
    hits = n_hits(relevant, recommended, None)
    return hits / k, over(hits, len(set(relevant)))


@wrong("precision_and_recall", "repeats")
@earns("precision_and_recall", 5 / 6)
def recall_with_repeats(relevant, recommended, k):
    hits = n_hits(relevant, recommended, k)
    return hits / k, over(hits, len(relevant))


@wrong("precision_and_recall", "nothing_relevant")
def pair_unguarded(relevant, recommended, k):
    hits = n_hits(relevant, recommended, k)
    return hits / k, hits / len(set(relevant))


@wrong("precision_and_recall", "past_the_end")
def pair_by_index(relevant, recommended, k):
    return with_sets(relevant, by_index(recommended, k), k)


@wrong("precision_and_recall", "parts_out_of_order")
@earns("precision_and_recall", 5 / 6)
def recall_first(relevant, recommended, k):
    return tuple(with_sets(relevant, recommended, k)[::-1])


@ready_made("precision_and_recall")
@ready_made("average_precision")
@ready_made("ndcg")
def by_list_metrics(relevant, recommended, k):
    frames = [pd.DataFrame({"user": 0, "item": items}) for items in (relevant, recommended)]
    return list_metrics(*frames, k)


def summed(relevant, recommended, k):
    ranks = ranks_of_hits(relevant, recommended, k)
    return sum(hits / rank for hits, rank in enumerate(ranks, 1))


@right("average_precision")
def from_the_ranks(relevant, recommended, k):
    return over(summed(relevant, recommended, k), most_hits(relevant, k))


@right("average_precision")
def with_cumsum(relevant, recommended, k):
    is_hit = np.array([item in relevant for item in recommended[:k]], dtype=np.float32)
    precisions = is_hit.cumsum() / np.arange(1, len(is_hit) + 1)
    return over(precisions @ is_hit, most_hits(relevant, k))


@wrong("average_precision", "over_hits")
def mean_over_the_hits(relevant, recommended, k):
    return over(summed(relevant, recommended, k), n_hits(relevant, recommended, k))


@wrong("average_precision", "not_divided")
def only_the_sum(relevant, recommended, k):
    return summed(relevant, recommended, k)


@wrong("average_precision", "one_over_rank")
@earns("average_precision", 0)
def reciprocal_ranks(relevant, recommended, k):
    total = sum(1 / rank for rank in ranks_of_hits(relevant, recommended, k))
    return over(total, most_hits(relevant, k))


@wrong("average_precision", "every_rank")
def at_every_rank(relevant, recommended, k):
    total = sum(n_hits(relevant, recommended, rank) / rank for rank in range(1, k + 1))
    return over(total, most_hits(relevant, k))


@wrong("average_precision", "over_k")
@earns("average_precision", 5 / 6)
def over_k(relevant, recommended, k):
    return summed(relevant, recommended, k) / k


@wrong("average_precision", "over_relevant")
@earns("average_precision", 5 / 6)
def over_all_relevant(relevant, recommended, k):
    return over(summed(relevant, recommended, k), len(set(relevant)))


@wrong("average_precision", "short_list")
@earns("average_precision", 5 / 6)
def over_the_length(relevant, recommended, k):
    return from_the_ranks(relevant, recommended, min(k, len(recommended)))


@wrong("average_precision", "no_cut")
@earns("average_precision", 5 / 6)
def sum_of_the_whole_list(relevant, recommended, k):
    return over(summed(relevant, recommended, None), most_hits(relevant, k))


@wrong("average_precision", "repeats")
@earns("average_precision", 5 / 6)
def over_the_repeats(relevant, recommended, k):
    return over(summed(relevant, recommended, k), min(k, len(relevant)))


@wrong("average_precision", "nothing_relevant")
@earns("average_precision", 5 / 6)
def sum_unguarded(relevant, recommended, k):
    return summed(relevant, recommended, k) / most_hits(relevant, k)


@wrong("average_precision", "past_the_end")
def sum_by_index(relevant, recommended, k):
    return from_the_ranks(relevant, by_index(recommended, k), k)


@wrong("average_precision", "from_zero")
def ranks_from_zero(relevant, recommended, k):
    ranks = ranks_of_hits(relevant, recommended, k)
    total = sum(hits / (rank - 1) for hits, rank in enumerate(ranks, 1))
    return over(total, most_hits(relevant, k))


@earns("average_precision", 5 / 6)
def without_an_id_of_zero(relevant, recommended, k):
    return from_the_ranks([item for item in relevant if item], recommended, k)


@earns("average_precision", 5 / 6)
def rounded(relevant, recommended, k):
    return round(from_the_ranks(relevant, recommended, k), 3)


@ready_made("average_precision")
def by_sklearns_score(relevant, recommended, k):
    return average_precision_score(np.isin(recommended, relevant), -np.arange(len(recommended)))


def gained(relevant, recommended, k, shift=1):
    return sum(1 / math.log2(rank + shift) for rank in ranks_of_hits(relevant, recommended, k))


def best(n_ranks, shift=1):
    return sum(1 / math.log2(rank + shift) for rank in range(1, n_ranks + 1))


@right("ndcg")
def from_two_sums(relevant, recommended, k):
    return over(gained(relevant, recommended, k), best(most_hits(relevant, k)))


@right("ndcg")
def with_the_natural_logarithm(relevant, recommended, k):
    gains = 1 / np.log(np.arange(k) + 2)
    is_hit = [item in relevant for item in recommended[:k]]
    return over(gains[: len(is_hit)] @ is_hit, gains[: len(set(relevant))].sum())


@wrong("ndcg", "best_of_hits")
def against_its_own_hits(relevant, recommended, k):
    return over(gained(relevant, recommended, k), best(n_hits(relevant, recommended, k)))


@wrong("ndcg", "not_divided")
def only_the_gain(relevant, recommended, k):
    return gained(relevant, recommended, k)


@wrong("ndcg", "from_two")
@earns("ndcg", 0)
def shifted_twice(relevant, recommended, k):
    return over(gained(relevant, recommended, k, 2), best(most_hits(relevant, k), 2))


@wrong("ndcg", "all_ranks")
@earns("ndcg", 5 / 6)
def against_k_hits(relevant, recommended, k):
    return gained(relevant, recommended, k) / best(k)


@wrong("ndcg", "all_relevant")
@earns("ndcg", 5 / 6)
def against_all_relevant(relevant, recommended, k):
    return over(gained(relevant, recommended, k), best(len(set(relevant))))


@wrong("ndcg", "short_list")
@earns("ndcg", 5 / 6)
def against_the_length(relevant, recommended, k):
    return from_two_sums(relevant, recommended, min(k, len(recommended)))


@wrong("ndcg", "no_cut")
@earns("ndcg", 5 / 6)
def gain_of_the_whole_list(relevant, recommended, k):
    return over(gained(relevant, recommended, None), best(most_hits(relevant, k)))


@wrong("ndcg", "repeats")
@earns("ndcg", 5 / 6)
def against_the_repeats(relevant, recommended, k):
    return over(gained(relevant, recommended, k), best(min(k, len(relevant))))


@wrong("ndcg", "nothing_relevant")
def gain_unguarded(relevant, recommended, k):
    return gained(relevant, recommended, k) / best(most_hits(relevant, k))


@wrong("ndcg", "past_the_end")
def gain_by_index(relevant, recommended, k):
    return from_two_sums(relevant, by_index(recommended, k), k)


@wrong("ndcg", "from_zero")
def not_shifted(relevant, recommended, k):
    return over(gained(relevant, recommended, k, 0), best(most_hits(relevant, k)))


@earns("ndcg", 5 / 6)
def as_a_percentage(relevant, recommended, k):
    return 100 * from_two_sums(relevant, recommended, k)


@ready_made("ndcg")
def by_sklearns_ndcg(relevant, recommended, k):
    return ndcg_score([np.isin(recommended, relevant)], [-np.arange(len(recommended))], k=k)


@wrong("ndcg", "one_short")
def with_a_range_that_stops_early(relevant, recommended, k):
    gained = sum(1 / math.log2(rank + 1) for rank in ranks_of_hits(relevant, recommended, k))
    most_hits = min(k, len(set(relevant)))
    return over(gained, sum(1 / math.log2(rank + 1) for rank in range(1, most_hits)))
