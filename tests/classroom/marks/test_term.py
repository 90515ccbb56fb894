"""What a term needs: the upload, late work, grading again, hidden tests, and our own failures."""

import csv
import json
import zipfile
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from classroom.hidden_tree import TELLS_OF_SECRETS, hide_a_tree
from grading import folders
from grading.students import RIGHT, WRONG

from minimaze.classroom import stages as hidden
from minimaze.classroom.handins.matching import match_rows
from minimaze.classroom.handins.roster import read_roster
from minimaze.classroom.handins.submissions import HandIn, Platform, Upload
from minimaze.classroom.handins.times import read_time
from minimaze.classroom.marks import runs, similarity
from minimaze.classroom.marks.gradebook import Gradebook
from minimaze.classroom.marks.late import Extension, LatePolicy, roster_extensions
from minimaze.errors import MinimazeError
from minimaze.grading.cases.suite import Question
from minimaze.grading.options import GradeOptions
from minimaze.pacman.courses import WYOMING
from minimaze.usercode.limits import Limits
from minimaze.usercode.pool import Lost

SHEET = """\
Student,ID,Section,HW 2 (501)
Points Possible,,,30.00
"Example, Ada",11,A,{}
"Sample, Bo",12,A,{}
"Absent, Cy",13,A,5
"""
MOODLE = """\
Identifier,Full name,Grade,Maximum Grade,Last modified (submission),Last modified (grade),\
Feedback comments
Participant 11,Ada_Example,,10,"Saturday, 3 October 2026, 9:00 AM",-,
Participant 12,Bo Sample,,10,"Thursday, 1 October 2026, 11:59 PM",-,
"""
CLASS = "--class", "hw", "-q", "q1", "--course", "wyoming"


@pytest.fixture
def grade(tmp_path, monkeypatch, capsys):
    """The class's workers are this process, which saves starting them."""

    def in_turn(function, tasks):
        return ((task, function(task)) for task in tasks)

    command = folders.grade_command(tmp_path, monkeypatch, capsys)
    monkeypatch.setattr(runs, "open_pool", lambda *_: nullcontext(SimpleNamespace(map=in_turn)))
    monkeypatch.setattr(similarity, "close_matches", lambda *_: [])
    Path("test_cases/q1/game.solution").unlink()
    Path("test_cases/q1/game.test").unlink()
    Path("sheet.csv").write_text(SHEET.format("", ""))
    hand_in({"exampleada_11_901_multiAgents.py": RIGHT, "samplebo_LATE_12_902_multiAgents.py": ""})
    return command


def hand_in(files, instead=False):
    for path in Path("hw").glob("*") if instead else ():
        path.unlink()
    Path("hw").mkdir(exist_ok=True)
    for name, code in files.items():
        Path("hw", name).write_text(code)


