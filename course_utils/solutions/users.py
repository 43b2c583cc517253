"""Chapter 2's reference solutions."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer


def sample_negatives(
    positives: pd.DataFrame, items: np.ndarray, per_positive: int = 2, seed: int = 0
) -> pd.DataFrame:
    """Draw items that each user did not buy.

    `positives` has integer columns `user` and `item`, in any row order; a pair
    that is repeated counts once. `items` is an array of distinct ids to draw
    from, which need not include every item of `positives`.

    Return a DataFrame of the negatives alone, with columns `user` and `item`,
    in any row order. Each user gets `per_positive` negatives for each positive:
    all different, none of them that user's positives, and drawn uniformly and
    afresh for each user. A user for whom too few items are left gets all that
    are left.

    The same `seed` gives the same rows, and another seed other rows. Off
    limits: `course_utils.ranking`.
    """
    rng = np.random.default_rng(seed)
    rows = []
    for user, bought in positives.groupby("user")["item"]:
        allowed = items[~np.isin(items, bought)]
        size = min(per_positive * bought.nunique(), len(allowed))
        rows += [(user, item) for item in rng.choice(allowed, size, replace=False)]
    return pd.DataFrame(rows, columns=["user", "item"])


def mean_reciprocal_rank(users: np.ndarray, labels: np.ndarray, scores: np.ndarray) -> float:
    """Return the mean over users of 1 / (the rank of their best-scored positive).

    The three 1-D arrays are aligned and in any row order: integer user ids,
    labels (1 for a positive, 0 for a negative) and scores. Within a user the
    highest score has rank 1, and a tie ranks the negative first. Users without
    a positive are left out; at least one user has one.

    Off limits: `course_utils.ranking`.
    """
    rows = pd.DataFrame({"user": users, "label": labels, "score": scores})
    rows = rows.sort_values(["score", "label"], ascending=[False, True])
    rows["rank"] = rows.groupby("user").cumcount() + 1
    best_rank = rows[rows["label"] == 1].groupby("user")["rank"].min()
    return float((1 / best_rank).mean())


def lsi_text_vectors(
    train_texts: pd.Series, texts: pd.Series, dimensions: int = 32, seed: int = 0
) -> np.ndarray:
    """Return the LSI vectors of `texts`, in shape (len(texts), dimensions).

    Both inputs are pandas Series of strings. A missing text counts as an empty
    one.

    Weigh the words with scikit-learn's `TfidfVectorizer`, at its defaults
    except that a word must occur in at least 3 training texts. Then project on
    the `dimensions` leading right singular vectors, as `TruncatedSVD` does;
    `seed` is for its random state. Fit both steps on `train_texts` alone, and
    do not rescale the result. There are more words and more training texts than
    `dimensions`.

    Off limits: `course_utils.ranking`.
    """
    tfidf = TfidfVectorizer(min_df=3)
    svd = TruncatedSVD(dimensions, random_state=seed)
    svd.fit(tfidf.fit_transform(train_texts.fillna("")))
    return svd.transform(tfidf.transform(texts.fillna("")))


def encode_customers(customers: pd.DataFrame, train_users: np.ndarray) -> np.ndarray:
    """Return H&M's five raw attributes, in shape (len(customers), 5).

    `customers` is indexed by user id, and any of its cells may be missing.
    `train_users` holds the distinct ids of the training users, of whom at least
    one has an age. Keep the rows' order. The columns are, in this order:

    0. `age`, with gaps filled by the mean of the training users' known ages;
    1. 1 if `FN` is 1.0, otherwise 0;
    2. 1 if `Active` is 1.0, otherwise 0;
    3. 1 if `club_member_status` is "ACTIVE", otherwise 0;
    4. 1 if `fashion_news_frequency` is "Regularly" or "Monthly", otherwise 0.

    Off limits: `course_utils.ranking`.
    """
    mean_age = customers.loc[train_users, "age"].mean()
    columns = [
        customers["age"].fillna(mean_age),
        customers["FN"] == 1,
        customers["Active"] == 1,
        customers["club_member_status"] == "ACTIVE",
        customers["fashion_news_frequency"].isin(["Regularly", "Monthly"]),
    ]
    return np.column_stack(columns).astype(float)


def mean_purchase_vectors(
    purchases: pd.DataFrame, item_vectors: np.ndarray, n_users: int, recent: int = 5
) -> np.ndarray:
    """Return each user's mean vector of recent purchases, in shape (n_users, d).

    `purchases` has integer columns `user`, `item` and `time`, in any row order,
    and row i of `item_vectors`, of shape (n_items, d), describes item i.

    Row u of the result is the mean vector of user u's `recent` latest rows, or
    of all their rows if they have fewer, or zeros if they have none. An item in
    two of those rows counts twice. A basket's rows share a time: among equal
    times the larger item counts as later.

    Off limits: `course_utils.ranking`.
    """
    latest = purchases.sort_values(["time", "item"]).groupby("user").tail(recent)
    means = np.zeros((n_users, item_vectors.shape[1]))
    for user, items in latest.groupby("user")["item"]:
        means[user] = item_vectors[items].mean(axis=0)
    return means


def doc2vec_user_vectors(
    purchases: pd.DataFrame, n_users: int, dimensions: int = 16, seed: int = 0
) -> np.ndarray:
    """Return a Doc2Vec vector for each user, in shape (n_users, dimensions).

    `purchases` has integer columns `user` and `item`, in any row order. Train
    gensim's `Doc2Vec` with each user as a document whose words are the items
    they bought. Row u of the result is user u's vector, or zeros if they bought
    nothing.

    The checks plant groups of users with a common taste. For 90% of the users,
    the most similar other user by cosine must be in their own group. The
    hyperparameters are yours to choose; `dm=0, min_count=1, sample=0,
    epochs=20, workers=1, seed=seed` is enough.

    Off limits: `course_utils.ranking`.
    """
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    words = purchases["item"].astype(str).groupby(purchases["user"]).agg(list)
    documents = [TaggedDocument(items, [str(user)]) for user, items in words.items()]
    settings = {"dm": 0, "min_count": 1, "sample": 0, "epochs": 20, "workers": 1}
    model = Doc2Vec(documents, vector_size=dimensions, seed=seed, **settings)
    vectors = np.zeros((n_users, dimensions))
    for user in words.index:
        vectors[user] = model.dv[str(user)]
    return vectors


def cosine_feature(
    user_vectors: np.ndarray, item_vectors: np.ndarray, users: np.ndarray, items: np.ndarray
) -> np.ndarray:
    """Return the cosine of each (user, item) pair, in shape (len(users),).

    Pair r is row `users[r]` of `user_vectors` and row `items[r]` of
    `item_vectors`. The cosine is 0 where either vector is all zeros. Any other
    vector, however short, gets its true cosine.

    Off limits: `course_utils.ranking`, `sklearn.metrics` and `scipy.spatial`.
    """
    p, q = user_vectors[users], item_vectors[items]
    lengths = np.linalg.norm(p, axis=1) * np.linalg.norm(q, axis=1)
    return (p * q).sum(axis=1) / np.where(lengths > 0, lengths, 1)


def train_lstm(
    histories: np.ndarray, candidates: np.ndarray, labels: np.ndarray, seed: int = 0
) -> Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]:
    """Train an LSTM to tell from a history whether its user buys a candidate item.

    The inputs are float32 arrays. `histories`, of shape (n, length, d), holds
    the vectors of each example's purchases, oldest first; `candidates`, of
    shape (n, d), the item in question; and `labels`, of shape (n,), 1 if it was
    bought, else 0.

    Return a function `predict(histories, candidates) -> (states,
    probabilities)` for m new examples. Both results are NumPy arrays: the
    LSTM's last hidden states, of shape (m, any), and the probabilities of a
    purchase, of shape (m,).

    The checks plant users whose taste changes halfway through their history,
    and who all buy the same item last. On new examples, 90% of the probabilities
    must be on the right side of 0.5, and the states must tell the later taste.
    16 hidden units and 150 steps of Adam, on batches of 256 with a learning rate
    of 0.02, are enough. `seed` is for PyTorch: the same one gives the same results.

    Off limits: `course_utils.ranking`.
    """
    import torch

    torch.manual_seed(seed)
    d = candidates.shape[1]
    reader = torch.nn.LSTM(d, 16, batch_first=True)
    embed = torch.nn.Linear(d, 16)

    def forward(past: np.ndarray, items: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        outputs, _ = reader(torch.tensor(past))
        states = outputs[:, -1]
        return states, (states * embed(torch.tensor(items))).sum(dim=1)

    optimiser = torch.optim.Adam([*reader.parameters(), *embed.parameters()], lr=0.02)
    log_loss = torch.nn.BCEWithLogitsLoss()
    for _ in range(150):
        batch = torch.randint(len(labels), (256,)).numpy()
        _, logits = forward(histories[batch], candidates[batch])
        optimiser.zero_grad()
        log_loss(logits, torch.tensor(labels[batch])).backward()
        optimiser.step()

    def predict(past: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        with torch.no_grad():
            states, logits = forward(past, items)
        return states.numpy(), logits.sigmoid().numpy()

    return predict
