"""Choose and order the statements that an answer reaches by name."""

import functools
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from course_utils.exercises import all_exercises
from course_utils.grading.reading.cells import Unreadable
from course_utils.grading.reading.misplaced import misplaced_answers
from course_utils.grading.reading.work import Dropped, Statement, Work
from course_utils.grading.running.protocol import Step

#: Following names takes the square of the number of statements that change one.
MAX_EFFORT = 10_000_000
_ALIAS = re.compile(r"=\s*(lambda\b|[^\W\d][\w.]*$)")


class Magic(NamedTuple):
    """A magic that is not run. `is_used` if it lies in the answer, or binds a name of it."""

    place: str
    text: str
    is_used: bool


class Answer(NamedTuple):
    """One exercise as a file has it. With no readings it is the stub, missing, or broken."""

    #: Programs that define the answer. A second is there if a name that the answer uses meant
    #: something else where the notebook checks it than it does at the end of the file.
    readings: tuple[tuple[Step, ...], ...]
    #: Syntax errors in the answer, or in what it uses.
    faults: tuple[str, ...]
    #: A digest of the code, whatever its place in the file and the comments between its lines.
    fingerprint: str = ""
    #: Of the magics in the file that are not run, the one that it is likeliest to need.
    magic: Magic | None = None
    #: Whether the notebook's saved output of `check` calls it right.
    passed_in_notebook: bool = False
    #: Where something that looks like the answer stands, if there is none to run.
    misplaced: str = ""

    @property
    def attempted(self) -> bool:
        return bool(self.readings or self.faults)


class Programs:
    """The answers in one file."""

    def __init__(self, work: Work):
        self.work = work
        self._effort = 0
        self.about: dict[str, list[Statement]] = defaultdict(list)
        imported = {n for s in work.statements if s.names.kind == "import" for n in s.names.binds}
        functions = {s for s in work.statements if s.names.kind == "function"}
        # Calling `np.sort` or passing a function along changes neither.
        constant = imported.union(all_exercises(), *(s.names.binds for s in functions))
        effects = _effects(work.statements)
        for statement in work.statements:
            names = statement.names
            changed = names.touches.union(*(effects.get(name, ()) for name in names.calls))
            for name in names.binds | names.stores_into | (changed - constant):
                self.about[name].append(statement)

    def answer(self, name: str) -> Answer:
        """What defines the exercise `name`."""
        own = [s for s in self.about[name] if name in s.names.binds and not s.in_lecture]
        broken = [fault for fault in self.work.faults if name in fault.defines]
        if not own and broken:
            return Answer((), (broken[-1].message,), _fingerprint([broken[-1].text]))
        if not own:
            return Answer((), (), misplaced=self._misplaced.get(name, ""))
        # Not a line such as `recall = hits / n`, which only takes the name.
        definitions = [s for s in own if s.names.kind != "other" or _ALIAS.search(s.text)]
        definition = (definitions or own)[-1]
        after = self.work.statements[definition.position :]
        check = next((s for s in after if re.match(rf"check\(\s*{name}\b", s.text)), definition)
        at_end = _Slice(self, name, check.position + 1, own_first=True)
        at_check = _Slice(self, name, check.position + 1, own_first=False)
        readings = dict.fromkeys([at_end.steps(), at_check.steps()])
        faults = [fault for fault in self.work.faults if fault.defines & at_end.reached]
        magics = (_magic(dropped, at_end) for dropped in self.work.dropped)
        return Answer(
            tuple(readings),
            tuple(fault.message for fault in faults[:3]),
            _fingerprint([*(s.text for s in at_end.needs), *(fault.text for fault in faults)]),
            max(magics, key=lambda magic: magic.is_used, default=None),
            any(name in cell.passed for cell in self.work.cells),
        )

    @functools.cached_property
    def _misplaced(self) -> dict[str, str]:
        return misplaced_answers(self.work.cells)

    def providers(self, name: str, position: int, own_first: bool) -> list[Statement]:
        """The statements that give `name` the value that it has at `position`.

        With `own_first`, the lecture's are passed over if the learner binds the name anywhere.
        """
        about = self.about[name]
        self._effort += len(about) + 1
        if self._effort > MAX_EFFORT:
            raise Unreadable("changes the same names in too many statements to follow")
        if own_first and any(name in s.names.binds and not s.in_lecture for s in about):
            first = about[0] if about[0].names.kind == "import" else None
            about = [s for s in about if not s.in_lecture or s is first]
        binders = [s for s in about if name in s.names.binds]
        if not any(s.position < position for s in binders):
            # The cell was moved down, or run before the one above it.
            below = [s for s in about if s.position != position]
            return binders[:1] if binders and all(s.in_lecture for s in binders) else below
        above = [s for s in about if s.position < position]
        # The learner's earlier values stay, in case a later statement fails.
        fresh = [s for s in above if name in s.names.binds and _replaces(s, name)]
        return above[above.index(fresh[-1]) :] if fresh else above


