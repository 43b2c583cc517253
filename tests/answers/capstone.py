from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from course_utils.ranking import split_in_time, top_lists
from tests.answers.registry import earns, ready_made, right, wrong

DAY = pd.Timedelta(days=1)


def summed(history, weights):
    return weights.groupby([history["user"], history["item"]]).sum().reset_index(name="weight")


@right("decayed_counts")
def row_by_row(history, now, half_life):
    totals = Counter()
    for user, item, time in history[["user", "item", "time"]].itertuples(index=False):
        totals[user, item] += 2 ** ((time - now).total_seconds() / 86_400 / half_life)
    return pd.DataFrame([{"weight": w, "item": i, "user": u} for (u, i), w in totals.items()])


@wrong("decayed_counts", "growing")
def negative_ages(history, now, half_life):
    return row_by_row(history, now, -half_life)


@wrong("decayed_counts", "base_e")
def exponential(history, now, half_life):
    return summed(history, np.exp((history["time"] - now) / DAY / half_life))


@wrong("decayed_counts", "last_row")
def from_the_last_row(history, now, half_life):
    return row_by_row(history, history["time"].max(), half_life)


@wrong("decayed_counts", "whole_days")
def in_whole_days(history, now, half_life):
    return summed(history, 0.5 ** ((now - history["time"]).dt.days / half_life))


@wrong("decayed_counts", "in_the_index")
def as_a_series(history, now, half_life):
    return row_by_row(history, now, half_life).set_index(["user", "item"])["weight"]


@wrong("decayed_counts", "misaligned")
def with_a_new_series(history, now, half_life):
    weights = pd.Series(0.5 ** ((now - history["time"]) / DAY / half_life).to_numpy())
    return summed(history, history.assign(weight=weights)["weight"])


@wrong("decayed_counts", "repeats_dropped")
def distinct_rows(history, now, half_life):
    return row_by_row(history.drop_duplicates(), now, half_life)


@wrong("decayed_counts", "every_pair")
def as_a_full_table(history, now, half_life):
    table = as_a_series(history, now, half_life).unstack(fill_value=0)
    return table.stack().reset_index(name="weight")


@right("decayed_counts")
def in_single_precision(history, now, half_life):
    ages = ((now - history["time"]) / DAY).astype(np.float32)
    return summed(history, np.exp2(-ages / np.float32(half_life)))[::-1]


@earns("decayed_counts", 5 / 6)
def without_tiny_weights(history, now, half_life):
    return row_by_row(history, now, half_life).query("weight > 1e-6")


@earns("decayed_counts", 5 / 6)
def within_a_year(history, now, half_life):
    return summed(history, 0.5 ** (((now - history["time"]) / DAY).clip(upper=365) / half_life))


@earns("decayed_counts", 5 / 6)
def only_before_now(history, now, half_life):
    return row_by_row(history[history["time"] < now], now, half_life)


@earns("decayed_counts", 5 / 6)
def named_count(history, now, half_life):
    return row_by_row(history, now, half_life).rename(columns={"weight": "count"})


@earns("decayed_counts", 0)
def never_fading(history, now, half_life):
    return row_by_row(history, now, np.inf)


@ready_made("decayed_counts")
def from_the_toolkit(history, now, half_life):
    from course_utils.pipeline import History

    past = History.of(history)
    return past.matrix(past.weights(half_life))


def over_pairs(counts, formula):
    buyers = [set(np.flatnonzero(column)) for column in counts.T]
    return [
        [formula(len(a & b), len(a), len(b)) if a is not b and a & b else 0 for b in buyers]
        for a in buyers
    ]


@right("item_likeness")
def with_sets(counts, damping=0):
    return over_pairs(counts, lambda both, m, n: both / ((m + damping) * (n + damping)) ** 0.5)


def cosines(matrix, damping, floor=1e-12):
    unit = matrix / np.sqrt((matrix**2).sum(axis=0) + damping + floor)
    return unit.T @ unit


@wrong("item_likeness", "diagonal")
def with_its_diagonal(counts, damping=0):
    return cosines(counts > 0, damping)


@wrong("item_likeness", "no_root")
def over_the_product(counts, damping=0):
    return over_pairs(counts, lambda both, m, n: both / ((m + damping) * (n + damping)))


@wrong("item_likeness", "damping_outside")
def shrunk(counts, damping=0):
    return over_pairs(counts, lambda both, m, n: both / ((m * n) ** 0.5 + damping))


