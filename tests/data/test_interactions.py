import bz2
import csv
import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils.data import load_30music, read_interactions, tables

LOG = """\
who,what,when,stars,kind
007,NA,2024-03-15 10:30:00,4.5,Café
7,#12,2024-01-02 09:00:00,3,
#ann,0042,2024-02-01 23:59:59,,"Tea, green"
"""
COLUMNS = {"user": "who", "item": "what", "time": "when", "rating": "stars", "category": "kind"}


def assert_is_the_log(frame):
    assert list(frame) == list(COLUMNS)
    assert frame["user"].tolist() == ["007", "7", "#ann"]
    assert frame["item"].tolist() == ["NA", "#12", "0042"]
    assert frame["time"].dtype == "datetime64[ns]"
    assert frame["time"].dt.strftime("%m%d%H").tolist() == ["031510", "010209", "020123"]
    assert frame["rating"].fillna(-1).tolist() == [4.5, 3, -1]
    assert frame["category"].fillna("?").tolist() == ["Café", "?", "Tea, green"]


def separated_by(separator):
    return "".join(separator.join(row) + "\n" for row in csv.reader(LOG.splitlines()))


SAME_TABLE = {
    "plain": LOG,
    "tabs": separated_by("\t"),
    "semicolons and decimal commas": separated_by(";").replace("4.5", "4,5"),
    "byte-order mark and CRLF": "\ufeff" + LOG.replace("\n", "\r\n"),
    "padded title": "Export,,,,\n,,,,\n" + LOG,
    "title that names the columns": "who bought what and when, with stars by kind\n\n" + LOG,
    "separator line": "sep=;\n" + separated_by(";"),
    "blank rows": LOG.replace("\n7,", "\n  \n,,,,\n\n7,") + ",,,,\n",
    "header in capitals": LOG.replace("who,what", "WHO ,What"),
    "double colons": separated_by("::"),
    "title with an open quotation mark": '"Orders\n' + LOG,
    "carriage returns": LOG.replace("\n", "\r"),
    "spaces around a value": LOG.replace("007,", " 007 ,"),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_files_as_spreadsheets_save_them_give_the_same_table(read, content):
    assert_is_the_log(read(content, **COLUMNS))


COMPRESSORS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "XZ": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_files(read, suffix):
    content = COMPRESSORS[suffix](LOG.encode())
    assert_is_the_log(read(content, f"log [1].csv.{suffix}", **COLUMNS))
    with pytest.raises(ValueError, match="Cannot read"):
        read(content[:-12], f"cut.csv.{suffix}", **COLUMNS)


def test_a_zip_must_hold_one_file(tmp_path):
    path = tmp_path / "log.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("log.csv", LOG)
        archive.writestr("__MACOSX/._log.csv", "")
    assert_is_the_log(read_interactions(path, **COLUMNS))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("other.csv", LOG)
    with pytest.raises(ValueError, match="holds 2 files"):
        read_interactions(path, **COLUMNS)


def test_parquet_gives_what_csv_gives(read):
    frame = read(LOG, **COLUMNS).rename(columns=COLUMNS).astype({"kind": "category"})
    frame["when"] = frame["when"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    assert_is_the_log(read(frame.to_parquet(), "log.parquet", **COLUMNS))
    assert_is_the_log(read(gzip.compress(frame.to_parquet()), "log.parquet.gz", **COLUMNS))
    numbers = pd.DataFrame({"user": [2**62 + 1], "item": [7]}).to_parquet()
    assert read(numbers, "log.parquet").to_numpy().tolist() == [[str(2**62 + 1), "7"]]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_must_be_named(read, encoding):
    assert_is_the_log(read(LOG.encode(encoding), **COLUMNS, encoding=encoding))
    with pytest.raises(ValueError, match="not utf-8 text"):
        read(LOG.encode(encoding), **COLUMNS)


REFUSED = [
    ("", "it is empty"),
    (LOG.splitlines()[0], "no rows"),
    (LOG.replace("what", "item"), r"no column 'what'; its columns are \['who', 'item'"),
    (LOG.replace("kind", "kind,who", 1), "more than one column 'who'"),
    (LOG + "Total,,,7.5,\n", "line 5, column 'what', '' is a missing value"),
    (LOG + "bob,1\n", r"line 5 should have 5 fields, but is \['bob', '1'\]"),
    (LOG.replace("Café", "Café,extra"), "line 2 should have 5 fields"),
    (LOG.replace(",3,", ",#DIV/0!,"), "line 3, column 'stars', '#DIV/0!' is not a number"),
    (LOG.replace(",3,", ",inf,"), "not a finite number"),
    (LOG.replace(",3,", ',"1,234",'), "may be in thousands"),
    (LOG.replace("0042", "1.23457E+11"), "may be rounded"),
    (LOG.replace("0042", "1e+05"), "written as a float"),
    (LOG.replace('"Tea, green"', "Tea").replace("Café", '"Café'), "quotation mark on line 2"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_a_faulty_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content, **COLUMNS)


def test_what_is_no_table_is_refused(read, tmp_path):
    with pytest.raises(ValueError, match="save the sheet as CSV"):
        read(b"PK", "log.xlsx")
    with pytest.raises(FileNotFoundError, match="is not a file"):
        read_interactions(tmp_path)
    with pytest.raises(TypeError, match="name or the position of a column"):
        read(LOG, user=1.5)


def test_rows_are_counted_across_batches(read, monkeypatch):
    monkeypatch.setattr(tables, "BLOCK_BYTES", 256)
    lines = "user,item,basket\n" + "".join(f"u{i},i{i},{i // 3}\n" for i in range(500))
    assert read(lines, session="basket")["session"].tolist() == [str(i // 3) for i in range(500)]
    with pytest.raises(ValueError, match="line 402,"):
        read(lines.replace("u400,", ","))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("fault", [",b,", "a,b", "a,b,c,d", 'a,b,"c'])
def test_an_error_cites_the_files_own_line(read, fault, end):
    lines = ["Title", "", "user,item,note", 'a,b,"two', "", 'lines"', "", ",,", " ", fault, "a,b,c"]
    with pytest.raises(ValueError, match=r"line 10\b"):
        read(end.join(lines))


def test_a_long_cell_does_not_hide_the_line(read):
    with pytest.raises(ValueError, match="line 3, column 'item'"):
        read(f"user,item,note\na,b,{'x' * 200_000}\na,,c\n")


def test_whole_floats_in_parquet_give_their_digits(read):
    floats = {"user": [7.0, 1.5], "item": [4006381333931.0, 2.0**53 - 1], "kind": [1e15, np.nan]}
    content = pd.DataFrame(floats).to_parquet()
    assert read(content, "log.parquet", category="kind").fillna("?").to_numpy().tolist() == [
        ["7", "4006381333931", "1000000000000000"],
        ["1.5", "9007199254740991", "?"],
    ]


@pytest.mark.parametrize(
    ("item", "kind", "cause"),
    [
        (2.0**53, "float64", "too large to be exact"),
        (2.0**24, "float32", "too large to be exact"),
        (-np.inf, "float64", "too large to be exact"),
        (np.nan, "float64", "is a missing value"),
    ],
)
def test_a_float_that_is_no_certain_id_is_refused(tmp_path, item, kind, cause):
    columns = {"user": ["a", "b"], "item": pa.array([1.0, item], kind)}
    pyarrow.parquet.write_table(pa.table(columns), tmp_path / "log.parquet")
    with pytest.raises(ValueError, match=f"row 2, column 'item'.*{cause}"):
        read_interactions(tmp_path / "log.parquet")


@pytest.mark.parametrize("null", ["\\N", "NULL", "null", "(null)", "#N/A", "<NA>", "NaN"])
def test_a_databases_null_is_a_missing_value(read, null):
    content = LOG.replace(",3,", f",3,{null}").replace(",,", f",{null},")
    assert_is_the_log(read(content, **COLUMNS))
    with pytest.raises(ValueError, match="line 4, column 'what', .* is a missing value"):
        read(LOG.replace("0042", null), **COLUMNS)


@pytest.mark.parametrize("name", ["time", "Time", " TIME "])
def test_a_column_called_time_is_read_unless_declined(read, name):
    content = f"User,Item,{name}\na,b,1706783400\n"
    assert read(content)["time"].tolist() == [pd.Timestamp("2024-02-01 10:30")]
    assert list(read(content, user=0, item=1)) == ["user", "item", "time"]
    assert list(read(content, time=None)) == ["user", "item"]
    assert list(read(content, order="time")) == ["user", "item", "order"]


def test_weights_and_order_are_numbers(read):
    content = f"user;item;n;step\na;b;2,5;{2**60 + 1}\na;c;1;{2**60}\n"
    frame = read(content, weight="n", order="step")
    assert frame["weight"].tolist() == [2.5, 1]
    assert frame["order"].tolist() == [2**60 + 1, 2**60]
    assert read(content, order="n")["order"].tolist() == [2.5, 1]


@pytest.mark.parametrize("role", ["weight", "order"])
@pytest.mark.parametrize(("cell", "cause"), [("", "a missing value"), ("two", "not a number")])
def test_a_weight_or_an_order_must_be_there(read, role, cell, cause):
    with pytest.raises(ValueError, match=f"line 3, column 'n', '{cell}' is {cause}"):
        read(f"user,item,n\na,b,1\na,c,{cell}\n", **{role: "n"})


IDS = st.text("ab0 ,;\t|\"'#\\\né", min_size=1, max_size=6).filter(lambda id_: id_ == id_.strip())


@pytest.mark.slow
@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(IDS, IDS), min_size=1, max_size=8), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, pairs, separator):
    path = tmp_path_factory.mktemp("round_trip") / "log.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("user", "item"), *pairs])
    assert list(read_interactions(path).itertuples(index=False, name=None)) == pairs


@pytest.mark.parametrize("header", ["session_id,user_id,item_id,ts,playtime\n", ""])
def test_30music_is_read_by_position_and_keeps_its_order(tmp_path, header):
    path = tmp_path / "sessions.csv"
    path.write_text(header + "9,4,30,1421003874,-1\n9,4,20,1421003800,212\n")
    events = load_30music(path)
    assert events[["session", "user", "item"]].to_numpy().tolist() == [[9, 4, 30], [9, 4, 20]]
    assert events["time"][0] == pd.Timestamp("2015-01-11 19:17:54")


def test_30music_needs_four_columns(tmp_path):
    (tmp_path / "sessions.csv").write_text("1,2,3\n")
    with pytest.raises(ValueError, match="no column 3"):
        load_30music(tmp_path / "sessions.csv")
