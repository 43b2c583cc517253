"""Cutting sessions, and holding out the last."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course_utils.checking import EDGES, IDEA, Case
from course_utils.hidden import REFERENCE
from course_utils.hidden.sequences._alphabet import Alphabet, awkward_alphabets, distinct_ids

_DAY = 86_400


def _steady_runs(rng: np.random.Generator, pause: int) -> np.ndarray:
    """Sorted times of five sessions. Each lasts longer than the pause, and no wait is near it."""
    lengths = rng.integers(4, 8, size=5)
    waits = rng.uniform(0.55, 0.9, lengths.sum())
    waits[lengths.cumsum()[:-1]] = rng.uniform(1.1, 1.9, 4)
    return 2 * _DAY + (pause * waits).astype(int).cumsum()


def _cut_into_windows(items: list[Any], times: np.ndarray, pause: int) -> list[list[Any]]:
    """What comes of measuring each wait from the session's first event."""
    sessions: list[list[Any]] = []
    start = -np.inf
    for item, time in zip(items, times, strict=True):
        if time - start > pause:
            sessions.append([])
            start = time
        sessions[-1].append(item)
    return sessions


def cut_sessions(rng: np.random.Generator) -> Iterator[Case]:
    def case(about: str, times: Any, max_pause: int, items: Any = None, **more: Any) -> Case:
        return Case(
            about,
            items=distinct_ids(rng, len(times)) if items is None else items,
            times=np.array(times).tolist(),
            max_pause=max_pause,
            expected=REFERENCE,
            **{"criterion": EDGES, **more},
        )

    for scale in (30, 300, 3_000):
        pause = int(rng.integers(scale, 2 * scale))
        times = _steady_runs(rng, pause)
        items = distinct_ids(rng, len(times))
        facts = {"from_start": _cut_into_windows(items, times, pause)}
        yield case("events in order of time", times, pause, items, criterion=IDEA, facts=facts)
    yield case("events in no order", rng.permutation(times), pause, criterion="order")
    yield case("the newest event first", times[::-1], pause, criterion="order")

    near = np.cumsum([500, pause, pause + 1, pause - 1, pause, pause + 1, pause + 1])
    yield case("waits near max_pause", near, pause)
    yield case("large times", 2**32 + near, pause)
    yield case("times that are not whole seconds", [0.25, 10.75, 20.5, 30.5], 10)
    yield case("long waits", np.cumsum([5, _DAY + 1, 9, 30 * _DAY, 9]), 60)
    yield case("a long max_pause", np.cumsum([5, 3 * _DAY, 3 * _DAY + 1, 9]), 3 * _DAY)
    yield case("a time of 0, then a short wait", [0, 9, 100, 1_000, 1_001], 60)
    yield case("a time of 0, then a long wait", [0, 500, 510], 60)
    yield case("negative times", [-900, -890, -300, -1, 0, 7, 300], 60)
    yield case("a max_pause of 0", [70, 70, 71, 72, 72, 90], 0)
    yield case("many equal times", rng.permutation(np.arange(60) % 4) ** 2 * 20 + 500, 60)
    yield case("one long session", 500 + 50 * np.arange(300), 60)
    yield case("a single event", [500], 60)
    yield case("no events", [], 60, [])
    for about, alphabet in awkward_alphabets(rng):
        times = np.array([500, 500, 501, 502, 502, 900, 1_500, 2_000, 2_001])
        yield case(f"repeats, and {about}", times, 60, alphabet.items("cbabbaaba"))


def _histories(rng: np.random.Generator) -> list[tuple]:
    """Sessions in order of start. A user's last holds only items from their earlier ones."""
    sessions = []
    starts = iter(rng.permutation(100).tolist())
    for number, user in enumerate(distinct_ids(rng, 6)):
        own = distinct_ids(rng, 12)
        rows = [own[:4], own[4:9], own[9:], own[2:6]][: 2 + number % 3]
        rows.append(rng.permutation(own[1:3] + own[5:8])[: rng.integers(4, 6)].tolist())
        # Users overlap, but some end before others begin, so no one time splits them all.
        own_starts = sorted(1_000 + 100 * (number + n) + next(starts) for n in range(len(rows)))
        sessions += [(user, start, row) for start, row in zip(own_starts, rows, strict=True)]
    return sorted(sessions, key=lambda session: session[1])


def hold_out_last_session(rng: np.random.Generator) -> Iterator[Case]:
    def case(
        about: str, users: str, starts: Any, words: str, criterion: str = EDGES, ids: Any = None
    ) -> Case:
        ids = ids or Alphabet(rng)
        sessions = list(zip(ids.items(users), starts, ids.sequences(words), strict=True))
        return Case(about, sessions=sessions, expected=REFERENCE, criterion=criterion)

    for _ in range(3):
        sessions = _histories(rng)
        yield Case("sessions in order of start", sessions=sessions, expected=REFERENCE)
    shuffled = [sessions[place] for place in rng.permutation(len(sessions))]
    for about, rows in [("sessions in no order", shuffled), ("the newest first", sessions[::-1])]:
        yield Case(about, sessions=rows, expected=REFERENCE, criterion="order")
    yield case("the latest in the middle", "aaaa", [20, 40, 10, 30], "ab ca bc cb", "order")

    for about, words in [
        ("items that training lacks", "abc def xyaxbz dex"),
        ("a session that is left empty", "abc def xy de"),
        ("items from other users' training", "abc def adb ecf"),
    ]:
        yield case(about, "abab", range(11, 15), words, "unseen")

    yield case("equal starts", "aaaabbb", [5, 7, 7, 7, 7, 7, 7], "abc ab cab bc cb ab ba")
    many = " ".join(["ab"] * 38 + ["ba", "ab"])
    yield case("many equal starts", "a" * 40, [6, 5] * 20, many)
    yield case("users with one session", "abac", range(11, 15), "abc ca ba b")
    yield case("no training sessions", "ab", [11, 12], "ab ba")
    yield case("equal sessions", "aaaabb", range(11, 17), "ab ab c ab c ab")
    yield case("repeated items", "aa", [11, 12], "abba bbaab")
    yield case("long sessions", "aa", [11, 12], "ab" * 150 + "cd " + "ba" * 150 + "dc")
    for about, starts in [
        ("a start of 0", [0, -5, -9, 0, 4, 2]),
        ("negative starts", [-30, -20, -40, -9, -7, -8]),
        ("starts of several lengths", [9, 100, 20, 99, 1_000, 200]),
        ("starts that are not whole", [5.2, 5.7, 5.4, 0.5, 0.1, 0.3]),
        ("large starts", [2**32 + n for n in (1, 2, 0, -1, 1, 0)]),
    ]:
        yield case(about, "aaabbb", starts, "ab ba abc cb ca bac")
    for about, alphabet in awkward_alphabets(rng):
        yield case(about, "abcabc", range(11, 17), "ac ce ea a cbad ec", ids=alphabet)
