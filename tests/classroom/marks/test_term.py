"""What a term needs: the upload, late work, grading again, and our own failures."""

import csv
import importlib
import json
import os
import sys
import zipfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from classroom.marks.term import (
    ADA,
    ASSIGNMENT,
    BO,
    BO_AGAIN,
    CLASS,
    CY,
    REPORT,
    SHEET,
    WITH_ROSTER,
    gradebook,
    hand_in,
    index,
    page,
    read_sheet,
    save_gradebook,
    totals,
    type_in,
)
from grading import folders
from grading.students import RIGHT, WRONG

from minimaze.classroom import stages
from minimaze.classroom.handins.work import Submission
from minimaze.classroom.marks import environment, runs, similarity
from minimaze.diagnosis.evaluation.advice import Advice
from minimaze.grading.results import Verdict
from minimaze.usercode.pool import Lost

MOODLE = """\
Identifier,Full name,Grade,Maximum Grade,Last modified (submission),Last modified (grade),\
Feedback comments
Participant 11,Ada_Example,,10,"Saturday, 3 October 2026, 9:00 AM",-,
Participant 12,Bo Sample,,10,"Thursday, 1 October 2026, 11:59 PM",-,
"""
PLAY = Path("test_cases/q2/play.test")


def test_a_canvas_class_goes_back_and_one_student_is_graded_again(grade):
    hand_in({"team_2_14_903_multiAgents.py": ""})
    Path("sheet.csv").write_text(SHEET.format(3))
    flags = *WITH_ROSTER, "-q", "q1", "--late", "10"
    assert "Whose work is" in grade(*flags).out
    assert gradebook()["team_2"]["total"] == "0"
    assert f">{ADA}</a>" in index()
    assert "exampleada<" not in index()

    type_in(ADA, total="2.5", reason="A test was edited.")
    hand_in(BO_AGAIN, instead=True)
    assert "graded with --late" in grade(*flags[:-2], "--regrade", "12", status=2).err
    assert BO in grade(*flags, "--regrade", "Sample Bob", status=2).err
    said = grade(*flags, "--regrade", "Bo Sample")
    assert "Grading 1 hand-in." in said.err
    assert f"{BO}: 0 to 2.7; the hand-in changed (q1 from 0 to 3)" in said.out
    assert [row["total"] for row in gradebook().values()] == ["", "2.5", "2.7", "0"]
    sheet = SHEET.format(3).replace("11,A,", "11,A,2.5").replace("12,B,", "12,B,2.7")
    assert Path("grades/upload.csv").read_text() == sheet
    assert f"No hand-in (1): {CY}" in index()
    assert "changed the total, which was 3.</p><p>From your instructor: A test was" in page(ADA)
    assert '<b id="total">2.7/3</b>' in page(BO)
    assert "1 day late: 10% of the 3 points" in page(BO)
    with zipfile.ZipFile("grades/feedback.zip") as archive:
        assert sorted(name.split("_")[-2] for name in archive.namelist()) == ["901", "903", "904"]


def test_marks_are_scaled_only_when_that_is_asked_for(quickly):
    Path("sheet.csv").write_text(SHEET.format(26))
    error = quickly(*WITH_ROSTER, status=2).err
    assert "is out of 26, but the points for q1 and q2 are 7" in error
    assert not Path("grades").exists()
    quickly(*WITH_ROSTER, "--scale")
    assert "11,A,18.57\n" in Path("grades/upload.csv").read_text()
    assert "gradebook, this is 18.57/26" in page(ADA)

    second = '[[question]]\nname = "q2"\ntests = "test_cases/q2"\n'
    Path("assignment.toml").write_text(ASSIGNMENT.format("out_of = 100") + second)
    assert "is out of 26, but out_of is 100" in quickly(*WITH_ROSTER, status=2).err
    Path("sheet.csv").write_text(SHEET.format(100))
    assert "for q1 are 3" in quickly(*WITH_ROSTER, "-q", "q1", "-o", "part", status=2).err
    quickly(*WITH_ROSTER)
    assert "11,A,71.43\n" in Path("grades/upload.csv").read_text()


def test_our_questions_stay_beside_a_folder_s_at_the_one_level_in_use(quickly, monkeypatch):
    monkeypatch.setattr(stages, "grade", lambda *_: None)
    Path("sheet.csv").write_text(SHEET.format(9))
    quickly(*WITH_ROSTER, "-q", "q1,q4")
    assert "q1, q2 and q4 are 13" in quickly(*WITH_ROSTER, status=2).err


