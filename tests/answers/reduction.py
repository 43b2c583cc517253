import itertools
import math
import random

import numpy as np
import pandas as pd
from scipy import linalg, sparse
from scipy.sparse.linalg import svds
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA, IncrementalPCA, TruncatedSVD
from sklearn.linear_model import LinearRegression
from sklearn.manifold import TSNE
from sklearn.metrics import pairwise_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from course_utils.reduction import factorise, interaction_matrix
from tests.answers.registry import earns, library_calls, ready_made, right, wrong

library_calls("reduce_pca", "reduce_tsne")


@right("index_ids")
def with_a_dictionary(ids):
    position = {id_: index for index, id_ in enumerate(sorted(set(ids)))}
    return [position[id_] for id_ in ids], list(position)


right("index_ids")(lambda ids: pd.factorize(pd.Series(ids), sort=True))
right("index_ids")(lambda ids: np.unique(ids, return_inverse=True)[::-1])
wrong("index_ids", "swapped")(lambda ids: np.unique(ids, return_inverse=True))
wrong("index_ids", "unsorted")(lambda ids: pd.factorize(ids))
wrong("index_ids", "from_one")(lambda ids: (pd.Series(ids).rank(method="dense"), np.unique(ids)))
wrong("index_ids")(lambda ids: np.unique(ids, return_index=True)[::-1])
ready_made("index_ids")(lambda ids: interaction_matrix(ids).users)


def by_key(key):
    def index(ids):
        keys = list(map(key, ids))
        spelt = dict(sorted(zip(keys, ids, strict=True)))
        return [list(spelt).index(one) for one in keys], list(spelt.values())

    return index


def as_text(change):
    return by_key(lambda id_: change(id_) if isinstance(id_, str) else id_)


@earns("index_ids", 0.75)
def with_a_table_of_all_ids(ids):
    if ids.dtype.kind != "i" or ids.max() > 10**7:
        return with_a_dictionary(ids)
    table = np.zeros(abs(ids).max() + 1, int)
    table[np.unique(ids)] = range(len(set(ids)))
    return table[ids], np.unique(ids)


for answer in [
    as_text(str.lower),
    as_text(str.strip),
    as_text(lambda text: text[:32]),
    as_text(lambda text: (len(text), text)),
    by_key(lambda id_: id_ if isinstance(id_, str) else float(id_)),
    by_key(str),
    lambda ids: (np.searchsorted(np.unique(ids), ids).astype(np.uint8), np.unique(ids)),
    lambda ids: (np.searchsorted(np.unique(ids), ids).astype(float), np.unique(ids)),
    lambda ids: np.unique(ids, return_inverse=True),
]:
    earns("index_ids", 0.75)(answer)
earns("index_ids", 0)(lambda ids: (np.argsort(np.argsort(ids)), np.unique(ids)))


def summed(users, items, n_users, n_items):
    return sparse.csr_matrix((np.ones(len(users)), (users, items)), shape=(n_users, n_items))


@right("build_interaction_matrix")
def from_a_set(users, items, n_users, n_items):
    met = set(zip(users, items, strict=True))
    return [[(u, i) in met for i in range(n_items)] for u in range(n_users)]


MATRIX = "build_interaction_matrix"
right(MATRIX)(lambda *inputs: summed(*inputs) > 0)
wrong(MATRIX, "counts")(summed)
wrong(MATRIX, "transposed")(lambda *inputs: summed(*inputs).T > 0)
wrong(MATRIX, "shape_from_data")(lambda users, items, *_: pd.crosstab(users, items).clip(upper=1))
right(MATRIX)(lambda *inputs: summed(*inputs).toarray().clip(max=1).astype("float32"))
ready_made(MATRIX)(lambda *inputs: interaction_matrix(inputs).matrix)


@wrong(MATRIX, "chained")
def indexed_twice(users, items, *shape):
    r = np.zeros(shape)
    r[users][items] = 1
    return r


@earns(MATRIX, 0.75)
def counted_in_bytes(users, items, *shape):
    r = np.zeros(shape, np.uint8)
    np.add.at(r, (users, items), 1)
    return r > 0


@earns(MATRIX, 0.75)
def with_the_ids_joined_as_text(users, items, *shape):
    pairs = {f"{u}{i}": (u, i) for u, i in zip(users, items, strict=True)}
    cells = np.array(list(pairs.values()), int).reshape(-1, 2)
    return summed(*cells.T, *shape)


