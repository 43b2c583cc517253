import itertools
import random
from collections import defaultdict

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

from course_utils import ranking
from tests.answers.registry import earns, library_calls, ready_made, right, wrong

library_calls("doc2vec_user_vectors", "train_lstm")


def with_options(answer, **options):
    def changed(*inputs):
        return answer(*inputs, **options)

    changed.__name__ = f"{answer.__name__}, {options}"
    return changed


def variant(name, mistake, answer, **slip):
    """Register `answer`, with one of its options set wrongly, as showing `mistake`."""
    wrong(name, mistake)(with_options(answer, **slip))


def priced(name, share, answer, **slip):
    """Register `answer`, with one of its options set wrongly, as earning `share`."""
    earns(name, share)(with_options(answer, **slip))


@right("sample_negatives")
def with_sets(positives, items, per_positive=2, seed=0, slip=None):
    rng, rows = random.Random(None if slip == "unseeded" else seed), []
    for user in sorted(set(positives["user"]), reverse=True):
        bought = list(positives["item"][positives["user"] == user])
        left = sorted(set(items) - set([] if slip == "own_items" else bought))
        wanted = per_positive * len(bought if slip == "repeated_pairs" else set(bought))
        size = wanted if slip == "too_few_left" else min(wanted, len(left))
        if slip == "same_draw":
            rng.seed(seed)
        drawn = rng.choices(left, k=size) if slip == "replacement" else rng.sample(left, size)
        rows += [{"item": item, "user": user} for item in drawn]
    return pd.DataFrame(rows, columns=["item", "user"])


for slip in ("own_items", "replacement", "repeated_pairs", "same_draw", "unseeded", "too_few_left"):
    variant("sample_negatives", slip, with_sets, slip=slip)


@wrong("sample_negatives", "positions")
@earns("sample_negatives", 5 / 6)
def as_positions(positives, items, *settings):
    rows = with_sets(positives, items, *settings)
    return rows.assign(item=pd.Index(items).get_indexer(rows["item"]))


@wrong("sample_negatives", "unseeded")
def with_a_fixed_seed(positives, items, per_positive=2, seed=0):
    return with_sets(positives, items, per_positive, 42)


def sampler(pick):
    """An answer that takes `pick(rng, left, size, positives, items)` for each user."""

    def sample(positives, items, per_positive=2, seed=0):
        rng, rows, baskets = np.random.default_rng(seed), [], defaultdict(set)
        for user, item in positives[["user", "item"]].to_numpy().tolist():
            baskets[user].add(item)
        for user, bought in baskets.items():
            left = np.array([item for item in items.tolist() if item not in bought])
            if size := min(per_positive * len(bought), len(left)):
                rows += [(user, item) for item in pick(rng, left, size, positives, items)]
        return pd.DataFrame(rows, columns=["user", "item"])

    sample.__name__ = pick.__name__
    return sample


def until_enough(propose, left, size, n_tries=10**6):
    allowed, found = set(left.tolist()), set()
    for _ in range(n_tries):
        found |= {propose()} & allowed
        if len(found) == size:
            break
    return found


@right("sample_negatives")
@sampler
def by_rejection(rng, left, size, _, items):
    return until_enough(lambda: items[rng.integers(len(items))], left, size)


@right("sample_negatives")
@sampler
def by_single_precision_keys(rng, left, size, *_):
    return left[rng.random(len(left), np.float32).argsort()[:size]]


@right("sample_negatives")
def with_a_generator_for_each_user(positives, items, per_positive=2, seed=0):
    frames = []
    for user, bought in positives.drop_duplicates().groupby("user")["item"]:
        left = np.random.default_rng([seed, user]).permutation(np.setdiff1d(items, bought))
        frames.append(pd.DataFrame({"user": user, "item": left[: per_positive * len(bought)]}))
    return pd.concat(frames).assign(label=0)


def weighted(rng, left, size, weights):
    return rng.choice(left, size, replace=False, p=weights / weights.sum())


@earns("sample_negatives", 0.5)
@sampler
def by_popularity(rng, left, size, positives, _):
    counts = (left[:, None] == positives["item"].to_numpy()).sum(axis=1)
    return weighted(rng, left, size, 1 + np.log1p(counts))