def test_only_what_changed_is_graded_and_by_one_rubric(quickly):
    quickly(*CLASS, "-q", "q1")
    quickly(*WITH_ROSTER, "-q", "q2")
    assert (quickly.graded, totals()) == (["q2", "q2"], {ADA: 5, BO: 0})
    assert "nothing new" in quickly(*WITH_ROSTER).err

    folders.edit(PLAY, '"500 9000"', '"500"')
    folders.edit(Path("test_cases/q2/CONFIG"), '"4"', '"3"')
    Path("sheet.csv").write_text(SHEET.format(7))
    assert "q2 is out of date" in quickly(*WITH_ROSTER, "-q", "q1").out
    assert (quickly.graded, totals()) == ([], {ADA: 5, BO: 0})

    hand_in(BO_AGAIN, instead=True)
    Path("sheet.csv").write_text(SHEET.format(6))
    said = quickly(*WITH_ROSTER, "--regrade", "12", "--late", "50").out
    assert (sorted(quickly.graded), totals()) == (["q1", "q2", "q2"], {ADA: 4, BO: 2})
    assert "the tests, points or limits changed (q2 from 2 to 1)" in said
    assert "the late penalty changed (from 0% to 50%)" in said


def test_only_work_that_imports_a_package_is_graded_again_when_it_changes(quickly, monkeypatch):
    (packages := Path("packages").absolute()).mkdir()
    monkeypatch.setattr(environment, "import_path", lambda _: [str(packages)])
    hand_in(dict.fromkeys(BO_AGAIN, "\ufefffrom heaps import pop\n" + RIGHT))
    quickly(*CLASS)
    for time in (1, 2):  # it is installed, and then upgraded
        (packages / "heaps.py").touch()
        os.utime(packages / "heaps.py", (time, time))
        importlib.invalidate_caches()
        assert "Grading 1 hand-in." in quickly(*CLASS).err
        assert "nothing new" in quickly(*CLASS).err
    monkeypatch.setattr(environment, "sys", SimpleNamespace(**vars(sys) | {"version_info": (4, 0)}))
    assert "Grading 2 hand-ins." in quickly(*CLASS).err


def test_a_mark_follows_a_file_in_a_shared_folder(grade):
    (data := Path("data").absolute()).mkdir()
    hand_in(
        dict.fromkeys(BO_AGAIN, f"open({str(data / 'table')!r}).close()\n{RIGHT}"), instead=True
    )
    flags = *CLASS, "-q", "q1", "--allow-read", str(data)
    grade(*flags)
    (data / "table").touch()
    assert "a folder of --allow-read changed (q1 from 0 to 3)" in grade(*flags).out


def test_a_hand_in_that_the_download_lacks_stays_until_it_is_removed(quickly):
    quickly(*WITH_ROSTER)
    hand_in(BO_AGAIN, instead=True)
    assert f"{ADA}: This download lacks the hand-in" in quickly(*WITH_ROSTER).out
    assert totals() == {ADA: 5, BO: 5}
    save_gradebook({BO: gradebook()[BO]})
    quickly(*WITH_ROSTER)
    assert totals() == {ADA: 5, BO: 5}
    assert f"has a hand-in of {BO}" in quickly(*WITH_ROSTER, "--remove", "12", status=2).err
    quickly(*WITH_ROSTER, "--remove", "11")
    assert totals() == {BO: 5}


def test_feedback_is_returned_only_as_a_file_that_will_open(quickly):
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": RIGHT}]})
    hand_in({"a_11_901_report.pdf": "%PDF", "b_12_902_multiAgents.ipynb": notebook}, instead=True)
    quickly(*WITH_ROSTER)
    type_in(ADA, total="1")
    assert "yourself (1): feedback/Example_Ada.html" in quickly(*WITH_ROSTER).out
    with zipfile.ZipFile("grades/feedback.zip") as archive:
        [cell] = json.loads(archive.read(*archive.namelist()))["cells"]
    assert f"{BO}\nTotal: " in cell["source"]


def test_regrade_takes_no_other_changed_hand_in_and_says_so(quickly):
    quickly(*WITH_ROSTER)
    hand_in({"samplebo_LATE_12_902_multiAgents.py": RIGHT + "#"})
    assert f"left out by --regrade (1): {BO}" in quickly(*WITH_ROSTER, "--regrade", "11").out
    assert (quickly.graded, totals()) == (["q1", "q2"], {ADA: 5, BO: 0})


