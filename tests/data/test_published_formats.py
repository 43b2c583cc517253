import gzip

import pandas as pd
import pytest

from course_utils.data import tables

pytestmark = pytest.mark.filterwarnings("error")

RATINGS = [["11", "042", "3", "881250949"], ["12", "7", "4.5", "891717742"]]
POSITIONS = {"user": 0, "item": 1, "rating": 2, "time": 3}
REVIEWS = """\
{"reviewerID": "11", "asin": "042", "overall": 3, "unixReviewTime": 881250949, "style": {"a": [1]}}

{"style": "plain", "asin": 7.0, "reviewerID": 12, "overall": 4.5, "unixReviewTime": 891717742}
"""
KEYS = {"user": "reviewerID", "item": "asin", "rating": "overall", "time": "unixReviewTime"}


def ratings(separator):
    return "".join(separator.join(row) + "\n" for row in RATINGS)


def assert_is_the_ratings(frame):
    assert frame.to_dict("list") == {
        "user": ["11", "12"],
        "item": ["042", "7"],
        "time": [pd.Timestamp("1997-12-04 15:55:49"), pd.Timestamp("1998-04-04 19:22:22")],
        "rating": [3, 4.5],
    }


@pytest.mark.parametrize("separator", ["\t", ",", ";", "|", "::", " ", "   ", ", "])
@pytest.mark.parametrize("start", ["", "\ufeff", "\n"])
def test_a_file_without_a_header_is_read_by_position(read, separator, start):
    assert_is_the_ratings(read(start + ratings(separator), **POSITIONS))


@pytest.mark.parametrize(
    ("content", "pairs"),
    [
        ("1 2\n", [["1", "2"]]),
        (" 1  2 \n10 20\n", [["1", "2"], ["10", "20"]]),
        ('"ann lee" tea\nbob "a ""b"""\n', [["ann lee", "tea"], ["bob", 'a "b"']]),
        ("a:1::b\nc:2::d\n", [["a:1", "b"], ["c:2", "d"]]),
        (
            "ann lee,green tea\nbob ray,red tea\n",
            [["ann lee", "green tea"], ["bob ray", "red tea"]],
        ),
        ("guest,B12\n17,B13\n", [["guest", "B12"], ["17", "B13"]]),
        ("u1,i1,guest,toy\nu2,i2,member,book\n", [["u1", "i1"], ["u2", "i2"]]),
        ("1;2;4,5\n3;4;2,5\n", [["1", "2"], ["3", "4"]]),
    ],
)
def test_pairs_keep_their_first_row_and_their_fields(read, content, pairs):
    assert read(content, user=0, item=1).to_numpy().tolist() == pairs


@pytest.mark.parametrize("title", ["", "Ratings\n\n", "Exported,today,,\n"])
def test_a_header_is_no_row_although_positions_are_given(read, title):
    assert_is_the_ratings(read(title + "userId,movieId,r,t\n" + ratings(","), **POSITIONS))
    for header in ["Kunde,Film,Note,Zeit\n", "c1,c2,c3,c4\n"]:
        with pytest.warns(UserWarning, match=f"{header[:2]}.*is taken for a header"):
            assert_is_the_ratings(read(title + header + ratings(","), **POSITIONS))


def test_names_and_positions_mix(read):
    assert_is_the_ratings(read("a b c d\n" + ratings(" "), **POSITIONS | {"item": "B"}))


@pytest.mark.parametrize(
    ("content", "columns", "cause"),
    [
        (ratings("::"), {}, "first line is '11::042::3::881250949'.*user=0, item=1"),
        (ratings(","), {"user": 0, "item": 4}, "no column 4"),
        (ratings(","), {"user": 0, "item": -1}, "no column -1"),
        (ratings("::") + "\n1::2::3\n", POSITIONS, "line 4 should have 4 fields"),
        ("1 2\n3 4\n5 6 7\n", {"user": 0, "item": 1}, "line 3 should have 2 fields"),
        ("1,2\n" + ratings(","), {"user": 0, "item": 1}, "line 2 should have 2 fields"),
        (REVIEWS, {}, r"no column 'user'; its columns are \['reviewerID'"),
        (REVIEWS + '{"asin": "1"}\n', KEYS, "line 4, column 'reviewerID', None is a missing"),
        (REVIEWS + '{"asin": ', KEYS, "line 4 is not one JSON object"),
        ('[{"user": 1, "item": 2}]', {}, "line 1 is not one JSON object"),
        (REVIEWS, KEYS | {"category": "style"}, "line 1, column 'style'.*neither text nor"),
        (REVIEWS.replace("7.0", f"{2**53}.0"), KEYS, "line 3, column 'asin'.*may be rounded"),
    ],
)
def test_faults_are_refused_with_their_cause(read, content, columns, cause):
    with pytest.raises(ValueError, match=cause):
        read(content, **columns)


def test_json_lines_may_be_compressed_and_hold_anything_in_other_keys(read, monkeypatch):
    monkeypatch.setattr(tables, "JSON_BATCH_ROWS", 1)
    assert_is_the_ratings(read(REVIEWS, "reviews.jsonl", **KEYS))
    assert_is_the_ratings(read(gzip.compress(REVIEWS.encode()), "reviews.json.gz", **KEYS))


def test_json_keeps_a_long_id_and_may_lack_a_rating(read):
    content = f'{{"user": {10**30}, "item": 1}}\n{{"user": 1, "item": 2, "stars": 5}}\n'
    frame = read(content, rating="stars").fillna({"rating": -1})
    assert frame.to_numpy().tolist() == [[str(10**30), "1", -1], ["1", "2", 5]]
