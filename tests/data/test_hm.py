import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

from course_utils.data import hm, load_hm, tables
from tests.data.generated_hm import write_hm

TRANSACTIONS = "transactions_train.csv"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_hm(tmp_path_factory.mktemp("hm"), 3000, 100, 60, n_days=90)


@pytest.fixture(scope="module")
def shop(original):
    return load_hm(original)


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "hm")


def rewrite(path, change):
    change(pd.read_csv(path, dtype=str, keep_default_na=False)).to_csv(path, index=False)


@pytest.mark.parametrize(("last_days", "shuffled"), [(None, True), (1, False), (52, True)])
def test_purchases_agree_with_pandas(folder, monkeypatch, last_days, shuffled):
    monkeypatch.setattr(tables, "BLOCK_BYTES", 8192)
    monkeypatch.setattr(hm, "ROWS_HELD_AS_TEXT", 500)
    if shuffled:
        rewrite(folder / TRANSACTIONS, lambda rows: rows.sample(frac=1, random_state=0))
    expected = pd.read_csv(folder / TRANSACTIONS, parse_dates=["t_dat"])
    kept_days = np.unique(expected["t_dat"])[-(last_days or 90) :]
    expected = expected[expected["t_dat"].isin(kept_days)].sort_values("t_dat", kind="stable")

    purchases, users, _ = load_hm(folder, last_days)

    assert users.loc[purchases["user"], "customer_id"].tolist() == expected["customer_id"].tolist()
    assert purchases["item"].tolist() == expected["article_id"].tolist()
    assert purchases["time"].tolist() == expected["t_dat"].tolist()
    np.testing.assert_allclose(purchases["price"], expected["price"], rtol=1e-6)
    assert purchases["user"].dtype == purchases["item"].dtype == np.int32


def test_attributes_agree_with_pandas(original, shop):
    for frame, name in [(shop.users, "customers"), (shop.items.reset_index(), "articles")]:
        expected = pd.read_csv(original / f"{name}.csv", keep_default_na=False, na_values=[""])
        assert list(frame)[1:] == list(expected)[1:]
        assert frame.fillna(np.nan).to_csv(header=False) == expected.to_csv(header=False)


def test_zips_and_dropped_zeros_change_nothing(folder, shop):
    rewrite(folder / TRANSACTIONS, lambda rows: rows.astype({"article_id": int}))
    for path in list(folder.glob("*.csv")):
        with zipfile.ZipFile(f"{path}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(path, path.name)
        path.unlink()
    for found, expected in zip(load_hm(folder), shop, strict=True):
        pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        (TRANSACTIONS, lambda rows: rows.drop(columns="price"), "no column 'price'"),
        (TRANSACTIONS, lambda rows: rows.assign(t_dat="01/02/2020"), "not a date such as"),
        (TRANSACTIONS, lambda rows: rows.assign(article_id=5), "'5' is not in articles.csv"),
        (TRANSACTIONS, lambda rows: rows.assign(customer_id=""), "'' is not in customers.csv"),
        ("customers.csv", lambda rows: rows[:50], "is not in customers.csv"),
        ("articles.csv", lambda rows: rows.iloc[[0, 1, 0]], "line 4.*listed twice"),
    ],
)
def test_faulty_files_are_refused(folder, name, change, cause):
    rewrite(folder / name, change)
    with pytest.raises(ValueError, match=cause):
        load_hm(folder)


def test_an_error_counts_the_old_lines_too(folder, monkeypatch):
    monkeypatch.setattr(tables, "BLOCK_BYTES", 8192)
    path = folder / TRANSACTIONS
    path.write_text(path.read_text().rstrip()[:-1] + "x\n")
    with pytest.raises(ValueError, match="line 3001, column 'sales_channel_id'"):
        load_hm(folder, 10)


def test_a_missing_file_or_an_empty_window_is_refused(folder):
    with pytest.raises(ValueError, match="last_days"):
        load_hm(folder, 0)
    (folder / "articles.csv").unlink()
    with pytest.raises(FileNotFoundError, match="neither articles.csv nor articles.csv.zip"):
        load_hm(folder)


def test_generated_customers_favour_one_garment_group(shop):
    groups = shop.interactions["item"].map(shop.items["garment_group_name"])
    counts = pd.crosstab(shop.interactions["user"], groups)
    assert counts.max(axis=1).sum() / len(groups) > 0.6
