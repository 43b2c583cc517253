from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from course_utils.core.ids import FEW, distinct, is_among, look_up, number, number_unsorted


def stored_as(dtype):
    return lambda ids: pd.Series(ids, dtype=dtype)


def arrow_dictionary(ids):
    """With a category that no row has."""
    encoded = pa.array(ids[-1:] + ids[:1] * 2 + ids).dictionary_encode()
    return pd.Series(pd.arrays.ArrowExtensionArray(encoded[3:]))


ANY_ID = {
    "list": list,
    "object": stored_as(object),
    "index": pd.Index,
    "categorical": lambda ids: pd.Series(pd.Categorical(ids, sorted(set(ids), reverse=True))),
}
INTEGERS = ANY_ID | {
    "array": np.array,
    "dictionary": arrow_dictionary,
    **{dtype: stored_as(dtype) for dtype in ["uint64", "Int64", "int64[pyarrow]"]},
}
NUMBERS = INTEGERS | {
    "decimal": lambda ids: list(map(Decimal, ids)),
    "7 and 7.0": lambda ids: pd.Series([float(ids[0]), *ids[1:]], dtype=object),
    **{dtype: stored_as(dtype) for dtype in ["int8", "float32", "Float64", "double[pyarrow]"]},
}
TEXTS = ANY_ID | {
    "array": np.array,
    "dictionary": arrow_dictionary,
    "arrow": stored_as(pd.ArrowDtype(pa.string())),
    **{dtype: stored_as(dtype) for dtype in ["str", "string", "string[pyarrow]"]},
}
FAMILIES = {
    "numbers": (NUMBERS, int),
    "long numbers": (INTEGERS, lambda n: 2**62 + n),
    "texts": (TEXTS, str),
    "tuples": (ANY_ID, lambda n: ("shop", n)),
}
EVERY_STORAGE = pytest.mark.parametrize(
    ("family", "storage"),
    [(family, storage) for family, (storages, _) in FAMILIES.items() for storage in storages],
)


@EVERY_STORAGE
def test_numbering_agrees_with_plain_python(family, storage):
    storages, make = FAMILIES[family]
    ids = list(map(make, [7, 30, 7, 2, 100, 2]))
    column, in_order = storages[storage](ids), list(dict.fromkeys(ids))
    assert distinct(column).tolist() == in_order
    for numbering, expected in ((number, sorted(in_order)), (number_unsorted, in_order)):
        codes, known = numbering(column, "item")
        assert known.tolist() == expected
        assert codes.tolist() == [expected.index(one) for one in ids]


@EVERY_STORAGE
@pytest.mark.parametrize("copies", [1, FEW])
def test_an_id_is_found_however_either_side_is_stored(family, storage, copies):
    storages, make = FAMILIES[family]
    _, known = number(storages[storage](list(map(make, [7, 3, 5, 7]))), "item")
    for name, store in storages.items():
        ids = store(list(map(make, [7, 4, 3, 8] * copies)))
        assert look_up(ids, known, "item").tolist() == [2, -1, 0, -1] * copies, name


@pytest.mark.parametrize("copies", [1, FEW])
@pytest.mark.parametrize("dtype", ["int8", "uint8", "Int32", "int32[pyarrow]", "float32"])
def test_a_number_that_the_known_dtype_cannot_hold_is_unknown(dtype, copies):
    _, known = number(pd.Series([0, 7], dtype=dtype), "item")
    for stranger in (256 + 7, -249, 2**32 + 7, 2**64 + 7, 7.5):
        assert look_up([stranger, 7] * copies, known, "item").tolist() == [-1, 1] * copies


def test_a_narrow_dtype_is_not_forced_on_the_known_ids():
    assert look_up(np.uint8([7, 8] * FEW), pd.Index([8, 256 + 7]), "item")[:2].tolist() == [-1, 0]


def test_small_floats_are_found_among_long_integers():
    _, known = number([7, 2**62, 2**62 + 1], "item")
    assert look_up([7.0, 8.0], known, "item").tolist() == [0, -1]


@pytest.mark.parametrize("copies", [1, FEW])
@pytest.mark.parametrize("text", TEXTS)
def test_numbers_are_not_looked_up_among_texts_nor_the_reverse(text, copies):
    texts = TEXTS[text](["7", "8"] * copies)
    for store in NUMBERS.values():
        numbers = store([7, 8] * copies)
        with pytest.raises(TypeError, match="users: the ids are like '7', not .*[78]"):
            look_up(numbers, number(texts, "user")[1], "users")
        with pytest.raises(TypeError, match="users: the ids are like .*7.*, not .*'[78]'"):
            look_up(texts, number(numbers, "user")[1], "users")


@pytest.mark.parametrize("dtype", [object, "category"])
def test_a_column_of_numbers_and_text_is_refused(dtype):
    mixed = pd.Series([7, "7"], dtype=dtype)
    with pytest.raises(ValueError, match="item mixes types of id, such as 7 and '7'"):
        number(mixed, "item")
    with pytest.raises(TypeError, match="like 7, not '7'"):
        look_up(mixed, pd.Index([7]), "item")


@pytest.mark.parametrize(
    ("ids", "cause"),
    [
        ([7, None], "missing"),
        ([np.nan], "missing"),
        ([pd.NA], "missing"),
        (pd.Series([7, None], dtype="category"), "missing"),
        (pd.Series([7, None], dtype="int64[pyarrow]"), "missing"),
        (pd.arrays.ArrowExtensionArray(pa.array([7, np.nan])), "missing"),
        ([2.0**53], "too long for a float"),
        (pd.Series([7, 2.0**53], dtype=object), "too long for a float"),
        (np.float32([2**24]), "too long for a float"),
        ([[7], [8]], "hashable"),
        ("7", "a list of ids"),
    ],
)
def test_what_is_no_id_is_refused(ids, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        number(ids, "item")
    with pytest.raises((ValueError, TypeError), match=cause):
        look_up(ids, pd.Index([7]), "item")


@pytest.mark.parametrize("dtype", [object, "int64", "float64", "category", "string[pyarrow]"])
def test_an_empty_column_is_of_every_kind(dtype):
    empty = pd.Series([], dtype=dtype)
    codes, known = number(empty, "item")
    assert (codes.tolist(), known.tolist()) == ([], [])
    for ids in ([7], ["7"]):
        assert look_up(ids, known, "item").tolist() == [-1]
        assert look_up(empty, pd.Index(ids), "item").tolist() == []


def test_any_iterable_will_do():
    assert is_among(iter([7, 8]), {7.0, 9.0}, "item").tolist() == [True, False]