def test_a_namesake_who_hands_in_later_gets_a_row_of_their_own(quickly):
    quickly(*CLASS)
    type_in("exampleada", total="1")
    hand_in({"exampleada_15_905_multiAgents.py": ""}, instead=True)
    quickly(*CLASS, "--regrade", "15")
    assert [row["total"] for row in gradebook().values()] == ["1", "0", "0"]


def test_the_first_download_does_not_undo_a_later_one(quickly):
    quickly(*WITH_ROSTER)
    with zipfile.ZipFile("late.zip", "w") as archive:
        archive.writestr(*next(iter(BO_AGAIN.items())))
    quickly(*WITH_ROSTER, "--class", "late.zip")
    said = quickly(*WITH_ROSTER).out
    assert f"another download. To take this one, use --regrade (1): {BO}" in said
    assert "open question" not in said
    assert totals() == {ADA: 5, BO: 5}
    quickly(*WITH_ROSTER, "--regrade", "12")
    assert totals() == {ADA: 5, BO: 0}


@pytest.mark.parametrize(
    ("day", "name", "total"),
    [(1, "multiAgents.py", 5), (3, "multiAgents.py", 0), (3, "notes.txt", 5), (3, "a.rar", None)],
)
def test_the_latest_code_counts_whichever_download_is_graded_first(quickly, day, name, total):
    upload = "HW_ada_attempt_2026-10-0{}-12-00-00_{}"
    hand_in({upload.format(2, "multiAgents.py"): RIGHT}, instead=True)
    quickly(*CLASS)
    with zipfile.ZipFile("other.zip", "w") as archive:
        archive.writestr(upload.format(day, name), "# unfinished")
    quickly(*CLASS, "--class", "other.zip")
    assert gradebook()["ada"]["total"] == ("" if total is None else str(total))


def test_typed_points_for_late_work_that_could_not_be_run_lose_the_penalty(quickly):
    hand_in({"samplebo_LATE_12_902_work.rar": ""}, instead=True)
    quickly(*WITH_ROSTER, "--late", "50")
    type_in(BO, q1="3", q2="4")
    quickly(*WITH_ROSTER, "--late", "50")
    assert totals() == {BO: 3.5}


def test_homework_on_paper_needs_no_code_and_can_be_late(quickly):
    Path("assignment.toml").write_text(f'course = "wyoming"\n{REPORT.format(10)}')
    hand_in({"HW_ada_attempt_2026-10-03-12-00-00_scan.pdf": ""}, instead=True)
    flags = *CLASS, "--late", "10", "--due", "2026-10-01 23:59"
    quickly(*flags)
    type_in("ada", report="10")
    assert "multiAgents" not in quickly(*flags).out + page("ada")
    assert gradebook()["ada"]["total"] == "8"


@pytest.mark.parametrize("flags", ["--level 4550", "--test-directory test_cases"])
def test_regrading_one_student_needs_the_flags_that_chose_the_tests(quickly, flags):
    quickly(*WITH_ROSTER, *flags.split())
    error = quickly(*WITH_ROSTER, "--regrade", "11", status=2).err
    assert f"graded with {flags.split()[0]}" in error


def test_two_levels_and_a_question_marked_by_hand(quickly):
    levels = 'out_of = 7\n[levels]\n4550 = "A"\n5550 = "B*"'
    report = '[[question]]\nname = "report"\nby_hand = true\npoints = {4550 = 4, 5550 = 11}\n'
    Path("assignment.toml").write_text(ASSIGNMENT.format(levels) + report)
    folders.edit(Path("sheet.csv"), "13,A", "13,C")
    hand_in({"absentcy_13_903_multiAgents.py": RIGHT} | BO_AGAIN)
    said = quickly(*WITH_ROSTER).out
    assert f"{CY}; {ADA}; {BO}: report is marked by hand" in said
    assert f"{CY}: The section 'C' fits no single level" in said
    assert totals() == {}
    assert "Total" not in page(ADA)
    for student in ADA, BO, CY:
        type_in(student, report="4")
    assert "with a mean of 7.0/7 and 7.0/14" in quickly(*WITH_ROSTER).out
    assert [(row["total"], row["maximum"]) for row in gradebook().values()][1:] == [
        ("7", "7"),
        ("7", "14"),
    ]
    upload = read_sheet("grades/upload.csv", "Student")
    assert [upload[name]["HW 2 (501)"] for name in (ADA, BO, CY)] == ["7", "3.5", "5"]
    assert "Total&nbsp;/7 or 14" in index()
    assert "Uploaded as 3.5/7" in index()