@earns("sample_negatives", 0.5)
@sampler
def leaning_to_the_front(rng, left, size, *_):
    return weighted(rng, left, size, np.linspace(2, 1, len(left)))


@wrong("sample_negatives", "biased")
@sampler
def a_run_from_a_random_start(rng, left, size, *_):
    return np.roll(left, rng.integers(len(left)))[:size]


@wrong("sample_negatives", "biased")
@sampler
def never_the_last(rng, left, size, *_):
    return left[rng.choice(max(size, len(left) - 1), size, replace=False)]


@earns("sample_negatives", 0.5)
@sampler
def the_smallest_of_twice_as_many(rng, left, size, *_):
    return np.sort(rng.permutation(left)[: 2 * size])[:size]


@earns("sample_negatives", 0.5)
@sampler
def from_the_first_thousand(rng, left, size, *_):
    return rng.permutation(left[:1000])[:size]


@earns("sample_negatives", 0.5)
@sampler
def with_a_rounded_position(rng, left, size, *_):
    return until_enough(lambda: left[round(rng.random() * (len(left) - 1))], left, size)


@earns("sample_negatives", 0.5)
@sampler
def stepping_past_what_is_taken(rng, left, size, _, items):
    free = set(left.tolist())
    for place in rng.integers(len(items), size=size):
        item = next(item for item in np.roll(items, -place) if item in free)
        free.remove(item)
        yield item


@earns("sample_negatives", 0.5)
def dealt_from_one_pack(positives, items, per_positive=2, seed=0):
    pack = []

    def deal(rng, left, size, *_):
        def top_card():
            pack.extend([] if pack else rng.permutation(items))
            return pack.pop()

        return until_enough(top_card, left, size)

    return sampler(deal)(positives, items, per_positive, seed)


@earns("sample_negatives", 5 / 6)
@sampler
def giving_up(rng, left, size, _, items):
    return until_enough(lambda: items[rng.integers(len(items))], left, size, 100 * size)


@wrong("sample_negatives", "falls_short")
@sampler
def without_topping_up(rng, left, size, _, items):
    return np.intersect1d(rng.choice(items, size, replace=False), left)


@wrong("sample_negatives", "others_items")
def among_the_unbought(positives, items, *settings):
    return by_rejection(positives, np.setdiff1d(items, positives["item"]), *settings)


@wrong("sample_negatives", "with_positives")
def with_labels(positives, *inputs):
    return pd.concat([positives.assign(label=1), by_rejection(positives, *inputs).assign(label=0)])


@earns("sample_negatives", 5 / 6)
def with_zero_for_no_seed(positives, items, per_positive=2, seed=0):
    return by_rejection(positives, items, per_positive, seed or None)


for reshape in (
    lambda rows: rows.to_numpy(),
    lambda rows: rows.rename(columns={"item": "negative"}),
    lambda rows: rows.groupby("user")["item"].agg(list).to_dict(),
):

    @wrong("sample_negatives", "not_the_table")
    @earns("sample_negatives", 5 / 6)
    def in_another_form(*inputs, reshape=reshape):
        return reshape(by_rejection(*inputs))


earns("sample_negatives", 0)(sampler(lambda rng, left, size, *_: left[:size]))
earns("sample_negatives", 5 / 6)(with_a_fixed_seed)
earns("sample_negatives", 5 / 6)(with_labels)


@ready_made("sample_negatives")
def toolkit_negatives(positives, items, per_positive=2, seed=0):
    return ranking.add_negatives(positives, items, per_positive, seed=seed).query("label == 0")


