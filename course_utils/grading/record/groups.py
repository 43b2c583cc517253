"""Give a group's work to its members, and keep that true when the groups are corrected."""

import copy
from collections import defaultdict
from collections.abc import Collection

from course_utils.grading.enrolment import Members, members_of
from course_utils.grading.entries import Entry
from course_utils.grading.record.term import Term
from course_utils.grading.roster import Roster
from course_utils.grading.students import Student


def for_members(entries: list[Entry], members: Members) -> list[Entry]:
    """An entry for each member of whoever sent the work. Most senders are their only member."""
    return [_shared(entry, member) for entry in entries for member in members[entry.sender]]


def regroup(term: Term, chapters: Collection[str], roster: Roster, is_fresh: bool) -> None:
    """Take recorded work from those who are not in its group, and give it to those who are.

    An old roster gives no work back to a member whose entry was removed on purpose.
    """
    sent: dict[tuple[str | None, Student], list[Entry]] = defaultdict(list)
    for entry in term.entries:
        if entry.chapter in chapters and entry.files:
            sent[entry.chapter, entry.sender].append(entry)
    members = members_of({sender for _, sender in sent}, roster)
    entries = {entry.place: entry for entry in term.entries}
    offered = []
    for (_, sender), own in sent.items():
        rightful = {(member.identity, member.group) for member in members[sender]}
        wrong = [e for e in own if (e.student.identity, e.student.group) not in rightful]
        for entry in wrong:
            del entries[entry.place]
        if wrong or is_fresh:
            offered += for_members(own[:1], members)
    for entry in offered:
        if entry.place not in entries or not entries[entry.place].files:
            entries[entry.place] = entry
    term.entries = list(entries.values())


def _shared(entry: Entry, member: Student) -> Entry:
    return Entry(member, entry.chapter, copy.deepcopy(entry.submission), judged=dict(entry.judged))
