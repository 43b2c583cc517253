"""Solutions of chapter 3."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE


def index_ids(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each distinct id an index: 0 for the smallest, 1 for the next, and so on.

    - `ids`: a 1-D array of integers or of strings, not empty, in any order.
      Ids may repeat.

    Return `(indices, distinct)`. `distinct` holds each id once, in ascending
    order. `indices` has an integer for each entry of `ids`, so that
    `distinct[indices]` gives `ids` back. Strings sort as in Python:
    `"10" < "9" < "Z" < "a"`.

    Off limits: `course_utils.reduction`.
    """
    distinct = np.unique(ids)
    return np.searchsorted(distinct, ids), distinct


def build_interaction_matrix(
    users: np.ndarray, items: np.ndarray, n_users: int, n_items: int
) -> np.ndarray:
    """Mark which user interacted with which item.

    - `users`: a 1-D integer array of indices from 0 to `n_users - 1`. It may
      be empty.
    - `items`: a 1-D integer array of indices from 0 to `n_items - 1`, of the
      same length. User `users[j]` interacted with item `items[j]`, and a pair
      may occur more than once.
    - `n_users`: the number of rows. Some users may have no interactions.
    - `n_items`: the number of columns. Some items may have no interactions.

    Return a matrix of shape `(n_users, n_items)`, dense or sparse, that is 1
    where the user interacted with the item, however often, and 0 elsewhere.

    Off limits: `course_utils.reduction`.
    """
    r = np.zeros((n_users, n_items))
    r[users, items] = 1
    return r


def reduce_pca(r: np.ndarray) -> np.ndarray:
    """Map each row of `r` to a point in the plane by PCA, with scikit-learn.

    - `r`: a float array of shape `(n, d)`, with `n >= 3` and `d >= 2`.

    Return an array of shape `(n, 2)`: each row's coordinates along the first
    and the second principal component. Either axis may point either way.
    Rescale neither the columns of `r` nor the result.
    """
    return PCA(n_components=2).fit_transform(r)


def reduce_tsne(r: np.ndarray, seed: int = 0) -> np.ndarray:
    """Map each row of `r` to a point in the plane with scikit-learn's `TSNE`.

    - `r`: a float array of shape `(n, d)`, with `n > 30` and `d >= 2`. Rows
      may repeat.
    - `seed`: the random state to give `TSNE`.

    Fit on `r` itself, and set `init` so that the search starts from PCA's
    map, not from random points. The defaults will do for the other
    hyperparameters. Return an array of shape `(n, 2)`, in the order of `r`.
    """
    return TSNE(n_components=2, init="pca", random_state=seed).fit_transform(r)


def find_poorest_reduction(orig_data: np.ndarray, reduced_data: np.ndarray) -> tuple[int, int]:
    """Find the two rows whose distance a reduction has stretched the most.

    - `orig_data`: a float array of shape `(n, d)`, with `n >= 2`. Rows may
      repeat.
    - `reduced_data`: a float array of shape `(n, k)`: the same rows after
      the reduction.

    Return `(i, j)`, two different row numbers in either order, with the
    largest `after / max(before, 0.001)`. Here `before` is the Euclidean
    distance between rows `i` and `j` in `orig_data`, and `after` is that in
    `reduced_data`. If several pairs tie, any of them will do.
    """
    original, reduced = cdist(orig_data, orig_data), cdist(reduced_data, reduced_data)
    stretch = reduced / np.maximum(original, 0.001)
    np.fill_diagonal(stretch, -1)  # a row and itself are no pair
    i, j = np.unravel_index(stretch.argmax(), stretch.shape)
    return int(i), int(j)