@right("mean_reciprocal_rank")
def by_counting(users, labels, scores, slip=None):
    values = []
    for user in set(users):
        own, positive = scores[users == user], labels[users == user] == 1
        if not positive.any():
            values += [0] if slip == "zeros" else []
            continue
        best = own[positive].max()
        ranks = {
            "ties": 1 + (own > best).sum(),
            "one_too_low": 2 + (own[~positive] >= best).sum(),
            "distinct": 1 + len(set(own[~positive & (own >= best)])),
            "nudged": 1 + (own[~positive] > best - 1e-9).sum(),
            "from_zero": 1 + (own[~positive] >= max(best, 0)).sum(),
            "tied_positives": (own >= best).sum(),
            "row_order": 1 + positive[np.argsort(-own, kind="stable")].argmax(),
            "every_positive": np.array([1 + (own > score).sum() for score in own[positive]]),
        }
        values.append(np.mean(1 / ranks.get(slip, 1 + (own[~positive] >= best).sum())))
    if slip in ("summed", "for_each_user"):
        return sum(values) if slip == "summed" else values
    if slip == "top_100":
        values = [value * (value >= 0.01) for value in values]
    return 1 / np.mean(1 / np.array(values)) if slip == "mean_rank" else np.mean(values)


for slip in (
    *("zeros", "ties", "tied_positives", "row_order", "every_positive", "mean_rank"),
    *("one_too_low", "summed", "for_each_user"),
):
    variant("mean_reciprocal_rank", slip, by_counting, slip=slip)
for slip in ("ties", "distinct", "from_zero", "top_100", "zeros", "summed"):
    priced("mean_reciprocal_rank", 5 / 6, by_counting, slip=slip)
priced("mean_reciprocal_rank", 2 / 3, by_counting, slip="nudged")
right("mean_reciprocal_rank")(lambda *rows: by_counting(*rows[:2], rows[2].astype("float32")))
earns("mean_reciprocal_rank", 5 / 6)(lambda *rows: by_counting(*rows[:2], rows[2].round(6)))
earns("mean_reciprocal_rank", 5 / 6)(lambda users, *rest: by_counting(1.0 * users, *rest))
earns("mean_reciprocal_rank", 5 / 6)(lambda *inputs: round(by_counting(*inputs), 4))


@wrong("mean_reciprocal_rank", "ascending")
def lowest_first(users, labels, scores):
    return by_counting(users, labels, -scores)


@wrong("mean_reciprocal_rank", "pooled")
@earns("mean_reciprocal_rank", 0)
def as_one_user(users, labels, scores):
    return by_counting(users * 0, labels, scores)


@ready_made("mean_reciprocal_rank")
def toolkit_ranks(users, labels, scores):
    return ranking.reciprocal_ranks(users, labels, scores).mean()


@right("lsi_text_vectors")
def with_a_dense_svd(train_texts, texts, dimensions=32, seed=0, min_df=3, gap="", **options):
    train, new = ([t if isinstance(t, str) else gap for t in side] for side in (train_texts, texts))
    tfidf = TfidfVectorizer(min_df=min_df, **options).fit(train)
    directions = np.linalg.svd(tfidf.transform(train).toarray(), full_matrices=False)[2][
        :dimensions
    ]
    return -(tfidf.transform(new) @ directions.T)


variant("lsi_text_vectors", "rare_words", with_a_dense_svd, min_df=1)
variant("lsi_text_vectors", "gaps", with_a_dense_svd, gap="nan")
variant("lsi_text_vectors", "gaps", with_a_dense_svd, gap=np.nan)


right("lsi_text_vectors")(with_options(with_a_dense_svd, dtype=np.float32))
for options in (
    *({"min_df": n} for n in (2, 4)),
    {"stop_words": "english"},
    {"sublinear_tf": True},
    {"lowercase": False},
    {"strip_accents": "unicode"},
    {"token_pattern": r"\w+"},
    {"max_df": 0.95},
    {"max_features": 1000},
):
    earns("lsi_text_vectors", 0.875)(with_options(with_a_dense_svd, **options))


@right("lsi_text_vectors")
def with_a_pipeline(train_texts, texts, dimensions=32, seed=0, algorithm="arpack"):
    svd = TruncatedSVD(dimensions, algorithm=algorithm, random_state=seed)
    steps = make_pipeline(TfidfVectorizer(min_df=3), svd).fit(train_texts.fillna(""))
    return pd.DataFrame(steps.transform(texts.fillna("")), texts.index)


@earns("lsi_text_vectors", 0.875)
def with_an_unseeded_svd(train_texts, texts, dimensions=32, seed=0):
    return with_a_pipeline(train_texts, texts, dimensions, None, "randomized")


