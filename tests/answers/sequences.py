import re
from collections import Counter
from functools import partial
from itertools import combinations
from statistics import mean

import numpy as np
import pandas as pd

from course_utils import sequences as toolkit
from tests.answers.registry import earns, ready_made, right, wrong


def slip_in(exercise, answer, *slips):
    """Register `answer` with each named slip switched on."""
    for slip in slips:
        variant = partial(answer, slip=slip)
        wrong(exercise, slip)(lambda *inputs, variant=variant: variant(*inputs))


@right("cut_sessions")
def split_with_numpy(items, times, max_pause):
    order = np.argsort(times, kind="stable")
    cuts = np.flatnonzero(np.diff(np.array(times)[order]) > max_pause) + 1
    return np.split(np.array(items)[order], cuts) if items else []


@right("cut_sessions")
def grouped_by_pandas(items, times, max_pause):
    events = pd.DataFrame({"item": items, "time": times}).sort_values("time", kind="stable")
    return events.groupby((events["time"].diff() > max_pause).cumsum())["item"].agg(list)


@right("cut_sessions")
def closing_each_session(items, times, max_pause, slip=None):
    key = {"unsorted": lambda event: 0, "ties_by_id": None}.get(slip, lambda event: event[0])
    events = sorted(zip(times, items, strict=True), key=key)
    sessions, current = [], []
    since = events[0][0] if events and slip != "empty_first" else 0
    for time, item in events:
        if time - since > max_pause - (slip == "boundary"):
            sessions, current, since = [*sessions, current], [], time
        current.append(item)
        since = since if slip == "from_start" else time
    return sessions + [current] if current and slip != "last_lost" else sessions


slip_in(
    "cut_sessions",
    closing_each_session,
    *["last_lost", "from_start", "boundary", "empty_first", "unsorted", "ties_by_id"],
)


@ready_made("cut_sessions")
def cut_by_the_toolkit(items, times, max_pause):
    events = pd.DataFrame({"user": 0, "item": items, "time": pd.to_datetime(times, unit="s")})
    events = toolkit.assign_sessions(events, f"{max_pause}s", seed=None)
    return list(toolkit.group_sessions(events)["sequence"])


@right("hold_out_last_session")
def popping_from_each_user(sessions, slip=None):
    by_user = {}
    rows = sessions[::-1] if slip == "first_of_tie" else sessions
    for user, _, items in rows if slip == "by_position" else sorted(rows, key=lambda row: row[1]):
        by_user.setdefault(user, []).append(tuple(items))
    test = [
        own[-1] if slip == "leak" else own.pop(0 if slip == "earliest" else -1)
        for own in by_user.values()
    ]
    train = sum(by_user.values(), [])
    if slip == "by_value":
        train = [items for items in train if items not in test]
    if slip == "as_set":
        test = [sorted(set(items)) for items in test]
    if slip != "unseen_kept":
        test = [[item for item in items if any(item in row for row in train)] for items in test]
    test = [items for items in test if items or slip == "empty_kept"]
    return [test, train] if slip == "swapped" else [train, test]


slip_in(
    "hold_out_last_session",
    popping_from_each_user,
    *["by_position", "swapped", "leak", "unseen_kept", "empty_kept", "first_of_tie"],
    *["by_value", "as_set", "earliest"],
)


@ready_made("hold_out_last_session")
def split_by_the_toolkit(sessions):
    table = pd.DataFrame(sessions, columns=["user", "start", "sequence"])
    parts = toolkit.split_last_session(table, only_session="test")
    return [list(part["sequence"]) for part in parts]


@right("support")
def with_an_iterator(sequences, pattern):
    return np.sum([all(item in events for item in pattern) for events in map(iter, sequences)])


def runs(row, length):
    return [tuple(row[start : start + length]) for start in range(len(row) - length + 1)]


def holding(test):
    return lambda sequences, pattern: sum(test(row, pattern) for row in sequences)


wrong("support", "adjacent")(holding(lambda row, pattern: pattern in runs(row, len(pattern))))
wrong("support", "any_order")(holding(lambda row, pattern: set(pattern) <= set(row)))
wrong("support", "share")(lambda rows, pattern: with_an_iterator(rows, pattern) / len(rows))
wrong("support", "occurrences")(
    holding(lambda row, pattern: list(combinations(row, len(pattern))).count(pattern))
)