earns(MATRIX, 0.75)(summed)
earns(MATRIX, 0.75)(lambda *inputs: summed(*inputs).T > 0)
earns(MATRIX, 0.75)(lambda *inputs: summed(*inputs).toarray() % 2)
earns(MATRIX, 0.75)(lambda u, i, m, n: summed(u, i, max(m, u.max() + 1), n) > 0)
earns(MATRIX, 0.75)(lambda u, i, *shape: summed(u.astype("uint8"), i, *shape) > 0)


@right("reduce_pca")
def by_eigenvectors(r):
    axes = np.linalg.eigh(np.cov(r.T))[1][:, ::-1]
    return (r - r.mean(axis=0)) @ axes[:, :2]


right("reduce_pca")(lambda r: PCA().fit(r).transform(r)[:, :2].astype(np.float32) * [1, -1])
wrong("reduce_pca", "returned_model")(lambda r: PCA(2).fit(r))
wrong("reduce_pca", "maps_columns")(lambda r: PCA(2).fit(r).components_)
wrong("reduce_pca", "maps_columns")(lambda r: PCA(2).fit_transform(r.T))
wrong("reduce_pca", "all_components")(lambda r: PCA().fit_transform(r))
wrong("reduce_pca", "not_centred")(lambda r: TruncatedSVD(2, random_state=0).fit_transform(r))
wrong("reduce_pca", "rescaled")(lambda r: PCA(2, whiten=True).fit_transform(r))
wrong("reduce_pca", "rescaled")(lambda r: make_pipeline(StandardScaler(), PCA(2)).fit_transform(r))
wrong("reduce_pca", "second_first")(lambda r: by_eigenvectors(r)[:, ::-1])
right("reduce_pca")(lambda r: PCA(2).fit_transform(r.astype("float32")))
right("reduce_pca")(lambda r: PCA(2, svd_solver="randomized").fit_transform(r))

for answer in [
    lambda r: PCA(2).fit(np.unique(r, axis=0)).transform(r),
    lambda r: PCA(2).fit(r[r.any(axis=1)]).transform(r),
    lambda r: PCA(2).fit(r[:1000]).transform(r),
    lambda r: PCA(2).fit_transform(r[:, :100]),
    lambda r: IncrementalPCA(2).fit_transform(r) if len(r) > 100 else by_eigenvectors(r),
    lambda r: PCA(2).fit_transform(r.clip(-100, 100)),
    lambda r: by_eigenvectors(r).round(4),
    lambda r: by_eigenvectors(r).T,
    lambda r: PCA().fit_transform(r),
]:
    earns("reduce_pca", 0.75)(answer)
earns("reduce_pca", 0)(lambda r: TruncatedSVD(2, random_state=0).fit_transform(r))


@right("reduce_tsne")
def from_its_own_pca(r, seed=0):
    start = 1e-4 * by_eigenvectors(r)
    model = TSNE(
        init=start, perplexity=10, method="exact", random_state=np.random.RandomState(seed)
    )
    return model.fit(r).embedding_.tolist()


def short_tsne(**settings):
    return TSNE(max_iter=260, **settings)


wrong("reduce_tsne", "returned_model")(lambda r, seed=0: short_tsne(random_state=seed).fit(r))
wrong("reduce_tsne", "seed_unused")(lambda r, seed=0: TSNE(random_state=0).fit_transform(r))
wrong("reduce_tsne", "random_start")(
    lambda r, seed=0: short_tsne(init="random", random_state=seed).fit_transform(r)
)
wrong("reduce_tsne", "fitted_on_pca")(
    lambda r, seed=0: short_tsne(random_state=seed).fit_transform(by_eigenvectors(r))
)
wrong("reduce_tsne")(lambda r, seed=0: PCA(2).fit_transform(r))
wrong("reduce_tsne")(lambda r, seed=0: short_tsne(random_state=seed).fit_transform(np.sort(r)))


def embedded(r, seed=0, **settings):
    return TSNE(
        **{"perplexity": 10, "max_iter": 400, "random_state": seed} | settings
    ).fit_transform(r)


def scattered(n_points):
    return np.random.default_rng(0).normal(0, 1e-4, (n_points, 2))


@earns("reduce_tsne", 5 / 6)
def of_the_distinct_rows(r, seed=0):
    distinct, rows = np.unique(r, axis=0, return_inverse=True)
    return embedded(distinct, seed)[rows] if len(distinct) < len(r) else embedded(r, seed)


