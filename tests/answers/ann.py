import bisect
import heapq
import math
import time
import timeit

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from tests.answers.registry import earns, ready_made, right, wrong


def ranked(distances, k):
    nearest = np.argsort(distances)[:k]
    return distances[nearest], nearest


@right("find_top_k_nn")
def with_a_heap(points, q, k=5):
    pairs = heapq.nsmallest(k, ((math.dist(row, q), -i) for i, row in enumerate(points)))
    return [[distance for distance, _ in pairs], [-i for _, i in pairs]]


@right("find_top_k_nn")
def with_dot_products(vectors, query, k=5):
    squared = (vectors**2).sum(axis=1) - 2 * vectors @ query + query @ query
    return ranked(np.sqrt(np.maximum(squared, 0)), k)


@wrong("find_top_k_nn", "squared")
def without_the_root(vectors, query, k=5):
    return ranked(((vectors - query) ** 2).sum(axis=1), k)


@wrong("find_top_k_nn", "swapped")
def indices_first(vectors, query, k=5):
    return with_a_heap(vectors, query, k)[::-1]


@wrong("find_top_k_nn", "unsorted")
def in_row_order(vectors, query, k=5):
    distances, indices = with_dot_products(vectors, query, k)
    return distances[np.argsort(indices)], np.sort(indices)


@wrong("find_top_k_nn", "unpaired")
def the_first_rows_distances(vectors, query, k=5):
    return cdist(vectors, [query])[:k, 0], with_a_heap(vectors, query, k)[1]


@wrong("find_top_k_nn", "farthest")
def from_the_far_end(vectors, query, k=5):
    return [part[-k:] for part in with_a_heap(vectors, query, len(vectors))]


@wrong("find_top_k_nn", "manhattan")
def city_block(vectors, query, k=5):
    return ranked(abs(vectors - query).sum(axis=1), k)


@wrong("find_top_k_nn", "k_exceeds_n")
def partition_past_the_end(vectors, query, k=5):
    distances = cdist(vectors, [query])[:, 0]
    chosen = sorted(np.argpartition(distances, k)[:k], key=distances.__getitem__)
    return distances[chosen], chosen


@wrong("find_top_k_nn", "skips_itself")
def skipping_the_first(vectors, query, k=5):
    return [part[1:] for part in with_a_heap(vectors, query, k + 1)]


wrong("find_top_k_nn")(lambda vectors, query, k=5: with_a_heap(vectors, 2 * query + 1, k))


@ready_made("find_top_k_nn")
def with_a_tree(vectors, query, k=5):
    return KDTree(vectors).query(query, k)


@ready_made("find_top_k_nn")
@ready_made("search_ivf")
@ready_made("recall_at_k")
@ready_made("pq_encode")
@ready_made("pq_distances")
def with_faiss(*inputs):
    import faiss

    return faiss.knn(*inputs)


def hits(exact, found):
    return np.array([len(set(a) & set(b)) for a, b in zip(exact, found, strict=True)])


@right("recall_at_k")
def with_sets(exact, found):
    return hits(exact, found).sum() / exact.size


for slip, answer in {
    "positions": lambda exact, found: (exact == found).mean(),
    "pooled": lambda exact, found: np.isin(exact, found).mean(),
    "first": lambda exact, found: with_sets(exact[:1], found[:1]),
    "count": lambda exact, found: hits(exact, found).mean(),
    "sum": lambda exact, found: hits(exact, found).sum() / exact.shape[1],
    "padding": lambda exact, found: (hits(exact, found) / (found >= 0).sum(axis=1)).mean(),
    "repeats": lambda exact, found: np.mean(list(map(np.isin, found, exact))),
}.items():
    wrong("recall_at_k", slip)(answer)


def comparison(mean_distance, unit=1e3):
    def compare(searches, vectors, queries, exact):
        rows = []
        for name in sorted(searches, reverse=True):
            search, k = searches[name], exact.shape[1]
            claimed, found = search(queries=queries, k=k)
            true = np.take_along_axis(cdist(queries, vectors), found, axis=1)
            seconds = timeit.timeit(lambda search=search, k=k: search(queries, k), number=2) / 2
            distance = mean_distance(np.ma.array(true, mask=found < 0), claimed)
            rows.append([name, with_sets(exact, found), distance, seconds * unit])
        columns = ["name", "recall", "mean_distance", "latency_ms"]
        return pd.DataFrame(rows, columns=columns).set_index("name")

    return compare


