"""Support, mining, and recommending from rules."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from course_utils.checking import EDGES, IDEA, Case
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import Trait
from course_utils.hidden.sequences._alphabet import Alphabet, awkward_alphabets, distinct_ids
from course_utils.solutions import sequences as solutions


def _plain_support(rng: np.random.Generator, length: int, runs_on: bool) -> Case:
    """No item repeats. Only with `runs_on` does any event follow a whole match."""
    ids = distinct_ids(rng, length + 9)
    pattern, others = ids[:length], ids[length:]

    def padded(items: list[Any], n_before: int, n_within: int, n_after: int = 0) -> list[Any]:
        pads = rng.permutation(others).tolist()
        return pads[:n_before] + items[:1] + pads[3:][:n_within] + items[1:] + pads[6:][:n_after]

    swapped = [*pattern[:-2], pattern[-1], pattern[-2]]
    shapes = [(pattern, 0, 1), (pattern, 2, 0), (pattern, 1, 3), (swapped, 1, 1)]
    shapes += [(pattern[::-1], 0, 2), (pattern[:-1], 1, 1), (pattern[1:], 2, 0)]
    rows = [padded(*shape) for shape in shapes for _ in range(rng.integers(2, 9))]
    if runs_on:
        rows += [padded(pattern, 1, 2, 2) for _ in range(rng.integers(2, 9))]
    # Equal sequences belong to the edge cases.
    rows = [list(row) for row in dict.fromkeys(map(tuple, rows))]
    rng.shuffle(rows)
    facts = {
        slip: solutions.support([row[seen] for row in rows], tuple(pattern))
        for slip, seen in [("first_missed", slice(1, None)), ("last_missed", slice(-1))]
    }
    return Case(
        "gaps, and items in the wrong order",
        sequences=rows,
        pattern=tuple(pattern),
        expected=REFERENCE,
        facts={**facts, "runs_on": runs_on},
    )


def support(rng: np.random.Generator) -> Iterator[Case]:
    def case(about: str, words: str, pattern: str, criterion: str = EDGES, ids: Any = None) -> Case:
        ids = ids or Alphabet(rng)
        return Case(
            about,
            sequences=ids.sequences(words),
            pattern=tuple(ids.items(pattern)),
            expected=REFERENCE,
            criterion=criterion,
        )

    for length, runs_on in [(2, True), (3, False), (3, True), (4, True)]:
        yield _plain_support(rng, length, runs_on)
    for about, words, pattern in [
        ("a pattern held several times", "abab aabb axbxab ba", "ab"),
        ("a later item that also comes early", "bab cbabc cabac acb", "abc"),
        ("a later item that also comes between", "acbc axcbxc acb", "abc"),
        ("an earlier item that also comes late", "aba abca abcb", "ab"),
        ("an item twice in a row in the pattern", "ab xaab axab aba aaab", "aab"),
        ("an item that returns in the pattern", "ab xaba aab abxba baa", "aba"),
        ("one item, repeated", "aaa xax x", "a"),
    ]:
        yield case(about, words, pattern, "repeats")
    yield case("a pattern of one item", "a xa ay xy", "a")
    yield case("empty sequences", "- ab - axb", "ab")
    yield case("a pattern longer than any sequence", "ab abc a", "abcd")
    yield case("a pattern that never occurs", "ab bc", "xy")
    yield case("many equal sequences", "ab " * 300 + "ba", "ab")
    # Short enough for an answer that recurses once an event.
    yield case("a long gap", "a" + "x" * 300 + "b ba", "ab")
    yield case("a long pattern", "abcdefghijkl abcdefghijlk abcdefxghijkl", "abcdefghijkl")
    for about, alphabet in awkward_alphabets(rng):
        yield case(about, "ac adc b bd de ca bc ab ad c", "ac", ids=alphabet)
        yield case(about, "c cd cda cb ac", "ca", ids=alphabet)


def _twice_each(rng: np.random.Generator, words: list[str]) -> list[list[Any]]:
    """Supports are even, so none equals an odd min_count.

    Rare items tell the copies apart. One comes last, so that no projection is empty or repeated.
    """
    alphabet = Alphabet(rng)
    rows = alphabet.sequences(" ".join(2 * words))
    for number, row in enumerate(rows):
        row.insert(rng.integers(len(row) + 1), 1_000 + number)
        row.append(2_000 + number)
    rng.shuffle(rows)
    return rows


def mine_patterns(rng: np.random.Generator) -> Iterator[Case]:
    def case(about: str, sequences: list[list[Any]], min_count: int, criterion: str) -> Case:
        return Case(
            about, sequences=sequences, min_count=min_count, expected=REFERENCE, criterion=criterion
        )

    for min_count in (3, 5, 7):
        words = ["".join(rng.permutation(list("abcdef"))[: rng.integers(2, 4)]) for _ in range(8)]
        # "xy" falls just short of min_count, and the others just reach it.
        words += ["dac", "ad"] * (min_count // 2 + 1) + ["xy"] * (min_count // 2) + ["yx"]
        yield case("no item twice in a sequence", _twice_each(rng, words), min_count, IDEA)
    for about, words in [
        ("items that return", ["aba", "abca", "bca", "cbcb", "bcb"]),
        ("items that repeat at once", ["aab", "aaabb", "cccc", "ba"]),
    ]:
        yield case(about, _twice_each(rng, words), 3, "repeats")
    for about, text, min_count in [
        ("supports of exactly min_count", "abc axbc abyc ab cb", 3),
        ("a min_count of 1", "cab bd e", 1),
        ("a min_count of every sequence", "abc acb xab", 3),
        ("a min_count above the number of sequences", "ab ab", 3),
        ("empty sequences", "- ab - axb", 2),
        ("only empty sequences", "- -", 1),
        ("many equal sequences", "ab " * 300 + "cd cd", 2),
        ("a long pattern", "kbjdhfgeica kbjdhxfgeica", 2),
    ]:
        yield case(about, Alphabet(rng).sequences(text), min_count, EDGES)
    # Its two ends are all that is frequent, and 2**14 subsequences are still few enough to list.
    yield case("a long gap", Alphabet(rng).sequences("acdefghijklmnb ab"), 2, EDGES)
    for about, alphabet in awkward_alphabets(rng):
        yield case(about, alphabet.sequences("ac adc b bd de cab bc cab a"), 2, EDGES)
        yield case(about, alphabet.sequences("ca ca db db"), 2, EDGES)


def _supports(alphabet: Alphabet, counts: dict[str, int]) -> dict[tuple, int]:
    """All the patterns of sequences in which each word occurs as often as `counts` says."""
    patterns: Counter[tuple] = Counter()
    for word, count in counts.items():
        row = alphabet.items(word)
        held = [part for n in range(len(row)) for part in combinations(row, n + 1)]
        patterns.update(dict.fromkeys(held, count))
    return dict(patterns)


def _rule_case(
    alphabet: Alphabet,
    about: str,
    counts: dict[str, int],
    profile: str,
    min_confidence: float,
    contexts: tuple[int, int] = (1, 3),
) -> Case:
    return Case(
        about,
        patterns=_supports(alphabet, counts),
        profile=alphabet.items(profile),
        min_confidence=min_confidence,
        min_context=contexts[0],
        max_context=contexts[1],
        expected=REFERENCE,
        criterion=EDGES,
    )


def _plain_rules(rng: np.random.Generator) -> Iterator[Case]:
    """The whole profile is the context, and no shorter one has a confident item."""
    for context, n_alone in [("xy", 0), ("zx", 100), ("yzx", 200)]:
        alphabet = Alphabet(rng)
        following = {"d": 17, "f": 2, "a": 21, "e": 26, "b": 9, "c": 30, "g": 13}
        counts = {context + item: count for item, count in following.items()}
        # Items that are popular elsewhere, or that follow just a part of the context.
        counts |= {context: n_alone + 1, context[1:]: 9_000, context[1:] + "b": 40, "g": 500}
        counts[context[0] + "h"] = 300
        least = rng.uniform(10, 12) / (sum(following.values()) + n_alone + 1)
        about = "a context that several items follow"
        case = _rule_case(alphabet, about, counts, context, least, (1, len(context)))
        case.criterion = IDEA
        case.facts = {"ascending": alphabet.items("gdaec"), "no_minimum": alphabet.items("ceadgbf")}
        yield case


def recommend_from_rules(rng: np.random.Generator) -> Iterator[Case]:
    yield from _plain_rules(rng)
    # Each length of context leads to other items. Behind "wxyz", "a" has a confidence of 1/11.
    nested = {"wxyza": 1, "wxyz": 10, "xyzb": 20, "yzc": 45, "zd": 110, "wxe": 9}
    for criterion, about, profile, least, contexts in [
        ("context", "a profile longer than max_context", "wxyz", 0.05, (1, 2)),
        ("context", "a profile shorter than max_context", "xyz", 0.05, (1, 4)),
        ("context", "a long context", "vwxyz", 0.05, (1, 4)),
        ("shortening", "an unknown context", "vyz", 0.2, (1, 3)),
        ("shortening", "a known context with no confident item", "wxyz", 0.2, (1, 4)),
        ("shortening", "a context that is shortened several times", "tuvyz", 0.2, (1, 5)),
        ("shortening", "a context of exactly min_context", "vyz", 0.2, (2, 3)),
        ("shortening", "nothing at or above min_context", "xvz", 0.2, (2, 3)),
        (EDGES, "a context of one item", "yvz", 0.2, (1, 3)),
        (EDGES, "equal min_context and max_context", "xyz", 0.2, (1, 1)),
        (EDGES, "a profile shorter than min_context", "z", 0.2, (2, 3)),
        (EDGES, "an unknown last item", "yzv", 0.0, (1, 3)),
        (EDGES, "an empty profile", "", 0.0, (1, 3)),
    ]:
        case = _rule_case(Alphabet(rng), about, nested, profile, least, contexts)
        case.criterion = criterion
        yield case

    near = {"xa": 5_000, "xb": 5_001, "xc": 4_999, "x": 5_000}
    many = {"x" + item: 2 + n % 3 for n, item in enumerate("utsrqponmlkjihgfedcba")}
    for about, counts, profile, least in [
        ("confidences at and near min_confidence", near, "x", 0.25),
        ("a min_confidence of 0", {"xa": 1, "xb": 2, "x": 90_000, "c": 5}, "x", 0.0),
        ("a min_confidence of 1", {"xba": 3, "xb": 1}, "x", 1.0),
        ("many items, with ties", many, "x", 0.01),
        ("repeats in the profile", {"xxa": 3, "xxx": 4, "xb": 9}, "xx", 0.1),
        ("items of the profile", {"xyx": 3, "xyy": 4, "xyw": 5}, "wxy", 0.1),
    ]:
        yield _rule_case(Alphabet(rng), about, counts, profile, least)
    # The longer patterns come last in the dict, and then first.
    onward = {"xb": 9, "xa": 2, "xab": 4, "xcb": 1, "xca": 1, "x": 3}
    for order in (1, -1):
        case = _rule_case(
            Alphabet(rng), "patterns that run on past the next item", onward, "x", 0.2
        )
        case.inputs["patterns"] = dict(
            sorted(case["patterns"].items(), key=lambda p: len(p[0]))[::order]
        )
        yield case
    yield _rule_case(Alphabet(rng), "no frequent pattern", {}, "ab", 0.1)
    yield _rule_case(Alphabet(rng, Trait.ZERO), "only an id of 0 qualifies", {"ba": 2}, "b", 0.1)
    tied = {"af": 2, "ab": 2, "aa": 2, "ag": 2, "ac": 2, "ad": 2, "be": 9}
    for about, alphabet in awkward_alphabets(rng):
        yield _rule_case(alphabet, f"ties, and {about}", tied, "a", 0.1)