def perform_svd(r: np.ndarray, k: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Factorise `r` by the SVD, keeping its `k` largest singular values.

    - `r`: an array of shape `(m, n)`, tall or wide. Do not centre it.
    - `k`: from 1 to `min(m, n)`. `None` keeps them all, so that `a @ b.T` is
      `r` itself.

    Return `(a, b)`, so that `a @ b.T` is the best approximation of rank `k`:

    - `a`, of shape `(m, k)`, has the left singular vectors as its columns,
      each multiplied by its singular value.
    - `b`, of shape `(n, k)`, has the right singular vectors as its columns.

    The columns go from the largest singular value down. A column of `a` may
    change sign together with its column of `b`. You may call `np.linalg.svd`.
    """
    p, sigma, q_transposed = np.linalg.svd(r, full_matrices=False)
    return p[:, :k] * sigma[:k], q_transposed[:k].T


def perform_sgd(
    data: np.ndarray, theta_0_init: float, theta_1_init: float, n_steps: int, alpha: float
) -> tuple[float, float]:
    """Fit the line `y = theta_0 + theta_1 * x` by stochastic gradient descent.

    - `data`: a float array of shape `(n, 2)`, with `n >= 1`. Each row is
      `(x, y)`.
    - `theta_0_init`: the intercept to start from.
    - `theta_1_init`: the slope to start from.
    - `n_steps`: how many steps to take, 0 or more. A step uses one row.
    - `alpha`: the learning rate, the same at every step.

    A step moves both parameters at once, by `alpha` times the gradient of
    that row's squared error, downhill. The loss may have its factor 1/2 or
    not. Visit the rows in any order that gives each its share: in turn,
    shuffled, or drawn at random. Return `(theta_0, theta_1)` after the last
    step.

    Off limits: ready-made fits (`sklearn.linear_model`, `polyfit`, `lstsq`,
    `linregress`).
    """
    theta_0, theta_1 = theta_0_init, theta_1_init
    for step in range(n_steps):
        x, y = data[step % len(data)]
        error = y - (theta_0 + theta_1 * x)
        theta_0 += alpha * error
        theta_1 += alpha * error * x
    return theta_0, theta_1


def factorise_ratings(
    users: np.ndarray,
    items: np.ndarray,
    ratings: np.ndarray,
    p_init: np.ndarray,
    q_init: np.ndarray,
    n_epochs: int,
    alpha: float,
    penalty: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Learn biases and vectors from ratings by stochastic gradient descent.

    - `users`, `items`, `ratings`: 1-D arrays of one length. User `users[j]`
      gave item `items[j]` the rating `ratings[j]`, which may be any number.
      The ids are indices, and a pair may be rated twice.
    - `p_init`, `q_init`: the starting vectors, of shapes `(n_users, k)` and
      `(n_items, k)`. Some users and items may have no rating.
    - `n_epochs`: how many passes, 0 or more. Each visits every rating once,
      in any order.
    - `alpha`: the learning rate.
    - `penalty`: the strength of the regularisation.

    The prediction is `mu + user_bias[u] + item_bias[i] + p[u] @ q[i]`, where
    `mu` is the mean of `ratings` and stays fixed. Biases start at 0.

    One rating's loss is half of `error**2 + penalty * size` or, if you
    prefer, all of it. Here `size` is the sum of the squares of all the
    numbers in `user_bias[u]`, `item_bias[i]`, `p[u]` and `q[i]`. A step moves
    those four at once, by `alpha` times the gradient, downhill: every move is
    worked out from the values before it.

    Return `(user_bias, item_bias, p, q)`, of shapes `(n_users,)`,
    `(n_items,)`, `(n_users, k)` and `(n_items, k)`.

    Off limits: `course_utils.reduction`, and recommender libraries.
    """
    mu = ratings.mean()
    p, q = p_init.copy(), q_init.copy()
    user_bias, item_bias = np.zeros(len(p)), np.zeros(len(q))
    rng = np.random.default_rng(0)
    for _ in range(n_epochs):
        order = rng.permutation(len(ratings))
        for u, i, rating in zip(users[order], items[order], ratings[order], strict=True):
            p_u, q_i = p[u].copy(), q[i].copy()  # without copies, these change with p and q
            error = rating - (mu + user_bias[u] + item_bias[i] + p_u @ q_i)
            user_bias[u] += alpha * (error - penalty * user_bias[u])
            item_bias[i] += alpha * (error - penalty * item_bias[i])
            p[u] += alpha * (error * q_i - penalty * p_u)
            q[i] += alpha * (error * p_u - penalty * q_i)
    return user_bias, item_bias, p, q
