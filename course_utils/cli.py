"""The `course` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import importlib.util
import json
from collections.abc import Sequence
from pathlib import Path

from course_utils import __version__
from course_utils.grading.commands import add_commands
from course_utils.recommending.command import add_command


def list_exercises(options: argparse.Namespace) -> None:
    from course_utils.exercises import chapters

    if options.json:
        fields = ("name", "title", "points", "optional")
        listing = [
            {
                "name": chapter.name,
                "number": chapter.number,
                "title": chapter.title,
                "exercises": [{f: getattr(e, f) for f in fields} for e in chapter.exercises],
            }
            for chapter in chapters()
        ]
        print(json.dumps({"chapters": listing}, indent=2))
        return
    for chapter in chapters():
        total = sum(exercise.points for exercise in chapter.exercises if not exercise.optional)
        print(f"{chapter.name}: {chapter.number}. {chapter.title} ({total} points)")
        for exercise in chapter.exercises:
            note = " (optional)" if exercise.optional else ""
            print(f"  {exercise.name:<28}{exercise.points:>3}  {exercise.title}{note}")


def write_notebooks(options: argparse.Namespace) -> None:
    from course_utils.publishing.addresses import Addresses
    from course_utils.publishing.learner import notebook_text
    from course_utils.publishing.pages import pages
    from course_utils.writing import Update

    lines = []
    with Update(options.out) as update:
        for page in pages():
            path = options.out / f"{page.name}.ipynb"
            if not path.exists():
                update.stage(path.name).write_bytes(notebook_text(page, Addresses()).encode())
                lines.append(str(path))
            elif path.read_bytes().rstrip().endswith(b"}"):
                lines.append(f"{path} is there already, and stays as it is")
            else:
                lines.append(f"{path} is cut off. Move it away, and run again for a new one")
        update.commit()
    print(*lines, sep="\n")


def write_release(options: argparse.Namespace) -> None:
    if importlib.util.find_spec("course_utils.solutions") is None:
        raise ValueError("This is the class edition. Releasing takes the full course.")
    if importlib.util.find_spec("jupyter_book") is None:
        raise ValueError("Releasing builds the site: install the course with its [book] extra.")
    from course_utils.publishing.addresses import Addresses
    from course_utils.publishing.editions import release

    release(options.out, options.chapter, Addresses(options.site_url, options.repository))


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="course", description="Hand out, grade, and recommend.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    listing = commands.add_parser("list", help="the chapters and their exercises, with points")
    listing.add_argument("--json", action="store_true", help="as JSON")
    listing.set_defaults(run=list_exercises)

    notebooks = commands.add_parser("notebooks", help="write the learner's notebooks")
    notebooks.add_argument("--out", type=Path, required=True, metavar="DIR")
    notebooks.set_defaults(run=write_notebooks)

    release = commands.add_parser("release", help="write the class edition, without solutions")
    release.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    release.add_argument(
        "--chapter",
        action="extend",
        nargs="+",
        default=[],
        metavar="NAME",
        help="the chapters to include; all by default",
    )
    release.add_argument("--site-url", default="", metavar="URL", help="where DIR will be served")
    release.add_argument(
        "--repository",
        default="",
        metavar="OWNER/NAME",
        help="the GitHub repository whose gh-pages branch will hold DIR, for the Colab buttons",
    )
    release.set_defaults(run=write_release)
    add_commands(commands)
    add_command(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand. A `ValueError` or `OSError` is the user's to mend, so has no traceback."""
    parser = build_parser()
    options = parser.parse_args(arguments)
    try:
        return options.run(options) or 0
    except (ValueError, OSError) as error:
        parser.exit(2, f"course: {error}\n")