def gradebook():
    with Path("grades/gradebook.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def test_a_canvas_class_goes_back_and_one_student_is_graded_again(grade):
    hand_in({"team_2_14_903_essay.pdf": ""})
    flags = *CLASS, "--roster", "sheet.csv", "--late", "10"
    said = grade(*flags).out
    assert "Hand-ins with no row in sheet.csv (1): team_2 (14)" in said
    assert "No hand-in, so the cell is left as it was (1): Absent, Cy (13)" in said
    assert Path("grades/upload.csv").read_text() == SHEET.format(30, 0)
    names = ["exampleada_11_901", "samplebo_12_902", "team2_14_903"]
    with zipfile.ZipFile("grades/feedback.zip") as archive:
        assert archive.namelist() == [f"{name}_feedback.html" for name in names]

    book = Path("grades/gradebook.csv")
    book.write_bytes(book.read_bytes().replace(b"exampleada,3,3", b"exampleada,3,2.5"))
    page = Path("grades/feedback/exampleada.html").stat()
    hand_in({"samplebo_LATE_12_904_multiAgents-1.py": RIGHT}, instead=True)
    assert "graded with --late" in grade(*flags[:-2], "--regrade", "12", status=2).err
    assert "questions are not these" in grade(*flags, "-q", "q2", "--regrade", "12", status=2).err
    assert "samplebo" in grade(*flags, "--regrade", "samplebob", status=2).err
    assert "Grading 1 hand-in." in grade(*flags, "--regrade", "Bo Sample").err
    assert [row["total"] for row in gradebook().values()] == ["2.5", "2.7", "0"]
    assert Path("grades/upload.csv").read_text() == SHEET.format(30, 27)
    assert Path("grades/earlier/upload.csv").read_text() == SHEET.format(30, 0)
    assert Path("grades/feedback/exampleada.html").stat().st_mtime_ns == page.st_mtime_ns
    assert "1 day late: 10% of the 3 points" in Path("grades/feedback/samplebo.html").read_text()
    assert "exampleada" in Path("grades/index.html").read_text("utf-8")
    with zipfile.ZipFile("grades/feedback.zip") as archive:
        assert sorted(name.split("_")[2] for name in archive.namelist()) == ["901", "903", "904"]


def test_a_namesake_who_hands_in_later_gets_a_row_of_their_own(grade):
    hand_in({"exampleada_11_901_essay.pdf": ""}, instead=True)
    grade(*CLASS)
    hand_in({"exampleada_15_905_multiAgents.py": RIGHT}, instead=True)
    assert "New rows (1): exampleada (15)" in grade(*CLASS, "--regrade", "15").out
    assert {name: row["total"] for name, row in gradebook().items()} == {
        "exampleada": "0",
        "exampleada (15)": "3",
    }


def test_a_moodle_class_with_an_extension(grade):
    start = "_assignsubmission_file_multiAgents.py"
    crashes = RIGHT + "AlphaBetaAgent.getAction = lambda *_: 1 < None\n"
    hand_in({f"Ada Example_11{start}": RIGHT, f"Bo Sample_12{start}": crashes}, instead=True)
    Path("sheet.csv").write_text(MOODLE)
    Path("more.csv").write_text('Student;Days\n"Example, Ada";1\nNobody Here;2\n')
    late = "--late", "20,50", "--due", "2026-10-01 23:59", "--extensions", "more.csv"
    assert (
        "no hand-in (1): Nobody Here (line 3)" in grade(*CLASS, "--roster", "sheet.csv", *late).err
    )
    ada, bo = csv.DictReader(Path("grades/upload.csv").read_text().splitlines())
    assert (ada["Grade"], bo["Grade"]) == ("8", "0")
    line = crashes.count("\n")
    assert f"multiAgents.py:{line}: AlphaBetaAgent.getAction = " in bo["Feedback comments"]
    assert "1 &lt; None" in bo["Feedback comments"]
    assert [gradebook()["Ada Example"][key] for key in ("days_late", "late_penalty")] == [
        "1",
        "0.6",
    ]
    with zipfile.ZipFile("grades/feedback.zip") as archive:
        assert archive.namelist()[0] == "Ada Example_11_assignsubmission_file/feedback.html"


@pytest.mark.parametrize(
    ("percents", "handed_in", "extension", "lateness"),
    [
        ((10,), "2026-10-01 23:59:30", Extension(), (0, 0)),
        ((10,), "Oct 2, 2026 1200 AM", Extension(), (1, 10)),
        ((30,), "2026-10-06", Extension(), (5, 100)),
        ((10, 25), "2026-10-06", Extension(), (5, 25)),
        ((10,), "2026-10-06", Extension(days=3), (2, 20)),
        ((10,), "2026-10-06", Extension(due=datetime(2026, 10, 7)), (0, 0)),
        ((10,), "2026-10-02 06:59:00.5 Z", Extension(), (0, 0)),
        ((10,), "2026-10-02T07:00:00Z", Extension(), (1, 10)),
        ((1,), "10/13/2026 9:00", Extension(), (12, 12)),
        ((1,), "13/10/2026", Extension(), (12, 12)),
        ((1,), "2.10.2026", Extension(), (1, 1)),
        ((10,), "", Extension(), (1, 10)),
        ((10,), "", Extension(days=1), (0, 0)),
        ((10,), "", Extension(handed_in=datetime(2026, 10, 4, 12)), (3, 30)),
    ],
)
def test_days_late(percents, handed_in, extension, lateness):
    policy = LatePolicy(percents, read_time("2026-10-01 23:59 -07:00"), {"ada": extension})
    assert policy.lateness(HandIn("ada", [], is_late=True), read_time(handed_in)) == lateness


def test_moodle_s_own_extensions_count(tmp_path):
    (tmp_path / "sheet.csv").write_text(
        "Identifier,Full name,Year (of study),Status,Due date,Grade,Maximum grade,"
        "Last modified (submission),Last modified (grade)\n"
        'Participant 1,A,2,"Submitted - Extension granted until: Friday, 2 October 2026, 5:00 PM",'
        '-,,10,"3 October 2026, 9:00 AM",-\n'
        'Participant 2,B,2,Submitted,"4 October 2026, 5:00 PM",,10,"3 October 2026, 9:00 AM",-\n'
        'Participant 3,C,2,Submitted,-,,10,"3 October 2026, 9:00 AM",-\n'
        'Participant 4,D,2,Submitted,-,,10,"1 October 2026, 5:00 PM",-\n'
    )
    roster = read_roster(tmp_path / "sheet.csv")
    work = [HandIn(each.name, [Upload([])], Platform.MOODLE, each.id) for each in roster.students]
    policy = LatePolicy((10,), read_time("2026-10-01 17:00:00"))
    policy.in_roster = roster_extensions(roster, match_rows(roster, work))
    assert policy.check(work) == ["Given until the later date that Moodle's sheet has (2): A; B"]
    assert [policy.lateness(each, None).days for each in work] == [1, 0, 2, 0]


def test_this_machine_s_time_zone_is_never_assumed():
    work = HandIn("ada", [Upload([], read_time("2026-10-02 05:00 Z"))], Platform.GRADESCOPE)
    with pytest.raises(MinimazeError, match="end --due with yours"):
        LatePolicy((10,), read_time("2026-10-01")).check([work])


@pytest.mark.parametrize(
    ("flags", "extensions", "words"),
    [
        ("--column HW", "", "--column needs --roster"),
        ("--late 10 --due 01/10/2026", "", "Write it as 2026-10-01 23:59"),
        ("--late 10 --extensions x.csv", "student,due\n12,2/10/26", "x.csv, line 2: '2/10/26'"),
        ("--late 10 --extensions x.csv", "student,days\n12,1\nsamplebo,2", "on line 2 too"),
        ("--late 10 --extensions x.csv", "who,days\n12,1", "Its columns are who and days"),
        ("--regrade 12", "", "Grade the whole class first"),
        ("-o sheet.csv", "", "cannot make the folder"),
    ],
)
def test_bad_input_stops_the_run_before_it_starts(grade, monkeypatch, flags, extensions, words):
    monkeypatch.setattr(runs, "grade_class", None)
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
    monkeypatch.setattr(runs, "grade_class", None)
    assert "Close it, if it is open" in grade(*CLASS, status=2).err


@pytest.mark.parametrize("failure", ["disk", "worker"])
def test_our_failure_is_tried_again_and_then_gives_no_mark(grade, monkeypatch, failure):
    def failing(suite, limits, task):
        tries.append(task.parcel.student)
        if task.parcel.student == "samplebo" and tries.count("samplebo") > 1:
            return usual(suite, limits, task)
        with monkeypatch.context() as patch:
            patch.setattr(runs, "unpack", full)
            return usual(suite, limits, task) if failure == "disk" else Lost("its process died")

    def full(*_):
        raise OSError(28, "No space left on device")

    usual, tries, flags = runs.grade_task, [], (*CLASS, "--roster", "sheet.csv")
    with monkeypatch.context() as patch:
        patch.setattr(runs, "grade_task", failing)
        assert "No mark, so look at these yourself (1): exampleada" in grade(*flags).out
    assert [(row["q1"], row["total"]) for row in gradebook().values()] == [("", ""), ("0", "0")]
    assert Path("grades/upload.csv").read_text() == SHEET.format("", 0)
    grade(*flags, "--resume")
    assert Path("grades/upload.csv").read_text() == SHEET.format(30, 0)


def test_a_question_with_a_stated_problem_is_no_earned_0(grade, monkeypatch):
    def stated(stages, result, report):
        usual(stages, replace(result, problem="it hung") if result.name == "q2" else result, report)

    usual = hidden.Stages.question_finished
    monkeypatch.setattr(hidden.Stages, "question_finished", stated)
    hand_in({"exampleada_11_901_multiAgents.py": RIGHT}, instead=True)
    grade(*CLASS, "-q", "q2", "--roster", "sheet.csv")
    row = gradebook()["exampleada"]
    assert [row[key] for key in ("q1", "q2", "total", "problem")] == ["3", "", "", "q2: it hung"]
    assert Path("grades/upload.csv").read_text() == SHEET.format("", "")


def test_nothing_that_a_student_gets_tells_of_a_hidden_test(grade):
    Path("test_cases/q1/game.test").touch()
    hide_a_tree(Path(), "after_due_date")
    start = "_assignsubmission_file_multiAgents.py"
    hand_in({f"A_11{start}": TELLS_OF_SECRETS, f"B_12{start}": WRONG}, instead=True)
    Path("sheet.csv").write_text(MOODLE)
    book = json.loads(grade(*CLASS, "--roster", "sheet.csv", "--json").out)
    assert [each["points"] for each in book["students"]] == [0, 0]
    assert book["students"][0]["questions"][0]["failed"] == ["test_cases/q1/a-secret.test"]
    for path in [*Path("grades/feedback").iterdir(), Path("grades/upload.csv")]:
        assert "secret" not in path.read_text("utf-8").lower()
    assert "hidden tests" in Path("grades/feedback/A.html").read_text("utf-8")
    assert "never cuts" in Path("grades/feedback/B.html").read_text("utf-8")


def test_a_course_s_grader_is_not_given_the_tests_of_a_later_stage(grade, monkeypatch):
    def note_the_files(path, part, *_):
        given.append(sorted(name.removeprefix("test_cases/") for name in part.course_files))

    Path("test_cases/q1/game.test").touch()
    hide_a_tree(Path(), "hidden")
    suite = GradeOptions(question="q1", course=WYOMING).suite()
    theirs = Question("q9", 1, (), visibility="hidden", course_grader="another project")
    names = ["q1/a-secret.solution", "q1/a-secret.test", "q1/tree.test", "q9/CONFIG", "q9/x.test"]
    files, given = {f"test_cases/{name}": b"" for name in names}, []
    suite = replace(suite, questions=(*suite.questions, theirs), course_files=files)
    monkeypatch.setattr(hidden, "grade", note_the_files)
    hidden.Stages(suite).grade(Path("multiAgents.py"), suite, Limits())
    assert given == [["q1/tree.test", "q9/CONFIG"], names]


def test_the_leaderboard_ranks_on_unrounded_means():
    suite = GradeOptions(question="q2", course=WYOMING).suite()
    scores = {"a": 500.001, "b": 500.004, "c": 500.004, "d": None}
    results = [runs.Graded(s, "", {"questions": [{"average_score": scores[s]}]}) for s in scores]
    places = Gradebook(suite, results, None, {}).leaderboard
    assert [place[1:] for place in places] == [
        (1, "b", 500.004),
        (1, "c", 500.004),
        (3, "a", 500.001),
    ]