@wrong("item_likeness", "counts")
def of_the_counts(counts, damping=0):
    return cosines(counts, damping) * (1 - np.eye(counts.shape[1]))


@wrong("item_likeness", "zero_by_zero")
def unguarded(counts, damping=0):
    with np.errstate(invalid="ignore"):
        return cosines(counts > 0, damping, floor=0) * (1 - np.eye(counts.shape[1]))


def in_a_narrow_type(counts, damping, kind):
    bought = (counts > 0).astype(kind)
    buyers = bought.sum(axis=0) + damping + 1e-12
    return bought.T @ bought / np.sqrt(np.outer(buyers, buyers)) * (1 - np.eye(len(buyers)))


@wrong("item_likeness", "booleans")
def in_booleans(counts, damping=0):
    return in_a_narrow_type(counts, damping, bool)


@wrong("item_likeness", "overflow")
def in_bytes(counts, damping=0):
    return in_a_narrow_type(counts, damping, np.int8)


@wrong("item_likeness", "one_triangle")
def above_the_diagonal(counts, damping=0):
    return np.triu(with_sets(counts, damping))


@right("item_likeness")
def as_single_precision_cosines(counts, damping=0):
    return in_a_narrow_type(counts, damping, np.float32).astype(np.float32)


@earns("item_likeness", 5 / 6)
def bought_at_least_once(counts, damping=0):
    return with_sets(counts >= 1, damping)


@earns("item_likeness", 5 / 6)
def damped_by_a_whole_number(counts, damping=0):
    return with_sets(counts, int(damping))


@earns("item_likeness", 5 / 6)
def without_weak_likenesses(counts, damping=0):
    likeness = np.array(with_sets(counts, damping))
    return likeness * (likeness > 0.005)


@earns("item_likeness", 0)
def jaccard(counts, damping=0):
    return over_pairs(counts, lambda both, m, n: both / (m + n - both + damping))


@ready_made("item_likeness")
def implicit_cosine(counts, damping=0):
    from implicit.nearest_neighbours import CosineRecommender

    return CosineRecommender().fit(counts)


@right("als_step")
def as_ridge_regression(r, q, gamma, penalty):
    k = q.shape[1]
    vectors = []
    for row in r:
        root = np.sqrt(1 + gamma * row)
        design = np.vstack([q * root[:, None], np.sqrt(penalty) * np.eye(k)])
        vectors.append(np.linalg.lstsq(design, np.append(root * (row > 0), np.zeros(k)))[0])
    return vectors


def solved(q, left_weights, right_weights, penalty):
    left = np.einsum("ui,ij,ik->ujk", left_weights, q, q) + penalty * np.eye(q.shape[1])
    return np.einsum("ujk,uk->uj", np.linalg.pinv(left), right_weights @ q)


@right("als_step")
def all_users_at_once(r, q, gamma, penalty):
    return solved(q, 1 + gamma * r, (1 + gamma * r) * (r > 0), penalty)


@wrong("als_step", "bought_only")
def as_for_ratings(r, q, gamma, penalty):
    return solved(q, (1 + gamma * r) * (r > 0), (1 + gamma * r) * (r > 0), penalty)


@wrong("als_step", "counts_as_targets")
def fitting_the_counts(r, q, gamma, penalty):
    return solved(q, 1 + gamma * r, (1 + gamma * r) * r, penalty)


@wrong("als_step", "unregularised")
def without_lambda(r, q, gamma, penalty):
    return all_users_at_once(r, q, gamma, 0)


@wrong("als_step", "unweighted_right")
def confident_on_one_side(r, q, gamma, penalty):
    return solved(q, 1 + gamma * r, r > 0, penalty)


@wrong("als_step", "without_the_one")
def gamma_times_r(r, q, gamma, penalty):
    return solved(q, np.where(r > 0, gamma * r, 1), gamma * r, penalty)


@wrong("als_step", "one_counted_twice")
def shared_part_plus_c(r, q, gamma, penalty):
    return solved(q, 1 + (1 + gamma * r) * (r > 0), (1 + gamma * r) * (r > 0), penalty)


@wrong("als_step", "integers")
def into_zeros_like_counts(r, q, gamma, penalty):
    return all_users_at_once(r, q, gamma, penalty).astype(r.dtype)


@wrong("als_step", "penalty_everywhere")
def without_the_identity(r, q, gamma, penalty):
    rows = zip(1 + gamma * r, r > 0, strict=True)
    return [np.linalg.solve((q.T * c) @ q + penalty, q.T @ (c * b)) for c, b in rows]


