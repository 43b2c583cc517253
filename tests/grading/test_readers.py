"""The roster and the settings: files that an instructor saves or types."""

import re

import pytest

from course_utils.grading.roster import read_roster
from course_utils.grading.settings import TEMPLATE, Settings, read_settings
from course_utils.grading.students import Student


def written(tmp_path, content):
    (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / "file"


@pytest.mark.parametrize(
    "text",
    [
        "student\n007\nZoë\n",
        "\ufeffname;Student\r\nA; 007 \r\n;\r\nB;Zoe\u0308\r\n",
        "Class list\n\nstudent\temail\n007\ta\nZOË\tb",
    ],
)
def test_a_plain_roster_as_spreadsheets_save_it(text, tmp_path):
    roster = read_roster(written(tmp_path, text))
    assert [bool(roster.find(Student(key, key))) for key in ("007", "7", "zoë")] == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ("name,email\nAl,a\n", "a column `student`"),
        ("student\n", "lists nobody"),
        ("student,email\n,a\n", "names no student"),
        ("student\nZoë\n".encode("cp1252"), "UTF-8"),
        ("Student,ID,Section\nAl,1.2E+5,A\n", "not Canvas's number"),
        ("Student,ID,Section\nDoe, Jane,1,A\nAl,2,A\nBo,3,A\n", "more cells than the header"),
        ("Identifier,Name,Grade,Maximum Grade\nParticipant 1,Al,,n/a\n", "must be a plain number"),
        ("ID,Name,Status,Note,Skala\nTeilnehmer 1,Al,-,,gut\n", "no maximum grade"),
    ],
)
def test_a_bad_roster_is_refused_with_the_cause(content, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        read_roster(written(tmp_path, content))


def test_canvas_split_names_and_its_test_student(tmp_path):
    text = (
        "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,HW (5)\n,,,,,,Manual Posting\n"
        "    Points Possible,,,,,,10.00\nDoe,Jane,42,1,jd,A,\nStudent,Test,99,,c0ffee,A,\n"
    )
    roster = read_roster(written(tmp_path, text))
    assert [(one.name, one.lms_id) for one in roster.expected] == [("Doe, Jane", "42")]
    assert roster.points_possible[-1] == "10.00"


@pytest.mark.parametrize(
    ("header", "word"),
    [
        ("Identifier,Status,Grade,Maximum Grade", "Participant"),
        ("ID,Status,Bewertung,Bestwertung", "Teilnehmer/in"),
    ],
)
def test_a_blind_worksheet_takes_no_status_for_a_name(header, word, tmp_path):
    text = f"{header}\n{word} 7,Submitted,,10\n{word} 8,No submission,,10\n"
    assert [one.name for one in read_roster(written(tmp_path, text)).expected] == [word, word]


def test_the_template_changes_nothing_and_all_its_examples_work(tmp_path):
    assert read_settings(written(tmp_path, TEMPLATE)) == Settings()
    settings = read_settings(written(tmp_path, re.sub(r"(?m)^# (?=[a-z\[])", "", TEMPLATE)))
    assert settings.overrides["doejane_1042"]["ann"]["total"] == 12
    assert settings.limits == Settings().limits and settings.penalty("ann") == 0.2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("dorp = []", "Is it drop"),
        ("drop = 'search_ivf'", "must be a list"),
        ("points.search_ifv = 1", "Is it search_ivf"),
        ("points.search_ivf = -1", "must be a number"),
        ("points.search_ivf = nan", "must be a number"),
        ("points.search_ivf = '2'", "must be a number"),
        ("late_penalty = 10", "from 0 to 1,"),
        ("limits.cpu_seconds = 0", "must be a number"),
        ("overrides.al = 3", "must be a table"),
        ("overrides.al.late = 'no'", "true or false"),
        ("overrides.al.ann = 135", "the total of ann must be from 0 to 14, not 135.*`bonus`"),
        ("overrides.al.ann.total = 14.5", "from 0 to 14,"),
        ("overrides.al.search_ivf = 25", "search_ivf must be from 0 to 3,"),
        ("points.search_ivf = 1\noverrides.al.ann.search_ivf = 2", "from 0 to 1,"),
        ("drop = ['search_ivf']\noverrides.al.ann = 12", "from 0 to 11,"),
        ("overrides.al.ann.bonus = 15", "the bonus of ann must be from 0 to 14"),
        ("overrides.al.bonus = 1", "needs a chapter"),
        ("overrides.al.ann.cut_sessions = 1", "not an exercise of ann"),
        ("overrides.al = {search_ivf = 1, ann.search_ivf = 2}", "set twice"),
        ("chapters.an.assignment = 'A'", "Is it ann"),
        ("chapters.ann.late_penalty = 10", "from 0 to 1,"),
        ("\nlate_penalty = 0,1", "line 2"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(text, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        read_settings(written(tmp_path, text))
