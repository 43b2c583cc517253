"""Choose the sources and their open hyperparameters, on the latest window of the backtest."""

import copy
import itertools
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from course_utils.core.progress import progress
from course_utils.pipeline import sources as kinds
from course_utils.pipeline.backtest import Window, at_most
from course_utils.pipeline.batches import batches, in_threads
from course_utils.pipeline.history import History
from course_utils.pipeline.labels import USUAL_TOP_N, possible_hits
from course_utils.pipeline.retrieval import Proposals, Retrieval, fitted
from course_utils.pipeline.sources import Source
from course_utils.ranking.metrics import ndcg_shares

MAX_USERS = 3_000
# An optional source is kept if it comes this near the best one's NDCG on new items...
MIN_SHARE_OF_NEW = 0.5
# ...unless repeats are so much easier that new items hardly reach a list. Then it must rival them.
NEW_ITEMS_MATTER, MIN_SHARE_OF_ALL = 0.2, 0.9

type Trial = tuple[Source, np.ndarray]


def usual_sources(history: History, repeats: bool) -> list[Source]:
    """The sources that a default model always has."""
    # Where the calendar says little, the last days' events are only a smaller sample of them all.
    popular = kinds.Popular(half_life_days=None if history.follows_calendar else np.inf)
    sources: list[Source] = [popular, kinds.CoOccurrence(), kinds.Factors()]
    if repeats:
        sources.insert(0, kinds.Repeats())
    if history.item_attributes is not None and not history.item_attributes.empty:
        sources.append(kinds.Content())
    return sources


def optional_sources(history: History) -> list[Source]:
    """The sources that a default model has if they do well on validation."""
    sources: list[Source] = [kinds.Ease(), kinds.RandomWalk(), kinds.GraphFilter()]
    return [*sources, kinds.Transitions()] if history.has_order else sources


class Tuner:
    """Tries sources alone, on some users of a window."""

    def __init__(self, window: Window, repeats: bool, seed: int):
        self._past, self._step = window.past, window.steps[0]
        self._repeats, self._seed = repeats, seed
        self._users = at_most(MAX_USERS, self._step.users, np.random.default_rng(seed))

    def choose(self, sources: Sequence[Source], optional: Collection[Source]) -> list[Source]:
        """The sources that are worth keeping, tuned, and fitted to the window's past."""
        if not optional and not any(source.choices(self._past) for source in sources):
            return [fitted(source, self._past, self._seed) for source in sources]
        trials = []
        for source in progress([*sources, *optional], "Trying the sources"):
            source = fitted(source, self._past, self._seed)
            trials.append(self._tuned(source, self._merit(source, self._repeats), refit=False))
        is_kept = self._are_useful(trials)
        is_kept[: len(sources)] = True
        kept = progress(list(itertools.compress(trials, is_kept)), "Tuning the sources")
        return [self._tuned(source, merit, refit=True)[0] for source, merit in kept]

    def _are_useful(self, trials: Sequence[Trial]) -> np.ndarray:
        overall = on_new = np.array([merit.mean() for _, merit in trials])
        if self._repeats:
            on_new = np.array([self._merit(source, repeats=False).mean() for source, _ in trials])
        is_useful = overall > MIN_SHARE_OF_ALL * overall.max()
        if on_new.max() >= NEW_ITEMS_MATTER * overall.max():
            is_useful |= on_new > MIN_SHARE_OF_NEW * on_new.max()
        return is_useful

    def _tuned(self, source: Source, merit: np.ndarray, refit: bool) -> Trial:
        """Try each open setting's values in turn: those that need a new fit, or else the rest."""
        for setting, (default, *others) in source.choices(self._past).items():
            if (setting not in source.serving_settings) != refit:
                continue
            setattr(source, setting, default)
            for value in others:
                rival = self._changed(source, setting, value, refit)
                rival_merit = self._merit(rival, self._repeats)
                gains = rival_merit - merit
                # A gain within its standard error is too likely to be chance.
                if gains.mean() > gains.std() / np.sqrt(len(gains)):
                    source, merit = rival, rival_merit
        return source, merit

    def _changed(self, source: Source, setting: str, value: Any, refit: bool) -> Source:
        if refit:
            return fitted(replace(source, **{setting: value}), self._past, self._seed)
        source = copy.copy(source)
        setattr(source, setting, value)
        return source

    def _merit(self, source: Source, repeats: bool) -> np.ndarray:
        """For each user, the NDCG of the source's own list."""
        _, known, future = self._step
        short = self._changed(source, "n_candidates", USUAL_TOP_N, refit=False)
        retrieval = Retrieval(self._past, [short], repeats, None)
        n_possible = possible_hits(future)

        def ndcgs(users: np.ndarray) -> np.ndarray:
            found = Proposals(retrieval, known.batch(users)).candidates()
            owners = users[found["user"]]
            hit = future.find(owners, found["item"]) >= 0
            shares = ndcg_shares(found[f"{source.name}_rank"][hit], n_possible[owners[hit]])
            return np.bincount(found["user"][hit], shares, len(users))

        pieces = batches(self._users, known.shape[1])
        return np.concatenate(in_threads(ndcgs, pieces, f"Trying {source.name}"))
