"""Hidden cases of chapter 1."""

from collections.abc import Iterator

import numpy as np

from course_utils.checking import EDGES, IDEA, Case
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import (
    Computed,
    Draw,
    HowMany,
    Indices,
    Point,
    Reals,
    Size,
    Trait,
    drawn,
)

POINTS = {"n": Size(60), "d": Size(5, wide=80)}
#: Beyond any number that might stand in for infinity. Its square still fits single precision.
HUGE = 1e12
PIECES = {"n": Size(20), "m": Size(3, wide=7), "c": Size(8, wide=300), "s": Size(2)}


def _at_the_query(rng: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows so near the query that |v|² - 2 v·q + |q|² rounds to below 0 for some of them."""
    query = rng.uniform(0.1, 1, 3)
    return query + 1e-10 * rng.normal(size=(n, 3)), query


def find_top_k_nn(rng: np.random.Generator) -> Iterator[Case]:
    arguments = {
        "vectors": Reals("n", "d"),
        "query": Point("vectors"),
        "k": HowMany("n", may_exceed=True),
    }
    yield from drawn(rng, POINTS, arguments, n_defaults=1)
    for about, (vectors, query), k in [
        ("many neighbours", (rng.normal(size=(1500, 4)), rng.normal(size=4)), 400),
        ("rows that all but equal the query", _at_the_query(rng, 200), 200),
        ("huge distances", (HUGE * rng.normal(size=(9, 2)), np.zeros(2)), 3),
    ]:
        yield Case(about, vectors=vectors, query=query, k=k, expected=REFERENCE, criterion=EDGES)


def _exact(draw: Draw) -> np.ndarray:
    n_rows = 30_000 if draw.trait is Trait.LARGE else 40
    exact = np.array([draw.rng.choice(40, draw["k"], replace=False) for _ in range(draw["q"])])
    return (exact - exact[0, 0]) % 40 + n_rows - 40 + (draw.trait is Trait.PLAIN)


def _found(draw: Draw, exact: np.ndarray, n: int) -> np.ndarray:
    """Some of each row of `exact` and some other indices, shuffled."""
    rng, k = draw.rng, exact.shape[1]
    found = np.array([rng.choice(np.union1d(row, rng.choice(n, k)), k, False) for row in exact])
    if draw.trait is Trait.NEGATIVE:
        found[np.arange(k) >= rng.integers(1, k, size=(len(found), 1))] = -1
    elif draw.trait is Trait.REPEATS:
        found[:, :2] = exact[:, :1]
    elif draw.trait is Trait.ZERO:
        found = exact[:, ::-1].copy()
    elif draw.trait is Trait.EMPTY:
        found[::2] = -1
    return found


def recall_at_k(rng: np.random.Generator) -> Iterator[Case]:
    traits = (Trait.NEGATIVE, Trait.REPEATS, Trait.ZERO, Trait.EMPTY)
    arguments = {
        "exact": Computed(_exact, [Trait.LARGE]),
        "found": Computed(lambda draw: _found(draw, draw["exact"], 40), traits),
    }
    yield from drawn(rng, {"q": Size(17), "k": Size(7, wide=25)}, arguments)
    for about, exact, found in [
        ("padding before an index", [[1, 2, 3], [4, 5, 6]], [[-1, 3, 1], [4, -1, 6]]),
        ("indices beyond all the true ones", [[1, 2], [2, 3], [0, 1]], [[6, 7], [5, 3], [9, 8]]),
    ]:
        inputs = {"exact": np.array(exact), "found": np.array(found)}
        yield Case(about, **inputs, expected=REFERENCE, criterion=EDGES)


def compare_searches(rng: np.random.Generator) -> Iterator[Case]:
    def exact(draw: Draw) -> np.ndarray:
        distances = np.linalg.norm(draw["queries"][:, None] - draw["vectors"], axis=2)
        return distances.argsort()[:, : draw["k"]]

    def searches(draw: Draw) -> dict[str, np.ndarray]:
        names = "aA" if draw.trait is Trait.LETTER_CASE else "zbm"[: draw["searches"]]
        return {name: _found(draw, draw["exact"], draw["n"]) for name in names}

    sizes = {"n": Size(40), "d": Size(4), "q": Size(9), "k": Size(5), "searches": Size(2)}
    arguments = {
        "vectors": Reals("n", "d"),
        "queries": Computed(_queries),
        "exact": Computed(exact),
        "indices_returned": Computed(searches, [Trait.NEGATIVE, Trait.LETTER_CASE]),
    }
    cases = list(drawn(rng, sizes, arguments, without=[Trait.NEAR_TIES, Trait.TINY], n_plain=2))
    for case in cases:
        case.inputs = {"indices_returned": case.inputs.pop("indices_returned"), **case.inputs}
        yield case
    inputs = dict(cases[0].inputs)
    found = next(iter(inputs["indices_returned"].values()))
    inputs["indices_returned"] = dict.fromkeys(("slow", "quick", "slow too"), found)
    yield Case("searches of different speeds", **inputs, expected=REFERENCE, criterion="latency")


def _queries(draw: Draw) -> np.ndarray:
    """In an edge case the first is one of the rows, and so at distance 0."""
    vectors = draw["vectors"]
    others = vectors.std() * draw.rng.normal(size=(draw["q"] - 1, vectors.shape[1]))
    return np.r_[vectors[:1] + (draw.trait is Trait.PLAIN), others]


def _centroids(draw: Draw) -> np.ndarray:
    """Among the vectors, and never two at the same distance from anything."""
    vectors = draw["vectors"]
    spread = abs(vectors).mean() or 1
    return vectors.mean(axis=0) + spread * draw.rng.normal(size=(draw["lists"], draw["d"]))


def _assignments(draw: Draw) -> np.ndarray:
    if draw.trait is Trait.EMPTY:
        return np.full(draw["n"], draw["lists"] - 1)
    # Any list may hold any vector, so the nearest vectors are mostly in closed lists.
    return draw.rng.permutation(draw["n"]) % draw["lists"]


def search_ivf(rng: np.random.Generator) -> Iterator[Case]:
    arguments = {
        "vectors": Reals("n", "d"),
        "centroids": Computed(_centroids),
        "assignments": Computed(_assignments, [Trait.EMPTY]),
        "query": Point("vectors"),
        "k": HowMany("few", may_exceed=True),
        "nprobe": HowMany("lists"),
    }
    sizes = POINTS | {"n": Size(150), "lists": Size(10), "few": Size(45)}
    yield from drawn(rng, sizes, arguments, n_defaults=2, n_plain=4)

    signs = np.sign(rng.normal(size=(20, 2)))
    for about, (vectors, query), k in [
        ("rows that all but equal the query", _at_the_query(rng, 200), 200),
        ("equal distances, and the query among the rows", (signs, signs[0]), 15),
        ("fewer than k in the opened lists", (signs + rng.normal(size=(20, 2)), np.zeros(2)), 25),
    ]:
        centroids = np.array([query + 9, query + 0.1, query - 1])
        lists = {"centroids": centroids, "assignments": 1 + np.arange(len(vectors)) % 2}
        inputs = {"vectors": vectors, **lists, "query": query, "k": k, "nprobe": 2}
        yield Case(about, **inputs, expected=REFERENCE, criterion=EDGES)


def choose_nprobe(rng: np.random.Generator) -> Iterator[Case]:
    def curve(n_lists: int) -> np.ndarray:
        return np.sort(rng.uniform(0.1, 0.95, n_lists))

    def case(about: str, recalls: np.ndarray, target: float, criterion: str = EDGES) -> Case:
        return Case(about, recalls=recalls, target=target, expected=REFERENCE, criterion=criterion)

    # Each of these leads a search another way, so that a slip in any of its steps shows.
    recalls = curve(12)
    for target in (recalls[1:-2] + recalls[2:-1]) / 2:
        yield case("a target between two recalls", recalls, target, IDEA)
    many = curve(1024)
    for first in (300, 901):
        yield case("many lists", many, many[first : first + 2].mean(), IDEA)
    yield case("a target that is met exactly", recalls, recalls[rng.integers(2, 10)])
    yield case("a target that is missed by a hair", recalls, recalls[rng.integers(2, 9)] + 1e-9)
    yield case("a flat stretch at the target", curve(300).round(1), int(rng.integers(3, 9)) / 10)
    yield case("a target out of reach", curve(50), 0.96)
    yield case("a target out of reach of many lists", many, 0.96)
    yield case("all the lists but one will do", many, many[-3:-1].mean())
    yield case("only all the lists will do", np.append(curve(1023), 1), 1.0)
    yield case("one list is enough", many, many[0])
    yield case("a target and recalls of 0", np.append(np.zeros(5), curve(9)), 0.0)
    yield case("recalls that start at 0", np.append(np.zeros(40), curve(9)), 0.05)
    yield case("a single list", curve(1), 0.05)
    yield case("a single list that falls short", curve(1), 0.99)


def _codebooks(draw: Draw) -> np.ndarray:
    codewords = Reals("c", "m", "s")(draw)
    return codewords.transpose(1, 0, 2).copy()


def pq_encode(rng: np.random.Generator) -> Iterator[Case]:
    arguments = {"vectors": Reals("n", "m * s"), "codebooks": Computed(_codebooks)}
    yield from drawn(rng, PIECES | {"n": Size(40)}, arguments)
    codebooks = rng.normal(size=(4, 4, 4))
    vectors = codebooks[np.arange(4), rng.integers(4, size=(4, 4))].reshape(4, 16)
    about = "equal sizes, and subvectors that are codewords"
    yield Case(about, vectors=vectors, codebooks=codebooks, expected=REFERENCE, criterion=EDGES)
    # Their number is a prime, so that batches of any size leave a remainder. The last is no code 0.
    vectors = HUGE * np.r_[rng.normal(size=(1030, 1)), [[2]]]
    inputs = {"vectors": vectors, "codebooks": HUGE * np.array([[[-1], [1.0]]])}
    yield Case("many vectors, of huge values", **inputs, expected=REFERENCE, criterion=EDGES)


def pq_distances(rng: np.random.Generator) -> Iterator[Case]:
    arguments = {
        "query": Reals("m * s"),
        "codes": Indices("n", "m", below="c"),
        "codebooks": Computed(_codebooks),
    }
    yield from drawn(rng, PIECES, arguments)
    codes, codebooks = rng.integers(200, 256, (5, 2), np.uint8), rng.normal(size=(2, 256, 1))
    inputs = {"query": rng.normal(size=2), "codes": codes, "codebooks": codebooks}
    yield Case("codes of one byte each", **inputs, expected=REFERENCE, criterion=EDGES)
    near, query = _at_the_query(rng, 200)
    inputs = {"query": query, "codes": np.arange(200)[:, None], "codebooks": near[None]}
    yield Case(
        "vectors that all but equal the query", **inputs, expected=REFERENCE, criterion=EDGES
    )