@wrong("lsi_text_vectors", "rescaled")
def with_unit_rows(*inputs):
    return normalize(with_a_dense_svd(*inputs))


earns("lsi_text_vectors", 0.5)(lambda *inputs: normalize(with_a_dense_svd(*inputs), axis=0))
earns("lsi_text_vectors", 0.875)(lambda train, *rest: with_a_dense_svd(train.dropna(), *rest))
earns("lsi_text_vectors", 0.875)(lambda train, *rest: with_a_dense_svd(train.unique(), *rest))
earns("lsi_text_vectors", 0.875)(lambda *inputs: with_a_dense_svd(*inputs).T)


@earns("lsi_text_vectors", 0)
@wrong("lsi_text_vectors", "fitted_on_texts")
def fitted_on_everything(train_texts, texts, dimensions=32, seed=0):
    return with_a_dense_svd(pd.concat([train_texts, texts]), texts, dimensions)


@ready_made("lsi_text_vectors")
def toolkit_lsi(train_texts, texts, dimensions=32, seed=0):
    return ranking.lsi_vectors(train_texts.to_frame(0), texts.to_frame(0), dimensions, text=[0])


@right("encode_customers")
def row_by_row(customers, train_users, no_flag=0, news=lambda how: how in ("Regularly", "Monthly")):
    mean = np.nanmean([customers.at[user, "age"] for user in train_users])
    return [
        [
            mean if np.isnan(row.age) else row.age,
            *(1 if flag == 1 else no_flag for flag in (row.FN, row.Active)),
            row.club_member_status == "ACTIVE",
            news(row.fashion_news_frequency),
        ]
        for row in customers.itertuples()
    ]


variant("encode_customers", "gaps", row_by_row, no_flag=np.nan)
variant("encode_customers", "none_is_news", row_by_row, news=lambda how: how != "NONE")


@wrong("encode_customers", "everybodys_mean")
def mean_of_all(customers, train_users):
    return row_by_row(customers, customers.index)


@right("encode_customers")
def as_a_frame(customers, train_users, fill=pd.Series.mean):
    table = pd.DataFrame({"age": customers["age"].astype("float32")})
    table = table.fillna(fill(table["age"][table.index.isin(train_users)]))
    for name, values in [
        ("FN", [1]),
        ("Active", [1]),
        ("club_member_status", ["ACTIVE"]),
        ("fashion_news_frequency", ["Regularly", "Monthly"]),
    ]:
        table[name] = customers[name].isin(values)
    return table


def recoded(column, recode):
    return lambda table, users: as_a_frame(table.assign(**{column: recode(table[column])}), users)


variant("encode_customers", "filled_ages", as_a_frame, fill=lambda ages: ages.fillna(0).mean())
variant("encode_customers", "one_flag", row_by_row, news=lambda how: how == "Regularly")
priced("encode_customers", 0.5, as_a_frame, fill=pd.Series.median)
priced("encode_customers", 0.5, as_a_frame, fill=lambda ages: round(ages.mean()))
priced("encode_customers", 0.75, row_by_row, news=lambda how: how not in ("NONE", "None", None))
wrong("encode_customers", "column_order")(lambda *inputs: as_a_frame(*inputs).sort_index(axis=1))
for answer in (
    recoded("FN", pd.Series.notna),
    recoded("age", lambda ages: ages.where(ages > 0)),
    recoded("club_member_status", lambda statuses: statuses.str.upper()),
    lambda customers, train_users: as_a_frame(customers.sort_index(), train_users),
    lambda customers, train_users: as_a_frame(customers.reset_index(), train_users),
    lambda *inputs: as_a_frame(*inputs).sort_index(axis=1),
    lambda *inputs: np.transpose(row_by_row(*inputs)),
):
    earns("encode_customers", 0.75)(answer)


@ready_made("encode_customers")
def toolkit_attributes(customers, train_users):
    return ranking.raw_attributes(customers.loc[train_users], customers)