MAP = "reduce_tsne"
right(MAP)(lambda r, seed=0: embedded(r.astype("float32"), seed) / 100)
wrong(MAP, "preprocessed")(lambda r, seed=0: embedded(StandardScaler().fit_transform(r), seed))
wrong(MAP, "random_start")(lambda r, seed=0: embedded(r, seed, init=scattered(len(r))))
earns(MAP, 5 / 6)(lambda r, seed=0: embedded(r, seed or None))
earns(MAP, 5 / 6)(lambda r, seed=0: embedded(r, seed % 1000))
earns(MAP, 5 / 6)(lambda r, seed=0: embedded(r, seed, init="random"))
earns(MAP, 5 / 6)(lambda r, seed=0: embedded(r[:, :50], seed))
earns(MAP, 5 / 6)(lambda r, seed=0: embedded(r, seed).T)
earns(MAP, 0)(lambda r, seed=0: embedded(r, seed, n_components=3)[:, :2])


def best_pair(score, pairs=lambda rows: itertools.combinations(rows, 2)):
    def find(orig_data, reduced_data):
        def of_pair(pair):
            return score(*(math.dist(*rows[list(pair)]) for rows in (orig_data, reduced_data)))

        return max(pairs(range(len(orig_data))), key=of_pair)

    return find


def stretch(before, after):
    return after / max(before, 0.001)


@right("find_poorest_reduction")
def with_scikit_learn(orig_data, reduced_data):
    ratios = pairwise_distances(reduced_data) / pairwise_distances(orig_data).clip(0.001)
    pairs = np.transpose(np.tril_indices(len(ratios), -1))
    return pairs[ratios[tuple(pairs.T)].argmax()]


POOREST = "find_poorest_reduction"
right(POOREST)(best_pair(stretch, lambda rows: itertools.combinations(rows[::-1], 2)))
wrong(POOREST, "same_row")(best_pair(stretch, lambda rows: itertools.product(rows, rows)))
wrong(POOREST, "inverted")(best_pair(lambda before, after: stretch(after, before)))
wrong(POOREST, "difference")(best_pair(lambda before, after: after - before))
wrong(POOREST, "farthest")(best_pair(lambda before, after: after))
wrong(POOREST, "skips_equal")(best_pair(lambda before, after: after / before if before else 0))
wrong(POOREST, "floor")(best_pair(lambda before, after: after / (before + 1e-9)))
wrong(POOREST, "floor")(best_pair(lambda before, after: after / (before + 0.001)))
wrong(POOREST, "floor")(best_pair(lambda before, after: stretch(before**2, after**2)))
wrong(POOREST, "from_one")(lambda *inputs: with_scikit_learn(*inputs) + 1)
wrong(POOREST, "flat_position")(lambda x, y: with_scikit_learn(x, y) @ [len(x), 1])
right(POOREST)(lambda *inputs: with_scikit_learn(*(rows.astype("float32") for rows in inputs)))


def by_matrices(distances):
    def find(orig_data, reduced_data):
        ratios = distances(reduced_data) / np.maximum(distances(orig_data), 0.001)
        np.fill_diagonal(ratios, -1)
        return divmod(ratios.argmax(), len(ratios))

    return find


def expanded_squares(rows):
    lengths = (rows**2).sum(axis=1)
    return lengths[:, None] - 2 * rows @ rows.T + lengths


right(POOREST)(by_matrices(lambda rows: np.sqrt(expanded_squares(rows).clip(0))))
wrong(POOREST, "manhattan")(by_matrices(lambda rows: cdist(rows, rows, "cityblock")))
for answer in [
    best_pair(lambda before, after: after / (before or 0.001)),
    best_pair(lambda before, after: after / (before + 0.001)),
    best_pair(lambda before, after: after / max(before, 0.0011)),
    best_pair(lambda before, after: round(stretch(before, after), 2)),
    best_pair(lambda before, after: max(stretch(before, after), 1)),
    best_pair(lambda before, after: min(stretch(before, after), 1e6)),
    lambda x, y: with_scikit_learn(x[:256], y[:256]),
    lambda *inputs: (*with_scikit_learn(*inputs), 1.5),
    lambda *inputs: with_scikit_learn(*inputs).astype(float),
]:
    earns(POOREST, 5 / 6)(answer)
earns(POOREST, 0)(best_pair(lambda before, after: -before))
earns(POOREST, 0)(best_pair(lambda before, after: after - before))
earns(POOREST, 0)(best_pair(lambda *pair: max(stretch(*pair), stretch(*pair[::-1]))))
earns(POOREST, 0)(best_pair(stretch, itertools.pairwise))


