"""Match those who handed something in with the roster. A group's work goes to its members."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection

from course_utils.grading.layouts.words import is_group
from course_utils.grading.roster import Roster
from course_utils.grading.students import Student, may_be_same, squeezed

# In any language, Moodle says how late in days, hours or minutes, and gives dates with a year.
_DURATION = re.compile(r"(?<![\w:.,])\d{1,3} ?[^\W\d]")
_DATE = re.compile(r"\d{4}|\d:\d\d|@")


#: For each sender of work, the students who are graded on it.
Members = dict[Student, list[Student]]


def members_of(senders: Collection[Student], roster: Roster | None) -> Members:
    """A group's members, or else the sender alone, under the roster's names."""
    in_moodle = [sender for sender in senders if sender.lms == "moodle"]
    if roster and roster.lms == "moodle":
        teams = _moodle_teams(in_moodle, roster)
        are_teams = bool(teams)
    else:
        teams = _teams(senders, roster) if roster else {}
        are_teams = any(is_group(sender.name) or not sender.lms_id for sender in in_moodle)
    # A team's number is no participant's, and only a worksheet tells who is in it.
    unknown = {one: [one._replace(lms_id="")] for one in in_moodle if are_teams}
    found = {sender: [sender] for sender in senders} | unknown | teams
    return {sender: [_as_listed(one, roster) for one in own] for sender, own in found.items()}


def require_one_sender_each(members: Members) -> None:
    senders: dict[tuple[str, str], Student] = {}
    for sender, own in members.items():
        for member in own:
            if (other := senders.setdefault(member.identity, sender)) != sender:
                raise ValueError(
                    f"The files of {other.key} and of {sender.key} would both be graded as "
                    f"{member.key}'s. Take one of them away."
                )


def late_status(roster: Roster, key: str, group: str) -> str:
    """What a Moodle worksheet says of a submission's being late, if anything."""
    if roster.lms != "moodle":
        return ""
    row = roster.rows[key]
    if roster.is_in_english:
        status = roster.column("Status")
        return row[status] if status is not None and " late" in row[status] else ""
    names = {squeezed(roster.students[key].name), squeezed(group)}
    cells = [cell for cell in row[1 : roster.grade_columns()[0]] if squeezed(cell) not in names]
    parts = (part for cell in cells if " " in cell for part in cell.split(" - "))
    return next((p for p in parts if _DURATION.search(p) and not _DATE.search(p)), "")


def _as_listed(student: Student, roster: Roster | None) -> Student:
    if roster is None or (key := roster.find(student)) is None:
        return student
    listed = roster.students[key]
    return student._replace(name=listed.name if roster.lms else student.name).also_called(
        listed.key
    )


def _members(team: Student, groups: dict[str, str], roster: Roster) -> list[Student]:
    """Those whose group has the name that the team's files have."""
    keys = [key for key, group in groups.items() if squeezed(group) == squeezed(team.name)]
    if team.lms == "canvas":
        # Canvas gives the number of one member, which tells groups of one name apart.
        keys = [key for key in keys if groups[key] == groups.get(team.lms_id)]
    elif len(names := {groups[key] for key in keys}) > 1:
        keys = [key for key in keys if groups[key].replace("_", " ").strip() == team.name]
        if not keys:
            raise ValueError(f"{team.key} could be the work of {' or of '.join(sorted(names))}.")
    return [roster.students[key]._replace(group=groups[key]).also_called(team.key) for key in keys]


def _teams(students: Collection[Student], roster: Roster) -> Members:
    possible = (s for s in students if s.lms == roster.lms and (s.lms or not roster.find(s)))
    return {team: found for team in possible if (found := _members(team, roster.groups, roster))}


def _moodle_teams(students: list[Student], roster: Roster) -> Members:
    """In a translated worksheet, the groups are in the column that has the folders' names."""
    names = {squeezed(student.name) for student in students} - {""}
    columns = (
        {key: row[column] for key, row in roster.rows.items()}
        for column in range(2, roster.grade_columns()[0])
        if not roster.is_in_english
    )
    groups = roster.groups or next((c for c in columns if names & {*map(squeezed, c.values())}), {})
    teams = {team: found for team in students if (found := _members(team, groups, roster))}
    for group, count in Counter(members[0].group for members in teams.values()).items():
        if count > 1:
            raise ValueError(f"Several groups are called {group}. Rename them in Moodle.")
    return teams


def require_own_worksheet(
    students: Collection[Student],
    recorded: Collection[Student],
    roster: Roster,
    numbered_elsewhere: Collection[str],
) -> None:
    """Refuse the worksheet of another assignment than that of `students`, or else of `recorded`."""
    in_moodle = [student for student in students if student.lms == "moodle"]
    in_moodle = in_moodle or [student for student in recorded if student.lms == "moodle"]
    if _moodle_teams(in_moodle, roster):
        is_reused = any(number in numbered_elsewhere for number in roster.students)
        evidence = ["its numbers are those of a chapter that was graded before"] * is_reused
    else:
        evidence = _mismatches(in_moodle, roster)
    if evidence:
        raise ValueError(
            f"The worksheet is not this assignment's: {evidence[0]}. Moodle numbers the students "
            "anew in each. Download the worksheet from the same page as the submissions, and "
            "pass it as --roster."
        )


def _mismatches(students: list[Student], roster: Roster) -> list[str]:
    numbers = {student.lms_id for student in students}
    by_name = defaultdict(set)
    for number, listed in roster.students.items():
        by_name[squeezed(listed.name)].add(number)
    is_blind = len(by_name) == 1 < len(roster.students)
    # With blind marking, the folders are all called "Participant".
    word = re.sub(r"\d", "", squeezed(next(iter(roster.rows.values()))[0]))
    found = []
    for student in students:
        name, number = squeezed(student.name), student.lms_id
        listed_name = roster.students[number].name if number in roster.students else None
        has_names = not (is_blind or name == word or by_name.keys() == {word})
        if not has_names:
            found += [f"it has no participant {number}"] * (listed_name is None)
        elif name in by_name and number not in by_name[name]:
            if listed_name or by_name[name] - numbers:
                found.append(f"it has {student.name} as {min(by_name[name])}, not as {number}")
        elif listed_name and not may_be_same(student.name, listed_name):
            found.append(f"its participant {number} is {listed_name}, not {student.name}")
    if students and numbers.isdisjoint(roster.students):
        found.append(f"it has none of the download's numbers or groups, such as {students[0].key}")
    return found


def unknown_groups(members: Members, roster: Roster | None) -> list[str]:
    """A warning, if some of Canvas's files seem to be of groups whose members are not known."""
    students = [sender for sender, own in members.items() if not own[0].group]

    def seems_a_group(student: Student) -> bool:
        if roster and student.lms_id in roster.students:
            return not may_be_same(student.name, roster.students[student.lms_id].name)
        return is_group(student.name)

    names = sorted(s.key for s in students if s.lms == "canvas" and s.lms_id and seems_a_group(s))
    return [
        f"{name} seems to be a group's work. Its grade is listed for one member, and Canvas passes "
        "it on unless members are graded individually. To list every member, pass --groups."
        for name in names[:1]
    ]