right("compare_searches")(comparison(lambda true, claimed: true.mean()))
wrong("compare_searches")(comparison(lambda true, claimed: true.mean(), unit=1e-3))
for slip, mean_distance in {
    "trusted": lambda true, claimed: claimed.mean(),
    "squared": lambda true, claimed: (true**2).mean(),
    "padding": lambda true, claimed: true.data.mean(),
    "mean_of_means": lambda true, claimed: true.mean(axis=1).mean(),
}.items():
    wrong("compare_searches", slip)(comparison(mean_distance))


@ready_made("compare_searches")
def with_the_toolkit(searches, vectors, queries, exact):
    from course_utils import ann

    return ann.measure_index(searches, vectors, queries)


@right("search_ivf")
def with_lists(vectors, centroids, assignments, query, k=5, nprobe=1):
    _, opened = with_a_heap(centroids, query, nprobe)
    rows = [row for row, home in enumerate(assignments) if home in opened]
    distances, positions = with_a_heap(vectors[rows], query, k)
    return distances, [rows[position] for position in positions]


@wrong("search_ivf", "local_indices")
def within_the_candidates(vectors, centroids, assignments, query, k=5, nprobe=1):
    opened = np.isin(assignments, with_a_heap(centroids, query, nprobe)[1])
    return with_a_heap(vectors[opened], query, k)


@wrong("search_ivf", "all_lists")
def everything(vectors, centroids, assignments, query, k=5, nprobe=1):
    return with_a_heap(vectors, query, k)


@wrong("search_ivf", "one_list")
def nearest_list(vectors, centroids, assignments, query, k=5, nprobe=1):
    return with_lists(vectors, centroids, assignments, query, k)


@wrong("search_ivf", "squared")
def squared_in_lists(*inputs):
    distances, indices = with_lists(*inputs)
    return np.square(distances), indices


wrong("search_ivf", "only_indices")(lambda *inputs: with_lists(*inputs)[1])
wrong("find_top_k_nn", "only_indices")(lambda *inputs: with_a_heap(*inputs)[1])
wrong("search_ivf", "unsorted")(lambda *inputs: [part[::-1] for part in with_lists(*inputs)])
wrong("search_ivf", "swapped")(lambda *inputs: with_lists(*inputs)[::-1])


@right("choose_nprobe")
def with_bisect(recall_of, n_lists, target, find=bisect.bisect_left):
    position = find(range(1, n_lists + 1), target, key=recall_of)
    return position + 1 if position < n_lists else None


@right("choose_nprobe")
def by_doubling(recall_of, n_lists, target):
    high = 1
    while high < n_lists and recall_of(high) < target:
        high = min(2 * high, n_lists)
    return with_bisect(recall_of, high, target)


@wrong("choose_nprobe", "stuck")
def never_past_the_middle(recall_of, n_lists, target):
    low, high = 1, n_lists
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if recall_of(middle) >= target else (middle, high)
    return low


@wrong("choose_nprobe", "not_the_first")
def content_with_an_exact_match(recall_of, n_lists, target):
    last = bisect.bisect_right(range(1, n_lists + 1), target, key=recall_of)
    return last if last and recall_of(last) == target else with_bisect(recall_of, n_lists, target)


@wrong("choose_nprobe", "scan")
def one_by_one(recall_of, n_lists, target):
    return next((n for n in range(1, n_lists + 1) if recall_of(n) >= target), None)


for slip, answer in {
    "strict": lambda *inputs: with_bisect(*inputs, find=bisect.bisect_right),
    "one_short": lambda *inputs: (found := with_bisect(*inputs)) and found - 1,
    "one_over": lambda *inputs: (found := with_bisect(*inputs)) and found + 1,
    "unreachable": lambda *inputs: with_bisect(*inputs) or inputs[1],
}.items():
    wrong("choose_nprobe", slip)(answer)


@right("pq_encode")
def with_cdist(vectors, codebooks, measure=cdist):
    pieces = np.hsplit(vectors, len(codebooks))
    return pd.DataFrame([d.argmin(axis=1) for d in map(measure, pieces, codebooks)]).T


for slip, answer in {
    "one_codebook": lambda vectors, books: with_cdist(vectors, [books[0]] * len(books)),
    "interleaved": lambda vectors, books: with_cdist(
        np.hstack([vectors[:, j :: len(books)] for j in range(len(books))]), books
    ),
    "farthest": lambda *inputs: with_cdist(*inputs, lambda a, b: -cdist(a, b)),
    "manhattan": lambda *inputs: with_cdist(*inputs, lambda a, b: cdist(a, b, "cityblock")),
    "distances": lambda vectors, books: (
        np.transpose(
            [d.min(axis=1) ** 2 for d in map(cdist, np.hsplit(vectors, len(books)), books)]
        )
        .round()
        .astype(int)
    ),
    "dot_product": lambda *inputs: with_cdist(*inputs, lambda a, b: -a @ b.T),
}.items():
    wrong("pq_encode", slip)(answer)


