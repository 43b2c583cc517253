"""The options of `course recommend`. The work is imported only when it runs."""

import argparse
from pathlib import Path

COLUMNS = {
    "user": "who chose",
    "item": "what they chose",
    "time": "when they chose it",
    "order": "numbers that order each user's events, where there are no times",
    "weight": "how many events a row counts as",
}


def add_command(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "recommend",
        help="recommend from your own log of events",
        description="Write recommendations.csv, report.html and model.zip for a log of events.",
    )
    parser.add_argument("file", type=Path, metavar="FILE", help="CSV, TSV, JSON lines or Parquet")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--top-n", type=int, default=12, metavar="N", help="12 items by default")
    parser.add_argument(
        "--repeats",
        action=argparse.BooleanOptionalAction,
        help="recommend what a user has had before; by default only if users do come back to items",
    )
    parser.add_argument("--time-format", metavar="FORMAT", help="such as %%d/%%m/%%Y, if in doubt")
    parser.add_argument("--encoding", default="utf-8", help="of a text file; utf-8 by default")
    columns = parser.add_argument_group(
        "columns",
        "Give a name, or a position from 0. User, item and time are found by their usual names.",
    )
    for role, meaning in COLUMNS.items():
        columns.add_argument(f"--{role}", type=_name_or_position, metavar="COLUMN", help=meaning)
    parser.set_defaults(run=_run)


def _name_or_position(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


def _run(options: argparse.Namespace) -> None:
    from course_utils.recommending.run import recommend

    recommend(
        options.file,
        options.out,
        {role: getattr(options, role) for role in COLUMNS},
        top_n=options.top_n,
        repeats=options.repeats,
        time_format=options.time_format,
        encoding=options.encoding,
    )
