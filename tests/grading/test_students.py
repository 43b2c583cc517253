"""Whose a file is, by its name and its place."""

import contextlib
import io
import zipfile

import pytest

from course_utils.grading.layouts import by_student
from course_utils.grading.settings import Limits
from course_utils.grading.students import Student, assigned_chapters, bundles, first_look
from course_utils.grading.uploads import find_uploads
from tests.grading.helpers import write_files, write_zip

ANN, SEQUENCES = "def find_top_k_nn(): 1", "def cut_sessions(): 1"


def sorted_out(path, limits=Limits(), listed=(), recorded=()):  # noqa: B008
    with contextlib.ExitStack() as stack:
        uploads = [u for u in find_uploads([path], limits, [], stack) if not u.is_litter]
        students, _ = by_student(first_look(uploads, limits, None), listed, recorded)
    found = bundles(students, assigned_chapters(students))
    return {(bundle.student.key, bundle.chapter): bundle.sheets for bundle in found}


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["s01.ipynb", "class/s02.py", "a.b.ipynb"], ["s01", "s02", "a.b"]),
        (["doejane_42_977_01_ann.ipynb", "doejane_42_990_01_ann-1.ipynb"], ["doejane_42"]),
        (["doejane_LATE_42_977_5_6_hw.py", "doejane_43_978_hw.py"], ["doejane_42", "doejane_43"]),
        (["王芳_7_8_a.py", "शर्माराज_9_10_a.py", "_5_6_a.py"], ["王芳_7", "शर्माराज_9", "5"]),
        (["de_la_cruz_42_977_a.py", "group1_43_978_a.py"], ["de_la_cruz_42", "group1_43"]),
        (["anon_aB3xZ_977_a.py", "LATE_anon_12345_978_a.py"], ["anon_aB3xZ", "anon_12345"]),
        (["Zoe\u0308 O'Neil_31_assignsubmission_file/a.py"], ["Zoë O'Neil_31"]),
        (
            ["Al B_3_assignsubmission_file_/a.py", "Al B_4_assignsubmission_file_a.py"],
            ["Al B_3", "Al B_4"],
        ),
        (["al/01_ann.ipynb", "bo/Copy of 01_ann (1).ipynb"], ["al", "bo"]),
        (["al/hw.py", "bo/hw.py"], ["al", "bo"]),
        (
            [f"{who}/02_users{page}.ipynb" for who in ("al", "bo") for page in ("", "_lstm")],
            ["al", "bo"],
        ),
        (["jane/01_ann-Copy1.ipynb", "sam/Untitled.ipynb"], ["jane", "sam"]),
        (["all/jane/knn.py", "all/sam/hw1/vectors.py", "all/sam/figs/a.png"], ["jane", "sam"]),
        (["jane/draft.py", "jane/01_ann (1).ipynb", "sam/sam_hw.py"], ["jane", "sam"]),
        (["group1/01_ann.ipynb", "group2/01_ann.ipynb"], ["group1", "group2"]),
        (["a/kim.py", "a/ola.py", "b/kim.py", "b/cy.py"], ["a/kim", "b/kim", "ola", "cy"]),
        (["monday/kim.py", "monday/Untitled.ipynb"], ["kim", "Untitled"]),
        (["class/01_ann.ipynb", "class/01_ann (1).ipynb"], ["01_ann", "01_ann (1)"]),
        (["al/recsys/01_ann.ipynb", "bo/recsys/01_ann.ipynb"], ["al/recsys", "bo/recsys"]),
        (
            ["mon/student-01.py", "mon/student-02.py", "tue/student-03.py"],
            [f"student-0{n}" for n in "123"],
        ),
        (
            ["2025/20250017.py", "2025/20250342.py", "2026/20260008.py"],
            ["20250017", "20250342", "20260008"],
        ),
        (["monday/01.py", "monday/02.py", "friday/03.py"], ["01", "02", "03"]),
        (["A/maria.py", "A/sara.py", "B/bob.py", "B/ben.py"], ["maria", "sara", "bob", "ben"]),
        (
            ["jane/01_ann.ipynb", "jane/scratch.py", "omar/ann.py", "omar/part_b.py"],
            ["jane", "omar"],
        ),
        *(
            (names, [name.partition(".")[0] for name in names])
            for names in (
                ["lab_2_40012345_kim.ipynb", "lab_2_40012377_ola.ipynb"],
                ["lab_2_40012345_01_ann.ipynb", "lab_2_40012377_01_ann.ipynb"],
                ["blatt_2_400_kim.py", "blatt_2_401_ola.py", "blatt_3_402_cy.py"],
                [f"recsys_2_40{number}_solution.py" for number in range(4)],
                ["kim_2027_1_a.py", "ola_2027_2_a.py"],
                ["s01.py", "s02.py", "sol_1_2_final.py"],
            )
        ),
        (["team_1_1042_77_a.py", "team_2_1043_78_a.py"], ["team_1_1042", "team_2_1043"]),
        (["owls_3_1042_77_a.py", "larks_1043_78_a.py"], ["owls_3_1042", "larks_1043"]),
        (["al_1042_77_400123_a.py", "bo_1043_78_400124_a.py"], ["al_1042", "bo_1043"]),
        (["doejane_42_977_a.py", "royal_43_978_a.py", "cy.py"], ["doejane_42", "royal_43", "cy"]),
        (
            [". Al_3_assignsubmission_file/a.py", "._4_assignsubmission_file_a.py"],
            [". Al_3", "._4"],
        ),
        (["cs_101_2027_al.py", "cs_101_2027_bo.py"], ["cs_101_2027_al", "cs_101_2027_bo"]),
        (["cs_101_2027_fall/al.py", "al_2027_01_ann.py"], ["al", "al_2027_01_ann"]),
        (["s.py", "__MACOSX/._s.py", ".DS_Store", ".ipynb_checkpoints/s-checkpoint.py"], ["s"]),
    ],
)
def test_students_are_recognised_in_zips_and_folders(names, students, tmp_path):
    files = dict.fromkeys(names, ANN)
    for path in (write_zip(tmp_path / "a.zip", files), write_files(tmp_path / "folder", files)):
        assert set(sorted_out(path)) == {(student, "ann") for student in students}


