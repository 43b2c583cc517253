"""The sources, and the default model against a tuned EASE.

A source's time is for its fit alone, on a matrix or a `History` that is ready. The matrix is
Complete Journey's pairs of household and product, for the 8,000 most bought products. For "many
users" each household's month is a user of its own, so that EASE inverts the matrix over the items.
The difference of two sources' scores is the largest over 200 users' unseen items, as a share of
the largest score. BPR is random, so it is compared by NDCG@10 on a random fifth of MovieLens, with
the same size, epochs, learning rate and regularisation in each library. Ours uses one core, so that
a seed gives one result, and the peers use two. The peer of `Content` is scikit-learn's ridge
regression of every user on the same TF-IDF matrix.

"Tuned EASE" is irspack's, with the best of five penalties on the test rows themselves, which
favours it. The last ten ratings are by time, with ties in a random order.
"""

from collections.abc import Callable, Iterator
from functools import partial

import cornac
import numpy as np
import pandas as pd
import similaripy
from implicit.cpu.bpr import BayesianPersonalizedRanking
from irspack import DenseSLIMRecommender
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from benchmarks.harness import Row, accuracy_row, duration, in_fresh_process, seconds, speed_row
from course_utils.core.top_n import best_columns
from course_utils.data import load_complete_journey, load_films, load_movielens
from course_utils.pipeline import Bpr, Content, Ease, History, RandomWalk, Source, TwoStage
from course_utils.ranking import list_metrics

PAIR, USERS = ["user", "item"], np.arange(200)
once = partial(seconds, repeat=1)


def matrix_of(history: History) -> csr_matrix:
    return csr_matrix(history.matrix(history.weights(np.inf)))


def groceries(by_month: bool, n_items: int | None = 8_000) -> History:
    log = load_complete_journey().interactions
    log = log[log["item"].isin(log["item"].value_counts().index[:n_items])]
    if by_month:
        log = log.assign(user=log["user"] * 12 + log["time"].dt.month)
    return History.of(log[PAIR].drop_duplicates())


def difference_row(task: str, source: Source, peer: str, theirs: np.ndarray) -> Row:
    batch = source.history.batch(USERS)
    gaps = np.abs(source.scores(batch) - theirs)
    gaps[batch.user, batch.item] = 0
    return Row(f"{task}, difference of scores", f"{gaps.max() / theirs.max():.0e}", peer)


def ease(by_month: bool) -> Iterator[Row]:
    history, source = groceries(by_month), Ease(penalty=100)
    task, matrix = f"EASE, {'many' if by_month else 'few'} users", matrix_of(history)
    ours = seconds(lambda: source.fit(history, 0), repeat=2)
    peer = DenseSLIMRecommender(matrix, reg=100)
    yield speed_row(task, ours, "irspack", seconds(peer.learn, repeat=2), 1)
    yield difference_row(task, source, "irspack", peer.get_score(USERS))
    if by_month:
        other, data = cornac.models.EASE(lamb=100, posB=False, verbose=False), dataset(history)
        yield speed_row(task, ours, "Cornac", once(lambda: other.fit(data)), 4)


def dataset(history: History) -> cornac.data.Dataset:
    users, items = ({n: n for n in range(size)} for size in history.shape)
    triples = history.user.astype(int), history.item.astype(int), np.ones(len(history.user))
    return cornac.data.Dataset(*history.shape, users, items, triples, seed=0)


def ease_on_everything() -> tuple[int, int, float]:
    history = groceries(by_month=True, n_items=None)
    return *history.shape, once(lambda: Ease().fit(history, 0))


def random_walk() -> Iterator[Row]:
    history, source = groceries(by_month=True), RandomWalk(beta=0.3)
    matrix = matrix_of(history)
    peer = partial(similaripy.rp3beta, matrix.T.tocsr(), alpha=1, beta=0.3, verbose=False)
    ours = seconds(lambda: source.fit(history, 0))
    yield speed_row("RP3beta", ours, "similaripy", seconds(lambda: peer(k=200)), 1)
    # With every neighbour kept, the two cannot break a tie differently.
    source = RandomWalk(beta=0.3, k=8_000)
    source.fit(history, 0)
    yield difference_row("RP3beta", source, "similaripy", (matrix[USERS] @ peer(k=8_000)).toarray())


