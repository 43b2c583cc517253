"""The files for Canvas and Moodle reach the right people, and change nothing of anybody else's."""

import io
import zipfile

import pytest

from tests.grading.helpers import ONE_POINT, SESSIONS, THREE_POINTS, table, write_zip

pytestmark = pytest.mark.slow

CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section,HW (5)\nPoints Possible,,,,,14.00\n"
MOODLE = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
TEAMS = """\
{header}
Participant 7,Al Out,No submission,Larks,,14.00,-
Participant 31,Bo Owl,Submitted for grading,Night_Owls,,14.00,-
Participant 32,Cy Owl,Submitted for grading,Night_Owls,,14.00,-
"""
ENGLISH = "Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (grade)"
GERMAN = "ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)"


def folder(name):
    return f"in/{name}_assignsubmission_file/01_ann.ipynb"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_canvas_keeps_what_was_entered_by_hand_and_takes_our_own_regrade(desk):
    names = ["Al", "Bo", "Cy", "Di", "Ed"]

    def export(*cells):
        rows = (
            f"{name},{n},,,A,{cell}\n"
            for n, (name, cell) in enumerate(zip(names, cells, strict=True), 1)
        )
        desk.write({"roster.csv": CANVAS + "".join(rows) + '"Student, Test",99,,,A,\n'})

    desk.write({f"in/{n.lower()}_{i}_1{i}_a.ipynb": ONE_POINT for i, n in enumerate(names[:3], 1)})
    desk.settings("chapters.ann.assignment = 'HW'")
    export("", "EX", "9.00", "EX", "5.00")
    assert "leaves out bo_2, cy_3" in desk.grade("in", "--roster", "roster.csv")
    assert desk.canvas() == ("HW (5)", {"1": "1"}) and "Student, Test" not in desk.text(
        "report.html"
    )

    desk.write({"in/al_1_20_a.ipynb": THREE_POINTS})
    desk.settings("overrides.cy_3.ann.overwrite = true")
    export("1.00", "EX", "9.00", "EX", "5.00")
    desk.grade("in", "--roster", "roster.csv")
    assert desk.canvas() == ("HW (5)", {"1": "3", "3": "1"})


def test_moodle_gets_back_its_comments_and_grades_letter_for_letter(desk):
    rows = (
        "Participant 31,Al,Submitted,,14.00,-,- good start\r\n"
        'Participant 32,Bo,Submitted,9.00,14.00,"4 January 2027, 9:15 AM"," =a;+b\r\nc "\r\n'
        "Participant 33,=Cy,No submission,5.00,14.00,-,\r\n"
    )
    desk.write(
        {folder("Al_31"): THREE_POINTS, folder("Bo_32"): THREE_POINTS, "w.csv": MOODLE + rows}
    )
    desk.settings("overrides.Al_31.ann = {total = 14, bonus = 1}")
    desk.grade("in", "--roster", "w.csv")
    expected = table(desk.folder / "w.csv")
    expected[0]["Grade"], expected[2]["Full name"] = "14", "'=Cy"
    assert table(desk.out / "moodle_grades.csv") == expected
    assert "the bonus is cut" in desk.entry("Al_31")["flags"][0]
    assert "The LMS has 9.00 already" in desk.entry("Bo_32")["flags"][0]


@pytest.mark.parametrize("header", [ENGLISH, GERMAN])
def test_a_moodle_teams_work_reaches_its_members_and_nobody_else(desk, header):
    desk.write({folder("Night Owls_7"): THREE_POINTS, "w.csv": TEAMS.format(header=header)})
    desk.settings('overrides."Night Owls_7".ann = 5\noverrides.32.ann = 6')
    desk.grade("in", "--roster", "w.csv")
    assert [list(row.values())[4] for row in table(desk.out / "moodle_grades.csv")] == [
        "",
        "5",
        "6",
    ]
    assert [name.split("_")[1] for name in members(desk.out / "moodle_feedback.zip")] == [
        "31",
        "32",
    ]


def test_teams_without_their_worksheet_give_no_import_file_until_it_comes(desk):
    worksheet = TEAMS.format(header=ENGLISH).replace("Night_Owls", "Team 2")
    desk.write({folder("Team 2_7"): THREE_POINTS, "w.csv": worksheet})
    assert "is a group" in desk.grade("in") and not list(desk.out.glob("moodle*"))
    desk.grade("in", "--roster", "w.csv")
    assert desk.scores() == {("Bo Owl_31", "ann"): 3, ("Cy Owl_32", "ann"): 3}

    desk.write({"next/Team 2_7_assignsubmission_file/b.ipynb": SESSIONS})
    assert "not this assignment's" in desk.refusal("next", "--roster", "w.csv")


@pytest.mark.parametrize(
    ("names", "listed"),
    [
        (["Al_31", "Bo_32"], ["41,Al", "42,Bo"]),
        (["Al_31", "Bo_32"], ["32,Al", "31,Bo"]),
        (["Al_31", "Bo_32"], ["31,Al", "33,Bo"]),
        (["Student 1_31", "Student 11_32"], ["32,Student 1", "31,Student 11"]),
        (["Al_31"], ["31,Cy"]),
        (["Participant_31", "Participant_32"], ["32,Al", "33,Bo"]),
    ],
)
def test_another_assignments_worksheet_is_refused(desk, names, listed):
    rows = "".join(f"Participant {row},Submitted,,14.00,-,\n" for row in listed)
    desk.write({folder(name): THREE_POINTS for name in names} | {"w.csv": MOODLE + rows})
    assert "not this assignment's" in desk.refusal("in", "--roster", "w.csv")


