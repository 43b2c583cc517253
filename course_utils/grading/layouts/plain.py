"""Files that no LMS has named: a file for each student, or a folder for each."""

import itertools
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path, PurePath
from typing import NamedTuple

from course_utils.grading.layouts.words import PAGE, is_default, is_generic, without_copy_marks
from course_utils.grading.students import Class, Sheet, Student

#: Folders, then perhaps a file's stem. The last part names a student.
Place = tuple[str, ...]


class _File(NamedTuple):
    sheet: Sheet
    folders: Place
    stem: str


def sort_out(sheets: list[Sheet], known: Collection[Student]) -> tuple[Class, list[str]]:
    """Each student's files, and warnings about names that say nothing of whose they are."""
    if not sheets:
        return {}, []
    names = {key.casefold() for student in known if not student.lms for key in student.keys}
    files = _files(sheets, names)
    homes = _homes(files, names)
    by_folder = _has_a_folder_each(homes, names)

    places: dict[Place, list[_File]] = defaultdict(list)
    for home, own in homes.items():
        is_listed = by_folder and home and home[-1].casefold() in names
        is_theirs = _is_one_persons(home, own) and (by_folder or _are_nameless(own, names))
        for file in own:
            places[home if is_listed or is_theirs else (*file.folders, file.stem)].append(file)
    keys = _recorded_keys(known)
    named: dict[str, list[_File]] = defaultdict(list)
    for key, own in _told_apart(places).items():
        # Namesakes that were told apart by their paths keep those, though one comes alone.
        spellings = [*_paths(own), key, re.sub(r" ?\(\d+\)$", "", key)]
        named[next((keys[one] for one in spellings if one in keys), key)] += own
    students = {
        Student(key, key).also_called(*_paths(own)): [file.sheet for file in own]
        for key, own in named.items()
    }
    warnings = [
        f"Nothing says whose {own[0].upload.name} is. Name it after the student, or the next "
        "file of that name will replace its entry."
        for student, own in students.items()
        if is_generic(student.key)
    ]
    return students, warnings[:1]


def _files(sheets: list[Sheet], names: set[str]) -> list[_File]:
    """Each file's place below the folder that holds them all."""
    top = Path(os.path.commonpath([sheet.upload.source for sheet in sheets]))
    stems = Counter(without_copy_marks(PurePath(s.upload.name).stem) for s in sheets if s.chapters)
    # `course grade jane/01_ann.ipynb` is about jane.
    is_one_notebook = stems and all(is_default(stem) and n == 1 for stem, n in stems.items())
    is_known = top.stem.casefold() in names and names.isdisjoint(map(str.casefold, stems))
    if is_known or (is_one_notebook and not is_generic(top.stem)):
        top = top.parent
    files = []
    for sheet in sheets:
        *folders, name = *sheet.upload.source.relative_to(top).parts, *sheet.upload.parts
        unzipped = tuple(re.sub(r"(?i)\.zip$", "", folder) for folder in folders)
        files.append(_File(sheet, unzipped, PurePath(name).stem))
    return files


def _paths(files: list[_File]) -> list[str]:
    """`a/b/c`, `b/c` and `a/b`, for the file `a/b/c.py`."""
    places = [place for file in files for place in ((*file.folders, file.stem), file.folders)]
    return ["/".join(place[start:]) for place in places for start in range(len(place) - 1)]


def _recorded_keys(known: Collection[Student]) -> dict[str, str]:
    """Each known student's key, under itself and under the name of the student's folder."""
    plain = [student for student in known if not student.lms and not student.group]
    by_folder = {one.key.rpartition("/")[0]: one for one in plain}
    keys = {folder: one.key for folder, one in by_folder.items() if folder in one.aliases}
    return keys | {student.key: student.key for student in plain}