@wrong("support", "first_positions")
@holding
def by_first_positions(row, pattern):
    places = [row.index(item) for item in pattern if item in row]
    return len(places) == len(pattern) and places == sorted(places)


@wrong("support", "reused")
@holding
def not_moving_on(row, pattern):
    for item in pattern:
        if item not in row:
            return False
        row = row[row.index(item) :]
    return True


ready_made("support")(lambda rows, pattern: toolkit.mine(rows, 1).get(pattern, 0))


@right("mine_patterns")
def by_listing_subsequences(sequences, min_count, slip=None):
    counts = Counter()
    parts = runs if slip == "adjacent" else combinations
    for row in sequences:
        lengths = range(1 + (slip == "no_singles"), 3 if slip == "pairs_only" else len(row) + 1)
        found = [pattern for length in lengths for pattern in parts(row, length)]
        counts.update(found if slip == "occurrences" else set(found))
    return Counter({p: n for p, n in counts.items() if n >= min_count + (slip == "strict")})


@right("mine_patterns")
def level_by_level(sequences, min_count):
    items, patterns, level = set().union(*sequences), {}, [()]
    while level:
        counts = {p + (i,): with_an_iterator(sequences, p + (i,)) for p in level for i in items}
        level = [pattern for pattern, count in counts.items() if count >= min_count]
        patterns |= {pattern: counts[pattern] for pattern in level}
    return patterns


def projecting(sequences, min_count, slip, prefix=()):
    patterns = {}
    for item in set().union(*sequences):
        rows = [row for row in sequences if item in row]
        if len(rows) >= min_count:
            cuts = [
                r.index(item) if slip == "endless" else len(r) - r[::-1].index(item) for r in rows
            ]
            rests = [row[cut:] for row, cut in zip(rows, cuts, strict=True)]
            patterns[*prefix, item] = len(rows)
            patterns |= projecting(rests, min_count, slip, (*prefix, item))
    return patterns


slip_in(
    "mine_patterns",
    by_listing_subsequences,
    *["strict", "no_singles", "adjacent", "pairs_only", "occurrences"],
)
slip_in("mine_patterns", projecting, "last_occurrence", "endless")
ready_made("mine_patterns")(lambda rows, min_count: toolkit.mine(rows, min_count).to_dict())


@right("recommend_from_rules")
def trying_each_length(patterns, profile, min_confidence, min_context, max_context, slip=None):
    shortest = 1 if slip == "below_minimum" else min_context
    shortest += slip == "stops_early"
    profile = profile[len(profile) - max_context :] if slip == "negative_start" else profile
    lengths = list(range(min(max_context, len(profile)), shortest - 1, -1))
    profile = profile[:max_context] if slip == "oldest" else profile
    items = sorted({pattern[-1] for pattern in patterns}, reverse=slip == "tie_order")
    for length in {"shortest_first": lengths[::-1], "no_shortening": lengths[:1]}.get(
        slip, lengths
    ):
        context = tuple(profile[-length:])
        counts = {item: patterns[*context, item] for item in items if (*context, item) in patterns}
        least = min_confidence + 1e-9 * (slip == "strict")
        good = [item for item in counts if counts[item] / patterns[context] >= least]
        if good or (slip == "gives_up" and context in patterns):
            return np.array(sorted(good, key=counts.get, reverse=slip != "ascending"))
    return ()


slip_in(
    "recommend_from_rules",
    trying_each_length,
    *["ascending", "tie_order", "strict", "shortest_first"],
    *["no_shortening", "gives_up", "oldest", "below_minimum", "stops_early", "negative_start"],
)


@ready_made("recommend_from_rules")
def rules_by_the_toolkit(patterns, profile, *settings):
    return toolkit.PatternRecommender(1, None, *settings).fit(list(patterns)).recommend(profile)


def share_within(these, those, slip=None):
    """The share of the distinct items of `these` that are in `those`."""
    if slip in ("precision", "recall"):
        these, those = those, these
    if not these and slip != "empty":
        return 0
    counted = these if slip == "repeats" else list(dict.fromkeys(these))
    hits = sum(item in those for item in counted)
    return hits / {"count": 1, "length": len(these)}.get(slip, len(counted))


@right("precision")
def precision_by_counting(truth, recommended, slip=None):
    return share_within(recommended, truth, slip)


right("recall")(share_within)
slip_in("precision", precision_by_counting, "recall", "count", "length", "repeats", "empty")
slip_in("recall", share_within, "precision", "count", "length", "repeats", "empty")