def test_a_blind_worksheet(desk):
    worksheet = (
        "Identifier,Status,Grade,Maximum Grade,Last modified (grade)\n"
        "Participant 31,Submitted for grading - 2 hours late,,28.00,-\n"
        "Participant 32,No submission,,28.00,-\n"
    )
    desk.write({folder("Participant_31"): THREE_POINTS, "w.csv": worksheet})
    desk.settings("late_penalty = 0.5")
    desk.grade("in", "--roster", "w.csv")
    assert [row["Grade"] for row in table(desk.out / "moodle_grades.csv")] == ["3", ""]
    assert desk.entry("Participant_31")["name"] == "Participant"


def test_late_work_is_found_in_a_translated_worksheet(desk):
    statuses = {
        "Al_31": "Zur Bewertung abgegeben - 1 Tag 2 Stunden zu spät",
        "Bo_32": "Zur Bewertung abgegeben",
        "Cy_33": "Zur Bewertung abgegeben - Verlängerung bis: 8. Januar 2027 12:00",
    }
    rows = [f"Teilnehmer/in{n[3:]},{n[:2]},{status},Lab 2,,14,-" for n, status in statuses.items()]
    desk.write(
        {folder(name): THREE_POINTS for name in statuses} | {"w.csv": "\n".join([GERMAN, *rows])}
    )
    desk.settings("late_penalty = 0.5")
    assert "late_penalty applies to 0" in desk.grade("in")
    assert "late_penalty applies to 1" in desk.grade("in", "--roster", "w.csv")
    assert list(desk.scores().values()) == [1.5, 3, 3]


def test_a_canvas_groups_work_reaches_its_members_and_nobody_else(desk):
    people = {1: ("Al", "Team_2"), 2: ("Bo", ""), 1042: ("Cy", "Team_1"), 1043: ("Di", "Team_1")}
    roster = CANVAS + "".join(f"{name},{n},,,A,\n" for n, (name, _) in people.items())
    groups = "name,canvas_user_id,user_id,login_id,sections,group_name\n"
    groups += "".join(f"{name},{n},,,A,{group}\n" for n, (name, group) in people.items())
    desk.write({"in/team_1_1042_77_a.ipynb": THREE_POINTS, "r.csv": roster, "g.csv": groups})
    assert "pass --groups" in desk.grade("in", "--roster", "r.csv")
    assert desk.canvas()[1] == {"1042": "3"}
    for more in (["--groups", "g.csv"], ["--roster", "r.csv"], []):
        desk.grade("in", *more)
        assert desk.canvas()[1] == {"1042": "3", "1043": "3"}
    [name] = members(desk.out / "canvas_feedback.zip")
    # Canvas takes the first two numbers for the user's and the file's.
    assert [part for part in name.split("_") if part.isdecimal()] == ["1042", "77"]


def test_work_by_email_is_named_as_the_gradebook_has_it(desk):
    desk.write({"in/al_1_10_a.ipynb": ONE_POINT, "r.csv": CANVAS + "Al,1,,,A,\nBo,2,,,A,\n"})
    desk.write({"Bo_2.ipynb": THREE_POINTS})
    desk.grade("in", "--roster", "r.csv")
    desk.grade("Bo_2.ipynb")
    assert desk.canvas()[1] == {"1": "1", "2": "3"}


def test_canvas_feedback_opens_as_what_its_name_says(desk):
    own_zip = write_zip(io.BytesIO(), {"a.ipynb": THREE_POINTS, "b.ipynb": SESSIONS}).getvalue()
    files = {"al_1_10_$a$王.pdf": "%PDF", "bo_2_11_a.docx": "\0", "cy_3_12_a.zip": own_zip}
    desk.write({f"in/{name}": content for name, content in files.items()})
    desk.grade("in")
    feedback = members(desk.out / "canvas_feedback.zip")
    pdf = feedback.pop("al_1_10_$a$王.pdf")
    assert pdf.startswith(b"%PDF-1.") and pdf.rstrip().endswith(b"%%EOF")
    assert len(members(io.BytesIO(feedback.pop("cy_3_12_a.zip")))) == 2 and not feedback


def test_a_worksheet_puts_groups_right_without_their_files(desk):
    worksheet = TEAMS.format(header=ENGLISH)
    desk.write({folder("Night Owls_7"): THREE_POINTS, "w.csv": worksheet})
    desk.grade("in")
    assert "removed  Night Owls_7" in desk.grade("--roster", "w.csv")
    assert desk.scores() == {("Bo Owl_31", "ann"): 3, ("Cy Owl_32", "ann"): 3}
    desk.write(
        {
            "w.csv": worksheet.replace("Larks", "Night_Owls").replace(
                "Cy Owl,Submitted for grading,Night_Owls", "Cy Owl,,Larks"
            )
        }
    )
    desk.grade("in", "--roster", "w.csv")
    assert [row["Grade"] for row in table(desk.out / "moodle_grades.csv")] == ["3", "3", ""]
