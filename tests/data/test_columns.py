import pandas as pd
import pytest

from course_utils.data import find_columns, read_interactions


def with_header(header):
    return f"{header}\n" + ",".join("1" for _ in header.split(",")) + "\n"


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("userId,movieId,rating,timestamp", ["userId", "movieId", "timestamp"]),
        ("t_dat,customer_id,article_id", ["customer_id", "article_id", "t_dat"]),
        ("StockCode,InvoiceDate,Customer ID", ["Customer ID", "StockCode", "InvoiceDate"]),
        ("HOUSEHOLD-ID,Sku,price", ["HOUSEHOLD-ID", "Sku"]),
        ("user,product,product_id,date,timestamp", ["user", "product_id", "timestamp"]),
        ("reviewerID,asin,reviewTime,unixReviewTime", ["reviewerID", "asin", "unixReviewTime"]),
    ],
)
@pytest.mark.parametrize("title", ["", "Orders by customer, 2024\n\n"])
def test_usual_names_are_found(write, title, header, expected):
    found = find_columns(write(title + with_header(header)))
    assert found == dict(zip(["user", "item", "time"], expected, strict=False))


def test_every_form_of_file_is_searched(write):
    frame = pd.DataFrame({"SKU": ["é"], "visitorid": ["a"]})
    for content, encoding in [
        (frame.to_parquet(), "utf-8"),
        (frame.to_json(orient="records", lines=True), "utf-8"),
        (frame.to_csv(sep=";").encode("utf-16"), "utf-16"),
    ]:
        path = write(content)
        columns = find_columns(path, encoding=encoding)
        assert read_interactions(path, **columns, encoding=encoding).iloc[0].tolist() == ["a", "é"]


@pytest.mark.parametrize(
    ("header", "named", "found"),
    [
        ("Kunde,sku,n", {"user": "Kunde", "weight": "n"}, {"item": "sku"}),
        ("Kunde,sku,date", {"user": 0}, {"item": "sku", "time": "date"}),
        ("user,sku,asin", {"item": "asin"}, {"user": "user"}),
        ("user,item,time", {"order": "Time"}, {"user": "user", "item": "item"}),
    ],
)
def test_settled_columns_are_kept_and_not_used_twice(write, header, named, found):
    assert find_columns(write(with_header(header)), **named) == named | found


def test_none_settles_nothing(write):
    assert find_columns(write("user,item\na,b\n"), user=None) == {"user": "user", "item": "item"}


@pytest.mark.parametrize(
    ("content", "named", "expected"),
    [
        ("11\t42\t3\t881250949\n", {}, {"user": 0, "item": 1, "time": 3}),
        ("1::2::10::978300760\n", {"rating": 2}, {"user": 0, "item": 1, "time": 3, "rating": 2}),
        ("A1XY,B00ABCDEFG,5.0,1369699200\n", {}, {"user": 0, "item": 1, "time": 3}),
        ("B00ABCDEFG,A1XY,5.0,1369699200\n", {}, {"user": 1, "item": 0, "time": 3}),
        ("1 2\n", {"user": 0, "item": 1}, {"user": 0, "item": 1}),
    ],
)
def test_a_file_without_a_header(write, content, named, expected):
    assert find_columns(write(content), **named) == expected


@pytest.mark.parametrize(
    ("content", "named", "cause"),
    [
        (with_header("user,sku,asin"), {}, r"\['sku', 'asin'\] could be the item"),
        (with_header("user,item,Date,Time"), {}, r"\['Date', 'Time'\] could be the time"),
        (with_header("Kunde,sku"), {}, r"for the user.*\['Kunde', 'sku'\]"),
        (with_header("user,item"), {"user": "Kunde"}, "no column 'Kunde'"),
        ("1 2\n3 4\n", {}, "give positions"),
        ("1,2,3,881250949\n1,2,11,881250949\n", {}, "give positions"),
        ("1,2,3,4\n", {}, "give positions"),
        ("1,2,3,881250949,5\n", {}, "give positions"),
        ("1,2,3,881250949\n", {"user": 1}, "which column is the item"),
    ],
)
def test_nothing_is_guessed(write, content, named, cause):
    with pytest.raises(ValueError, match=cause):
        find_columns(write(content), **named)
