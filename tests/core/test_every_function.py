"""What holds for all of the toolkit's functions: storage, types of id, order and list lengths."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from course_utils import ann, ranking, reduction, splitting
from course_utils import sequences as seq
from course_utils.data import Shop
from tests.ranking.planted import planted_shop

SHOP = planted_shop(n_users=20, n_items=16, n_rows=400)
LOG = SHOP.interactions.assign(
    rating=np.arange(400) % 5, session=np.arange(400) % 3, category=SHOP.interactions["item"] % 2
)
SCORES = np.random.default_rng(0).integers(3, size=len(LOG))
LABELS = LOG["rating"] > 2
RECOMMENDERS = {
    "patterns": lambda: seq.PatternRecommender(1, max_context=1, min_confidence=0),
    "popularity": seq.Popularity,
    "markov": seq.MarkovChain,
    "knn": lambda: seq.SessionKNN(5),
    "back-off": lambda: seq.BackOff(seq.MarkovChain(), seq.Popularity()),
    "no repeats": lambda: seq.WithoutRepeats(seq.SessionKNN(5)),
}


def sequences_of(log):
    return seq.group_sessions(log)["sequence"]


def ranked(log):
    features = log[["rating", "session"]]
    ranker = ranking.train_ranker(features, log["rating"] > 2, log["user"], n_trees=2)
    return ranker.predict(features)


def experiment_on(log, **options):
    users, items = (
        table.reindex(np.sort(LOG[column].unique())).set_axis(
            log[column].iloc[np.unique(LOG[column], return_index=True)[1]]
        )
        for table, column in ((SHOP.users, "user"), (SHOP.items, "item"))
    )
    return ranking.Experiment(Shop(log, users, items), dimensions=2, **options)


def lists_of_an_experiment(log):
    experiment = experiment_on(log)
    result = experiment.run("raw", "mean", pair_features=True, n_trees=2)
    return experiment.recommend(result, log["user"].head(3))["item"]


def split_by(split_with):
    def run(log):
        split = split_with(log, (0.2, 0.3), min_items_per_category=1)
        tables = split.summary(), split.by_category()
        return [*split.test.index, split.n_shared, *np.concatenate(tables, axis=None)]

    return run


# Each takes a log to plain numbers and ids.
USES = {
    "split_in_time": lambda log: ranking.split_in_time(log)[1].index,
    "cut_windows": lambda log: ranking.cut_windows(log).labels.index,
    "add_negatives": lambda log: ranking.add_negatives(log, log["item"])["item"],
    "reciprocal_ranks": lambda log: ranking.reciprocal_ranks(
        log["user"], log["rating"] > 2, log["session"]
    ),
    "top_lists": lambda log: ranking.top_lists(log, log["rating"], 3)["item"],
    "list_metrics": lambda log: ranking.list_metrics(
        log[:99], log[99:].rename(columns={"rating": "rank"})
    )["MAP"],
    "train_ranker": ranked,
    "Experiment": lists_of_an_experiment,
    "interaction_matrix": lambda log: reduction.interaction_matrix(log, "rating").matrix.data,
    "factorise": lambda log: reduction.factorise(log, 2).recommend(log["user"][:3])["item"],
    "rmse": lambda log: [reduction.factorise(log[:300], 2).rmse(log[300:])],
    "assign_sessions": lambda log: seq.assign_sessions(log, "2D", max_events=3)["session"],
    "keep_popular": lambda log: seq.keep_popular(log, 5).index,
    "group_sessions": lambda log: sequences_of(log).explode(),
    "split_last_session": lambda log: seq.split_last_session(seq.group_sessions(log))[1].index,
    "evaluate": lambda log: seq.evaluate(
        seq.MarkovChain().fit(sequences_of(log)), sequences_of(log)
    )["mrr"],
    "disjoint_split": split_by(splitting.disjoint_split),
    "soft_split": split_by(splitting.soft_split),
}
SLOW = {"Experiment", "disjoint_split", "soft_split"}
EVERY_USE = pytest.mark.parametrize(
    "use",
    [pytest.param(USES[name], id=name, marks=[pytest.mark.slow] * (name in SLOW)) for name in USES],
)


def with_ids(change):
    return lambda log: log.assign(user=change(log["user"]), item=change(log["item"]))


def in_arrow(log):
    return pa.Table.from_pandas(log).to_pandas(types_mapper=pd.ArrowDtype)


def in_a_time_zone(log):
    return log.assign(time=log["time"].dt.tz_localize("Asia/Tokyo"))


as_text = with_ids(lambda ids: ids.map("{:03}".format))
as_categories = with_ids(lambda ids: pd.Categorical(ids, range(30, -5, -1)))
# A change of storage, and how to undo what it does to an id.
STORAGES = {
    "arrow": (in_arrow, None),
    "arrow text": (lambda log: in_arrow(as_text(log)), int),
    "arrow categories": (lambda log: in_arrow(as_categories(log)), None),
    "arrow time zone": (lambda log: in_arrow(in_a_time_zone(log)), None),
    "time zone": (in_a_time_zone, None),
    "nullable": (lambda log: log.convert_dtypes(), None),
    "categorical": (lambda log: as_categories(log).astype({"time": "category"}), None),
    "floats": (with_ids(lambda ids: ids.astype(float)), None),
    "tuples": (with_ids(lambda ids: ids.map(lambda n: ("id", n))), lambda one: one[1]),
    "long": (with_ids(lambda ids: ids + 2**62), lambda one: one - 2**62),
}


@EVERY_USE
@pytest.mark.parametrize("storage", STORAGES)
def test_how_a_log_is_stored_changes_nothing(use, storage):
    change, restore = STORAGES[storage]
    found = [
        restore(one) if isinstance(one, str | tuple) or one >= 2**62 else one
        for one in use(change(LOG))
    ]
    assert found == list(use(LOG)) != []


@pytest.mark.parametrize("storage", STORAGES)
def test_the_recent_months_are_the_same_in_any_storage(storage):
    change, _ = STORAGES[storage]
    expected = LOG.index[LOG["time"] >= "2020-01-21"]
    assert seq.keep_recent(change(LOG), 1).index.equals(expected)


@pytest.mark.parametrize(
    "change",
    [
        in_arrow,
        pd.DataFrame.convert_dtypes,
        lambda table: table.astype({"aisle": "category", "title": "category"}),
        lambda table: in_arrow(table.astype({"aisle": "category"})),
    ],
)
@pytest.mark.parametrize(
    "describe", [ranking.lsi_vectors, ranking.category_codes, ranking.raw_attributes]
)
def test_how_attributes_are_stored_changes_nothing(describe, change):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "aisle": rng.choice(["tea", "jam", None], 600),
            "size": rng.choice([1, 2, np.nan], 600),
            "weight": rng.random(600),
            "title": [f"brand{n % 9} model{n}" for n in range(600)],
        }
    )
    stored = change(table)
    np.testing.assert_allclose(describe(stored[:550], stored), describe(table[:550], table))


@EVERY_USE
def test_numbers_and_text_in_one_column_are_refused(use):
    mixed = with_ids(lambda ids: ids.astype(object).where(ids.index % 2 == 0, ids.astype(str)))
    with pytest.raises((ValueError, TypeError), match="mixes types of id|the ids are like"):
        use(mixed(LOG))


@pytest.mark.parametrize("column", ["user", "item"])
@pytest.mark.parametrize(
    "use",
    [
        lambda other: ranking.list_metrics(LOG, other),
        lambda other: reduction.factorise(LOG, 0).rmse(other),
        lambda other: experiment_on(LOG).features(other),
        lambda other: ranking.Experiment(SHOP._replace(interactions=other), dimensions=2),
        lambda other: splitting.Split(LOG, other, LOG[:0]).n_shared,
        lambda other: splitting.Split(LOG, other, LOG[:0]).summary(),
        lambda other: ranking.category_codes(LOG[["user", "item"]], other),
        lambda other: ranking.raw_attributes(other[["user", "item"]], LOG),
    ],
)
def test_text_is_not_matched_with_numbers(use, column):
    with pytest.raises(TypeError, match="the ids are like"):
        use(LOG.astype({column: str}))


def test_negatives_are_not_drawn_from_the_positives_under_another_type():
    with pytest.raises(TypeError, match="the ids are like '"):
        ranking.add_negatives(LOG, LOG["item"].astype(str))


def test_a_ranker_does_not_take_its_categories_in_another_type_for_new_ones():
    ranker = ranking.train_ranker(LOG[["rating"]].astype("category"), LABELS, LOG["user"])
    with pytest.raises(TypeError, match="the ids are like 0, not '0'"):
        ranker.predict(LOG[["rating"]].astype(str).astype("category"))


@pytest.mark.parametrize("make", RECOMMENDERS.values(), ids=RECOMMENDERS)
def test_a_profile_must_have_the_fitted_type_of_id(make):
    model = make().fit([[7, 8, 9], [7, 8]])
    assert model.recommend([99, 7.0]) == model.recommend(np.array([99, 7])) != []
    with pytest.raises(TypeError, match="the ids are like 7, not '7'"):
        model.recommend([8, "7"])
    with pytest.raises(TypeError, match="the ids are like 7, not '7'"):
        seq.evaluate(model, [["7", "8"]])
    with pytest.raises(ValueError, match="missing"):
        model.recommend([7, np.nan])


def test_any_recommender_is_evaluated_on_its_own_type_of_id():
    class Always:
        def recommend_many(self, profiles, top_n):
            return [["8"] for _ in profiles]

    with pytest.raises(TypeError, match="the ids are like 7, not '8'"):
        seq.evaluate(Always(), [[7, 8]])


def test_patterns_are_mined_and_extended_in_one_type_of_id():
    with pytest.raises(ValueError, match="mixes types of id"):
        seq.mine([[7, 8], ["7", "8"]], 1)
    with pytest.raises(TypeError, match="the ids are like 7, not '7'"):
        seq.mine([[7, 8]], 1).extensions(("7",))


def rows_of(users, items):
    return ranking.PairRows(users, items, np.eye(20), np.eye(20))[:]


def trained_on(features=LOG[["rating"]], labels=LABELS, users=LOG["user"], weights=None):
    ranker = ranking.train_ranker(features, labels, users, weights=weights, n_trees=2)
    return ranker.predict(LOG)


# A function of one column that it pairs with others of `LOG`, and that column.
PAIRINGS = {
    "top_lists": (lambda scores: ranking.top_lists(LOG, scores)["item"], LOG["rating"]),
    "labels": (lambda labels: ranking.reciprocal_ranks(LOG["user"], labels, SCORES), LABELS),
    "scores": (lambda s: ranking.reciprocal_ranks(LOG["user"], LABELS, s), LOG["session"]),
    "ranker's features": (lambda features: trained_on(features), LOG[["rating"]]),
    "ranker's labels": (lambda labels: trained_on(labels=labels), LABELS),
    "ranker's users": (lambda users: trained_on(users=users), LOG["user"]),
    "ranker's weights": (lambda weights: trained_on(weights=weights), LOG["session"]),
    "PairRows": (lambda items: rows_of(LOG["user"], items), LOG["item"]),
    "predict": (lambda items: reduction.factorise(LOG, 2).predict(LOG["user"], items), LOG["item"]),
}


@pytest.mark.parametrize(("use", "column"), PAIRINGS.values(), ids=PAIRINGS)
def test_columns_are_paired_by_position_unless_they_were_sorted_apart(use, column):
    np.testing.assert_array_equal(use(column.set_axis(column.index * 2)), use(column))
    with pytest.raises(ValueError, match="the same index in different orders"):
        use(column.sample(frac=1, random_state=0))


def lister(name):
    """A function from a length to one list, from scores with many ties."""
    if name in RECOMMENDERS:
        model = RECOMMENDERS[name]().fit(np.random.default_rng(0).integers(90, size=(300, 8)))
        return lambda n: model.recommend([3, 5], n)
    ties = pd.DataFrame({"user": np.arange(400) // 399, "item": range(400), "rating": 1})
    return {
        "top_lists": lambda n: ranking.top_lists(ties[:-1], SCORES[:-1], n)["item"],
        "factorise": lambda n: reduction.factorise(ties, 0).recommend(1, n)["item"],
        "exact_search": lambda n: ann.exact_search(SCORES[:, None], np.ones((20, 1)), n)[1][0],
        "Experiment": lambda n: (
            (experiment := experiment_on(LOG, top_n=n))
            .recommend(experiment.baselines["buy again"], [0])["item"]
            .tolist()
        ),
    }[name]


@pytest.mark.parametrize(
    "name", [*RECOMMENDERS, "top_lists", "factorise", "exact_search", "Experiment"]
)
def test_a_shorter_list_is_the_start_of_a_longer_one(name):
    list_of = lister(name)
    longest = list(list_of(1000))
    assert len(longest) > 5
    for length in (1, 2, 5, 70):
        assert list(list_of(length)) == longest[:length]
