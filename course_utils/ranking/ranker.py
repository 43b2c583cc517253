"""A LightGBM ranker over any features of (user, item) candidates."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from course_utils.core.ids import number_unsorted, require_like
from course_utils.core.progress import progress
from course_utils.core.validation import require_positive, require_same_order
from course_utils.ranking.rows import PairRows

type Features = pd.DataFrame | np.ndarray | PairRows


@dataclass(frozen=True)
class Ranker:
    """A trained model, from `train_ranker` or `Ranker.load`. `booster` is LightGBM's own."""

    booster: lightgbm.Booster

    def predict(self, features: Features, chunk_size: int = 65_536) -> np.ndarray:
        """A score for each row, higher for a likelier choice, `chunk_size` rows at a time.

        A frame's columns are matched by name, and any that the model does not use are ignored.
        """
        require_positive(chunk_size=chunk_size)
        if isinstance(features, pd.DataFrame):
            features = features.set_axis(_safe_names(features.columns), axis=1)
            if missing := [name for name in self.booster.feature_name() if name not in features]:
                raise ValueError(f"features lack the columns {missing}")
            features = _numpy_backed(features[self.booster.feature_name()])
            known = self.booster.pandas_categorical or []
            # LightGBM would take "7" for a category that it has not seen, and not for 7.
            for name, categories in zip(_category_columns(features), known, strict=False):
                require_like(features[name].cat.categories[:1], categories, f"features[{name!r}]")
        rows = features.iloc if isinstance(features, pd.DataFrame) else features
        scores = np.empty(len(features))
        for start in progress(range(0, len(scores), chunk_size), "Scoring"):
            chunk = slice(start, start + chunk_size)
            scores[chunk] = self.booster.predict(rows[chunk])
        return scores

    def importance(self) -> pd.Series:
        """Each feature's share of the gain that the trees' splits made, largest first."""
        gain = pd.Series(self.booster.feature_importance("gain"), self.booster.feature_name())
        return (gain / (gain.sum() or 1)).sort_values(ascending=False).rename("share of gain")

    def save(self, path: str | Path) -> None:
        """Write LightGBM's text format, which `lightgbm.Booster(model_file=path)` reads too."""
        self.booster.save_model(path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a model in LightGBM's text format."""
        return cls.from_text(Path(path).read_text(encoding="utf-8"), str(path))

    @classmethod
    def from_text(cls, model: str, name: str = "the text") -> Self:
        """Make a ranker from the text of such a file. `name` is for the error."""
        if "end of trees" not in model:  # LightGBM aborts the process on a model that is cut short
            raise ValueError(f"{name} is not a whole model in LightGBM's text format")
        return cls(lightgbm.Booster(model_str=model))


def train_ranker(
    features: Features,
    labels: ArrayLike,
    users: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    n_trees: int = 60,
    patience: int = 10,
    validation_share: float = 0.1,
    categorical: Sequence[str] = (),
    seed: int = 0,
    **params: Any,
) -> Ranker:
    """Train LightGBM to score the chosen candidates above the others.

    Args:
        features: a row for each candidate: a frame, a 2-D array, or `PairRows`.
        labels: 1 for a chosen candidate and 0 for the rest.
        users: whose candidate each row is. Rows may come in any order, but the same in all of
            these arguments.
        weights: how much each row counts; by default all alike.
        n_trees: the most trees to grow.
        patience: stop when so many trees have not helped the validation users, and keep the
            best model.
        validation_share: the share of users held out for that. With 0 all trees are grown.
        categorical: the columns that hold category codes, beside any of dtype `category`.
        seed: picks the validation users and seeds LightGBM.
        **params: passed to LightGBM, such as `num_leaves`, `device` or
            `objective="lambdarank"`, whose groups are the users. The default is `"binary"`.
    """
    require_positive(n_trees=n_trees, patience=patience)
    if not 0 <= validation_share < 1:
        raise ValueError(f"validation_share must be in [0, 1), not {validation_share}")
    require_same_order(features=features, labels=labels, users=users, weights=weights)
    target, (owners, ids) = np.asarray(labels), number_unsorted(users, "users")
    if not target.shape == owners.shape == (len(features),):
        raise ValueError("features, labels and users must have one entry for each row")
    if weights is not None and np.shape(weights) != target.shape:
        raise ValueError("weights must have one entry for each row")
    if params.get("objective", "binary") == "binary" and not np.isin(target, [0, 1]).all():
        raise ValueError("labels must be 0 or 1")
    if len(pd.unique(target)) < 2:
        raise ValueError("labels need both positives and negatives")
    if isinstance(features, np.ndarray):
        features = pd.DataFrame(features, copy=False)
    elif isinstance(features, pd.DataFrame):
        features = _numpy_backed(features)

    def dataset(rows: np.ndarray, reference: lightgbm.Dataset | None = None) -> lightgbm.Dataset:
        return lightgbm.Dataset(
            features.take(rows),
            target[rows],
            reference=reference,
            weight=None if weights is None else np.asarray(weights)[rows],
            group=np.unique(owners[rows], return_counts=True)[1],
            feature_name=_safe_names(features.columns),
            categorical_feature=_safe_names([*categorical, *_category_columns(features)]) or "auto",
        )

    n_held = min(int(np.ceil(validation_share * len(ids))), len(ids) - 1)
    order = np.argsort(owners, kind="stable")
    held = (np.random.default_rng(seed).permutation(len(ids)) < n_held)[owners[order]]
    train = dataset(order[~held])
    defaults: dict[str, Any] = {"objective": "binary", "verbosity": -1, "seed": seed}
    # Left to itself LightGBM picks a layout by timing both, and the result can vary with it.
    defaults |= {"deterministic": True, "force_col_wise": not params.get("force_row_wise")}
    if isinstance(features, PairRows):
        # These rows are fetched one by one, so take few; LightGBM wants a fifth, or 100,000.
        defaults["bin_construct_sample_cnt"] = min(max(len(features) // 5 + 1, 30_000), 100_000)
    with progress(range(n_trees), "Growing trees") as bar:
        callbacks: list[Any] = [lambda _: bar.update()]
        if n_held:
            callbacks.append(lightgbm.early_stopping(patience, verbose=False))
        booster = lightgbm.train(
            defaults | params,
            train,
            n_trees,
            valid_sets=[dataset(order[held], train)] if n_held else None,
            callbacks=callbacks,
        )
    return Ranker(booster)


def _numpy_backed(features: pd.DataFrame) -> pd.DataFrame:
    """LightGBM reads no column of numbers that Arrow holds."""
    arrow_backed = [
        name
        for name, dtype in features.dtypes.items()
        if isinstance(dtype, pd.ArrowDtype) and dtype.kind in "biuf"
    ]
    return features.astype(dict.fromkeys(arrow_backed, float)) if arrow_backed else features


def _category_columns(features: pd.DataFrame | PairRows) -> list[str]:
    return list(features.select_dtypes("category")) if isinstance(features, pd.DataFrame) else []


def _safe_names(columns: Iterable[object]) -> list[str]:
    """LightGBM's files cannot hold a space or JSON's punctuation in a name."""
    return [re.sub(r'[\s",:\[\]{}]', "_", str(name)) for name in columns]
