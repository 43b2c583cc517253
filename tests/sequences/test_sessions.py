import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.sequences import (
    MarkovChain,
    assign_sessions,
    evaluate,
    group_sessions,
    keep_popular,
    keep_recent,
    shuffle_within,
    split_last_session,
)
from course_utils.solutions import sequences as solutions

SMALL = st.integers(0, 4)
LOGS = st.lists(st.tuples(st.sampled_from("uv"), SMALL, st.integers(0, 20)), max_size=15)


def table(rows):
    events = pd.DataFrame(rows, columns=["user", "item", "time"])
    return events.assign(time=pd.to_datetime(events["time"], unit="s"))


def sequences_of(events):
    return list(group_sessions(events)["sequence"])


@pytest.mark.slow
@given(LOGS, SMALL)
def test_cutting_agrees_with_the_plain_solution(rows, pause):
    expected = []
    for user in "uv":
        own = [row for row in rows if row[0] == user]
        expected += solutions.cut_sessions([r[1] for r in own], [r[2] for r in own], pause)
    assert sequences_of(assign_sessions(table(rows), f"{pause}s", seed=None)) == expected


def test_long_sessions_are_cut_into_pieces():
    events = table([("u", n, n) for n in range(5)] + [("v", n, n) for n in range(2)])
    assert sequences_of(assign_sessions(events, max_events=2)) == [[0, 1], [2, 3], [4], [0, 1]]


def test_only_equal_times_are_shuffled_and_by_the_seed():
    events = table([("u", -1, 0), *[("u", item, 5) for item in range(30)], ("u", 30, 9)])
    (first,), (again,), (other,) = (
        sequences_of(assign_sessions(events, seed=s)) for s in (0, 0, 1)
    )
    assert first == again != other
    assert first != sorted(first) == list(range(-1, 31))
    assert (first[0], first[-1]) == (-1, 30)


def test_a_log_with_dates_only_keeps_each_days_order():
    walk = [5, 2, 7, 1, 9, 3]
    day = 86_400
    rows = [(user, item, n * day) for n in (2, 0, 1) for item in walk for user in range(20)]
    sessions = group_sessions(assign_sessions(table(rows)))
    assert list(sessions["sequence"]) == [walk] * 60
    train, test = split_last_session(sessions)
    assert evaluate(MarkovChain().fit(train["sequence"]), test["sequence"])["mrr"].mean() == 1


@given(LOGS)
def test_given_sessions_are_put_in_order_of_time(rows):
    in_order = sorted(rows, key=lambda row: row[2])
    users = dict.fromkeys(user for user, _, _ in rows)
    expected = [[item for owner, item, _ in in_order if owner == user] for user in users]
    assert sequences_of(table(rows).assign(session=0)) == expected


def test_a_stray_last_row_is_not_taken_for_the_recent_months():
    day = 86_400
    events = table([("u", 0, n * day) for n in [*range(100), 500]])
    with pytest.raises(ValueError, match="only 1 of the rows.* after 1970-04-10"):
        keep_recent(events, 1)


def test_where_most_users_have_one_session_the_caller_says_where_those_go():
    rows = [(user, 1, [1, 2]) for user in range(400)] + [(user, 0, [2, 1]) for user in range(8)]
    sessions = pd.DataFrame(rows, columns=["user", "start", "sequence"])
    with pytest.raises(ValueError, match="392 of 400 users have only one session.* leaves 8 "):
        split_last_session(sessions)
    train, test = split_last_session(sessions, only_session="train")
    assert (list(train.index), list(test.index)) == (list(range(8, 408)), list(range(8)))
    assert list(map(len, split_last_session(sessions, only_session="test"))) == [8, 400]


def test_a_session_that_is_listed_twice_is_not_split_from_itself():
    sessions = group_sessions(assign_sessions(table([("u", 1, 0), ("u", 2, 9999)])))
    with pytest.raises(ValueError, match="a session twice"):
        split_last_session(pd.concat([sessions, sessions]))


def test_filters():
    days = pd.to_datetime(["2015-02-14", "2015-02-15", "2015-03-01", "2015-03-02", "2015-03-15"])
    events = pd.DataFrame({"item": list("aacbb"), "time": days})
    assert list(keep_recent(events, 1)["item"]) == list("acbb")
    assert len(keep_recent(events, None)) == 5
    assert list(keep_popular(keep_recent(events, 1), 2)["item"]) == list("abb")


def test_grouping_orders_by_time_and_keeps_users_apart():
    events = table([("u", "x", 9), ("v", "y", 1), ("u", "z", 2)]).assign(session=7)
    sessions = group_sessions(events.astype("category").astype({"time": "datetime64[ns]"}))
    assert list(sessions["sequence"]) == [["z", "x"], ["y"]]
    assert list(sessions["start"].dt.second) == [2, 1]


@given(st.lists(st.tuples(SMALL, SMALL, st.lists(SMALL, min_size=1, max_size=3)), max_size=8))
def test_splitting_agrees_with_the_plain_solution(rows):
    sessions = pd.DataFrame(rows, [0] * len(rows), ["user", "start", "sequence"])
    parts = [list(part["sequence"]) for part in split_last_session(sessions, only_session="test")]
    assert parts == list(solutions.hold_out_last_session(rows))


def test_shuffling_keeps_all_but_the_order():
    rows = [list(range(20)), [], [3, 3]]
    assert shuffle_within(rows) == shuffle_within(rows) != shuffle_within(rows, seed=1)
    assert [sorted(row) for row in shuffle_within(rows)] == rows


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda events: assign_sessions(events, 1800), "needs a unit"),
        (lambda events: assign_sessions(events, "1800"), "needs a unit"),
        (lambda events: assign_sessions(events, "-1s"), "negative"),
        (lambda events: assign_sessions(events.assign(time=5)), "to_datetime"),
        (
            lambda events: assign_sessions(events.assign(user=None)),
            "missing values in its column 'user'",
        ),
        (group_sessions, "assign_sessions adds it"),
        (lambda events: keep_recent(events, 0.5), "months"),
        (lambda events: keep_popular(events, 0), "n_items"),
        (lambda events: assign_sessions(events.rename(columns=str.title)), "only .'User'"),
        (lambda events: split_last_session(events.assign(start="1/2/20", sequence=0)), "dates"),
        (
            lambda events: split_last_session(events.assign(start=0, sequence=0), only_session=""),
            "only_session must be",
        ),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(table([("u", 1, 0)]))