def test_a_file_that_was_passed_over_and_earns_more_leaves_no_mark_until_one_is_picked(quickly):
    better = "samplebo_LATE_12_903_multiAgents_final.py"
    hand_in({"samplebo_LATE_12_902_multiAgents.py": WRONG, better: RIGHT})
    hand_in({"exampleada_11_905_multiAgents_old.py": WRONG})
    quickly(*WITH_ROSTER)
    assert totals() == {ADA: 5}
    assert f"grade: {better}" in index()
    Path("grades/answers.txt").write_text(f"grade: {better}")
    assert "your answer (q1 from no mark to 3" in quickly(*WITH_ROSTER).out
    assert totals() == {ADA: 5, BO: 5}


def test_new_work_with_moodle_s_old_sheet_is_asked_about(quickly):
    name = "Bo Sample_12_assignsubmission_file_multiAgents.py"
    flags = *WITH_ROSTER, "--scale", "--late", "20", "--due", "2026-10-01 23:59"
    Path("sheet.csv").write_text(MOODLE)
    for code, is_asked in (WRONG, False), (RIGHT, True), (RIGHT, True):
        hand_in({name: code}, instead=True)
        assert ("Download the sheet again" in quickly(*flags).out) == is_asked
    Path("sheet.csv").write_text(MOODLE.replace("Thursday, 1", "Friday, 2"))
    assert "open question" not in quickly(*flags).out
    assert gradebook()["Bo Sample"]["total"] == "4"


def test_a_moodle_class_with_an_extension(grade):
    start = "_assignsubmission_file_multiAgents.py"
    crashes = RIGHT + "AlphaBetaAgent.getAction = lambda *_: 1 < None\n"
    hand_in({f"Ada Example_11{start}": RIGHT, f"Bo Sample_12{start}": crashes}, instead=True)
    Path("sheet.csv").write_text(MOODLE)
    Path("more.csv").write_text('Student;Days\n"Example, Ada";1\nNobody Here;2\n')
    late = "--late", "20,50", "--due", "2026-10-01 23:59", "--extensions", "more.csv"
    assert "line 3: Nobody Here" in grade(*WITH_ROSTER, "-q", "q1", "--scale", *late).out
    ada, bo = csv.DictReader(Path("grades/upload.csv").read_text().splitlines())
    assert (ada["Grade"], bo["Grade"]) == ("8", "0")
    line = crashes.count("\n")
    assert f"multiAgents.py:{line}: AlphaBetaAgent.getAction = " in bo["Feedback comments"]
    assert "1 &lt; None" in bo["Feedback comments"]
    assert [gradebook()["Ada_Example"][key] for key in ("days_late", "late_penalty")] == [
        "1",
        "0.6",
    ]
    with zipfile.ZipFile("grades/feedback.zip") as archive:
        assert archive.namelist()[0] == "Ada Example_11_assignsubmission_file/feedback.html"


@pytest.mark.parametrize(
    ("flags", "extensions", "words"),
    [
        ("--scale", "", "--scale needs --roster"),
        ("--column HW", "", "--column needs --roster"),
        ("--late 10 --due 01/10/2026", "", "Write it as 2026-10-01 23:59"),
        ("--late 10 --extensions x.csv", "who,days\n12,1", "Its columns are who and days"),
        ("--regrade 12", "", "Grade the whole class first"),
        ("-o sheet.csv", "", "cannot make the folder"),
    ],
)
def test_bad_input_stops_the_run_before_it_starts(grade, monkeypatch, flags, extensions, words):
    monkeypatch.setattr(runs, "grade_job", None)
    Path("x.csv").write_text(extensions)
    assert words in grade(*CLASS, *flags.split(), status=2).err


def test_a_gradebook_that_is_open_in_excel_shows_before_the_run(grade, monkeypatch):
    def locked(path, mode="r", *rest, **more):
        if path.name == "gradebook.csv" and mode != "r":
            raise PermissionError(13, "Permission denied")
        return usual(path, mode, *rest, **more)

    Path("grades").mkdir()
    Path("grades/gradebook.csv").touch()
    usual = Path.open
    monkeypatch.setattr(Path, "open", locked)
    monkeypatch.setattr(runs, "grade_job", None)
    assert "Close it, if it is open" in grade(*CLASS, status=2).err