wrong("pq_encode", "floats")(lambda *inputs: with_cdist(*inputs).to_numpy(float))


def rebuilt(codes, codebooks):
    return np.array([[codebooks[j, code] for j, code in enumerate(row)] for row in codes])


@right("pq_distances")
def by_rebuilding(query, codes, codebooks):
    return [math.dist(query.ravel(), pieces.ravel()) for pieces in rebuilt(codes, codebooks)]


@wrong("pq_distances", "added_roots")
def adding_distances(query, codes, codebooks):
    differences = rebuilt(codes, codebooks) - query.reshape(len(codebooks), -1)
    return np.linalg.norm(differences, axis=2).sum(axis=1)


@wrong("pq_distances", "compressed_query")
def symmetric(query, codes, codebooks):
    own_codes = with_cdist(query[None], codebooks).to_numpy()
    return by_rebuilding(rebuilt(own_codes, codebooks), codes, codebooks)


wrong("pq_distances", "squared")(lambda *inputs: np.square(by_rebuilding(*inputs)))


@right("find_top_k_nn")
def in_single_precision(vectors, query, k=5):
    return with_dot_products(vectors.astype("float32"), query.astype("float32"), k)


right("pq_encode")(lambda *inputs: with_cdist(*(part.astype("float32") for part in inputs)))
right("pq_distances")(
    lambda q, codes, books: by_rebuilding(q.astype("float32"), codes, books.astype("float32"))
)


@earns("find_top_k_nn", 0.75)
def with_a_root_of_less_than_nothing(vectors, query, k=5):
    return ranked(np.sqrt((vectors**2).sum(axis=1) - 2 * vectors @ query + query @ query), k)


@earns("search_ivf", 0.75)
def filed_by_distance(*inputs):
    found = dict(zip(*with_lists(*inputs), strict=True))
    return list(found), list(found.values())


@earns("search_ivf", 0.75)
def without_a_distance_of_zero(*inputs):
    distances, indices = map(np.array, with_lists(*inputs))
    return distances[distances > 0], indices[distances > 0].astype(int)


@earns("compare_searches", 5 / 6)
def with_one_timer(searches, vectors, queries, exact):
    rows, start = {}, time.perf_counter()
    for name, search in searches.items():
        _, found = search(queries, exact.shape[1])
        true = np.take_along_axis(cdist(queries, vectors), found, axis=1)
        rows[name] = [
            1000 * (time.perf_counter() - start),
            true[found >= 0].mean(),
            with_sets(exact, found),
        ]
    return pd.DataFrame(rows, ["latency_ms", "mean_distance", "recall"]).T


earns("compare_searches", 5 / 6)(comparison(lambda true, claimed: true.mean(), unit=1e6))
earns("compare_searches", 5 / 6)(lambda *inputs: with_one_timer(*inputs).assign(latency_ms=999))
earns("search_ivf", 0.75)(squared_in_lists)
earns("search_ivf", 0.5)(within_the_candidates)
earns("search_ivf", 0)(everything)
earns("pq_encode", 0.75)(lambda *inputs: with_cdist(*inputs).to_numpy(float))
earns("pq_encode", 0.75)(lambda *inputs: with_cdist(*inputs).to_numpy().T)
earns("pq_distances", 0.75)(lambda *inputs: np.square(by_rebuilding(*inputs)))
earns("recall_at_k", 0.75)(lambda *inputs: 100 * with_sets(*inputs))
earns("recall_at_k", 0.75)(lambda *inputs: round(with_sets(*inputs), 2))
earns("choose_nprobe", 0.5)(lambda *inputs: (found := with_bisect(*inputs)) and found + 1)
earns("choose_nprobe", 0)(lambda recall_of, n_lists, target: n_lists)
wrong("pq_distances", "sorted")(lambda *inputs: sorted(by_rebuilding(*inputs)))
earns("pq_distances", 0.75)(lambda *inputs: sorted(by_rebuilding(*inputs)))
earns("pq_encode", 0.75)(lambda *inputs: with_cdist(*inputs).to_numpy() + 1)
earns("recall_at_k", 0.75)(lambda exact, found: with_sets(exact, np.where(found > 0, found, -1)))


@earns("pq_encode", 0.75)
def in_whole_batches(vectors, codebooks):
    codes = with_cdist(vectors, codebooks).to_numpy().copy()
    if len(vectors) > 256:
        codes[len(vectors) // 256 * 256 :] = 0
    return codes


@earns("recall_at_k", 0.75)
def up_to_the_first_padding(exact, found):
    return with_sets(exact, np.where((found < 0).cumsum(axis=1), -1, found))
