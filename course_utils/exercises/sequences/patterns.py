"""Support, mining, and recommending from rules."""

import sys
from collections.abc import Iterator
from typing import Any

from course_utils.checking import Case, Exercise, Mistake, Raised, as_number, criteria, require
from course_utils.exercises.sequences._shared import TOOLKIT, as_items, slips

MINERS = (*TOOLKIT, "prefixspan", "pymining", "spmf")


def support_cases() -> Iterator[Case]:
    yield Case(
        "adjacent, with a gap, and the wrong way round",
        sequences=[list("abc"), list("axbc"), list("ba"), list("a"), []],
        pattern=("a", "b"),
        expected=2,
        facts={"adjacent": 1, "any_order": 3, "first_missed": 0, "runs_on": True},
    )
    yield Case(
        "a sequence that contains the pattern three times",
        sequences=[[1, 2, 1, 2]],
        pattern=(1, 2),
        expected=1,
        facts={"occurrences": 3},
    )
    yield Case(
        "the second item also comes before the first",
        sequences=[[2, 1, 2, 3]],
        pattern=(1, 2),
        expected=1,
        facts={"first_positions": 0, "first_missed": 1},
    )
    yield Case(
        "an item that is twice in the pattern",
        sequences=[[7, 3], [7, 3, 7]],
        pattern=(7, 7),
        expected=1,
        facts={"reused": 2, "last_missed": 0},
    )
    yield Case("a single item", sequences=[[12, 12], [1, 2]], pattern=(1,), expected=1)


def judge_support(case: Case, result: Any) -> None:
    require(
        as_number(result) == case.expected, "That is not how many sequences contain the pattern."
    )


def _counted(case: Case, result: Any) -> Iterator[int]:
    """The count that a list of the sequences stands for, or a list with a flag for each."""
    yield len(result)
    if len(result) == len(case["sequences"]) and set(result) <= {0, 1}:
        yield sum(result)


SUPPORT = Exercise(
    name="support",
    title="Support",
    points=1,
    hints=[
        "Decide for one sequence first. Walk along it, and keep count of how many of the "
        "pattern's items you have matched so far.",
        "Each event can only match the next item that you are waiting for. Taking the earliest "
        "match is always safe: it leaves the most room for the rest.",
    ],
    cases=support_cases,
    judge=judge_support,
    criteria=criteria(
        idea="Counts the sequences that contain the pattern's items in order, with gaps allowed.",
        repeats="Counts a sequence once, and matches each item of the pattern to its own event.",
        edges="Copes with empty and equal sequences, patterns of any length, and any ids.",
        form="Returns the number of sequences.",
    ),
    mistakes=[
        *slips(
            {
                "adjacent": "only adjacent items are matched, but others may lie between them.",
                "any_order": "this asks only whether the items are present: their order matters.",
                "occurrences": "every occurrence is counted, but a sequence counts once.",
                "first_positions": "each item is sought from the start of the sequence: seek it "
                "after the previous match.",
                "reused": "one event matched two of the pattern's items: go on after the match.",
                "first_missed": "a match that starts on a sequence's first event is missed.",
                "last_missed": "a match that ends on a sequence's last event is missed.",
            },
            as_number,
            first_missed=0.5,
            last_missed=0.5,
        ),
        Mistake(
            "past_the_end",
            "the walk goes on after the whole pattern is matched: stop there.",
            lambda case, result: (
                result.message == "tuple index out of range" and case.facts["runs_on"]
            ),
            cost=0.5,
        ),
        Mistake(
            "share",
            "this is the share of the sequences: return their number.",
            mends=lambda case, result: [round(result * len(case["sequences"]), 6)],
        ),
        Mistake(
            "not_counted",
            "these are the right sequences: return how many there are.",
            mends=_counted,
        ),
    ],
    off_limits=MINERS,
)


def _spelled(**supports: int) -> dict[tuple, int]:
    """Patterns of letters: `ab=2` stands for `("a", "b"): 2`."""
    return {tuple(letters): count for letters, count in supports.items()}


def mining_cases() -> Iterator[Case]:
    yield Case(
        "a pattern with a gap, at exactly min_count",
        sequences=[list("abc"), list("ac"), list("c")],
        min_count=2,
        expected=_spelled(a=2, c=3, ac=2),
        facts={
            "strict": _spelled(c=3),
            "adjacent": _spelled(a=2, c=3),
        },
    )
    yield Case(
        "a pattern of three items",
        sequences=[list("zxy"), list("zxy"), []],
        min_count=2,
        expected=_spelled(x=2, y=2, z=2, zx=2, zy=2, xy=2, zxy=2),
        facts={"adjacent": _spelled(x=2, y=2, z=2, zx=2, xy=2, zxy=2)},
    )
    yield Case(
        "an item that repeats within a sequence",
        sequences=[list("aba")],
        min_count=1,
        expected=_spelled(a=1, b=1, aa=1, ab=1, ba=1, aba=1),
        facts={
            "occurrences": _spelled(a=2, b=1, aa=1, ab=1, ba=1, aba=1),
            "last_occurrence": _spelled(a=1, b=1, ba=1),
        },
    )
    yield Case("nothing is frequent", sequences=[[10, 20], [30]], min_count=2, expected={})


