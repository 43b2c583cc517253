"""Loading data.

The H&M files are generated, in Kaggle's format and at its size: 32 million transactions (3.5 GB),
1.4 million customers and 105,000 articles. Both sides read all three files and keep the last 52
days, each in a new process, and the better of two runs counts. At ten times that size pandas would
not fit in memory. `load_hm` parses every row and converts only the recent ones; it spends its time
on parsing and on matching 64-digit ids. The peer is Colab's pandas 2.2. pandas 3.1 reads a plain
file several times as fast, so the ratios are much lower against it.

The logs for `read_interactions` are generated too; its peers are told the separator and the types,
and check nothing.
"""

import tempfile
import time
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Row, in_fresh_process, seconds, speed_row
from course_utils.data import load_hm, read_interactions
from tests.data.generated_hm import write_hm

LAST_DAYS = 52


def with_toolkit(folder: Path) -> tuple[float, int]:
    start = time.perf_counter()
    shop = load_hm(folder, LAST_DAYS)
    return time.perf_counter() - start, len(shop.interactions)


def with_pandas(folder: Path) -> tuple[float, int]:
    start = time.perf_counter()
    tables = {path.name.split(".")[0]: pd.read_csv(path) for path in folder.glob("*.csv*")}
    days = tables["transactions_train"]["t_dat"]
    cutoff = pd.Timestamp(days.max()) - pd.Timedelta(days=LAST_DAYS)
    recent = tables["transactions_train"][days > f"{cutoff:%Y-%m-%d}"]
    return time.perf_counter() - start, len(recent)


def compare_hm(label: str, folder: Path) -> Iterator[Row]:
    (ours, our_rows), our_peak = min(in_fresh_process(with_toolkit, folder) for _ in range(2))
    (theirs, their_rows), their_peak = min(in_fresh_process(with_pandas, folder) for _ in range(2))
    if our_rows != their_rows:
        raise RuntimeError(f"load_hm kept {our_rows} rows, and pandas {their_rows}")
    task = f"`load_hm`, {label}"
    yield speed_row(task, ours, "`read_csv` and a filter", theirs)
    yield Row(
        f"{task}: peak memory",
        f"{our_peak:.1f} GB",
        f"`read_csv` and a filter: {their_peak:.1f} GB",
        f"{their_peak / our_peak:.1f}x",
    )


def zip_each(source: Path, target: Path) -> Path:
    target.mkdir()
    for path in source.glob("*.csv"):
        name = target / f"{path.name}.zip"
        with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(path, path.name)
    return target


def compare_logs(path: Path, n_rows: int) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    log = {
        "user": rng.integers(n_rows // 20, size=n_rows),
        "item": rng.integers(50_000, size=n_rows),
        "time": np.datetime64("2024-01-01T00:00:00") + rng.integers(30_000_000, size=n_rows),
    }
    pd.DataFrame(log).to_csv(path, index=False)
    ours = seconds(partial(read_interactions, path, time="time"))
    read = partial(pd.read_csv, path, dtype={"user": str, "item": str}, parse_dates=["time"])
    task = f"`read_interactions`, {n_rows:,} rows"
    yield speed_row(task, ours, "`read_csv`", seconds(read))
    yield speed_row(task, ours, "its Arrow engine", seconds(partial(read, engine="pyarrow")))


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for n_rows in (1_000_000, 10_000_000):
            yield from compare_logs(scratch / "log.csv", n_rows)
        plain = write_hm(scratch / "plain", 32_000_000, 1_400_000, 105_000)
        yield from compare_hm("last 52 days", plain)
        yield from compare_hm("the same, zipped", zip_each(plain, scratch / "zipped"))