@right("reciprocal_rank")
def best_of_the_hits(truth, recommended, slip=None):
    recommended = list(dict.fromkeys(recommended)) if slip == "distinct" else recommended
    ranks = [
        recommended.index(item) + (slip != "from_zero") for item in truth if item in recommended
    ]
    scores = [1 / rank for rank in ranks] or [0]
    slips = {"truth_order": scores[0], "summed": sum(scores), "rank": min(ranks, default=0)}
    return slips.get(slip, max(scores))


slip_in(
    "reciprocal_rank", best_of_the_hits, "from_zero", "truth_order", "summed", "rank", "distinct"
)
wrong("reciprocal_rank", "early_return")(lambda truth, items: best_of_the_hits(truth, items[:1]))


@right("evaluate_revealed")
def moving_events_across(recommend, metric, sequences, given_k, look_ahead, step, slip=None):
    groups = []
    for row in reversed(sequences):
        profile, rest, scores = row[:given_k], row[given_k:], []
        while profile and rest and not (slip == "static" and scores):
            seen = {"sliding": profile[-abs(given_k) :], "peeks": profile + rest[:1]}
            pair = (
                rest if look_ahead == "all" else rest[:look_ahead],
                recommend(seen.get(slip, profile)),
            )
            scores.append(metric(*(pair[::-1] if slip == "swapped" else pair)))
            profile, rest = profile + rest[:step], rest[step:]
        if scores or slip == "short_counted":
            groups.append(scores or [0])
    within = sum if slip == "scores_summed" else mean
    across = sum if slip == "averages_summed" else mean
    return across(sum(groups, []) if slip == "pooled" else map(within, groups))


slip_in(
    "evaluate_revealed",
    moving_events_across,
    *["static", "sliding", "peeks", "swapped", "pooled", "short_counted"],
    *["scores_summed", "averages_summed"],
)


def by_cuts(recommend, metric, sequences, given_k, look_ahead, step, slip):
    averages, carried = [], []
    for row in sequences:
        first = given_k if given_k > 0 else len(row) + given_k
        ahead = len(row) if look_ahead == "all" else look_ahead + (slip == "long_truth")
        if len(row) > abs(given_k) - (slip == "short_kept"):
            cuts = range(first, len(row) + (slip == "too_far") - (slip == "last_lost"), step)
            cuts = cuts[1:] or cuts if slip == "first_lost" else cuts
            scores = [metric(row[cut : cut + ahead], recommend(row[:cut])) for cut in cuts]
            if slip == "carried_over":
                scores = carried = carried + scores
            averages.append(sum(scores) / len(scores))
            if slip == "overwritten":
                given_k, look_ahead = first, ahead
    return mean(averages)


slip_in(
    "evaluate_revealed",
    by_cuts,
    *["first_lost", "last_lost", "too_far", "short_kept", "overwritten"],
    *["long_truth", "carried_over"],
)
ready_made("evaluate_revealed")(
    lambda recommend, metric, rows, *_: toolkit.evaluate(recommend, rows)
)


def slips_earn(exercise, answer, **shares):
    """Register what `answer` earns with each named slip switched on."""
    for slip, share in shares.items():
        variant = partial(answer, slip=slip)
        earns(exercise, share)(lambda *inputs, variant=variant: variant(*inputs))


def spoilt(answer, spoil):
    return lambda *inputs: spoil(answer(*inputs))


def lower(items):
    return [item.lower() if isinstance(item, str) else item for item in items]


def distinct(items):
    return list(dict.fromkeys(items))


def with_cuts_shifted(shift):
    def cut(items, times, max_pause):
        sessions = closing_each_session(items, times, max_pause)
        cuts = np.cumsum([len(session) for session in sessions[:-1]], dtype=int) + shift
        return np.split(np.array(sum(sessions, [])), cuts) if items else []

    return cut


def keeping_the_times(items, times, max_pause):
    return closing_each_session(list(zip(times, items, strict=True)), times, max_pause)


for slip, share, answer in [
    ("first_lost", 0.5, spoilt(closing_each_session, lambda s: s and [s[0][1:], *s[1:]])),
    ("opener_lost", 0.5, spoilt(closing_each_session, lambda s: s[:1] + [x[1:] for x in s[1:]])),
    ("cut_early", 0.5, with_cuts_shifted(-1)),
    ("cut_late", 0.5, with_cuts_shifted(1)),
    ("with_times", 5 / 6, keeping_the_times),
    ("session_order", 5 / 6, spoilt(closing_each_session, lambda sessions: sessions[::-1])),
    ("numbered", 5 / 6, spoilt(closing_each_session, lambda sessions: dict(enumerate(sessions)))),
]:
    earns("cut_sessions", share)(wrong("cut_sessions", slip)(answer))