def _homes(files: list[_File], names: set[str]) -> dict[Place, list[_File]]:
    """The files, by the folder that would be their student's if each student had one."""
    folders = {file.folders for file in _readable(files)}
    n_shared = len(os.path.commonprefix(list(folders))) if len(folders) > 1 else 0

    def home(path: Place) -> Place:
        above = [path[:depth] for depth in range(len(path), 0, -1)]
        listed = (folder for folder in above if folder[-1].casefold() in names)
        telling = (f for f in above if len(f) > n_shared and not _is_for_anybody(f[-1]))
        return next(itertools.chain(listed, telling), path)

    with_work = {home(path) for path in folders}
    homes = defaultdict(list)
    for file in files:
        # Figures and data may lie deeper than the notebook.
        above = (file.folders[:depth] for depth in range(len(file.folders), n_shared, -1))
        beside = (f for f in above if f in with_work and not file.sheet.chapters)
        homes[next(beside, home(file.folders))].append(file)
    return homes


def _has_a_folder_each(homes: dict[Place, list[_File]], names: set[str]) -> bool:
    nested = {home: own for home, own in homes.items() if home}
    by_folder = sum(home[-1].casefold() in names for home in nested)
    by_file = sum(file.stem.casefold() in names for own in nested.values() for file in own)
    if by_folder != by_file:
        return by_folder > by_file
    theirs = [
        h for h, own in nested.items() if not _is_for_anybody(h[-1]) and _is_one_persons(h, own)
    ]
    return len(theirs) > max(1, len(nested) / 2)


def _are_nameless(files: list[_File], names: set[str]) -> bool:
    stems = {file.stem for file in _readable(files)}
    return all(is_generic(stem) and stem.casefold() not in names for stem in stems)


def _readable(files: list[_File]) -> list[_File]:
    return [file for file in files if file.sheet.chapters] or files


def _is_one_persons(home: Place, files: list[_File]) -> bool:
    """Whether nothing suggests that a folder holds the work of several people."""
    if not home:
        return False
    files = _readable(files)
    if _is_for_anybody(home[-1]):
        pages = [without_copy_marks(file.stem) for file in files if is_default(file.stem)]
        return len({file.stem for file in files}) == 1 or len(set(pages)) == len(files)
    stems = {file.stem for file in files}
    originals = {without_copy_marks(stem) for stem in stems}
    are_copies = len(stems) == 1 or (len(originals) == 1 and originals <= stems)
    is_alike = are_copies or all(_names_nobody_else(file, home[-1]) for file in files)
    subfolders = defaultdict(list)
    for file in files:
        subfolders[file.folders].append(file)
    return is_alike and _share_no_chapter(subfolders.values())


def _names_nobody_else(file: _File, folder: str) -> bool:
    """As `hw_final`, `jane_hw` and `sequences` do in the folder `jane`."""
    own_words = "|".join([PAGE, *map(re.escape, [folder, *file.sheet.chapters])])
    return is_generic(re.sub(rf"(?i)(?<![^\W_])({own_words})(?![^\W_])", " work ", file.stem))


def _is_for_anybody(folder: str) -> bool:
    return is_generic(folder) or (folder.isdecimal() and len(folder) < 3)


def _share_no_chapter(groups: Iterable[list[_File]]) -> bool:
    chapters = [c for own in groups for c in {c for file in own for c in file.sheet.chapters}]
    return len(chapters) == len(set(chapters))


def _told_apart(places: dict[Place, list[_File]]) -> dict[str, list[_File]]:
    """Each student's key and files. One name is one student only in a folder for each chapter."""
    crowd = Counter(place[:-1] for place in places)
    chapters: dict[Place, list[str]] = defaultdict(list)
    namesakes: dict[str, dict[Place, list[_File]]] = defaultdict(dict)
    for place, own in places.items():
        namesakes[place[-1]][place] = own
        chapters[place[:-1]] += [chapter for file in own for chapter in file.sheet.chapters]

    def is_for_a_chapter(folder: Place) -> bool:
        is_shared = crowd[folder] > 1 and len(set(chapters[folder])) == 1
        return is_shared or all(map(_is_for_anybody, folder[-1:]))

    students = {}
    for name, found in namesakes.items():
        n_shared = len(os.path.commonprefix(list(found)))
        are_readable = all(any(file.sheet.chapters for file in own) for own in found.values())
        is_one = are_readable and _share_no_chapter(found.values()) and not is_generic(name)
        if len(found) == 1 or (is_one and all(is_for_a_chapter(place[:-1]) for place in found)):
            students[name] = [file for own in found.values() for file in own]
        else:
            students |= {"/".join(place[n_shared:]) or name: own for place, own in found.items()}
    return students