def _fingerprint(texts: Iterable[str]) -> str:
    bare = sorted(re.sub(r"(?m)^[ \t]*(#.*)?\n|[ \t]+$", "", f"{text}\n") for text in texts)
    return hashlib.sha256("".join(bare).encode()).hexdigest()[:12]


def _magic(dropped: Dropped, used: "_Slice") -> Magic:
    is_inside = any(
        s.cell is dropped.cell and 0 <= dropped.line - s.line <= s.text.count("\n")
        for s in used.needs
    )
    sets_a_variable = re.match(r"%(set_)?env\b", dropped.text) and any(
        re.search(r"\b(environ|getenv)\b", statement.text) for statement in used.needs
    )
    place, text = f"{dropped.cell.label}, line {dropped.line}", dropped.text.partition("\n")[0]
    return Magic(
        place, text[:80], bool(is_inside or sets_a_variable or dropped.defines & used.reached)
    )


def _replaces(statement: Statement, name: str) -> bool:
    names = statement.names
    certain = names.kind == "function" or statement.in_lecture
    return certain and (name not in names.uses_now or names.kind == "import")


def _effects(statements: list[Statement]) -> dict[str, set[str]]:
    """The globals that a call of each helper may change, itself or through other helpers."""
    helpers = [s.names for s in statements if s.names.uses_later or s.names.changes_later]
    effects: dict[str, set[str]] = defaultdict(set)
    for _ in range(3):  # Helpers of helpers of helpers.
        for names in helpers:
            changed = names.changes_later.union(*(effects.get(n, ()) for n in names.uses_later))
            for name in names.binds - all_exercises().keys() if changed else ():
                effects[name] |= changed
    return effects


class _Slice:
    """The statements behind one name, each with those that must run before it.

    Functions see the names as they are at `checked_at`; or, with `own_first`, the learner's own
    names as they are at the end of the file.
    """

    def __init__(self, programs: Programs, name: str, checked_at: int, own_first: bool):
        self.reached: set[str] = set()
        self.needs: dict[Statement, set[Statement]] = {}
        everywhere = [
            statement
            for statement in programs.work.statements
            if statement.names.kind == "setting" or "*" in statement.names.binds
        ]
        wanted: list[tuple[str, Statement | None]] = [(name, None)]
        seen = set(wanted)

        def include(statement: Statement, user: Statement | None) -> None:
            more = [(used, user) for used in statement.names.uses_later]
            if statement not in self.needs:
                self.needs[statement] = {s for s in everywhere if "*" in s.names.binds}
                more += [(used, statement) for used in statement.names.uses_now]
            if user:
                self.needs[user].add(statement)
            wanted.extend(pair for pair in more if pair not in seen)
            seen.update(more)

        for statement in everywhere:
            include(statement, None)
        while wanted:
            used, user = wanted.pop()
            self.reached.add(used)
            providers = programs.providers(used, user.position if user else checked_at, own_first)
            if own_first and not user:
                last = programs.providers(used, len(programs.work.statements), own_first)
                providers = providers if all(s.in_lecture for s in last) else last
            for statement in providers:
                include(statement, user)

    def steps(self) -> tuple[Step, ...]:
        """In the file's order, except that what a statement needs comes before it."""

        def last_first(statements: set[Statement]) -> list[Statement]:
            return sorted(statements, key=lambda statement: -statement.position)

        ordered: dict[Statement, None] = {}
        opened = set()
        stack = last_first(set(self.needs))
        while stack:
            if stack[-1] in opened:
                ordered.setdefault(stack.pop())
            else:
                opened.add(stack[-1])
                stack += last_first(self.needs[stack[-1]] - opened)
        return tuple(
            Step(s.cell.label, s.line, s.text, tuple(sorted(s.names.packages))) for s in ordered
        )
