"""Solutions of chapter 5."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any


def cut_sessions(items: list, times: list[float], max_pause: int) -> list[list]:
    """Cut one user's events into sessions.

    - `items`: a list with the item of each event. It may be empty.
    - `times`: a list with the time of each event, in seconds, whole or not.
      It is not sorted.
    - `max_pause`: the longest wait, in seconds, that stays within a session.

    Put the events in order of time. Events with equal times keep the order
    that they came in. A new session starts wherever the wait since the
    previous event is longer than `max_pause`.

    Return a list of sessions, oldest first, each a non-empty list of items.

    Off limits: course_utils.sequences.
    """
    sessions: list[list] = []
    previous = None
    for time, item in sorted(zip(times, items, strict=True), key=lambda event: event[0]):
        if previous is None or time - previous > max_pause:
            sessions.append([])
        sessions[-1].append(item)
        previous = time
    return sessions


def hold_out_last_session(sessions: list[tuple]) -> tuple[list[list], list[list]]:
    """Hold out each user's last session for testing.

    `sessions` is a list of `(user, start, items)`, in any order, where `start`
    is a time and `items` is a non-empty list.

    A user's last session is the one with the latest start. If several share
    that start, it is the last of them in the list. It is a test session, even
    if it is the user's only one. All the others are training sessions.

    Remove from the test sessions every item that is in no training session of
    any user, and drop the test sessions that this leaves empty.

    Return `(train, test)`: two lists of item lists. You may return the sessions
    in any order, but the items within each keep theirs.

    Off limits: course_utils.sequences.
    """
    last: dict[Any, int] = {}  # user -> position of the latest session so far
    for position, (user, start, _) in enumerate(sessions):
        if user not in last or start >= sessions[last[user]][1]:
            last[user] = position

    train: list[list] = []
    test: list[list] = []
    for position, (user, _, items) in enumerate(sessions):
        (test if position == last[user] else train).append(items)

    known = {item for items in train for item in items}
    test = [[item for item in items if item in known] for items in test]
    return train, [items for items in test if items]


def support(sequences: list[list], pattern: tuple) -> int:
    """Count the sequences that contain `pattern` in order, with gaps allowed.

    - `sequences`: a list of lists of items.
    - `pattern`: a non-empty tuple of items.

    A sequence counts once, however often it contains the pattern. An item that
    is twice in the pattern must be twice in the sequence.

    Off limits: course_utils.sequences and other pattern miners.
    """
    count = 0
    for sequence in sequences:
        matched = 0
        for item in sequence:
            if matched < len(pattern) and item == pattern[matched]:
                matched += 1
        count += matched == len(pattern)
    return count


def mine_patterns(sequences: list[list], min_count: int) -> dict[tuple, int]:
    """Find every frequent pattern, with PrefixSpan.

    - `sequences`: a list of lists of items. An item may repeat within a list.
    - `min_count`: the minimum support of a frequent pattern, at least 1.

    Return a dict, in any order, from each frequent pattern (a tuple of one
    or more items) to its support: the number of sequences that contain it in
    order, with gaps allowed. A sequence counts once for a pattern, however
    often it contains it. Speed is not judged.

    Off limits: course_utils.sequences and other pattern miners.
    """
    patterns = {}

    def grow(prefix: tuple, projection: list[list]) -> None:
        rests = defaultdict(list)  # item -> what follows its first occurrences
        for rest in projection:
            for item in set(rest):
                rests[item].append(rest[rest.index(item) + 1 :])
        for item, following in rests.items():
            if len(following) >= min_count:
                patterns[prefix + (item,)] = len(following)
                grow(prefix + (item,), following)

    grow((), sequences)
    return patterns


def recommend_from_rules(
    patterns: dict[tuple, int],
    profile: list,
    min_confidence: float,
    min_context: int,
    max_context: int,
) -> list:
    """Recommend the items that confidently follow the end of a profile.

    - `patterns`: a dict from each frequent pattern (a tuple) to its support.
    - `profile`: a list of the session's items so far, oldest first.
    - `min_confidence`: the lowest confidence that is enough, from 0 to 1.
    - `min_context`, `max_context`: the shortest and the longest context, with
      `1 <= min_context <= max_context`.

    The context is the profile's last `max_context` items, or all of a shorter
    profile. An item qualifies if `context + (item,)` is in `patterns` and its
    confidence is at least `min_confidence`. Its confidence is the support of
    `context + (item,)` divided by the support of `context`.

    While no item qualifies, drop the context's oldest item. Never use a
    context shorter than `min_context`.

    Return a list of all the items that qualify for the first context that
    has any, by descending confidence and then by ascending id, or `[]` if no
    context has any. Items in the profile may be recommended again.

    Off limits: course_utils.sequences.
    """
    context = tuple(profile[-max_context:])
    while len(context) >= min_context:
        confidence = {
            pattern[-1]: count / patterns[context]
            for pattern, count in patterns.items()
            if pattern[:-1] == context
        }
        items = [item for item in confidence if confidence[item] >= min_confidence]
        if items:
            return sorted(items, key=lambda item: (-confidence[item], item))
        context = context[1:]
    return []


def precision(ground_truth: list, recommended: list) -> float:
    """Return the share of the distinct recommended items that are relevant.

    `ground_truth` lists the relevant items. Both arguments are lists of items,
    which may repeat. If either is empty, return 0.
    """
    if not recommended:
        return 0.0
    return len(set(ground_truth) & set(recommended)) / len(set(recommended))


def recall(ground_truth: list, recommended: list) -> float:
    """Return the share of the distinct relevant items that were recommended.

    `ground_truth` lists the relevant items. Both arguments are lists of items,
    which may repeat. If either is empty, return 0.
    """
    if not ground_truth:
        return 0.0
    return len(set(ground_truth) & set(recommended)) / len(set(ground_truth))


def reciprocal_rank(ground_truth: list, recommended: list) -> float:
    """Return 1 / the position of the first recommended item that is relevant.

    `ground_truth` lists the relevant items. Both arguments are lists of items.
    Positions count from 1, and a repeated item takes up a position each time.
    With no hit, as for an empty list, return 0.
    """
    for position, item in enumerate(recommended, start=1):
        if item in ground_truth:
            return 1 / position
    return 0.0


def evaluate_revealed(
    recommend: Callable[[list], list],
    metric: Callable[[list, list], float],
    sequences: list[list],
    given_k: int,
    look_ahead: Any,
    step: int,
) -> float:
    """Score a recommender while each sequence is revealed to it bit by bit.

    - `recommend`: a function from a profile (a list) to a list of items.
    - `metric`: a function. `metric(ground_truth, recommended)` is a number.
    - `sequences`: a list of lists. Skip those no longer than `abs(given_k)`.
      At least one is longer.
    - `given_k`: the length of the first profile, never 0. If it is negative,
      the first profile is all but the last `-given_k` events.
    - `look_ahead`: how many events after the profile are the ground truth
      (fewer near the end), or `"all"` for all of them.
    - `step`: how many events the profile grows by each time.

    A profile always starts at the first event, and is scored as long as at
    least one event follows it. Average the metric over the profiles of each
    sequence, and return the mean of those averages.

    Off limits: course_utils.sequences.
    """
    averages = []
    for sequence in sequences:
        if len(sequence) <= abs(given_k):
            continue
        first = given_k if given_k > 0 else len(sequence) + given_k
        scores = []
        for cut in range(first, len(sequence), step):
            end = len(sequence) if look_ahead == "all" else cut + look_ahead
            scores.append(metric(sequence[cut:end], recommend(sequence[:cut])))
        averages.append(sum(scores) / len(scores))
    return sum(averages) / len(averages)
