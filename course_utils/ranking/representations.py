"""Ways to turn a user into a vector. Each learns from one window and can then encode any."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from course_utils.core.progress import progress
from course_utils.core.validation import require_positive
from course_utils.ranking.attributes import raw_attributes


class Evidence(NamedTuple):
    """All that a representation may learn from. Users and items are numbered from 0.

    Attributes:
        history: `user`, `item` and `time` of the purchases before the label window.
        users: the attributes, with user u in row u.
        item_vectors: shape (n_items, dimensions).
        seed: the only source of randomness.
    """

    history: pd.DataFrame
    users: pd.DataFrame
    item_vectors: np.ndarray
    seed: int = 0


Encoder = Callable[[pd.DataFrame], np.ndarray | pd.DataFrame]
Representation = Callable[[Evidence], Encoder]


@dataclass(frozen=True, eq=False)
class LearnedEncoder:
    """An encoder that brings its own item vectors, for `Experiment.run_on_cosines`.

    Attributes:
        encode: turns purchases into a row for each user.
        item_vectors: a row for each item, in the same space as those rows.
    """

    encode: Encoder
    item_vectors: np.ndarray

    def __call__(self, purchases: pd.DataFrame) -> np.ndarray | pd.DataFrame:
        return self.encode(purchases)


def in_time_order(purchases: pd.DataFrame) -> pd.DataFrame:
    """Sorted by user and time. Among equal times the larger item counts as later."""
    return purchases.sort_values(["user", "time", "item"], ignore_index=True)


def raw(evidence: Evidence) -> Encoder:
    """What the shop knows of the user, whatever they buy: see `raw_attributes`."""
    known = evidence.users.iloc[np.unique(evidence.history["user"])]
    table = raw_attributes(known, evidence.users)
    return lambda purchases: table


def recent_mean(evidence: Evidence, recent: int = 5) -> Encoder:
    """The mean vector of the user's `recent` latest purchases, or zeros."""
    require_positive(recent=recent)
    shape = len(evidence.users), len(evidence.item_vectors)

    def encode(purchases: pd.DataFrame) -> np.ndarray:
        latest = in_time_order(purchases).groupby("user", sort=False).tail(recent)
        users, items = latest["user"].to_numpy(), latest["item"].to_numpy()
        weights = (1 / np.bincount(users)[users]).astype(np.float32)
        return sparse.csr_array((weights, (users, items)), shape) @ evidence.item_vectors

    return encode


def doc2vec(evidence: Evidence, epochs: int = 10) -> Encoder:
    """Doc2Vec (distributed bag of words), with a user as a document of purchased items.

    Items bought once in the history are left out, and a user with no other gets zeros.
    """
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument, train_document_dbow

    require_positive(epochs=epochs)
    dimensions = evidence.item_vectors.shape[1]
    corpus = [TaggedDocument(words, [tag]) for tag, words in enumerate(_words(evidence.history))]
    # A second worker would make the result depend on the threads' timing.
    model = Doc2Vec(
        dm=0, vector_size=dimensions, min_count=2, alpha=0.05, workers=1, seed=evidence.seed
    )
    model.build_vocab(corpus)
    if len(model.wv) < 2:
        raise ValueError("Doc2Vec needs at least two items that were bought more than once")
    model.train(corpus, total_examples=len(corpus), epochs=epochs)

    def encode(purchases: pd.DataFrame) -> np.ndarray:
        # These are the steps of `infer_vector`, which itself starts from Python's hash of the
        # words and so gives other vectors in every process.
        vectors = np.zeros((len(evidence.users), dimensions), np.float32)
        model.random = np.random.RandomState(evidence.seed)
        documents = _words(purchases)
        work, unlocked = np.zeros(dimensions, np.float32), np.ones(1, np.float32)
        for alpha in progress(np.linspace(model.alpha, model.min_alpha, epochs), "Doc2Vec"):
            for user, words in documents.items():
                train_document_dbow(
                    model,
                    words,
                    [user],
                    alpha,
                    work,
                    learn_words=False,
                    learn_hidden=False,
                    doctag_vectors=vectors,
                    doctags_lockf=unlocked,
                )
        return vectors

    # Training compares a document with the words' output vectors, and leaves `model.wv` random.
    item_vectors = np.zeros_like(evidence.item_vectors, np.float32)
    item_vectors[[int(word) for word in model.wv.index_to_key]] = model.syn1neg
    return LearnedEncoder(encode, item_vectors)


def lstm(evidence: Evidence, recent: int = 20, n_steps: int = 500) -> Encoder:
    """The last hidden state of an LSTM that has read the user's `recent` latest purchases.

    It is trained for `n_steps` batches to tell, from the strictly earlier purchases, whether
    the user buys a given item. It needs PyTorch, the package's extra `lstm`.
    """
    require_positive(recent=recent, n_steps=n_steps)
    from course_utils.ranking.recurrent import train_encoder

    return train_encoder(evidence, recent, n_steps)


def _words(purchases: pd.DataFrame) -> pd.Series:
    """Each user's items as a list of words."""
    ordered = in_time_order(purchases)
    users, starts = np.unique(ordered["user"], return_index=True)
    vocabulary = np.arange(ordered["item"].max() + 1).astype(str).astype(object)
    documents = np.split(vocabulary[ordered["item"]], starts[1:])
    return pd.Series([words.tolist() for words in documents], users)


REPRESENTATIONS: dict[str, Representation] = {
    "raw": raw,
    "mean": recent_mean,
    "doc2vec": doc2vec,
    "lstm": lstm,
}