@right("mean_purchase_vectors")
def with_lists(purchases, item_vectors, n_users, recent=5, slip=None):
    events = defaultdict(list)
    for row in purchases.itertuples():
        events[row.user].append((row.time, row.item))
    means = []
    for user in range(n_users):
        key = {
            "unsorted": lambda event: 0,
            "ties": lambda event: event[0],
            "float_times": lambda event: (float(event[0]), event[1]),
            "text_items": lambda event: (event[0], str(event[1])),
        }.get(slip)
        items = [item for _, item in sorted(events[user], key=key, reverse=slip == "oldest")]
        items = items if slip == "every_row" else items[-recent - (slip == "one_more") :]
        items = list(set(items)) if slip == "distinct" else items
        count = {"summed": 1, "by_recent": recent}.get(slip, len(items))
        empty = np.nan if slip == "no_purchases" else 1
        means.append(item_vectors[items].sum(axis=0) / (count or empty))
    return means


for slip in (
    *("oldest", "unsorted", "summed", "every_row"),
    *("by_recent", "distinct", "ties", "no_purchases", "one_more"),
):
    variant("mean_purchase_vectors", slip, with_lists, slip=slip)


@right("mean_purchase_vectors")
def with_sums_in_single_precision(purchases, item_vectors, n_users, recent=5):
    rows = purchases.sort_values(["user", "time", "item"], ascending=False)
    rows = rows[rows.groupby("user").cumcount() < recent]
    sums = np.zeros((n_users, item_vectors.shape[1]), np.float32)
    np.add.at(sums, rows["user"], item_vectors[rows["item"]].astype(np.float32))
    return sums / np.bincount(rows["user"], minlength=n_users).clip(1)[:, None]


@wrong("mean_purchase_vectors", "by_user")
@earns("mean_purchase_vectors", 5 / 6)
def in_a_dict(*inputs):
    return dict(enumerate(with_lists(*inputs)))


@earns("mean_purchase_vectors", 5 / 6)
def without_identical_rows(purchases, *inputs):
    return with_lists(purchases.drop_duplicates(), *inputs)


@earns("mean_purchase_vectors", 5 / 6)
def in_the_type_of_the_vectors(purchases, item_vectors, *inputs):
    return np.array(with_lists(purchases, item_vectors, *inputs), item_vectors.dtype)


wrong("mean_purchase_vectors", "normalised")(lambda *inputs: normalize(with_lists(*inputs)))
priced("mean_purchase_vectors", 0, with_lists, slip="every_row")
for slip in ("float_times", "text_items", "ties", "distinct", "by_recent"):
    priced("mean_purchase_vectors", 5 / 6, with_lists, slip=slip)


@ready_made("mean_purchase_vectors")
def toolkit_mean(purchases, item_vectors, n_users, recent=5):
    evidence = ranking.Evidence(purchases, pd.DataFrame(index=range(n_users)), item_vectors)
    return ranking.recent_mean(evidence, recent)(purchases)


@right("doc2vec_user_vectors")
def distributed_memory(
    purchases, n_users, dimensions=16, seed=0, train=True, order=sorted, words=list
):
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    buyers = purchases["user"].unique().tolist()
    documents = [
        TaggedDocument(words(map(str, purchases["item"][purchases["user"] == user])), [tag])
        for tag, user in enumerate(order(buyers))
    ]
    model = Doc2Vec(vector_size=dimensions, sample=0, workers=1, seed=seed + 5)
    model.build_vocab(documents)
    if train:
        model.train(documents, total_examples=len(documents), epochs=40)
    return pd.DataFrame(model.dv.vectors, sorted(buyers)).reindex(range(n_users), fill_value=0)


variant("doc2vec_user_vectors", "characters", distributed_memory, words=" ".join)
variant("doc2vec_user_vectors", "untrained", distributed_memory, train=False)
variant("doc2vec_user_vectors", "misplaced_rows", distributed_memory, order=list)


@right("doc2vec_user_vectors")
def tagged_by_number(purchases, n_users, dimensions=16, seed=0):
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    documents = [
        TaggedDocument([f"item {item}" for item in items], [user])
        for user, items in purchases.groupby("user")["item"]
    ]
    model = Doc2Vec(documents, vector_size=dimensions, dm=0, sample=0, epochs=20, workers=1)
    vectors = np.zeros((n_users, dimensions), np.float32)
    vectors[purchases["user"]] = model.dv.vectors[purchases["user"]]
    return vectors