@wrong("als_step", None)
def bought_means_a_whole_one(r, q, gamma, penalty):
    return solved(q, 1 + gamma * r, (1 + gamma * r) * np.minimum(r, 1), penalty)


@right("als_step")
def solved_in_single_precision(r, q, gamma, penalty):
    q, ridge = q.astype(np.float32), np.float32(penalty) * np.eye(q.shape[1], dtype=np.float32)
    rows = zip((1 + gamma * r).astype(np.float32), r > 0, strict=True)
    return [np.linalg.solve((q.T * c) @ q + ridge, q.T @ (c * b)) for c, b in rows]


@earns("als_step", 5 / 6)
def with_capped_counts(r, q, gamma, penalty):
    return all_users_at_once(np.minimum(r, 100), q, gamma, penalty)


@earns("als_step", 5 / 6)
def with_a_floor_on_the_penalty(r, q, gamma, penalty):
    return all_users_at_once(r, q, gamma, max(penalty, 0.1))


@earns("als_step", 5 / 6)
def a_column_for_each_user(r, q, gamma, penalty):
    return all_users_at_once(r, q, gamma, penalty).T


@earns("als_step", 0)
def summing_the_bought_items(r, q, gamma, penalty):
    return (r > 0) @ q


@ready_made("als_step")
def implicit_als(r, q, gamma, penalty):
    import implicit

    return implicit.als.AlternatingLeastSquares().recalculate_user(range(len(r)), r)


@right("fuse_rankings")
def with_fractions(rankings, top_n=12, offset=60):
    totals = Counter()
    for ranking in reversed(rankings):
        totals.update({item: 1 / Fraction(offset + i + 1) for i, item in enumerate(ranking)})
    return np.array([item for item, _ in totals.most_common(top_n)])


@wrong("fuse_rankings", "worst_first")
def ascending(rankings, top_n=12, offset=60):
    return with_fractions(rankings, None, offset)[::-1][:top_n]


@wrong("fuse_rankings", "fixed_offset")
def always_sixty(rankings, top_n=12, offset=60):
    return with_fractions(rankings, top_n)


@wrong("fuse_rankings", "from_zero")
def ranks_from_zero(rankings, top_n=12, offset=60):
    return with_fractions(rankings, top_n, offset - 1)


@wrong("fuse_rankings", "cut_early")
def heads_only(rankings, top_n=12, offset=60):
    return with_fractions([ranking[:top_n] for ranking in rankings], top_n, offset)


@right("fuse_rankings")
def as_a_column(*inputs):
    return pd.Series(with_fractions(*inputs))


@wrong("fuse_rankings", "no_offset")
def by_ranks_alone(rankings, top_n=12, offset=60):
    return with_fractions(rankings, top_n, 0)


@wrong("fuse_rankings", "one_short")
def ending_early(rankings, top_n=12, offset=60):
    return with_fractions(rankings, top_n, offset)[:-1]


@wrong("fuse_rankings", "too_long")
def never_cut(rankings, top_n=12, offset=60):
    return with_fractions(rankings, None, offset)


@wrong("fuse_rankings", "backwards")
def best_last(rankings, top_n=12, offset=60):
    return with_fractions(rankings, top_n, offset)[::-1]


@earns("fuse_rankings", 5 / 6)
def zero_means_the_default(rankings, top_n=12, offset=60):
    return with_fractions(rankings, top_n, offset or 60)


@earns("fuse_rankings", 5 / 6)
def without_item_zero(rankings, top_n=12, offset=60):
    return [item for item in with_fractions(rankings, top_n, offset) if item]


@earns("fuse_rankings", 5 / 6)
def each_list_once(rankings, top_n=12, offset=60):
    return with_fractions(list(set(map(tuple, rankings))), top_n, offset)


@earns("fuse_rankings", 5 / 6)
def paired_with_numbers(rankings, top_n=12, offset=60):
    return [(item, 1.0) for item in with_fractions(rankings, top_n, offset).tolist()]


@earns("fuse_rankings", 0)
def by_votes(rankings, top_n=12, offset=60):
    votes = Counter(item for ranking in rankings for item in ranking)
    return [item for item, _ in votes.most_common(top_n)]


def surprise(items, history, count=set):
    n_users = len(set(history["user"]))
    buyers = [count(history.loc[history["item"] == item, "user"]) for item in items]
    return np.mean([np.log2(n_users / len(each)) for each in buyers])


def covered(lists, history):
    return len(set(lists["item"])) / len(set(history["item"]))


