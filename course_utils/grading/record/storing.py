"""Read and write a grades folder's record, and the seed that it was graded under."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from course_utils.exercises import get_chapter
from course_utils.grading.record.from_results import term_from_results
from course_utils.grading.record.term import Term
from course_utils.grading.reporting.names import (
    CLASS_FILES,
    RECORD_FILE,
    RESULTS_FILE,
    SEED_FILE,
    derived_files,
)
from course_utils.writing import Rewrite

#: Where files are kept that may have been edited, for all that can be told.
COPIES = "earlier"
_TERM = TypeAdapter(Term)


def open_term(
    folder: Rewrite, inputs: list[Path], seed: int | None, new_seed: int
) -> tuple[Term, list[str]]:
    """The folder's record or a new one, and warnings. `inputs` stay the instructor's own files."""
    term, warnings = _read_term(folder.read_ledger(), inputs)
    folder.require_replaceable(*CLASS_FILES)
    seeds = (seed, _folders_seed(folder.folder, term, seed), new_seed)
    term = term or Term(new_seed)
    term.seed = next(one for one in seeds if one is not None)
    return term, warnings


def stage_term(folder: Rewrite, term: Term) -> None:
    folder.stage(RECORD_FILE).write_bytes(_TERM.dump_json(term))
    if _folders_seed(folder.folder, None, None) != term.seed:
        folder.vouch_for(SEED_FILE)  # `open_term` has refused any seed that would be lost.
        folder.stage_for_editing(SEED_FILE).write_text(f"{term.seed}\n", encoding="utf-8")


def _read_term(folder: Rewrite, inputs: list[Path]) -> tuple[Term | None, list[str]]:
    out = folder.folder
    if (out / RECORD_FILE).exists():
        if folder.ledger and not folder.is_replaceable(RECORD_FILE):
            raise ValueError(
                f"{out / RECORD_FILE} has been edited. Restore it: grades are changed in the "
                "settings file."
            )
        term, pages = _parsed(out / RECORD_FILE), None
    elif RECORD_FILE in folder.ledger:
        raise ValueError(f"{out / RECORD_FILE} is gone. Restore it, or choose another --out.")
    elif (out / RESULTS_FILE).exists():
        term, pages = term_from_results(out)
    else:
        return None, []
    for name in {entry.chapter for entry in term.entries if entry.chapter} | term.setups.keys():
        get_chapter(name)
    theirs = {path.resolve() for path in inputs}
    names = [n for n in pages or derived_files(term) if (out / n).resolve() not in theirs]
    if not folder.ledger and folder.adopt(names, COPIES):
        return term, [
            f"The folder's files are written anew. Copies of the old are in {out / COPIES}."
        ]
    return term, []


def _parsed(path: Path) -> Term:
    try:
        return _TERM.validate_json(path.read_bytes())
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise ValueError(
            f"{path} is not a record that this version of the course can read ({where}: "
            f"{first['msg']})."
        ) from None


def _folders_seed(out: Path, term: Term | None, given: int | None) -> int | None:
    """The seed that the folder has so far. A `seed.txt` that says otherwise is refused."""
    path, recorded = out / SEED_FILE, term.seed if term else None
    if not path.exists():
        return recorded
    text = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    if not text.isdecimal():
        raise ValueError(f"{path} should hold the seed, a whole number. Mend it, or delete it.")
    if recorded is None and given not in (None, int(text)):
        raise ValueError(f"{path} holds another seed than --seed. Delete it, or leave out --seed.")
    if recorded is not None and int(text) not in (recorded, given):
        raise ValueError(
            f"{path} holds {text}, but the grades were made with {recorded}. Delete it to keep "
            f"their seed, or pass --seed {text} to change it."
        )
    return int(text)