@earns("doc2vec_user_vectors", 0.75)
def up_to_the_last_buyer(purchases, n_users, *settings):
    return tagged_by_number(purchases, purchases["user"].max() + 1, *settings)


@earns("doc2vec_user_vectors", 0.75)
def without_occasional_buyers(purchases, *inputs):
    return tagged_by_number(purchases[purchases["user"].duplicated(keep=False)], *inputs)


@earns("doc2vec_user_vectors", 0.75)
def with_ids_as_floats(purchases, *inputs):
    return tagged_by_number(purchases.astype({"item": float}), *inputs)


@wrong("doc2vec_user_vectors", "by_user")
@earns("doc2vec_user_vectors", 0.75)
def by_tag(purchases, *inputs):
    vectors = tagged_by_number(purchases, *inputs)
    return {user: vectors[user] for user in purchases["user"]}


@wrong("doc2vec_user_vectors")
@earns("doc2vec_user_vectors", 0)
def from_counts_alone(purchases, n_users, dimensions=16, seed=0):
    counts = pd.crosstab(purchases["user"], purchases["item"]).reindex(range(n_users), fill_value=0)
    return TruncatedSVD(dimensions, random_state=seed).fit(counts).transform(counts)


@ready_made("doc2vec_user_vectors")
def toolkit_doc2vec(purchases, n_users, dimensions=16, seed=0):
    rows, users = purchases.assign(time=0), pd.DataFrame(index=range(n_users))
    return ranking.doc2vec(ranking.Evidence(rows, users, np.empty((0, dimensions))))(rows)


@right("cosine_feature")
def pair_by_pair(user_vectors, item_vectors, users, items, at_zero=0):
    return [
        p @ q / np.sqrt((p @ p) * (q @ q)) if p.any() and q.any() else at_zero
        for p, q in zip(user_vectors[users], item_vectors[items], strict=True)
    ]


variant("cosine_feature", "zero_vector", pair_by_pair, at_zero=np.nan)


@right("cosine_feature")
def in_single_precision(user_vectors, item_vectors, users, items):
    return pair_by_pair(np.float32(user_vectors), np.float32(item_vectors), users, items)


def over(denominator):
    """An answer that divides the dot products by `denominator(user's length, item's length)`."""

    def cosine(user_vectors, item_vectors, users, items):
        p, q = user_vectors[users], item_vectors[items]
        with np.errstate(invalid="ignore"):
            lengths = denominator(np.linalg.norm(p, axis=1), np.linalg.norm(q, axis=1))
            return np.nan_to_num(np.einsum("ij,ij->i", p, q) / lengths)

    return cosine


right("cosine_feature")(over(np.multiply))
wrong("cosine_feature", "one_length")(over(lambda p, q: p))
wrong("cosine_feature", "no_root")(over(lambda p, q: (p * q) ** 2))
for answer in (
    over(lambda p, q: p * q + 1e-8),
    over(lambda p, q: np.maximum(p * q, 1e-12)),
    over(lambda p, q: np.where(np.isclose(p, 0), np.inf, p * q)),
    lambda *inputs: np.clip(pair_by_pair(*inputs), 0, 1),
    lambda *inputs: np.array(pair_by_pair(*inputs), inputs[0].dtype),
    lambda *inputs: np.reshape(pair_by_pair(*inputs), (-1, 1)),
):
    earns("cosine_feature", 0.75)(answer)


@wrong("cosine_feature", "all_pairs")
@earns("cosine_feature", 0.75)
def every_cosine(user_vectors, item_vectors, users, items):
    p, q = (np.linalg.norm(vectors, axis=1) for vectors in (user_vectors, item_vectors))
    return user_vectors @ item_vectors.T / np.outer(p, q).clip(1e-300)


@earns("cosine_feature", 0)
@wrong("cosine_feature", "dot_product")
def unscaled(user_vectors, item_vectors, users, items):
    return (user_vectors[users] * item_vectors[items]).sum(axis=1)


@wrong("cosine_feature", "distance")
def one_minus(*inputs):
    return 1 - np.array(pair_by_pair(*inputs))


