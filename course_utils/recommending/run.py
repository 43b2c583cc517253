"""Read a log, evaluate the default model on it, fit it to all the rows, and write the results."""

import sys
from pathlib import Path
from typing import Any

import pandas as pd

from course_utils.data import find_columns, read_interactions
from course_utils.pipeline import Evaluation, TwoStage, evaluate
from course_utils.pipeline.evaluation import NobodyToScoreError
from course_utils.pipeline.server import checked_top_n
from course_utils.recommending.report import report
from course_utils.text import as_text
from course_utils.writing import Rewrite

LISTS, REPORT, MODEL = "recommendations.csv", "report.html", "model.zip"


def recommend(
    path: Path,
    out: Path,
    named: dict[str, str | int | None],
    *,
    top_n: int,
    repeats: bool | None,
    time_format: str | None,
    encoding: str,
) -> None:
    """Write all three files into `out`, or none."""
    top_n = checked_top_n(top_n)
    with Rewrite(out).read_ledger() as update:
        update.require_replaceable(LISTS, REPORT, MODEL)
        columns: dict[str, Any] = find_columns(path, encoding=encoding, **named)
        found = ", ".join(f"{role} from column {column!r}" for role, column in columns.items())
        _say(f"Reading {path}: {found}")
        log = read_interactions(path, time_format=time_format, encoding=encoding, **columns)

        _say(f"Evaluating on a part of the {len(log):,} rows")
        evaluation = _evaluation(log, TwoStage(repeats=repeats), top_n)
        _say("Fitting to all the rows")
        model = TwoStage(repeats=repeats).fit(log)
        _say(f"Making the lists of {log['user'].nunique():,} users")
        lists = model.recommend(top_n=top_n)

        _write_lists(lists, update.stage(LISTS))
        model.save(update.stage(MODEL))
        update.stage(REPORT).write_bytes(report(path.name, columns, log, model, evaluation, lists))
        update.commit()
    print(evaluation.verdict if isinstance(evaluation, Evaluation) else evaluation)
    print(*(out / name for name in (LISTS, REPORT, MODEL)), sep="\n")


def _evaluation(log: pd.DataFrame, model: TwoStage, top_n: int) -> Evaluation | str:
    """The evaluation, or why there is none. A log that cannot be judged still gets its lists."""
    try:
        return evaluate(log, model, top_n)
    except NobodyToScoreError as error:
        return f"The lists could not be evaluated. {error}."


def _write_lists(lists: pd.DataFrame, path: Path) -> None:
    ids = {
        name: lists[name].astype("category").map(_cell, na_action=None) for name in ("user", "item")
    }
    lists.assign(**ids).to_csv(path, index=False, float_format="%.6g")


def _cell(name: str) -> str:
    """An id for a spreadsheet. A negative number is no formula, so it stays as it is."""
    return name if name.removeprefix("-").isdecimal() else as_text(name)


def _say(step: str) -> None:
    print(step, file=sys.stderr, flush=True)
