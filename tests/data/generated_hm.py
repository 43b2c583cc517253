"""Generated files in the format of H&M's Kaggle data. No row comes from H&M.

What is planted, for a model to find:

- every customer favours one garment group, which follows age for half of them;
- an article's type and description tell its group;
- a few articles and customers account for many of the purchases.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

LAST_DAY = np.datetime64("2020-09-22")
GROUPS = np.array(
    ["Jersey", "Knitwear", "Trousers", "Dresses", "Shoes", "Swimwear", "Outdoor", "Accessories"]
)
FABRICS = np.array(["cotton", "linen", "wool", "denim", "satin", "viscose", "lace", "twill"])
SHARE_FROM_FAVOURITE = 0.7
MEAN_BASKET = 3
CHUNK = 2_000_000


def _customers(rng, n):
    age = rng.integers(16, 80, n)
    by_age = (age - 16) * len(GROUPS) // 64
    favourite = np.where(rng.random(n) < 0.5, by_age, rng.integers(len(GROUPS), size=n))
    news = rng.random(n)

    def hex_ids():
        return np.frombuffer(rng.bytes(32 * n).hex().encode(), "S64").astype(object)

    table = {
        "customer_id": pa.array(np.sort(hex_ids()), pa.string()),
        "FN": np.where(news < 0.35, "1.0", None),
        "Active": np.where(news < 0.33, "1.0", None),
        "club_member_status": rng.choice(
            ["ACTIVE", "PRE-CREATE", "LEFT CLUB", None], n, p=[0.9, 0.07, 0.01, 0.02]
        ),
        "fashion_news_frequency": np.array(["Regularly", "Monthly", "None", None, "NONE"])[
            np.searchsorted([0.34, 0.35, 0.36, 0.38], news)
        ],
        "age": pa.array(age, mask=rng.random(n) < 0.02),
        "postal_code": pa.array(hex_ids(), pa.string()),
    }
    return pa.table(table), favourite


def _articles(rng, n):
    """Article j belongs to group j modulo the number of groups."""
    group = np.arange(n) % len(GROUPS)
    product = 108_775 + np.arange(n) // 3

    def coded(number_column, name_column, codes):
        label = name_column.removesuffix("_name").replace("_", " ").capitalize()
        return {number_column: codes + 1, name_column: [f"{label} {code + 1}" for code in codes]}

    def at_random(number_column, name_column, n_values):
        return coded(number_column, name_column, rng.integers(n_values, size=n))

    def within_group(number_column, name_column, n_values):
        return coded(number_column, name_column, group * n_values + rng.integers(n_values, size=n))

    index = rng.integers(10, size=n)
    descriptions = [
        f"Generated {name.lower()} in {fabric}, with a cut{cut} shape and trim{trim} details."
        for name, fabric, cut, trim in zip(
            GROUPS[group],
            rng.choice(FABRICS, n),
            group * 100 + rng.integers(100, size=n),
            rng.integers(1500, size=n),
            strict=True,
        )
    ]
    return pd.DataFrame(
        {
            "article_id": [f"{code:07d}{j % 3 + 1:03d}" for j, code in enumerate(product)],
            "product_code": [f"{code:07d}" for code in product],
            "prod_name": [f"Generated {code}" for code in product],
            **within_group("product_type_no", "product_type_name", 16),
            "product_group_name": [f"Product group {code // 2}" for code in group],
            **at_random("graphical_appearance_no", "graphical_appearance_name", 30),
            **at_random("colour_group_code", "colour_group_name", 50),
            **at_random("perceived_colour_value_id", "perceived_colour_value_name", 8),
            **at_random("perceived_colour_master_id", "perceived_colour_master_name", 20),
            **within_group("department_no", "department_name", 37),
            "index_code": np.array(list("ABCDFGHIJS"))[index],
            "index_name": [f"Index {code}" for code in index],
            **coded("index_group_no", "index_group_name", index // 2),
            **at_random("section_no", "section_name", 56),
            "garment_group_no": 1001 + group,
            "garment_group_name": GROUPS[group],
            "detail_desc": pd.Series(descriptions).mask(rng.random(n) < 0.02),
        }
    )


def _skewed(rng, n_values, size, power):
    return (n_values * rng.random(size) ** power).astype(np.int64)


def _purchases(rng, rows, favourite, n_articles):
    """The customer and the article of each of `rows` consecutive transactions."""
    basket = np.cumsum(rng.random(rows) < 1 / MEAN_BASKET)
    customer = _skewed(rng, len(favourite), basket[-1] + 1, power=2)[basket]
    loyal = rng.random(rows) < SHARE_FROM_FAVOURITE
    group = np.where(loyal, favourite[customer], rng.integers(len(GROUPS), size=rows))
    rank = _skewed(rng, -(-n_articles // len(GROUPS)), rows, power=3)
    return customer, (rank * len(GROUPS) + group) % n_articles


def _write_unquoted(file, table):
    if file.tell() == 0:
        file.write(f"{','.join(table.column_names)}\n".encode())
    csv.write_csv(table, file, csv.WriteOptions(include_header=False, quoting_style="none"))


def write_hm(folder, n_transactions, n_customers, n_articles, seed=0, n_days=734):
    """Write the three CSV files, with transactions spread evenly over `n_days`; return `folder`.

    H&M's own sizes are about 32,000,000, 1,400,000 and 105,000.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "README.txt").write_text("Generated data in H&M's format. No row comes from H&M.\n")
    rng = np.random.default_rng(seed)

    customers, favourite = _customers(rng, n_customers)
    with (folder / "customers.csv").open("wb") as file:
        _write_unquoted(file, customers)
    articles = _articles(rng, n_articles)
    articles.to_csv(folder / "articles.csv", index=False)

    # Shuffled, so that an id says nothing of how active its customer is.
    shuffled = rng.permutation(n_customers)
    customer_ids, favourite = customers["customer_id"].take(shuffled), favourite[shuffled]
    article_ids = pa.array(articles["article_id"].tolist())
    prices = pa.array((rng.integers(3, 100, n_articles) / 590).astype(str))
    days = pa.array((LAST_DAY - np.arange(n_days)[::-1].astype("m8[D]")).astype(str))
    with (folder / "transactions_train.csv").open("wb") as file:
        for start in range(0, n_transactions, CHUNK):
            row = np.arange(start, min(start + CHUNK, n_transactions))
            customer, article = _purchases(rng, len(row), favourite, n_articles)
            chunk = {
                "t_dat": days.take(((row + 1) * n_days - 1) // n_transactions),
                "customer_id": customer_ids.take(customer),
                "article_id": article_ids.take(article),
                "price": prices.take(article),
                "sales_channel_id": 1 + customer % 2,
            }
            _write_unquoted(file, pa.table(chunk))
    return folder