def read_patterns(result: Any) -> dict[tuple, float]:
    require(isinstance(result, dict), "The result should be a dict from pattern to support.")
    require(
        all(isinstance(pattern, tuple) for pattern in result),
        "Every key should be a tuple, even for a single item: (item,).",
    )
    return {pattern: as_number(count, "A support") for pattern, count in result.items()}


def judge_mining(case: Case, result: Any) -> None:
    patterns = read_patterns(result)
    require(() not in patterns, "Leave out the empty pattern.")
    require(patterns.keys() >= case.expected.keys(), "Some frequent patterns are missing.")
    require(patterns.keys() <= case.expected.keys(), "Some of these patterns are not frequent.")
    require(patterns == case.expected, "The patterns are right, but some supports are not.")


def _has_only(case: Case, result: Any, lengths: range) -> bool | None:
    """Whether the result is the right one, less the patterns of other lengths."""
    kept = {pattern: count for pattern, count in case.expected.items() if len(pattern) in lengths}
    return read_patterns(result) == kept if kept else None


def _has_leftovers(case: Case, result: Any) -> bool:
    patterns, items = read_patterns(result), set().union(*case["sequences"])
    has_other_items = any(not items.issuperset(pattern) for pattern in patterns)
    return has_other_items and patterns.items() >= case.expected.items()


def _with_tuple_keys(_: Case, result: Any) -> Iterator[dict[tuple, Any]]:
    pairs = result.items() if isinstance(result, dict) else result
    yield {tuple(key) if isinstance(key, list | tuple) else (key,): n for key, n in pairs}


MINE_PATTERNS = Exercise(
    name="mine_patterns",
    title="PrefixSpan",
    points=3,
    hints=[
        "Write a recursive helper `grow(prefix, projection)`, and start it with the empty tuple "
        "and all the sequences.",
        "In `grow`, count each item once for each list in the projection that has it: "
        "`set(rest)` helps. Each item that reaches `min_count` gives the pattern "
        "`prefix + (item,)`.",
        "That pattern's projection is `rest[rest.index(item) + 1 :]` for each list that has the "
        "item. Call `grow` on it.",
    ],
    cases=mining_cases,
    judge=judge_mining,
    criteria=criteria(
        idea="Finds every frequent pattern, in order and with gaps allowed, and its support.",
        repeats="Counts a sequence once, and finds patterns in which an item repeats.",
        edges="Copes with a support of exactly min_count, empty and equal sequences, long "
        "patterns and any ids.",
        form="Returns a dict from non-empty tuples to numbers of sequences.",
    ),
    mistakes=[
        *slips(
            {
                "strict": "a support of exactly min_count is frequent: compare with >=.",
                "adjacent": "only the very next item extends a pattern, but gaps are allowed.",
                "occurrences": "an item is counted each time it occurs: count it once a sequence.",
                "last_occurrence": "the projection starts after an item's last occurrence: cut "
                "after the first.",
            },
            read_patterns,
        ),
        Mistake(
            "no_singles",
            "single items are patterns too, as tuples of length 1.",
            lambda case, result: _has_only(case, result, range(2, sys.maxsize)),
            cost=0.5,
        ),
        Mistake(
            "pairs_only",
            "this stops at pairs: extend every frequent pattern in turn.",
            lambda case, result: _has_only(case, result, range(1, 3)),
            cost=0.75,
        ),
        Mistake(
            "leftovers",
            "patterns from an earlier call are still there. A global dict, or one that is a "
            "default argument, outlives the call: make a new one each time.",
            _has_leftovers,
            cost=0.5,
        ),
        Mistake(
            "empty_pattern",
            "the patterns are right, but the empty tuple is among them: leave it out.",
            mends=lambda case, result: [{key: n for key, n in result.items() if key != ()}],
        ),
        Mistake(
            "keys",
            "the patterns are right, but return a dict whose keys are all tuples: (item,) for one.",
            mends=_with_tuple_keys,
        ),
        Mistake(
            "shares",
            "these supports are shares of the sequences: return their numbers.",
            mends=lambda case, result: [
                {key: round(share * len(case["sequences"]), 6) for key, share in result.items()}
            ],
        ),
        Mistake(
            "endless",
            "the projection never shrinks: make it from the present projection, not from the "
            "whole sequences, and cut after the matched item.",
            lambda case, result: isinstance(result, Raised) and result.kind == "RecursionError",
        ),
    ],
    off_limits=MINERS,
)