@right("coverage_and_novelty")
def item_by_item(lists, history):
    return [covered(lists, history), surprise(lists["item"], history)]


@wrong("coverage_and_novelty", "natural_log")
def in_nats(lists, history):
    return covered(lists, history), surprise(lists["item"], history) * np.log(2)


@wrong("coverage_and_novelty", "purchases")
def by_purchases(lists, history):
    return covered(lists, history), surprise(lists["item"], history, count=list)


@wrong("coverage_and_novelty", "distinct_items")
def each_item_once(lists, history):
    return covered(lists, history), surprise(set(lists["item"]), history)


@wrong("coverage_and_novelty", "rows")
def counting_rows(lists, history):
    return len(lists) / len(set(history["item"])), surprise(lists["item"], history)


@wrong("coverage_and_novelty", "negative")
def without_the_minus(lists, history):
    return covered(lists, history), -surprise(lists["item"], history)


@wrong("coverage_and_novelty", "only_coverage")
def in_buyers(lists, history):
    return covered(lists, history), lists["item"].map(history["item"].value_counts()).mean()


@wrong("coverage_and_novelty", "only_novelty")
def counting_the_items(lists, history):
    return lists["item"].nunique(), surprise(lists["item"], history)


@earns("coverage_and_novelty", 5 / 6)
def user_by_user(lists, history):
    of_users = [surprise(items, history) for _, items in lists.groupby("user")["item"]]
    return covered(lists, history), np.mean(of_users)


@earns("coverage_and_novelty", 5 / 6)
def each_recommendation_once(lists, history):
    return item_by_item(lists.drop_duplicates(), history)


@earns("coverage_and_novelty", 5 / 6)
def novelty_first(lists, history):
    return tuple(item_by_item(lists, history))[::-1]


@ready_made("coverage_and_novelty")
def from_the_comparison(lists, history):
    from course_utils import pipeline

    return pipeline.compare_lists(lists, {"": lists}, history, "")[["coverage", "novelty"]]


def logged_features(history, users):
    age = (history["time"].max() - history["time"]) / DAY
    weights = pd.DataFrame({days: 0.5 ** (age / days) for days in (2, 8, 30, 90, 1000)})
    items = weights.groupby(history["item"]).sum().add_prefix("item_")
    items["buyers"] = history.groupby("item")["user"].nunique()
    own = history[history["user"].isin(users)]
    pairs = weights.loc[own.index].groupby([own["user"], own["item"]]).sum().add_prefix("own_")
    pairs = pairs.join(pairs.groupby("user").sum().add_prefix("all_"), on="user")
    pairs = pairs[pairs.groupby("user")["own_90"].rank(ascending=False) <= 40]
    return np.log(pairs.join(items, on="item") + 0.3)


@right("recommend_next_week")
def by_logistic_regression(history, users):
    past, known, bought = history, [], []
    for _ in range(3):
        past, week = split_in_time(past, None, 7)
        known.append(logged_features(past, week["user"]))
        bought.extend(known[-1].index.isin(list(zip(week["user"], week["item"], strict=True))))
    model = make_pipeline(
        StandardScaler(), PolynomialFeatures(2), LogisticRegression(C=0.1, solver="newton-cholesky")
    ).fit(pd.concat(known), bought)
    table = logged_features(history, users)
    return top_lists(table.index.to_frame(index=False), model.decision_function(table), 20)


def most_bought(history, users, ascending=False):
    counts = history[history["user"].isin(users)].value_counts(
        ["user", "item"], ascending=ascending
    )
    return counts.reset_index().groupby("user").head(12)


@wrong("recommend_next_week", "item_positions")
def column_numbers(history, users):
    return most_bought(history.assign(item=pd.factorize(history["item"])[0]), users)


@wrong("recommend_next_week", "user_positions")
def row_numbers(history, users):
    return dict(enumerate(most_bought(history, users).groupby("user")["item"].agg(list)))


@wrong("recommend_next_week", "worst_first")
def least_bought(history, users):
    return most_bought(history, users, ascending=True)


@wrong("recommend_next_week", None)
def in_sets(history, users):
    return most_bought(history, users).groupby("user")["item"].agg(set).to_dict()


@ready_made("recommend_next_week")
def the_whole_pipeline(history, users):
    from course_utils.pipeline import TwoStage

    return TwoStage().fit(history).recommend(users)


@ready_made("recommend_next_week")
def reading_the_future(history, users):
    from course_utils.data import load_complete_journey

    return load_complete_journey().interactions
