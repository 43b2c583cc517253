"""Tell a name that may be a person's from one that anybody would give to their work."""

import re

from course_utils.exercises import chapter_names

#: The name of one of the course's notebooks.
PAGE = rf"\d\d_({'|'.join(chapter_names())})(_lstm)?"

_COURSEWORK = """
    assignment ch chapter cs ex exercise homework hw lab lesson part problem project ps pset sheet
    task unit week wk
"""
_OTHER_WORDS = """
    and answer answers attempt backup class code colab copy corrected course data done download
    downloads draft exercises file files final fixed for handin helper helpers in ipynb labs late
    main mine my nb new notebook notebooks of old report resit resubmission scratch script section
    set solution solutions solved src submission submissions submitted test the untitled utils v
    version work
"""
_GENERIC = {*_COURSEWORK.split(), *_OTHER_WORDS.split()}
_GROUPS = "equipe équipe equipo groep group groupe grupa grupo gruppe gruppo pair squad team"
_COPY_MARKS = re.compile(r"(?i)^copy[ _]of[ _]|(?: ?\(\d+\)|-(?:copy)?\d{1,2}| copy)+$")


def _words(name: str) -> list[str]:
    """Runs of letters, and numbers long enough to be a student's."""
    return re.findall(r"[^\W\d_]+|\d{3,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def without_copy_marks(stem: str) -> str:
    return _COPY_MARKS.sub("", stem)


def is_default(stem: str) -> bool:
    """Whether a file still has the name that the course, Jupyter or Colab gave to it."""
    return bool(re.fullmatch(rf"(?i){PAGE}|untitled\d*", without_copy_marks(stem)))


def is_generic(name: str) -> bool:
    """Whether a name, such as `hw1_final` or `part_b`, says nothing of whose the work is."""
    words = _words(re.sub(f"(?i){PAGE}", " notebook ", without_copy_marks(name)))
    telling = [word for word in words if word not in _GENERIC]
    return len(telling) < len(words) and all(len(word) == 1 for word in telling)


def is_coursework(name: str) -> bool:
    """`lab` is nobody's name, though `lab2` may be a group's."""
    return set(name.casefold().split("_")) <= set(_COURSEWORK.split())


def is_group(name: str) -> bool:
    return not set(_words(name)).isdisjoint(_GROUPS.split())