def test_one_name_in_a_folder_for_each_chapter_is_one_student(tmp_path):
    write_files(tmp_path, {"1/s.py": ANN, "5/s.py": SEQUENCES})
    assert set(sorted_out(tmp_path)) == {("s", "ann"), ("s", "sequences")}


def test_files_of_one_name_in_two_peoples_folders_stay_apart(tmp_path):
    for stem in ("solution", "knn"):
        write_files(tmp_path / stem, {f"jane/{stem}.py": ANN, f"omar/{stem}.py": SEQUENCES})
        assert set(sorted_out(tmp_path / stem)) == {("jane", "ann"), ("omar", "sequences")}


def test_the_roster_and_the_record_decide_what_names_leave_open(tmp_path):
    canvas = write_files(tmp_path / "a", {"al_7_80_foo.py": ANN, "al_7_81_bar.py": ANN})
    assert len(sorted_out(canvas)) == 2
    assert len(sorted_out(canvas, listed=[Student("Al_7", "Al", "canvas", "7")])) == 1
    group = write_files(tmp_path / "b", {"owls_3_1042_77_a.py": ANN})
    listed = [Student("Al_1042", "Al", "canvas", "1042")]
    assert set(sorted_out(group, listed=listed)) == {("owls_3_1042", "ann")}
    late = write_files(tmp_path / "c", {"jane/knn.py": ANN})
    assert set(sorted_out(late, recorded=[Student("jane", "jane")])) == {("jane", "ann")}
    assert set(sorted_out(late, recorded=[Student("jane/knn", "")])) == {("jane/knn", "ann")}


def test_a_known_students_folder_is_theirs_whatever_it_holds(tmp_path):
    known = [Student("jane", "jane"), Student("ola", "ola")]
    write_files(tmp_path, {"s/jane/foo.py": ANN, "s/jane/bar.py": ANN, "s/ola (1).py": ANN})
    assert set(sorted_out(tmp_path / "s", listed=known)) == {("jane", "ann"), ("ola", "ann")}
    assert set(sorted_out(tmp_path / "s/jane", recorded=known)) == {("jane", "ann")}


def test_names_that_cross_between_folders_are_not_joined(tmp_path):
    files = {"jane/x.py": ANN, "jane/y.py": SEQUENCES, "omar/x.py": SEQUENCES, "omar/y.py": ANN}
    assert len({key for key, _ in sorted_out(write_files(tmp_path, files))}) == 4


def test_a_lone_notebook_is_its_folders(tmp_path):
    write_files(tmp_path, {"jane/01_ann.ipynb": ANN})
    assert set(sorted_out(tmp_path / "jane/01_ann.ipynb")) == {("jane", "ann")}


def test_utf8_names_need_not_be_declared(tmp_path):
    path = write_zip(tmp_path / "a.zip", {"xxxxxx_7_8_a.py": ANN})
    path.write_bytes(path.read_bytes().replace(b"xxxxxx", "王芳".encode()))
    assert set(sorted_out(path)) == {("王芳_7", "ann")}


def zipped(files):
    return write_zip(io.BytesIO(), files).getvalue()


def test_a_students_own_zip_is_opened_and_spoils_nobody_elses(tmp_path):
    files = {
        "al_1_11_work.zip": zipped({"work/a.py": ANN}),
        "bo_2_12_work.zip": zipped({"../a.py": ANN}),
        "cy_3_link.html": "<html>",
    }
    found = sorted_out(write_zip(tmp_path / "a.zip", files))
    assert not found["al_1", "ann"][0].problem
    assert "leads out of it" in found["bo_2", "ann"][0].problem
    assert "web page" in found["cy_3", "ann"][0].problem


@pytest.mark.parametrize("name", ["../s.py", "a/../../s.py", "/tmp/s.py", "..\\s.py", "C:\\s.py"])
def test_a_zip_with_a_path_that_escapes_is_refused(name, tmp_path):
    with pytest.raises(ValueError, match="leads out of it"):
        sorted_out(write_zip(tmp_path / "a.zip", {"good.py": ANN, name: ANN}))


def test_a_zip_that_unpacks_past_the_limit_is_refused(tmp_path):
    with pytest.raises(ValueError, match="unpacks to more than the limit of 1 MB"):
        sorted_out(write_zip(tmp_path / "a.zip", {"s.py": " " * 2**21}), Limits(zip_mb=1))


def test_a_file_that_is_too_large_damaged_or_a_link_is_unreadable(tmp_path):
    write_files(tmp_path, {"large.py": ANN + " " * 2**21, "good.py": ANN})
    (tmp_path / "link.py").symlink_to(tmp_path / "good.py")
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("damaged.py", ANN)
    path.write_bytes(path.read_bytes().replace(b"def", b"DEF"))
    problems = {
        key: s[0].problem for (key, _), s in sorted_out(tmp_path, Limits(file_mb=1)).items()
    }
    assert "larger than" in problems["large"] and "is a link" in problems["link"]
    assert "CRC" in problems["damaged"] and not problems["good"]