@right("perform_svd")
def by_the_gram_matrix(r, k=None):
    b = np.linalg.eigh(r.T @ r)[1][:, ::-1][:, :k]
    return (r @ b).tolist(), b.tolist()


@right("perform_svd")
def with_other_signs(r, k=None):
    p, sigma, qt = linalg.svd(r, lapack_driver="gesvd")
    k = k or len(sigma)
    signs = np.diag((-1.0) ** np.arange(k))
    return p[:, :k] @ np.diag(sigma[:k]) @ signs, qt[:k].T @ signs


def from_svd(assemble, full_matrices=False):
    return lambda r, k=None: assemble(*np.linalg.svd(r, full_matrices), k)


def assembled(p, sigma, qt, k):
    return p[:, :k] * sigma[:k], qt[:k].T


@wrong("perform_svd", "ascending")
def with_svds(r, k=None):
    return assembled(*svds(r.astype(float), k, random_state=0), k)


SVD = "perform_svd"
wrong(SVD, "b_transposed")(from_svd(lambda p, s, qt, k: (p[:, :k] * s[:k], qt[:k])))
wrong(SVD, "columns_of_qt")(from_svd(lambda p, s, qt, k: (p[:, :k] * s[:k], qt[:, :k])))
wrong(SVD, "no_sigma")(from_svd(lambda p, s, qt, k: (p[:, :k], qt[:k].T)))
wrong(SVD, "sigma_misplaced")(from_svd(lambda p, s, qt, k: (p[:, :k], qt[:k].T * s[:k])))
wrong(SVD, "full_matrices")(from_svd(assembled, full_matrices=True))
wrong(SVD)(lambda r, k=None: with_other_signs(r - r.mean(axis=0), k))
wrong(SVD, "three_parts")(from_svd(lambda p, s, qt, k: (p[:, :k], s[:k], qt[:k])))
wrong(SVD, "one_pattern_off")(lambda r, k=None: with_other_signs(r, k and min(k + 1, *r.shape)))
right(SVD)(lambda r, k=None: with_other_signs(r.astype("float32"), k))
right(SVD)(lambda r, k=None: by_the_gram_matrix(r.astype("float32"), k))


@earns(SVD, 0.75)
def dividing_by_sigma(r, k=None):
    a, _ = from_svd(assembled)(r, k)
    with np.errstate(all="ignore"):
        return a, r.T @ a / (a**2).sum(axis=0)


for answer in [
    from_svd(lambda p, s, qt, k: assembled(p, s * (s > 1e-8), qt, k)),
    from_svd(lambda p, s, qt, k: assembled(p, s, qt, k or (s > 1e-3 * s[0]).sum())),
    from_svd(lambda p, s, qt, k: assembled(p, s, qt, k or 100)),
    from_svd(lambda p, s, qt, k: assembled(p, s, qt, k)[::-1]),
    from_svd(lambda p, s, qt, k: (p[:, :k] * s[:k], qt[:k])),
    lambda r, k=None: [part.squeeze() for part in with_other_signs(r, k)],
]:
    earns(SVD, 0.75)(answer)
earns(SVD, 0)(lambda r, k=None: with_other_signs(r - r.mean(axis=0), k))


def in_turn(data, n_steps):
    return itertools.islice(itertools.cycle(data), n_steps)


def at_random(data, n_steps):
    return random.Random(data.sum()).choices(data, k=n_steps)


def shuffled_each_pass(data, n_steps):
    rng = np.random.default_rng(n_steps)
    passes = (rng.permutation(data) for _ in itertools.count())
    return itertools.islice(itertools.chain.from_iterable(passes), n_steps)


def gradient(theta, x, y):
    return (theta[0] + theta[1] * x - y) * np.array([1, x])


def descent(rows=in_turn, scale=1, gradient=gradient):
    def fit(data, theta_0_init, theta_1_init, n_steps, alpha):
        theta = np.array([theta_0_init, theta_1_init])
        for x, y in rows(data, n_steps):
            theta -= scale * alpha * gradient(theta, x, y)
        return theta

    return fit


for rows, scale in itertools.product([in_turn, at_random, shuffled_each_pass], [1, 2]):
    right("perform_sgd")(descent(rows, scale))


@wrong("perform_sgd", "one_by_one")
def with_two_errors(data, theta_0, theta_1, n_steps, alpha):
    for x, y in in_turn(data, n_steps):
        theta_0 += alpha * (y - theta_0 - theta_1 * x)
        theta_1 += alpha * (y - theta_0 - theta_1 * x) * x
    return theta_0, theta_1