def cutting_where(is_cut):
    def cut(items, times, max_pause):
        sessions, previous = [], None
        for time, item in sorted(zip(times, items, strict=True), key=lambda event: event[0]):
            if not sessions or is_cut(previous, time, max_pause):
                sessions.append([])
            sessions[-1].append(item)
            previous = time
        return sessions

    return cut


for share, is_cut in [
    (5 / 6, lambda before, time, pause: before and time - before > pause),
    (5 / 6, lambda before, time, pause: not before or time - before > pause),
    (5 / 6, lambda before, time, pause: (time - before) % 86_400 > pause),
    (5 / 6, lambda before, time, pause: time - before > (pause or 1_800)),
    (5 / 6, lambda before, time, pause: np.float32(time) - np.float32(before) > pause),
    (0, lambda before, time, pause: time - before > 1_800),
    (0, lambda before, time, pause: time // (pause or 1) != before // (pause or 1)),
    (0, lambda before, time, pause: False),
]:
    earns("cut_sessions", share)(cutting_where(is_cut))
earns("cut_sessions", 5 / 6)(spoilt(closing_each_session, lambda s: list(map(distinct, s))))
wrong("cut_sessions")(spoilt(closing_each_session, lambda s: [x for x in s if len(x) > 1]))
slips_earn(
    "cut_sessions",
    closing_each_session,
    boundary=5 / 6,
    empty_first=5 / 6,
    ties_by_id=5 / 6,
    unsorted=2 / 3,
)


@earns("hold_out_last_session", 7 / 8)
@wrong("hold_out_last_session", "with_users")
def as_triples(sessions):
    return [[("user", 0, list(row)) for row in part] for part in popping_from_each_user(sessions)]


@earns("hold_out_last_session", 3 / 4)
def known_to_the_same_user(sessions):
    users = distinct(user for user, _, _ in sessions)
    splits = [popping_from_each_user([row for row in sessions if row[0] == u]) for u in users]
    return [sum(parts, []) for parts in zip(*splits, strict=True)]


@earns("hold_out_last_session", 0)
def by_one_time(sessions):
    rows = [items for _, _, items in sorted(sessions, key=lambda row: row[1])]
    n_users = len({user for user, _, _ in sessions})
    return rows[:-n_users], rows[-n_users:]


def reading_sessions(read):
    return lambda sessions: popping_from_each_user([read(*row) for row in sessions])


for read in [
    lambda user, start, items: (user, str(start), items),
    lambda user, start, items: (user, np.float32(start), items),
    lambda user, start, items: (user, int(start), items),
    lambda user, start, items: (user, start, items[:100]),
    lambda user, start, items: (user, max(start, 0), items),
    lambda user, start, items: (user, start or -np.inf, items),
    lambda user, start, items: (str(user).lower(), start, items),
    lambda user, start, items: (user, start, list(filter(None, items))),
]:
    earns("hold_out_last_session", 7 / 8)(reading_sessions(read))
slips_earn(
    "hold_out_last_session",
    popping_from_each_user,
    swapped=7 / 8,
    first_of_tie=7 / 8,
    by_value=7 / 8,
    by_position=3 / 4,
    unseen_kept=3 / 4,
    earliest=0,
)


@wrong("support", "past_the_end")
@holding
def walking_on(row, pattern):
    matched = 0
    for item in row:
        matched += item == pattern[matched]
    return matched == len(pattern)


@earns("support", 5 / 6)
@holding
def as_text(row, pattern):
    return bool(re.search(".*".join(map(str, pattern)), " ".join(map(str, row))))


@holding
def starting_over(row, pattern):
    matched = 0
    for item in row:
        if item in pattern[matched:]:
            matched = matched + 1 if item == pattern[matched] else 0
    return matched == len(pattern)


wrong("support", "first_missed")(holding(lambda row, p: with_an_iterator([row[1:]], p)))
wrong("support", "last_missed")(holding(lambda row, p: with_an_iterator([row[:-1]], p)))
wrong("support", "not_counted")(lambda rows, p: [row for row in rows if with_an_iterator([row], p)])
for share, answer in [
    (5 / 6, holding(lambda row, p: len(row) > len(p) and with_an_iterator([row], p))),
    (5 / 6, starting_over),
    (5 / 6, lambda rows, p: [with_an_iterator([row], p) > 0 for row in rows]),
    (5 / 6, lambda rows, p: with_an_iterator(rows, p) / len(rows)),
    (5 / 6, lambda rows, p: with_an_iterator(set(map(tuple, rows)), p)),
    (5 / 6, lambda rows, p: with_an_iterator(map(lower, rows), lower(p))),
    (5 / 6, lambda rows, p: with_an_iterator([filter(None, row) for row in rows], p)),
    (5 / 6, by_first_positions),
    (5 / 6, not_moving_on),
    (0, holding(lambda row, pattern: set(pattern) <= set(row))),
    (0, holding(lambda row, pattern: pattern in runs(row, len(pattern)))),
    (0, lambda rows, pattern: pattern[len(pattern)]),
]:
    earns("support", share)(answer)


def with_bare_singles(patterns):
    return {key if len(key) > 1 else key[0]: count for key, count in patterns.items()}


def as_shares(rows, min_count):
    return {key: n / len(rows) for key, n in by_listing_subsequences(rows, min_count).items()}


wrong("mine_patterns", "leftovers")(
    spoilt(by_listing_subsequences, lambda found: {("from an earlier call",): 1, **found})
)
for slip, answer in {
    "empty_pattern": spoilt(by_listing_subsequences, lambda found: {(): 9, **found}),
    "keys": spoilt(by_listing_subsequences, with_bare_singles),
    "shares": as_shares,
}.items():
    earns("mine_patterns", 5 / 6)(wrong("mine_patterns", slip)(answer))
for share, answer in [
    (5 / 6, lambda rows, n: by_listing_subsequences(set(map(tuple, rows)), n)),
    (5 / 6, lambda rows, n: by_listing_subsequences(map(distinct, rows), n)),
    (5 / 6, lambda rows, n: by_listing_subsequences(map(lower, rows), n)),
    (5 / 6, lambda rows, n: by_listing_subsequences(rows, max(n, 2))),
    (5 / 6, spoilt(by_listing_subsequences, lambda f: {p: f[p] for p in f if len(p) <= 3})),
    (5 / 6, lambda rows, n: by_listing_subsequences([row[:-1] for row in rows], n)),
    (0, spoilt(by_listing_subsequences, lambda f: {p: f[p] for p in f if len(p) == 1})),
    (0, lambda rows, n: by_listing_subsequences(map(sorted, rows), n)),
    (0, lambda rows, n: by_listing_subsequences(rows, 2)),
]:
    earns("mine_patterns", share)(answer)
slips_earn("mine_patterns", by_listing_subsequences, strict=5 / 6, occurrences=5 / 6, adjacent=0)


def ranking_by(key, confidence=lambda count, total: count / total, give=lambda item, _: item):
    def recommend(patterns, profile, min_confidence, min_context, max_context):
        for length in range(min(max_context, len(profile)), min_context - 1, -1):
            context = tuple(profile[-length:])
            rules = [
                (pattern[-1], confidence(count, patterns[context]))
                for pattern, count in patterns.items()
                if pattern[:-1] == context
            ]
            if good := [rule for rule in rules if rule[1] >= min_confidence]:
                return [give(*rule) for rule in sorted(good, key=lambda rule: key(*rule))]
        return []

    return recommend


def best_first(item, confidence):
    return -confidence, item


@earns("recommend_from_rules", 7 / 8)
def matching_longer_patterns(patterns, profile, min_confidence, min_context, max_context):
    for length in range(min(max_context, len(profile)), min_context - 1, -1):
        context = tuple(profile[-length:])
        counts = {p[-1]: n for p, n in patterns.items() if p[:length] == context != p}
        if good := [item for item, n in counts.items() if n / patterns[context] >= min_confidence]:
            return sorted(good, key=lambda item: best_first(item, counts[item]))
    return []


right("recommend_from_rules")(ranking_by(best_first, lambda n, total: np.float32(n) / total))
wrong("recommend_from_rules", "no_minimum")(ranking_by(best_first, lambda n, total: 1 + n))
wrong("recommend_from_rules", "unordered")(spoilt(trying_each_length, set))
wrong("recommend_from_rules", "whole_patterns")(
    ranking_by(best_first, give=lambda item, _: ("context", item))
)
for share, answer in [
    (7 / 8, ranking_by(best_first, give=lambda *rule: rule)),
    (7 / 8, ranking_by(best_first, lambda count, total: round(count / total, 3))),
    (7 / 8, ranking_by(lambda item, confidence: (-confidence, str(item)))),
    (7 / 8, ranking_by(lambda item, confidence: -confidence)),
    (7 / 8, ranking_by(lambda item, confidence: (-round(confidence, 2), item))),
    (7 / 8, spoilt(trying_each_length, lambda items: items if any(items) else [])),
    (7 / 8, spoilt(trying_each_length, lambda items: items[:10])),
    (7 / 8, spoilt(trying_each_length, lambda items: list(filter(None, items)))),
    (0.5, ranking_by(lambda item, confidence: item)),
    (0, lambda patterns, profile, least, *_: trying_each_length(patterns, profile, least, 1, 1)),
]:
    earns("recommend_from_rules", share)(answer)
slips_earn(
    "recommend_from_rules",
    trying_each_length,
    strict=7 / 8,
    gives_up=7 / 8,
    no_shortening=3 / 4,
    below_minimum=3 / 4,
)

wrong("reciprocal_rank")(spoilt(best_of_the_hits, lambda rr: rr and 1 / np.log2(1 + 1 / rr)))
wrong("reciprocal_rank", "from_two")(lambda truth, items: best_of_the_hits(truth, [None, *items]))
for name, metric in {
    "precision": precision_by_counting,
    "recall": share_within,
    "reciprocal_rank": best_of_the_hits,
}.items():
    right(name)(spoilt(metric, np.float32))
    for answer in [
        spoilt(metric, lambda score: 100 * score),
        spoilt(metric, lambda score: round(score, 2)),
        lambda truth, items, metric=metric: metric(truth, items[:10]),
        lambda truth, items, metric=metric: metric(lower(truth), lower(items)),
        lambda truth, items, metric=metric: metric(list(filter(None, truth)), items),
        lambda truth, items, metric=metric: metric(*map(list, map(np.float64, (truth, items)))),
    ]:
        earns(name, 5 / 6)(answer)
    earns(name, 0)(lambda truth, items: float(bool(set(truth) & set(items))))
slips_earn("precision", precision_by_counting, length=5 / 6, empty=5 / 6, recall=0, count=0)
slips_earn("recall", share_within, length=5 / 6, empty=5 / 6, precision=0, count=0)
slips_earn("reciprocal_rank", best_of_the_hits, distinct=5 / 6, truth_order=0, summed=0)


@earns("evaluate_revealed", 7 / 8)
@wrong("evaluate_revealed", "not_averaged")
def an_average_for_each(recommend, metric, sequences, given_k, *settings):
    kept = [row for row in sequences if len(row) > abs(given_k)]
    return [moving_events_across(recommend, metric, [row], given_k, *settings) for row in kept]


def with_the_metric(change):
    return lambda recommend, metric, *rest: moving_events_across(
        recommend, lambda truth, items: change(metric, truth, items), *rest
    )


right("evaluate_revealed")(spoilt(moving_events_across, np.float32))
for share, answer in [
    (7 / 8, with_the_metric(lambda metric, truth, items: metric(set(truth), items))),
    (7 / 8, with_the_metric(lambda metric, truth, items: metric(truth, items[:100]))),
    (7 / 8, with_the_metric(lambda metric, truth, items: metric(truth, items) if items else 0)),
    (7 / 8, with_the_metric(lambda metric, truth, items: metric(sorted(truth), items))),
    (7 / 8, with_the_metric(lambda metric, truth, items: metric(truth, items[::-1]))),
    (7 / 8, spoilt(an_average_for_each, lambda averages: mean(filter(None, averages)))),
    (7 / 8, spoilt(moving_events_across, lambda score: round(score, 2))),
    (3 / 4, lambda *inputs: moving_events_across(*inputs[:-1], 1)),
    (0, lambda recommend, metric, rows, *_: metric(rows[0][-1:], recommend(rows[0][:-1]))),
    (0, lambda recommend, metric, *_: metric([], [])),
]:
    earns("evaluate_revealed", share)(answer)
slips_earn("evaluate_revealed", moving_events_across, pooled=7 / 8, short_counted=7 / 8, static=0)
slips_earn("evaluate_revealed", by_cuts, overwritten=7 / 8, short_kept=7 / 8)
