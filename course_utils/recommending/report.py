"""The page that says what was read, what was decided, and whether it beats the baselines."""

import io
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from course_utils.pipeline import Evaluation, TwoStage
from course_utils.text import render

N_EXAMPLES = 5


def report(
    file_name: str,
    columns: dict[str, Any],
    log: pd.DataFrame,
    model: TwoStage,
    evaluation: Evaluation | str,
    lists: pd.DataFrame,
) -> bytes:
    """The page. `evaluation` is a sentence where the log could not be evaluated."""
    counts = {
        "rows": f"{len(log):,}",
        "users": f"{log['user'].nunique():,}",
        "items": f"{log['item'].nunique():,}",
    }
    if "time" in log:
        counts["dates"] = f"{log['time'].min():%Y-%m-%d} to {log['time'].max():%Y-%m-%d}"
    shown = lists[lists["user"].isin(lists["user"].drop_duplicates().head(N_EXAMPLES))]
    return render(
        "recommend.html",
        file_name=file_name,
        columns=columns,
        counts=counts,
        decisions=model.decisions,
        verdict=evaluation.verdict if isinstance(evaluation, Evaluation) else evaluation,
        evaluation=evaluation if isinstance(evaluation, Evaluation) else None,
        chart=_chart(evaluation) if isinstance(evaluation, Evaluation) else None,
        examples=shown.groupby("user", sort=False)["item"].agg(list).to_dict(),
    )


def _chart(evaluation: Evaluation) -> str:
    figure, svg = Figure(figsize=(4.6, 2.1), layout="constrained"), io.StringIO()
    evaluation.plot(figure.subplots())
    # With a fixed salt and no date, the same log gives the same page.
    with rc_context({"svg.hashsalt": "report"}):
        figure.savefig(
            svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
        )
    return svg.getvalue()[svg.getvalue().index("<svg") :]
