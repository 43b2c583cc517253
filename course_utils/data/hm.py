"""The files of H&M's fashion recommendation competition on Kaggle."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from course_utils.data.cells import as_ids, as_integers, as_numbers, as_text, distinct, refuse
from course_utils.data.files import find_file
from course_utils.data.rows import Rows, read_rows, stream_rows
from course_utils.data.shop import Shop
from course_utils.data.times import as_times

TRANSACTION_COLUMNS = ["t_dat", "customer_id", "article_id", "price", "sales_channel_id"]
CUSTOMER_COLUMNS = [
    "customer_id", "FN", "Active", "club_member_status", "fashion_news_frequency", "age",
    "postal_code",
]  # fmt: skip
ARTICLE_COLUMNS = [
    "article_id", "product_code", "prod_name", "product_type_no", "product_type_name",
    "product_group_name", "graphical_appearance_no", "graphical_appearance_name",
    "colour_group_code", "colour_group_name", "perceived_colour_value_id",
    "perceived_colour_value_name", "perceived_colour_master_id", "perceived_colour_master_name",
    "department_no", "department_name", "index_code", "index_name", "index_group_no",
    "index_group_name", "section_no", "section_name", "garment_group_no", "garment_group_name",
    "detail_desc",
]  # fmt: skip
# Looking customers up costs a hash table of them all, so it is done for many rows at once.
ROWS_HELD_AS_TEXT = 3_000_000
DAY = 86_400 * 10**9


def _read_customers(path: Path) -> pa.Table:
    rows = read_rows(path, CUSTOMER_COLUMNS)
    columns = {"customer_id": rows.read("customer_id", lambda cells: distinct(as_ids(cells)))}
    for name in CUSTOMER_COLUMNS[1:]:
        is_number = name in ("FN", "Active", "age")
        columns[name] = (
            rows.read(name, as_numbers, "float32") if is_number else rows.read(name, as_text)
        )
    return pa.table(columns)


def _read_articles(path: Path) -> pa.Table:
    rows = read_rows(path, ARTICLE_COLUMNS)
    columns = {"item": rows.read("article_id", lambda cells: distinct(as_integers(cells, "int32")))}
    for name in ARTICLE_COLUMNS[1:]:
        is_code = name.endswith(("_no", "_id", "_code")) and name != "index_code"
        columns[name] = (
            rows.read(name, as_integers, "int32") if is_code else rows.read(name, as_text)
        )
    return pa.table(columns)


def _recent_rows(path: Path, last_days: int | None) -> Iterator[Rows]:
    """Groups of rows, in one pass, less the batches that a later date has shown to be too old."""
    held: list[tuple[int, Rows]] = []
    for rows in stream_rows(path, TRANSACTION_COLUMNS):
        if sum(len(batch.table) for _, batch in held) >= ROWS_HELD_AS_TEXT:
            yield Rows.join([batch for _, batch in held])
            held = []
        held.append((pc.max(rows.read("t_dat", as_times, "iso")).value // DAY, rows))
        if last_days is not None:
            last_day = max(day for day, _ in held)
            held = [(day, batch) for day, batch in held if day > last_day - last_days]
    yield Rows.join([batch for _, batch in held])


def _positions(values: pa.ChunkedArray, keys: pa.ChunkedArray, source: str) -> pa.ChunkedArray:
    positions = pc.index_in(values, keys)
    refuse(positions.is_null(), f"is not in {source}")
    return positions


def _purchases(rows: Rows, customers: pa.Table, articles: pa.Table) -> pa.Table:
    def as_users(cells: pa.ChunkedArray) -> pa.ChunkedArray:
        return _positions(as_text(cells), customers["customer_id"], "customers.csv")

    def as_items(cells: pa.ChunkedArray) -> pa.ChunkedArray:
        items = as_integers(cells, "int32")
        _positions(items, articles["item"], "articles.csv")
        return items

    return pa.table(
        {
            "user": rows.read("customer_id", as_users),
            "item": rows.read("article_id", as_items),
            "time": rows.read("t_dat", as_times, "iso"),
            "price": rows.read("price", as_numbers, "float32"),
            "sales_channel_id": rows.read("sales_channel_id", as_integers, "int8"),
        }
    )


def load_hm(folder: str | Path, last_days: int | None = None) -> Shop:
    """H&M's purchases, customers and articles, from a folder of Kaggle's files.

    Args:
        folder: Holds `transactions_train.csv`, `customers.csv` and `articles.csv`. Each may be
            zipped, as `customers.csv.zip`.
        last_days: Keep the purchases of this many days, the file's last day included; all if None.

    Returns:
        A `Shop`. `interactions` has `user` (int32: the customer's row in `customers.csv`, from 0),
        `item` (int32: the article id, which `f"{item:010d}"` writes as Kaggle does), `time` (the
        day), `price` and `sales_channel_id`. `users` and `items` have all the rows and columns of
        their files, with a missing value for an empty cell.

    Raises:
        FileNotFoundError: If one of the files is missing.
        ValueError: If a column is missing, a cell cannot be read, or a purchase names a customer
            or an article that is not listed.
    """
    if last_days is not None and not (isinstance(last_days, Integral) and last_days >= 1):
        raise ValueError(f"last_days must be a whole number from 1, or None, not {last_days!r}")
    names = ("transactions_train.csv", "customers.csv", "articles.csv")
    transactions_path, customers_path, articles_path = (find_file(folder, name) for name in names)
    with ThreadPoolExecutor(1) as pool:
        customers = pool.submit(_read_customers, customers_path)
        articles = pool.submit(_read_articles, articles_path)
        parts = [
            _purchases(rows, customers.result(), articles.result())
            for rows in _recent_rows(transactions_path, last_days)
        ]
    purchases = pa.concat_tables(parts).to_pandas()
    if last_days is not None:
        days = purchases["time"].dt.normalize()
        purchases = purchases[(days.max() - days).dt.days < last_days]
    if not purchases["time"].is_monotonic_increasing:
        purchases = purchases.sort_values("time", kind="stable")
    users = customers.result().to_pandas().rename_axis("user")
    items = articles.result().to_pandas().set_index("item")
    return Shop(purchases.reset_index(drop=True), users, items)