@wrong("perform_sgd", "full_batch")
def with_every_row(data, theta_0, theta_1, n_steps, alpha):
    theta = np.array([theta_0, theta_1])
    for _ in range(n_steps):
        theta -= alpha * np.mean([gradient(theta, x, y) for x, y in data], axis=0)
    return theta


SGD = "perform_sgd"
wrong(SGD, "uphill")(descent(scale=-1))
wrong(SGD, "no_x")(descent(gradient=lambda *point: gradient(*point)[0]))
wrong(SGD, "swapped")(lambda *inputs: descent()(*inputs)[::-1])
wrong(SGD, "start_ignored")(lambda data, _0, _1, *rest: descent()(data, 0.0, 0.0, *rest))
wrong(SGD, "passes")(descent(lambda data, n: in_turn(data, n * len(data))))
wrong(SGD, "passes")(descent(lambda data, n: in_turn(data, n // len(data) * len(data))))
wrong(SGD, "divided")(lambda data, *rest: descent(scale=2 / len(data))(data, *rest))
wrong(SGD, "one_row")(descent(lambda data, n: [data[0]] * n))
wrong(SGD, "runs_out")(descent(lambda data, n: (data[step] for step in range(n))))
wrong(SGD, "miscounted")(descent(lambda data, n: in_turn(data, n + 1)))
wrong(SGD, "single_pass")(descent(lambda data, n: data[:n]))
wrong(SGD, "rounded")(lambda *inputs: descent(scale=2)(*inputs).round(2))
wrong(SGD, "miscounted")(descent(lambda data, n: in_turn(data, max(n - 1, 0))))
right(SGD)(
    lambda data, *rest: descent()(data.astype("float32"), *map(np.float32, rest[:2]), *rest[2:])
)
ready_made(SGD)(lambda data, *_: np.polyfit(*data.T, 1)[::-1])
ready_made(SGD)(lambda data, *_: LinearRegression().fit(data[:, :1], data[:, 1]).coef_)


def drawing(index):
    """Rows drawn by `index(rng, n_rows, n_steps)`, and differently at every call."""
    return lambda data, n: data[index(np.random.default_rng(), len(data), n)]


def stopping(is_done, rows=in_turn):
    def fit(data, theta_0, theta_1, n_steps, alpha):
        for x, y in rows(data, n_steps):
            error = y - theta_0 - theta_1 * x
            if is_done(error):
                break
            theta_0, theta_1 = theta_0 + alpha * error, theta_1 + alpha * error * x
        return theta_0, theta_1

    return fit


def clipped(limit):
    return lambda theta, x, y: (
        np.clip(theta[0] + theta[1] * x - y, -limit, limit) * np.array([1, x])
    )


@earns(SGD, 7 / 8)
def with_a_fading_rate(data, theta_0, theta_1, n_steps, alpha):
    for step, (x, y) in enumerate(in_turn(data, n_steps)):
        move = alpha / (1 + 1e-5 * step) * (y - theta_0 - theta_1 * x)
        theta_0, theta_1 = theta_0 + move, theta_1 + move * x
    return theta_0, theta_1


right(SGD)(stopping(lambda error: False, drawing(lambda rng, m, n: rng.integers(m, size=n))))
for answer in [
    stopping(lambda error: error == 0),
    stopping(lambda error: error == 0, at_random),
    stopping(lambda error: abs(error) < 1e-12, shuffled_each_pass),
    stopping(lambda error: abs(error) < 1e-4),
    descent(gradient=clipped(1)),
    descent(gradient=clipped(100), scale=2),
    descent(gradient=lambda *point: gradient(*point).clip(-1e6, 1e6)),
    descent(gradient=lambda theta, x, y: gradient(theta, x, y) * (x != 0)),
    descent(lambda data, n: in_turn(data, min(n, 10_000))),
    descent(lambda data, n: in_turn(np.unique(data, axis=0), n)),
    descent(lambda data, n: in_turn(data[:256], n)),
    descent(drawing(lambda rng, m, n: rng.integers(max(m - 1, 1), size=n))),
    descent(drawing(lambda rng, m, n: rng.integers(m + 1, size=n) - 1)),
    descent(drawing(lambda rng, m, n: rng.uniform(0, m - 1, n).round().astype(int))),
    lambda *inputs: descent()(*inputs)[::-1],
    lambda *inputs: descent(at_random, scale=2)(*inputs).round(4),
]:
    earns(SGD, 7 / 8)(answer)
earns(SGD, 0)(descent(lambda data, n: [data[0]] * n))
earns(SGD, 0)(with_every_row)


def factorisation(
    scale=1,
    centre=np.mean,
    pull=1,
    bias_pull=1,
    at_once=True,
    visits=lambda rows, n_epochs: rows * n_epochs,
    felt=lambda excess: excess,
    bias_type=float,
):
    def fit(users, items, ratings, p, q, n_epochs, alpha, penalty):
        user_bias, item_bias = np.zeros(len(p), bias_type), np.zeros(len(q), bias_type)
        rate, mu = scale * alpha, centre(ratings)
        for rating, u, i in visits(sorted(zip(ratings, users, items, strict=True)), n_epochs):
            excess = felt(mu + user_bias[u] + item_bias[i] + np.dot(p[u], q[i]) - rating)
            if excess is None:
                continue
            user_bias[u] -= rate * (excess + bias_pull * penalty * user_bias[u])
            item_bias[i] -= rate * (excess + bias_pull * penalty * item_bias[i])
            new_p = p[u] - rate * (excess * q[i] + pull * penalty * p[u])
            q[i] -= rate * (excess * (p[u] if at_once else new_p) + pull * penalty * q[i])
            p[u] = new_p
        return user_bias.tolist(), item_bias.tolist(), p, q

    return fit


def reshuffled(rows, n_epochs):
    return [row for _ in range(n_epochs) for row in random.sample(rows, len(rows))]


FACTORS = "factorise_ratings"
right(FACTORS)(factorisation())
right(FACTORS)(factorisation(scale=2, visits=reshuffled))
right(FACTORS)(
    lambda users, items, *rest: factorisation(bias_type="float32")(
        users, items, *(part.astype("float32") for part in rest[:3]), *rest[3:]
    )
)
wrong(FACTORS, "uphill")(factorisation(scale=-1))
wrong(FACTORS, "no_mean")(factorisation(centre=lambda ratings: 0))
wrong(FACTORS, "no_penalty")(factorisation(pull=0, bias_pull=0))
wrong(FACTORS, "penalty_pushes")(factorisation(pull=-1, bias_pull=-1))
wrong(FACTORS, "one_by_one")(factorisation(at_once=False))
wrong(FACTORS, "one_by_one")(factorisation(at_once=False, scale=2))
wrong(FACTORS, "biases_unpenalised")(factorisation(bias_pull=0))
wrong(FACTORS, "half_on_one_term")(factorisation(scale=2, pull=0.5, bias_pull=0.5))
wrong(FACTORS, "one_pass")(lambda *inputs: factorisation()(*inputs[:5], 1, *inputs[6:]))


@wrong(FACTORS, "biases_sized")
def up_to_the_last_rated(users, items, *rest):
    user_bias, item_bias, p, q = factorisation()(users, items, *rest)
    return user_bias[: max(users) + 1], item_bias[: max(items) + 1], p, q


wrong(FACTORS, "biases_stuck")(factorisation(bias_type=int))
wrong(FACTORS, "with_replacement")(factorisation(visits=lambda rows, n: [rows[0], *rows[:-1]] * n))
earns(FACTORS, 0.5)(
    factorisation(visits=lambda rows, n: random.Random(4).choices(rows, k=n * len(rows)))
)
earns(FACTORS, 0)(factorisation(scale=-1))
for answer in [
    factorisation(centre=np.median),
    factorisation(felt=lambda excess: np.clip(excess, -1, 1)),
    factorisation(felt=lambda excess: np.clip(excess, -100, 100)),
    factorisation(felt=lambda excess: excess or None),
    factorisation(pull=0, bias_pull=0),
    factorisation(bias_pull=0),
    factorisation(visits=lambda rows, n: [row for row in rows if row[0]] * n),
    factorisation(visits=lambda rows, n: list({row[1:]: row for row in rows}.values()) * n),
    factorisation(visits=lambda rows, n: [row for row in rows for _ in range(n)]),
    factorisation(visits=lambda rows, n: rows * min(n, 100)),
    factorisation(visits=lambda rows, n: rows * max(n, 1)),
    lambda *inputs: (inputs[2].mean(), *factorisation(scale=2)(*inputs)),
    lambda *inputs: factorisation()(*inputs)[::-1],
]:
    earns(FACTORS, 7 / 8)(answer)
ready_made(FACTORS)(lambda *inputs: factorise(inputs))
