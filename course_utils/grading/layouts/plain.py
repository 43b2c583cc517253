"""Files that no LMS has named: a file for each student, or a folder for each."""

import itertools
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path, PurePath
from typing import NamedTuple

from course_utils.grading.layouts.words import is_default, is_generic, without_copy_marks
from course_utils.grading.students import Class, Sheet, Student, squeezed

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
    recorded = {student.key for student in known}
    files = _files(sheets)
    homes = _homes(files, names)
    by_folder = _has_a_folder_each(homes, names)

    places: dict[Place, list[_File]] = defaultdict(list)
    for home, own in homes.items():
        is_theirs = _is_one_persons(home, own) and (by_folder or _are_nameless(own, names))
        for file in own:
            places[home if is_theirs else (*file.folders, file.stem)].append(file)
    students: Class = {}
    for key, own in _told_apart(places).items():
        # Namesakes that were told apart by their paths keep those, though one comes alone.
        paths = [path for file in own for path in _paths(file)]
        name = next((path for path in paths if path in recorded), key)
        student = Student(name, name).also_called(*(p for p in paths if p.count("/") == 1))
        students.setdefault(student, []).extend(file.sheet for file in own)
    warnings = [
        f"Nothing says whose {own[0].upload.name} is. Name it after the student, or the next "
        "file of that name will replace its entry."
        for student, own in students.items()
        if is_default(student.key)
    ]
    return students, warnings[:1]


def _files(sheets: list[Sheet]) -> list[_File]:
    """Each file's place below the folder that holds them all."""
    top = Path(os.path.commonpath([sheet.upload.source for sheet in sheets]))
    stems = Counter(without_copy_marks(PurePath(s.upload.name).stem) for s in sheets if s.chapters)
    # `course grade jane/01_ann.ipynb` is about jane.
    if stems and all(is_default(stem) and count == 1 for stem, count in stems.items()):
        top = top if is_generic(top.stem) else top.parent
    files = []
    for sheet in sheets:
        *folders, name = *sheet.upload.source.relative_to(top).parts, *sheet.upload.parts
        unzipped = tuple(re.sub(r"(?i)\.zip$", "", folder) for folder in folders)
        files.append(_File(sheet, unzipped, PurePath(name).stem))
    return files


def _paths(file: _File) -> list[str]:
    """`a/b/c`, `b/c` and `a/b`, for the file `a/b/c.py`."""
    places = ((*file.folders, file.stem), file.folders)
    return ["/".join(place[start:]) for place in places for start in range(len(place) - 1)]


def _homes(files: list[_File], names: set[str]) -> dict[Place, list[_File]]:
    """The files, by the folder that would be their student's if each student had one."""
    folders = {file.folders for file in _readable(files)}
    n_shared = len(os.path.commonprefix(list(folders))) if len(folders) > 1 else 0

    def home(path: Place) -> Place:
        above = [path[:depth] for depth in range(len(path), 0, -1)]
        listed = (folder for folder in above if folder[-1].casefold() in names)
        telling = (f for f in above if len(f) > n_shared and not is_generic(f[-1]))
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
    theirs = [h for h, own in nested.items() if not is_generic(h[-1]) and _is_one_persons(h, own)]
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
    if is_generic(home[-1]):
        pages = [without_copy_marks(file.stem) for file in files if is_default(file.stem)]
        return len({file.stem for file in files}) == 1 or len(set(pages)) == len(files)
    stems = {without_copy_marks(file.stem) for file in files}
    own_name = squeezed(home[-1])
    is_alike = len(stems) == 1 or all(is_generic(s) or own_name in squeezed(s) for s in stems)
    subfolders = defaultdict(list)
    for file in files:
        subfolders[file.folders].append(file)
    return is_alike and _share_no_chapter(subfolders.values())


def _share_no_chapter(groups: Iterable[list[_File]]) -> bool:
    chapters = [c for own in groups for c in {c for file in own for c in file.sheet.chapters}]
    return len(chapters) == len(set(chapters))


def _told_apart(places: dict[Place, list[_File]]) -> dict[str, list[_File]]:
    """Each student's key and files. One name is one student only in a folder for each chapter."""
    crowd = Counter(place[:-1] for place in places)
    namesakes: dict[str, dict[Place, list[_File]]] = defaultdict(dict)
    for place, own in places.items():
        namesakes[place[-1]][place] = own
    students = {}
    for name, found in namesakes.items():
        n_shared = len(os.path.commonprefix(list(found)))
        in_chapters_folders = all(
            crowd[place[:-1]] > 1 or all(map(is_generic, place[n_shared:-1])) for place in found
        )
        are_readable = all(any(file.sheet.chapters for file in own) for own in found.values())
        is_one = in_chapters_folders and are_readable and _share_no_chapter(found.values())
        if len(found) == 1 or (is_one and not is_generic(name)):
            students[name] = [file for own in found.values() for file in own]
        else:
            students |= {"/".join(place[n_shared:]) or name: own for place, own in found.items()}
    return students