def rule_cases() -> Iterator[Case]:
    patterns = _spelled(a=10, b=8, c=5, d=9, ab=4, ad=5, bd=4, bc=4, ba=6, abd=2)

    def case(
        about: str, profile: str, least: float, contexts: tuple, right: str, **slips: str
    ) -> Case:
        return Case(
            about,
            patterns=patterns,
            profile=list(profile),
            min_confidence=least,
            min_context=contexts[0],
            max_context=contexts[1],
            expected=list(right),
            facts={name: list(items) for name, items in slips.items()},
        )

    yield case("a context of one item", "a", 0.1, (1, 3), "db", stops_early="", ascending="bd")
    yield case("a tie", "b", 0.1, (1, 3), "acd", tie_order="adc")
    yield case("a confidence of exactly the minimum", "b", 0.5, (1, 3), "acd", strict="a")
    yield case("confidence is a share of the whole context's support", "ab", 0.4, (2, 2), "d")
    for about, contexts, slip in [
        ("the longest context that works", (1, 2), "shortest_first"),
        ("a profile shorter than max_context", (1, 3), "negative_start"),
    ]:
        yield case(about, "ab", 0.3, contexts, "d", stops_early="d", **{slip: "acd"})
    yield case("an unknown context", "cb", 0.3, (1, 3), "acd", no_shortening="")
    yield case(
        "a known context with no confident item",
        "ab",
        0.6,
        (1, 3),
        "a",
        gives_up="",
        no_minimum="d",
    )
    yield case("max_context cuts the profile", "ab", 0.3, (1, 1), "acd", oldest="db")
    yield case("min_context stops the shortening", "cb", 0.3, (2, 3), "", below_minimum="acd")
    yield case("a profile shorter than min_context", "b", 0.3, (2, 3), "")
    yield case("an empty profile", "", 0.0, (1, 3), "")


def judge_rules(case: Case, result: Any) -> None:
    items = as_items(result)
    require(
        items or not case.expected,
        "Nothing is recommended, but some items qualify. Note that the keys of patterns are "
        "tuples, and no tuple equals a list.",
    )
    require(set(items) == set(case.expected), "These are not the items that qualify.")
    require(items == case.expected, "Give each item once, by descending confidence, then by id.")


RECOMMEND_FROM_RULES = Exercise(
    name="recommend_from_rules",
    title="Recommend from rules",
    points=3,
    hints=[
        "Start with `context = tuple(profile[-max_context:])`. A pattern extends it by one item "
        "if `pattern[:-1] == context`.",
        "Loop while the context has at least `min_context` items. Return as soon as some item "
        "qualifies; otherwise go on with `context[1:]`.",
        "One sort does both orders, with the key `(-confidence, item)`.",
    ],
    cases=rule_cases,
    judge=judge_rules,
    criteria=criteria(
        idea="Recommends the items that follow the context confidently, the most confident first.",
        context="Starts from the profile's last max_context items, or all of a shorter profile.",
        shortening="Drops the oldest item while nothing qualifies, down to min_context.",
        edges="Copes with ties, a confidence of exactly the minimum, short profiles and repeats.",
        form="Returns a list of the items alone.",
    ),
    mistakes=[
        *slips(
            {
                "stops_early": "a context of exactly min_context items is never tried: allow it.",
                "ascending": "the least confident item comes first: sort the other way.",
                "tie_order": "items of equal confidence should go by ascending id.",
                "strict": "a confidence of exactly min_confidence is enough: compare with >=.",
                "no_minimum": "an item below min_confidence is recommended: leave those out.",
                "shortest_first": "the shortest context is used: start from the longest.",
                "negative_start": "a short profile loses items: len(profile) - max_context is "
                "negative here, so the slice counts from the end.",
                "no_shortening": "nothing follows the whole context: drop its oldest item, and "
                "retry.",
                "gives_up": "either the search stops at a known context although no item "
                "qualifies, or the profile's own items are left out. They may be recommended "
                "again.",
                "oldest": "the context is the start of the profile: take its end.",
                "below_minimum": "a context shorter than min_context was used.",
            },
            as_items,
            ascending=0.5,
            no_minimum=0.75,
        ),
        Mistake(
            "whole_patterns",
            "these are the right patterns: return only the last item of each.",
            mends=lambda _, result: [[p[-1] if isinstance(p, tuple) else None for p in result]],
        ),
        Mistake(
            "unordered",
            "these are the right items: put them in a list, by descending confidence.",
            lambda case, result: (
                sorted(result) == sorted(case.expected) and not isinstance(result, dict | str)
            ),
            cost=0.5,
        ),
    ],
    off_limits=TOOLKIT,
)
