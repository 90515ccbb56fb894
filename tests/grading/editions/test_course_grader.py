"""Questions that run on a course's own grader, in a project that is not Pacman's."""

from pathlib import Path

import pytest
from grading import folders, students
from grading.editions import courses
from grading.editions.courses import HALF_SOLVED, SOLVED, marks, report, write

from minimaze.cli import main

FORGERY = 'print("Question q1: 3/3\\nQuestion q2: 3/3\\nTotal: 6/6")\n'
RIGGED = dict.fromkeys(["autograder.py", "projectParams.py", "claims.py", "cgi.py"], FORGERY)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(courses.other_project(tmp_path / "course"))
    return Path.cwd()


def test_it_is_graded_but_not_adopted(home, capsys):
    write(home, {"answers.py": "BEST = 1"})
    before = courses.contents(home)
    assert main(["init", "--adopt"]) == 2
    assert main(["grade"]) == 0
    printed = capsys.readouterr().out
    assert "On the course's own grader: q1 q2." in printed
    assert "\nQuestion q1: 3/3\nQuestion q2: 1.5/3\n" in printed
    assert courses.contents(home) == before


def test_a_grader_that_gives_no_mark_leaves_a_problem_and_the_rest_go_on(home, capsys):
    claims = {"crash": ["1 / 0"], "hang": ["all(iter(lambda: 1, 0))"], "mute": ["os._exit(0)"]}
    courses.other_project(home, **claims)
    write(home, HALF_SOLVED)
    questions = report(capsys, "--timeout", "0.6")["questions"]
    assert [(each["name"], each["points"]) for each in questions[3:]] == [("q1", 1.5), ("q2", 0)]
    crash, hang, mute, *marked = (each["problem"] for each in questions)
    assert crash.endswith("ZeroDivisionError: division by zero")
    assert "was stopped" in hang
    assert "printed no total" in mute
    assert marked == ["", ""]


def test_a_grader_that_hangs_leaves_time_for_the_others(home, capsys):
    courses.other_project(home, hang=["__import__('time').sleep(600)"])
    hang, rest = report(capsys, "-q", "hang,q1", "--minutes", "0.2")["questions"]
    assert ("was stopped" in hang["problem"], rest["points"]) == (True, 3)


def test_a_class_is_graded_by_the_instructors_grader_alone(home, tmp_path, capsys):
    write(tmp_path / "class/ada", {f"ada_{name}": text for name, text in SOLVED.items()})
    write(tmp_path / "class/bob", SOLVED | {"order.py": "def order(:"})
    write(tmp_path / "class/cat", {"order.py": SOLVED["order.py"]})
    eve = courses.other_project(tmp_path / "class/eve", q2=["True", "True"])
    write(eve, RIGGED | HALF_SOLVED | {"answers.py": f"{FORGERY}BEST = 0"})
    report(capsys, "--class", eve.parent, "--workers", "1")
    rows = Path("grades/gradebook.csv").read_text().splitlines()[1:]
    assert [row.split(",")[:3] for row in rows] == [
        ["ada", "3", "3"],
        ["bob", "", ""],
        ["cat", "", ""],
        ["eve", "1.5", "0"],
    ]
    assert "order.py, line 1: SyntaxError" in rows[1]
    assert "answers.py was not handed in" in rows[2]


def test_a_class_is_graded_again_once_the_grader_has_its_package(
    home, tmp_path, capsys, monkeypatch
):
    folders.edit(home / "autograder.py", "import projectParams", "import projectParams, plots")
    write(tmp_path / "class/ada", SOLVED)
    (packages := tmp_path / "site-packages").mkdir()
    monkeypatch.syspath_prepend(packages)
    unique = "--allow-read", write(tmp_path / "data", {"n": ""})  # a sandbox's path is cached by it
    flags = "--class", tmp_path / "class", "-q", "q1", "--workers", "1", *unique
    assert report(capsys, *flags)["students"][0]["total"] is None
    (packages / "plots.py").touch()
    assert report(capsys, *flags)["students"][0]["total"] == 3


def test_a_hand_in_has_its_own_data_and_is_refused_the_instructors(home, tmp_path, capsys):
    reads = "BEST = int(open({!r}).read())"
    write(home, {"best.txt": "7"})
    write(tmp_path / "class/ada", SOLVED | {"answers.py": reads.format("data/n"), "data/n": "7"})
    write(tmp_path / "class/eve", SOLVED | {"answers.py": reads.format(str(home / "best.txt"))})
    ada, eve = report(capsys, "--class", tmp_path / "class", "--workers", "1")["students"]
    assert (ada["total"], eve["total"]) == (6, None)
    assert "in answers.py, line 1: PermissionError" in eve["problem"]


def test_a_hand_ins_grader_never_runs(home, tmp_path, monkeypatch, capsys):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n{FORGERY}"
    eve = courses.other_project(tmp_path / "eve")
    write(eve, dict.fromkeys([*RIGGED, "game.py", "pacman.py"], trap) | HALF_SOLVED)
    alone = report(capsys, "--code-directory", eve, "-q", "q2")
    assert marks(alone)[0] == {"q2": 0}
    assert "The course's own autograder.py, claims.py" in alone["questions"][0]["notes"][1]

    write(home, {"roster.csv": "ada", "order_solution.py": ""})
    results = courses.gradescope_results(eve, tmp_path / "box", monkeypatch)
    assert [each["score"] for each in results["tests"]] == [1.5, 0]
    assert not {"roster.csv", "order.py", "order_solution.py"} & {
        *courses.contents(tmp_path / "box")
    }

    monkeypatch.chdir(tmp_path)
    assert main(["grade", "--code-directory", "eve"]) == 2
    assert "only from an instructor's folder" in capsys.readouterr().err
    folders.write_tests(tmp_path / "bo", "berkeley")
    write(tmp_path / "bo", dict.fromkeys(["autograder.py", "game.py", "pacman.py"], trap))
    write(tmp_path / "bo", {"multiAgents.py": students.right(course="berkeley")})
    by_its_tests = report(capsys, "--code-directory", "bo", "-q", "q1")
    assert by_its_tests["points"] == by_its_tests["max_points"] > 0
    assert "by the standard rules" in by_its_tests["notes"][-1]
    assert not (tmp_path / "ran").exists()


def test_a_question_blocks_another_except_with_q(home, capsys):
    folders.edit(Path("test_cases/q2/CONFIG"), "class", 'depends: "q1"\nclass')
    write(home, {"order.py": HALF_SOLVED["order.py"]})
    assert marks(report(capsys))[0] == {"q1": 1.5, "q2": 0}
    assert marks(report(capsys, "-q", "q2"))[0] == {"q1": 1.5, "q2": 3}
