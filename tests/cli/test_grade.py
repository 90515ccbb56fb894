import json
from pathlib import Path

import pytest
from grading import folders, students
from grading.students import RIGHT, WRONG

from minimaze.cli import main
from minimaze.pacman.game import Watcher


@pytest.fixture
def grade(tmp_path, monkeypatch, capsys):
    return folders.grade_command(tmp_path, monkeypatch, capsys)


def test_the_closing_lines_and_a_lone_hand_in(grade, tmp_path):
    assert f"in {tmp_path}" in grade(status=2).err
    Path("ada_multiAgents.py").write_text(RIGHT + "print('hello')")
    lines = grade("--no-graphics").out.splitlines()
    assert lines[-4:] == ["Question q1: 3/3", "Question q2: 3/4", "-" * 18, "Total: 6/7"]
    assert "  | hello" in lines
    assert "hello" not in grade("-q", "Q1", "--mute").out
    Path("bob_multiAgents.py").write_text(RIGHT)
    assert "--class" in grade(status=2).err


def test_json_is_one_object_in_a_fixed_format(grade):
    Path("mine.py").write_text(WRONG + "print('hello')")
    report = json.loads(grade("--student-code", "mine.py,search.py", "-q", "q1", "--json").out)
    sample = json.loads((Path(__file__).parents[1] / "grading/report-1.json").read_text("utf-8"))

    def keys(report):
        question = report["questions"][0]
        return [
            set(part) for part in (report, question, question["tests"][0], question["diagnoses"][0])
        ]

    assert (report["points"], report["diagnoses"]) == (0, ["no-pruning"])
    assert report["version"] == sample["version"]
    assert all(old <= new for old, new in zip(keys(sample), keys(report), strict=True))


def test_one_test_of_theirs_or_of_ours(grade):
    Path("multiAgents.py").write_text(RIGHT)
    out = grade("-t", "test_cases/q1/tree", "-p").out
    assert "   | top Up left" in out
    assert out.count("*** PASS") == 1
    assert "0/0" not in out
    assert "*** PASS: q2/two-ghosts" in grade("--built-in-tests", "-t", "q2/two-ghosts").out
    assert "no test" in grade("-t", "test_cases/q1/nothing", status=2).err


def test_a_question_with_a_broken_test_gives_edx_no_points(grade):
    Path("multiAgents.py").write_text(RIGHT)
    folders.edit(Path("test_cases/q1/tree.solution"), " third", "")
    assert "Question q1: no mark" in grade("-q", "q1", "--edx-output").out
    assert Path("edx_grade").read_text() == "0"


def test_solutions_are_generated_for_a_course(grade):
    solution = Path("test_cases/q1/tree.solution")
    assert '"left right third top w x y"' in solution.read_text()
    assert "--course differs" in grade("--generate-solutions", "--course", "berkeley").err
    assert '"left right third top w x y z"' in solution.read_text()
    for path in Path().rglob("*.solution"):
        path.unlink()
    assert "--course" in grade("--generate-solutions", status=2).err
    assert not list(Path().rglob("*.solution"))


def test_graphics_show_each_game_until_the_window_is_closed(grade, monkeypatch):
    class Window(Watcher):
        closed = False

        def __init__(self, frame_time):
            pass

        def update(self, game):
            if game.start.maze.name.endswith("hall.lay") and game.pacman_moves == 2:
                self.closed = True
                raise KeyboardInterrupt

        def finish(self, game):
            shown.append(len(game.moves))

    shown = []
    Path("multiAgents.py").write_text(RIGHT)
    monkeypatch.setattr("minimaze.views.window.has_display", lambda: False)
    assert grade("--graphics") == grade("--no-graphics")
    Path("test_cases/q2/second.test").write_text(folders.PLAY)
    monkeypatch.setattr("minimaze.grading.window.Window", Window)
    assert "Total: 9/7" in grade("--graphics").out
    assert shown[1:] == [3]


def test_a_stub_or_a_crash_is_told_once(grade):
    Path("multiAgents.py").write_text(
        students.wrong("single", ("best, choice = (", "best = 1 / 0, ("))
    )
    out = grade("--built-in-tests", "-q", "q1,q2").out
    assert out.count("FAIL: q1") == out.count("Traceback") == 1
    assert [part.count("ZeroDivision") for part in out.split("Diagnosis (crash)")] == [1, 1]


def test_grading_searches_imports_no_heavy_library(minimaze, tmp_path):
    check = "import sys; assert not {'numba', 'numpy'} & set(sys.modules)"
    (tmp_path / "multiAgents.py").write_text(RIGHT + check)
    done = minimaze("grade", "-q", "q1,q2", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert done.stdout.endswith("Total: 14/14\n")
    assert imported & {"argparse", "numba", "numpy", "pygame"} == {"argparse"}


def test_a_cp1252_console_gets_the_drawing_in_ascii(minimaze, tmp_path):
    (tmp_path / "multiAgents.py").write_text(WRONG)
    out = minimaze("grade", "-t", "q2/one-round", env={"PYTHONIOENCODING": "cp1252"}).stdout
    assert "X Right: MAX c3" in out


def test_our_tests_fill_in_for_a_question_that_the_folder_lacks(grade):
    Path("multiAgents.py").write_text("")
    report = json.loads(grade("-q", "q1", "-q", "q4", "--json").out)
    assert [(q["name"], q["max_points"]) for q in report["questions"]] == [("q1", 3), ("q4", 6)]
    assert "By minimaze's own tests: q4." in report["notes"]
    for listing in ("q3", "q3,q4"):
        questions = json.loads(grade("-q", listing, "--json").out)["questions"]
        assert [each["name"] for each in questions] == listing.split(",")
    assert "unknown question 'q9'" in grade("-q", "q1,q9", status=2).err
    assert "unknown question 'q9'" in grade("-q", "q1,q9", status=2).err


def test_help_lists_a_students_flags_first(capsys):
    with pytest.raises(SystemExit):
        main(["grade", "-h"])
    students_part, others = capsys.readouterr().out.split("for instructors:")
    assert {"--question", "--report", "--level"} < set(students_part.split())
    for flag in ("--class", "--test-directory", "--gradescope-output"):
        assert flag in others
        assert flag not in students_part


def test_a_misnamed_file_is_pointed_out(grade):
    Path("multiAgents.py.txt").write_text(RIGHT)
    assert "your work seems to be in multiAgents.py.txt" in grade(status=2).err


def test_run_as_is_refused_where_it_would_be_ignored(grade):
    assert "--run-as needs --class" in grade("--run-as", "nobody", status=2).err
