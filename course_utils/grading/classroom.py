"""A run of `course grade`: read the record, grade the files, and write the record and all else."""

import contextlib
import math
import secrets
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from course_utils.exercises import get_chapter
from course_utils.grading.batch import run_bundles
from course_utils.grading.intake import sort_uploads
from course_utils.grading.libraries import version_warnings
from course_utils.grading.marker import Marker, usable_cores
from course_utils.grading.memory import folders_memory
from course_utils.grading.record import setups, storing, updating
from course_utils.grading.record.changes import Changes, compare, states
from course_utils.grading.record.groups import for_members, regroup
from course_utils.grading.record.settling import settle
from course_utils.grading.reporting.imports import require_column
from course_utils.grading.reporting.outputs import stage_outputs
from course_utils.grading.reporting.summary import absentees, count
from course_utils.grading.roster import read_roster
from course_utils.grading.running import confinement
from course_utils.grading.running.launching import Isolation
from course_utils.grading.running.protocol import MEGABYTE
from course_utils.grading.settings import SETTINGS_FILE, TEMPLATE, Limits, Settings, read_settings
from course_utils.grading.students import (
    bundles,
)
from course_utils.grading.uploads import find_uploads
from course_utils.hidden import hidden_cases
from course_utils.writing import Rewrite


@dataclass(frozen=True)
class Run:
    """What a run has to tell. The counts and the import files are of its own assignments."""

    seed: int
    counts: Counter[str]
    changes: Changes
    #: How many answers had to be run, and were not known from an earlier run.
    n_run: int
    import_files: list[Path]
    warnings: list[str]


def grade(
    paths: Sequence[Path],
    out: Path,
    *,
    chapter: str | None = None,
    seed: int | None = None,
    roster_file: Path | None = None,
    groups_file: Path | None = None,
    settings_file: Path | None = None,
    remove: Collection[str] = (),
    remove_chapters: Collection[str] = (),
    limits: dict[str, float] | None = None,
    trust_code: bool = False,
    jobs: int | None = None,
    user: str | None = None,
    one_student: str | None = None,
    deadline: float = math.inf,
) -> Run:
    """Grade all that is in `paths` into the record in `out`. A run that fails changes nothing.

    Without paths, the settings are applied to what is there. `limits` replace those of the
    settings. Answers run as the account `user`, if one is given, and end by the `deadline`. With
    `one_student`, all the files are that student's, whatever their names.
    """
    if chapter:
        get_chapter(chapter)
    if (obstacle := confinement.obstacle()) and paths and not trust_code:
        raise ValueError(
            f"The students' code cannot be confined here: {obstacle}. Grade on Linux, or pass "
            "--trust-code to run it with all of your own rights."
        )
    if any(path.resolve() == out.resolve() for path in paths):
        raise ValueError(f"{out} holds the submissions: choose another folder for --out.")
    chosen = settings_file or out / SETTINGS_FILE
    settings = read_settings(chosen) if settings_file or chosen.exists() else Settings()
    settings = replace(settings, limits=replace(settings.limits, **(limits or {})))
    inputs = [chosen, *filter(None, [roster_file, groups_file])]
    roster = read_roster(roster_file) if roster_file else None
    groups = read_roster(groups_file) if groups_file else None
    if groups and not groups.groups:
        raise ValueError(
            f"{groups_file} lists no groups: it needs a column `group` or `group_name`."
        )

    with contextlib.ExitStack() as stack:
        uploads = list(find_uploads(paths, settings.limits, [out, *inputs], stack))
        if paths and all(upload.is_litter for upload in uploads):
            raise ValueError(f"There are no files in {', '.join(map(str, paths))}.")
        folder = stack.enter_context(Rewrite(out))
        memory = stack.enter_context(folders_memory(out))
        term, warnings = storing.open_term(folder, inputs, seed, memory.first_seed(random_seed()))
        before = states(term.entries)
        if not paths and not any(chapter in (None, entry.chapter) for entry in term.entries):
            raise ValueError(f"{out} has no grades of {chapter or 'any chapter'}. Name the files.")
        updating.remove_chapters(term, remove_chapters)
        touched = updating.remove(term, remove, chapter)

        intake = sort_uploads(uploads, term, settings.limits, chapter, roster, groups, one_student)
        assigned = intake.assigned if paths or not (remove or remove_chapters) else []
        warnings += intake.warnings if assigned or paths else []
        warnings += setups.set_up(term, assigned, touched, settings, seed, intake.roster)
        setups.note_settings_file(term, {*assigned, *touched}, settings_file, out)
        for assignment in term.assignments(assigned):
            require_column(assignment)

        isolation = Isolation(not obstacle, [*paths, out, *inputs], user)
        n_jobs = jobs or _affordable_jobs(settings.limits)

        def new_marker(name: str) -> Marker:
            own = term.setups[name].seed if name in term.setups else term.seed
            return Marker(
                name, hidden_cases, own, settings.limits, isolation, memory, n_jobs, deadline
            )

        entries, n_run = run_bundles(bundles(intake.students, assigned), settings, new_marker)
        if intake.roster:
            regroup(term, assigned, intake.roster, is_fresh=bool(roster or groups))
        seen, about_updates = updating.take_in(term, for_members(entries, intake.members), assigned)
        touched |= {*assigned, *(entry.chapter for entry in entries)}
        warnings += about_updates + settle(term, touched, settings, seen)
        warnings += version_warnings() if entries else []

        storing.stage_term(folder, term)
        import_files = stage_outputs(folder, term, warnings)
        if not chosen.exists():
            folder.stage_for_editing(SETTINGS_FILE).write_text(TEMPLATE, encoding="utf-8")
        folder.commit()

    counts = count([entry for entry in term.entries if entry.chapter in touched])
    counts["missing"] = sum(entry.chapter in touched for entry in absentees(term))
    for_lms = [out / name for one in term.assignments(touched) for name in import_files[one.name]]
    return Run(term.seed, counts, compare(before, states(term.entries)), n_run, for_lms, warnings)


def random_seed() -> int:
    return secrets.randbits(52)  # Some readers of JSON keep no more.


def _affordable_jobs(limits: Limits) -> int:
    affordable = psutil.virtual_memory().available // (limits.memory_mb * MEGABYTE)
    # The extra one keeps the cores busy while an answer waits for its next input.
    return max(1, min(usable_cores() + 1, int(affordable)))