@wrong("cosine_feature", "matrix_product")
def whole_matrix(user_vectors, item_vectors, users, items):
    return user_vectors[users] @ item_vectors[items].T


@ready_made("cosine_feature")
def with_scikit_learn(user_vectors, item_vectors, users, items):
    return cosine_similarity(user_vectors, item_vectors)[users, items]


@right("train_lstm")
def with_a_small_network(histories, candidates, labels, seed=0, step=-1, sigmoid=True, time=0):
    import torch
    from torch import nn

    torch.manual_seed(seed + 1)
    d = histories.shape[2]
    lstm, head = nn.LSTM(d, 12), nn.Sequential(nn.Linear(12 + d, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(past, items):
        states = lstm(torch.from_numpy(past).movedim(1, time))[0].select(time, step)
        return states, head(torch.hstack([states, torch.from_numpy(items)]))[:, 0]

    optimiser = torch.optim.Adam(nn.ModuleList([lstm, head]).parameters(), lr=0.02)
    for _ in range(100):
        optimiser.zero_grad()
        probabilities = forward(histories, candidates)[1].sigmoid()
        nn.functional.binary_cross_entropy(probabilities, torch.from_numpy(labels)).backward()
        optimiser.step()

    def predict(past, items):
        states, logits = forward(past, items)
        return states.tolist(), (logits.sigmoid() if sigmoid else logits).tolist()

    return predict


variant("train_lstm", "batch_second", with_a_small_network, time=1)
variant("train_lstm", "logits", with_a_small_network, sigmoid=False)
variant("train_lstm", "first_state", with_a_small_network, step=0)


@right("train_lstm")
def with_two_layers(histories, candidates, labels, seed=0, pick=lambda outputs, h, c: h[-1]):
    import torch
    from torch import nn

    torch.manual_seed(seed)
    d = histories.shape[2]
    lstm, embed = nn.LSTM(d, 8, num_layers=2, batch_first=True), nn.Linear(d, 8)

    def forward(past, items):
        outputs, (h, c) = lstm(torch.as_tensor(past))
        return pick(outputs, h, c), (h[-1] * embed(torch.as_tensor(items))).sum(dim=1).sigmoid()

    optimiser = torch.optim.Adam([*lstm.parameters(), *embed.parameters()], lr=0.03)
    for _ in range(100):
        rows = torch.randperm(len(labels))[:128].numpy()
        optimiser.zero_grad()
        probabilities = forward(histories[rows], candidates[rows])[1]
        nn.functional.binary_cross_entropy(probabilities, torch.tensor(labels[rows])).backward()
        optimiser.step()
    return lambda *inputs: tuple(part.detach().numpy() for part in forward(*inputs))


def altered(change):
    def train(*inputs):
        predict = with_two_layers(*inputs)
        return lambda *new: change(*predict(*new))

    return train


SEEDS = itertools.count()


@wrong("train_lstm", "unseeded")
@earns("train_lstm", 0.875)
def with_a_seed_from_nowhere(histories, candidates, labels, seed=0):
    return with_a_small_network(histories, candidates, labels, next(SEEDS))


variant("train_lstm", "extra_axis", with_two_layers, pick=lambda outputs, h, c: outputs)
wrong("train_lstm", "decisions")(altered(lambda states, chances: (states, chances > 0.5)))
priced("train_lstm", 0.875, with_two_layers, pick=lambda outputs, h, c: c[-1])
priced("train_lstm", 0.875, with_two_layers, pick=lambda outputs, h, c: outputs[:, -2])
earns("train_lstm", 0.875)(altered(lambda states, chances: (states, chances.squeeze())))
earns("train_lstm", 0.875)(altered(lambda states, chances: (chances, states)))


@earns("train_lstm", 0)
def without_a_network(*_):
    def predict(past, items):
        states = past[:, past.shape[1] // 2 :].sum(axis=1)
        return states, 0.1 + 0.8 * ((normalize(states) * items).sum(axis=1) > 0.5)

    return predict


@ready_made("train_lstm")
def toolkit_lstm(histories, candidates, labels, seed=0):
    return ranking.lstm
