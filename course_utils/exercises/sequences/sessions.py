"""Cutting sessions, and holding out the last."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import Any

from course_utils.checking import Case, Exercise, Mistake, as_parts, criteria, require
from course_utils.exercises.sequences._shared import TOOLKIT, as_sessions, slips


def cutting_cases() -> Iterator[Case]:
    yield Case(
        "a steady run of events, then a long wait",
        items=list("abcde"),
        times=[0, 20, 40, 100, 110],
        max_pause=30,
        expected=[list("abc"), list("de")],
        facts={"from_start": [list("ab"), ["c"], list("de")]},
    )
    yield Case(
        "waits of exactly max_pause, and of one second more",
        items=list("abc"),
        times=[100, 131, 161],
        max_pause=30,
        expected=[["a"], list("bc")],
        facts={"boundary": [["a"], ["b"], ["c"]]},
    )
    yield Case(
        "events out of order",
        items=list("cab"),
        times=[500, 0, 10],
        max_pause=30,
        expected=[list("ab"), ["c"]],
        facts={"unsorted": [list("cab")]},
    )
    yield Case(
        "equal times, and a repeated item",
        items=list("zmza"),
        times=[5, 5, 5, 5],
        max_pause=0,
        expected=[list("zmza")],
        facts={"ties_by_id": [list("amzz")]},
    )
    yield Case(
        "many equal times",
        items=list(range(20)),
        times=[1, 0] * 10,
        max_pause=5,
        expected=[[*range(1, 20, 2), *range(0, 20, 2)]],
    )
    yield Case("no events", items=[], times=[], max_pause=30, expected=[])


def judge_cutting(case: Case, result: Any) -> None:
    sessions = as_sessions(result)
    require(
        list(map(len, sessions)) == list(map(len, case.expected)),
        "The sessions are not cut in the right places.",
    )
    require(
        sessions == case.expected,
        "The items should be in order of time, and equal times in the order given: a stable sort.",
    )


def _cut_like(spoil: Callable[[list[list]], list[list]]) -> Callable[[Case, Any], bool | None]:
    """The symptom that the result is the right sessions after `spoil`, empty ones aside."""

    def symptom(case: Case, result: Any) -> bool | None:
        spoilt = list(filter(None, spoil(case.expected)))
        return list(filter(None, as_sessions(result))) == spoilt if spoilt else None

    return symptom


def _with_cuts_moved(sessions: list[list], shift: int) -> list[list]:
    items = [item for session in sessions for item in session]
    cuts = [end + shift for end in accumulate(map(len, sessions[:-1]))]
    return [items[start:end] for start, end in pairwise([0, *cuts, len(items)])]


CUT_SESSIONS = Exercise(
    name="cut_sessions",
    title="Cut sessions",
    points=2,
    hints=[
        "Sort the events by time alone. Python's `sorted(..., key=...)` is stable: it leaves "
        'equal keys in the order that they came in. So is `np.argsort(..., kind="stable")`.',
        "Walk through the sorted events and remember the previous time. Open a new list for the "
        "first event and after each long wait, then append the item to the newest list.",
    ],
    cases=cutting_cases,
    judge=judge_cutting,
    criteria=criteria(
        idea="Starts a new session wherever the wait since the previous event exceeds max_pause.",
        order="Puts the events in order of time first.",
        edges="Copes with a wait of exactly max_pause, equal times, a time of 0, repeated items "
        "and no events.",
        form="Returns a list of non-empty lists of items, oldest first.",
    ),
    mistakes=[
        Mistake(
            "last_lost",
            "the last session is lost, since no pause comes after it: add it too.",
            _cut_like(lambda sessions: sessions[:-1]),
            cost=0.5,
        ),
        Mistake(
            "first_lost",
            "the very first event is lost: put it in the first session.",
            _cut_like(lambda sessions: [sessions[0][1:], *sessions[1:]]),
            cost=0.5,
        ),
        Mistake(
            "opener_lost",
            "the event after a long wait is lost: it is the first of the new session.",
            _cut_like(lambda sessions: [sessions[0], *(later[1:] for later in sessions[1:])]),
            cost=0.5,
        ),
        Mistake(
            "cut_early",
            "each cut comes one event too soon: the event before a long wait ends its session.",
            _cut_like(lambda sessions: _with_cuts_moved(sessions, -1)),
            cost=0.5,
        ),
        Mistake(
            "cut_late",
            "each cut comes one event too late: open the new session before you add the item.",
            _cut_like(lambda sessions: _with_cuts_moved(sessions, 1)),
            cost=0.5,
        ),
        *slips(
            {
                "from_start": "the wait is measured from the session's first event: measure it "
                "from the previous event.",
                "boundary": "a wait of exactly max_pause stays in the session: compare with >.",
                "unsorted": "the events are taken as they come: sort them by time first.",
                "ties_by_id": "sorting (time, item) pairs puts equal times in order of item, which "
                "a model would learn: sort by the time alone.",
            },
            as_sessions,
            from_start=0.75,
        ),
        Mistake(
            "empty_first",
            "the first event is taken to follow a pause, which leaves an empty session before it.",
            mends=lambda case, result: [result[1:]] if case["items"] and not len(result[0]) else [],
        ),
        Mistake(
            "with_times",
            "the sessions are right, but should hold the items alone, without their times.",
            mends=lambda case, result: (
                [[event[place] for event in session] for session in result] for place in (0, 1)
            ),
        ),
        Mistake(
            "session_order",
            "the sessions are right, but the oldest should come first.",
            mends=lambda case, result: (
                [case.expected] if sorted(as_sessions(result)) == sorted(case.expected) else []
            ),
        ),
        Mistake(
            "numbered",
            "the sessions are right, but return them as a list, not as a dict.",
            mends=lambda case, result: [list(result.values())],
        ),
    ],
    off_limits=TOOLKIT,
)


def holding_out_cases() -> Iterator[Case]:
    yield Case(
        "two users, with sessions out of order",
        sessions=[("ann", 9, [2, 1]), ("bo", 2, [2, 1, 2]), ("ann", 1, [1, 2]), ("bo", 3, [1])],
        expected=([[2, 1, 2], [1, 2]], [[2, 1], [1]]),
        facts={
            "by_position": ([[2, 1], [2, 1, 2]], [[1, 2], [1]]),
            "earliest": ([[2, 1], [1]], [[2, 1, 2], [1, 2]]),
        },
    )
    yield Case(
        "items that training lacks, and users with one session",
        sessions=[("ann", 1, [1, 2]), ("ann", 2, [2, 7, 1, 2]), ("bo", 1, [1]), ("cy", 5, [8])],
        expected=([[1, 2]], [[2, 1, 2], [1]]),
        facts={
            "unseen_kept": ([[1, 2]], [[2, 7, 1, 2], [1], [8]]),
            "empty_kept": ([[1, 2]], [[2, 1, 2], [1], []]),
        },
    )
    yield Case(
        "sessions that start together",
        sessions=[("ann", 4, [2, 1]), ("ann", 4, [1, 2]), ("bo", 4, [1])],
        expected=([[2, 1]], [[1, 2], [1]]),
        facts={"first_of_tie": ([[1, 2]], [[2, 1], [1]])},
    )
    yield Case(
        "a training session that equals a test session",
        sessions=[("ann", 1, [1]), ("ann", 2, [2, 1]), ("ann", 3, [1]), ("ann", 3, [1])],
        expected=([[1], [2, 1], [1]], [[1]]),
        facts={"by_value": ([[2, 1]], [[1]])},
    )
    yield Case(
        "many equal starts: if you sort, the sort must be stable",
        sessions=[("ann", n % 4, [0] * (1 + (n == 7))) for n in range(10)],
        expected=([[0]] * 9, [[0, 0]]),
    )


def read_split(result: Any) -> list[Counter[tuple]]:
    parts = zip(as_parts(result, "train", "test"), ("train", "test"), strict=True)
    return [Counter(map(tuple, as_sessions(part, name))) for part, name in parts]


def judge_holding_out(case: Case, result: Any) -> None:
    (train, test), (right_train, right_test) = read_split(result), read_split(case.expected)
    require(train == right_train, "train should hold every session but each user's last.")
    require(test == right_test, "test should hold what is left of each user's last session.")


def _item_lists(part: Any) -> list[Any]:
    """The items of sessions that are filed by user, or that come as (user, start, items)."""
    if isinstance(part, dict):
        return list(part.values())
    return [row[-1] if isinstance(row[-1], list) else row for row in part]


def _leaks(case: Case, result: Any) -> bool | None:
    train, test = read_split(result)
    if train != Counter(tuple(items) for _, _, items in case["sessions"]):
        return False
    # After a leak no item is unseen, so a test that differs is no evidence against it.
    return test == read_split(case.expected)[1] or None


def _tests_are_sets(case: Case, result: Any) -> bool:
    (train, test), (right_train, right_test) = result, case.expected
    given = read_split((train, [sorted(items) for items in test]))
    return given == read_split((right_train, [sorted(set(items)) for items in right_test]))


HOLD_OUT_LAST_SESSION = Exercise(
    name="hold_out_last_session",
    title="Hold out the last session",
    points=2,
    hints=[
        "In one pass, keep for each user the position of the latest session so far. A second "
        "pass deals the sessions into the two lists.",
        "Only when train is complete can you make the set of its items, and filter test by it.",
    ],
    cases=holding_out_cases,
    judge=judge_holding_out,
    criteria=criteria(
        idea="Holds out each user's last session, and trains on all the others.",
        order="Finds the last session by its start, wherever it is in the list.",
        unseen="Removes test items that are in no training session, and drops emptied sessions.",
        edges="Copes with equal starts, equal sessions, users with one session, and any ids or "
        "times.",
        form="Returns (train, test): two lists of item lists.",
    ),
    mistakes=[
        Mistake(
            "swapped",
            "train and test are swapped: return (train, test).",
            mends=lambda case, result: [result[::-1]],
        ),
        Mistake(
            "with_users",
            "the split is right, but return the item lists alone, without users or starts.",
            mends=lambda case, result: [[_item_lists(part) for part in result]],
        ),
        *slips(
            {
                "by_position": "this holds out the last in the list: go by the start time.",
                "earliest": "the earliest session is held out, or train and test are swapped.",
                "unseen_kept": "test still has items that are in no training session: remove them.",
                "empty_kept": "a test session that has lost all its items should be dropped.",
                "by_value": "sessions are left out of train for being equal to a test session: "
                "tell them apart by their position.",
                "first_of_tie": "among equal starts, hold out the one that is last in the list.",
            },
            read_split,
        ),
        Mistake(
            "leak",
            "the held-out sessions are still in train, so a model would see the answers.",
            _leaks,
            cost=0.75,
        ),
        Mistake(
            "as_set",
            "a test session was made a set, which loses its order and its repeats.",
            _tests_are_sets,
            cost=0.5,
        ),
    ],
    off_limits=TOOLKIT,
)
