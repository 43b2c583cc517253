"""The grader's subcommands. Each imports what it needs, so that `course --help` is instant."""

import argparse
import importlib.util
import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

INTERRUPTED = 130


def add_commands(commands: Any) -> None:
    """Add `grade`, `precheck`, `sample-class` and `gradescope` to argparse's subparsers."""

    def command(name: str, run: Callable[..., Any], about: str) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=about, description=f"{about.capitalize()}.")
        parser.set_defaults(run=run)
        return parser

    grade = command("grade", _grade, "grade notebooks, scripts, folders and zips")
    grade.add_argument(
        "paths", type=Path, nargs="*", metavar="PATH", help="with none, only apply the settings"
    )
    grade.add_argument("--out", type=Path, required=True, metavar="DIR", help="the term's record")
    grade.add_argument("--chapter", metavar="NAME", help="by default, what each file holds")
    grade.add_argument(
        "--roster",
        type=Path,
        metavar="CSV",
        help="a Canvas gradebook export, a Moodle grading worksheet, or a column `student`",
    )
    grade.add_argument(
        "--groups", type=Path, metavar="CSV", help="Canvas's list of who is in each group"
    )
    for flag, name, what in (
        ("--remove", "STUDENT", "a student's entries, of --chapter or all"),
        ("--remove-chapter", "NAME", "a chapter's entries"),
    ):
        about = f"take {what} out of the record"
        grade.add_argument(flag, action="append", default=[], metavar=name, help=about)
    for flag, unit, what in (
        ("--time-limit", "SECONDS", "CPU time"),
        ("--memory-limit", "MB", "memory"),
    ):
        about = f"{what} for each exercise, in place of the settings'"
        grade.add_argument(flag, type=_at_least(1), metavar=unit, help=about)
    grade.add_argument("--jobs", type=_at_least(1), metavar="N", help="answers to run at once")

    precheck = command("precheck", _precheck, "read your saved notebook as the grader will")
    precheck.add_argument("file", type=Path, metavar="FILE")

    sample = command("sample-class", _sample, "generate a class, and grade it")
    sample.add_argument("--out", type=Path, required=True, metavar="DIR")
    sample.add_argument("--chapter", default="ann", metavar="NAME", help="ann by default")
    sample.add_argument("--students", type=_at_least(1), default=40, metavar="N")

    gradescope = command("gradescope", _gradescope, "write an autograder for Gradescope")
    gradescope.add_argument("--chapter", required=True, metavar="NAME")
    gradescope.add_argument("--out", type=Path, required=True, metavar="ZIP")

    for parser, seed, settings in (
        (grade, "the one recorded in DIR, else random", "DIR/settings.toml"),
        (gradescope, "the one in ZIP, else random", "none"),
    ):
        about = "draws the hidden checks; by default"
        parser.add_argument("--seed", type=_at_least(0), metavar="N", help=f"{about} {seed}")
        about = "points, limits and overrides; by default"
        parser.add_argument("--settings", type=Path, metavar="TOML", help=f"{about} {settings}")
    for parser in (grade, sample):
        parser.add_argument(
            "--trust-code",
            action="store_true",
            help="where the code cannot be confined, run it with all of your own rights",
        )


def _at_least(lowest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < lowest:
            raise argparse.ArgumentTypeError(f"must be a whole number, {lowest} or more")
        return int(text)

    return whole_number


def _require_full_course() -> None:
    if importlib.util.find_spec("course_utils.hidden") is None:
        raise ValueError(
            "This is the class edition, which has no hidden checks. To try your notebook, "
            "run `course precheck FILE`."
        )


def _print_anything() -> None:
    """A Windows pipe takes few characters, and names and messages may hold any."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _grade(options: argparse.Namespace) -> int:
    limits = {
        f"{speed}{name}": value
        for name, value in (
            ("cpu_seconds", options.time_limit),
            ("memory_mb", options.memory_limit),
        )
        for speed in ("", "slow_")
        if value
    }
    return _grade_and_tell(
        options.paths,
        options.out,
        chapter=options.chapter,
        seed=options.seed,
        roster_file=options.roster,
        groups_file=options.groups,
        settings_file=options.settings,
        remove=options.remove,
        remove_chapters=options.remove_chapter,
        limits=limits,
        trust_code=options.trust_code,
        jobs=options.jobs,
    )


def _grade_and_tell(paths: list[Path], out: Path, **choices: Any) -> int:
    _require_full_course()
    _print_anything()
    from course_utils.grading.classroom import grade

    # Each answer waits for its thread here, which would otherwise queue 5 ms for every turn.
    sys.setswitchinterval(0.0003)
    try:
        run = grade(paths, out, **choices)
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        return INTERRUPTED
    counts = [f"{run.counts[status]} {status}" for status in ("graded", "unreadable", "late")]
    counts += [f"{run.counts['missing']} handed in nothing"] * bool(run.counts["missing"])
    print(f"{', '.join(counts)}. Ran {run.n_run} new answers.", *run.changes.lines(), sep="\n")
    for warning in run.warnings:
        print(f"Warning: {warning}")
    if run.import_files:
        print(f"For the LMS, in this order: {', '.join(map(str, run.import_files))}")
    print(f"{run.counts['flagged']} to look at by hand. Start with {out / 'report.html'}")
    return 0


def _precheck(options: argparse.Namespace) -> int:
    _print_anything()
    from course_utils.grading.precheck import precheck

    return 0 if precheck(options.file) else 1


def _sample(options: argparse.Namespace) -> int:
    _require_full_course()
    from course_utils.grading.sample import written_sample

    with written_sample(options.out, options.chapter, options.students) as (
        download,
        roster,
        grades,
    ):
        command = f"course grade {download} --roster {roster} --out {grades}"
        print(f"A generated class. Now running: {command}")
        return _grade_and_tell(
            [download], grades, roster_file=roster, trust_code=options.trust_code
        )


def _gradescope(options: argparse.Namespace) -> None:
    _require_full_course()
    from course_utils.grading.gradescope import memory_tier, write_autograder

    write_autograder(options.out, options.chapter, options.seed, options.settings)
    gigabytes = memory_tier(options.chapter, options.settings)
    print(
        f"Upload {options.out} to Gradescope, and give it {gigabytes:g} GB of memory. "
        "It holds the solutions: keep it from the class."
    )
