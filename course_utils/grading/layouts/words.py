"""Tell a name that may be a person's from one that anybody would give to their work."""

import re

from course_utils.exercises import chapter_names

_COURSEWORK = """
    assignment ch chapter cs ex exercise homework hw lab lesson part problem project ps pset sheet
    task unit week wk
"""
_OTHER_WORDS = """
    and answer answers attempt backup class code colab copy corrected course data done download
    downloads draft exercises file files final fixed for handin in ipynb labs late main mine my nb
    new notebook notebooks of old report resit resubmission script section set solution solutions
    solved src submission submissions submitted test the untitled v version work
"""
_GROUPS = "equipe équipe equipo groep group groupe grupa grupo gruppe gruppo pair squad team"
_COPY_MARKS = re.compile(r"(?i)^copy[ _]of[ _]|(?: ?\(\d+\)|-(?:copy)?\d{1,2}| copy)+$")


def _words(name: str) -> list[str]:
    """Runs of letters, and numbers long enough to be a student's."""
    return re.findall(r"[^\W\d_]+|\d{3,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def without_copy_marks(stem: str) -> str:
    return _COPY_MARKS.sub("", stem)


def is_default(stem: str) -> bool:
    """Whether a file still has the name that the course, Jupyter or Colab gave to it."""
    page = rf"\d\d_({'|'.join(chapter_names())})(_lstm)?"
    return bool(re.fullmatch(rf"(?i){page}|untitled\d*", without_copy_marks(stem)))


def is_generic(name: str) -> bool:
    """Whether a name, such as `hw1_final`, says nothing of whose the work is."""
    rest = re.sub(rf"(?i)\d\d_({'|'.join(chapter_names())})(_lstm)?", " ", without_copy_marks(name))
    return set(_words(rest)) <= {*_COURSEWORK.split(), *_OTHER_WORDS.split()}


def is_coursework(name: str) -> bool:
    """`lab` is nobody's name, though `lab2` may be a group's."""
    return set(name.casefold().split("_")) <= set(_COURSEWORK.split())


def is_group(name: str) -> bool:
    return not set(_words(name)).isdisjoint(_GROUPS.split())
