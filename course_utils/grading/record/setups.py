"""Decide which assignments a run is for, and with what seed, title and roster."""

from collections.abc import Collection
from pathlib import Path

from course_utils.grading.record.term import Setup, Term, in_order
from course_utils.grading.roster import Roster
from course_utils.grading.settings import SETTINGS_FILE, Settings


def set_up(
    term: Term,
    assigned: Collection[str],
    touched: Collection[str | None],
    settings: Settings,
    seed: int | None,
    roster: Roster | None,
) -> list[str]:
    """Record the choices for the assignments of `assigned`, and return warnings.

    The assignments of `touched` only take their titles from the settings.
    """
    new = [name for name in in_order(assigned) if name not in term.setups]
    term.setups |= {name: Setup(new[0], term.seed) for name in new}
    for setup in _setups(term, assigned).values():
        setup.seed = setup.seed if seed is None else seed
        setup.roster = roster or setup.roster
    return _give_titles(term, list(_setups(term, {*assigned, *touched})), settings)


def note_settings_file(
    term: Term, chapters: Collection[str | None], named: Path | None, out: Path
) -> None:
    """Refuse to grade without the settings, and so the overrides, that an earlier run had."""
    for name, setup in _setups(term, chapters).items():
        if setup.settings_file and named is None:
            raise ValueError(
                f"Chapter {name} was graded with --settings {setup.settings_file}. Name that file "
                f"again, or the one that is to replace it, such as {out / SETTINGS_FILE}."
            )
        is_other = named and named.resolve() != (out / SETTINGS_FILE).resolve()
        setup.settings_file = str(named).encode(errors="replace").decode() if is_other else ""


def _setups(term: Term, chapters: Collection[str | None]) -> dict[str, Setup]:
    return {n: setup for one in term.assignments(chapters) for n, setup in one.setups.items()}


def _give_titles(term: Term, chapters: list[str], settings: Settings) -> list[str]:
    """A title outside `[chapters]` is for the assignment at hand, unless another has it."""
    own = {name: settings.chapters.get(name, {}).get("assignment") for name in chapters}
    untitled = [name for name, title in own.items() if title is None]
    titles = {name: title for name, title in own.items() if title is not None}
    holders = [
        name for name, setup in term.setups.items() if _same(setup.title, settings.assignment)
    ]
    warnings = []
    if settings.assignment and not holders and len(term.assignments(untitled)) == 1:
        titles |= dict.fromkeys(untitled, settings.assignment)
    elif settings.assignment and (lacking := [n for n in untitled if not term.setups[n].title]):
        whose = f"is the column of {holders[0]}" if holders else "could be for several assignments"
        warnings.append(
            f"assignment = {settings.assignment!r} {whose}, and is not used for {lacking[0]}. "
            f"Set its own under [chapters.{lacking[0]}]."
        )
    for name, title in titles.items():
        if term.setups[name].title and not _same(term.setups[name].title, title):
            warnings.append(
                f"The column of {name} changes from {term.setups[name].title!r} to {title!r}."
            )
        term.setups[name].title = title
    return warnings


def _same(title: str, other: str) -> bool:
    """Canvas's export adds the assignment's number to its title."""
    short, long = sorted([title, other], key=len)
    return bool(short) and short in (long, long.rpartition(" (")[0])


def remembered_roster(term: Term, assigned: Collection[str]) -> Roster | None:
    """The roster of an earlier run, if these chapters are all of one assignment."""
    found = term.assignments(assigned)
    is_one = len(found) == 1 and found[0].setups.keys() >= set(assigned)
    return found[0].roster if is_one else None


def numbered_elsewhere(term: Term, assigned: Collection[str]) -> set[str]:
    """The Moodle participant numbers that belong to the term's other assignments."""
    rosters = [one.roster for one in term.assignments() if one.setups.keys().isdisjoint(assigned)]
    return {
        key for roster in rosters if roster and roster.lms == "moodle" for key in roster.students
    }