@pytest.mark.parametrize("failure", ["disk", "worker"])
def test_our_failure_is_tried_again_and_then_gives_no_mark(quickly, monkeypatch, failure):
    def failing(rubrics, task):
        tries.append(main := task[0].main)
        if not task[1][main] and len(tries) > 2:
            return usual(rubrics, task)
        with monkeypatch.context() as patch:
            patch.setattr(Submission, "unpack", full)
            return usual(rubrics, task) if failure == "disk" else Lost("its process died")

    def full(*_):
        raise OSError(28, "No space left on device")

    usual, tries = runs.grade_job, []
    with monkeypatch.context() as patch:
        patch.setattr(runs, "grade_job", failing)
        assert f"{ADA}: q1 has no mark: minimaze failed" in quickly(*WITH_ROSTER).out
    assert totals() == {BO: 0}
    quickly(*WITH_ROSTER, "--resume")
    assert totals() == {ADA: 5, BO: 0}


def test_a_question_with_a_problem_has_no_mark_until_one_is_typed(quickly):
    quickly.change = lambda result, _: replace(result, problem="it hung." * (result.name == "q2"))
    assert f"{ADA}; {BO}: q2 has no mark: it hung." in quickly(*WITH_ROSTER).out
    row = gradebook()[ADA]
    assert [row[key] for key in ("q1", "q2", "total", "problem")] == ["3", "", "", "q2: it hung."]
    assert totals() == {}
    assert "q2: no mark yet" in page(ADA)
    type_in(ADA, q2="4")
    quickly(*WITH_ROSTER)
    assert totals() == {ADA: 7}


def test_a_question_that_depends_on_one_with_no_mark_has_none(quickly):
    Path("test_cases/q2/CONFIG").write_text(
        Path("test_cases/q2/CONFIG").read_text() + 'depends: "q1"'
    )
    quickly.change = lambda result, _: replace(result, problem="it hung." * (result.name == "q1"))
    assert "q2 has no mark: it depends on q1" in quickly(*CLASS).out


def test_a_group_gets_one_page_unless_its_marks_differ(quickly, monkeypatch):
    compared = []
    monkeypatch.setattr(similarity, "close_matches", lambda codes, *_: compared.extend(codes))
    hand_in({"Reds_7_assignsubmission_file_multiAgents.py": RIGHT}, instead=True)
    sheet = MOODLE.replace("name,", "name,Group,").replace(",,10", ",Reds,,7")
    Path("sheet.csv").write_text(sheet)
    quickly(*WITH_ROSTER)
    assert (quickly.graded, len(compared)) == (["q1", "q2"], 1)
    with zipfile.ZipFile("grades/feedback.zip") as archive:
        assert len(archive.namelist()) == 1
    type_in("Bo Sample", total="1", reason="Did not take part.")
    assert "the group's marks differ" in quickly(*WITH_ROSTER).out
    assert not Path("grades/feedback.zip").exists()
    assert [row["Grade"] for row in read_sheet("grades/upload.csv", "Identifier").values()] == [
        "5",
        "1",
    ]


def test_the_class_s_page_counts_the_causes_of_weak_play(quickly):
    advice = [Advice("no-chase", "He lets ghosts go.", "Seen in game 2.", "Chase.", cost=100)]
    quickly.change = lambda result, _: replace(result, advice=advice)
    book = json.loads(quickly(*WITH_ROSTER, "--json").out)
    assert book["causes"] == [{"id": "no-chase", "students": 2, "mistake": "He lets ghosts go."}]
    assert "He lets ghosts go." in index()
    assert "Seen in game 2." in page(ADA)


def test_the_leaderboard_ranks_on_unrounded_means(quickly):
    def with_score(result, path):
        return replace(
            result, tests=[Verdict("", True, average_score=json.loads(path.read_text()))]
        )

    scores = {"a": "500.001", "b": "500.004", "c": "500.004 ", "d": "null"}
    hand_in({f"{name}_multiAgents.py": score for name, score in scores.items()}, instead=True)
    quickly.change = with_score
    places = json.loads(quickly(*CLASS, "-q", "q2", "--json").out)["leaderboard"]
    assert [(each["rank"], each["student"]) for each in places] == [(1, "b"), (1, "c"), (3, "a")]