def ndcg(scores: np.ndarray, history: History, test: pd.DataFrame) -> float:
    scores = np.array(scores, np.float32, order="C")
    scores[history.user, history.item] = -np.inf
    items = history.item_ids[best_columns(scores, 10).ravel()]
    lists = pd.DataFrame({"user": history.user_ids.repeat(10), "item": items})
    return list_metrics(test, lists, 10)["NDCG"].mean()


def random_fifth(log: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    held = np.random.default_rng(7).random(len(log)) < 0.2
    return log.loc[~held, PAIR], log.loc[held, PAIR]


def last_ten(log: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    log = log.sample(frac=1, random_state=7).sort_values("time", kind="stable")
    held = log.groupby("user").cumcount(ascending=False) < 10
    return log[~held], log[held]


def bpr() -> Iterator[Row]:
    train, test = random_fifth(load_movielens())
    history, source = History.of(train), Bpr()
    settings = source.k, source.n_epochs, source.learning_rate, source.penalty
    ours = seconds(lambda: source.fit(history, 0))
    accuracy = ndcg(source.scores(history.batch(np.arange(history.shape[0]))), history, test)
    k, n_epochs, rate, penalty = settings
    first = BayesianPersonalizedRanking(k, rate, penalty, iterations=n_epochs, random_state=0)
    second = cornac.models.BPR(k=k, max_iter=n_epochs, learning_rate=rate, lambda_reg=penalty)
    matrix, data = matrix_of(history), dataset(history)
    peers: dict[str, tuple[Callable, Callable]] = {
        "implicit": (
            lambda: first.fit(matrix, show_progress=False),
            lambda: first.user_factors @ first.item_factors.T,
        ),
        "Cornac": (
            lambda: second.fit(data),
            lambda: second.u_factors @ second.i_factors.T + second.i_biases,
        ),
    }
    for name, (fit, scores) in peers.items():
        yield speed_row("BPR", ours, name, once(fit))
        yield accuracy_row("BPR, NDCG@10", accuracy, name, ndcg(scores(), history, test))


def content() -> Iterator[Row]:
    log, titles = load_movielens()[PAIR], load_films()[["title"]]
    history, source = History.of(log, items=titles[titles.index.isin(log["item"])]), Content()
    everybody, targets = history.batch(np.arange(history.shape[0])), matrix_of(history).T.toarray()

    def ours() -> None:
        source.fit(history, 0)
        source.scores(everybody)

    def theirs() -> np.ndarray:
        words = TfidfVectorizer(min_df=2).fit_transform(titles["title"][history.item_ids])
        return (
            Ridge(10, fit_intercept=False, solver="cholesky").fit(words, targets).predict(words).T
        )

    yield speed_row(
        "Content, with all users' scores", seconds(ours), "scikit-learn", seconds(theirs)
    )
    yield difference_row("Content", source, "scikit-learn", theirs()[USERS])


def against_ease(task: str, train: pd.DataFrame, test: pd.DataFrame) -> Row:
    history = History.of(train[PAIR])
    matrix, users = matrix_of(history), np.arange(history.shape[0])
    test = test[test["user"].isin(history.user_ids)]
    peers = (DenseSLIMRecommender(matrix, reg=reg).learn() for reg in (30, 100, 300, 1000, 3000))
    theirs = max(ndcg(peer.get_score(users), history, test) for peer in peers)
    ours = list_metrics(test, TwoStage().fit(train).recommend(top_n=10), 10)["NDCG"].mean()
    row = accuracy_row(f"`TwoStage()`, NDCG@10, {task}", ours, "tuned EASE", theirs)
    return row._replace(target="1x", met=ours >= theirs)


def run() -> Iterator[Row]:
    yield from ease(by_month=True)
    yield from ease(by_month=False)
    (n_users, n_items, elapsed), peak = in_fresh_process(ease_on_everything)
    task = f"EASE, {n_users:,} users and {n_items:,} items, of which it scores 10,000"
    yield Row(task, f"{duration(elapsed)}, peak {peak:.1f} GB with the table")
    yield from random_walk()
    yield from bpr()
    yield from content()
    ratings = load_movielens()
    ratings = ratings[ratings.groupby("item")["user"].transform("size") >= 3]
    yield against_ease("films rated thrice or more, a random fifth", *random_fifth(ratings))
    yield against_ease("the same films, each user's last ten", *last_ten(ratings))
    history = groceries(by_month=False, n_items=4_000)
    pairs = pd.DataFrame({"user": history.user, "item": history.item})
    yield against_ease("4,000 groceries without times, a random fifth", *random_fifth(pairs))
