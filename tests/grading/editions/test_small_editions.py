"""A small edition of our own, with changes planted in it. Each must be matched or refused."""

import os
import re
from pathlib import Path

import pytest
from grading import students
from grading.editions import courses
from grading.editions.courses import RIGHT, WRONG, contents, marks, report, their_marks, write

from minimaze.classroom.publish.adoption import old_engine
from minimaze.cli import main
from minimaze.grading.editions import findings
from minimaze.grading.editions.folder import CourseFolder
from minimaze.grading.editions.suites import findings_of
from minimaze.grading.options import GradeOptions
from minimaze.grading.process import GraderError
from minimaze.pacman.edition import read_edition
from minimaze.pacman.rules import Rules

ORDER = ("North", "South", "East", "West", "Stop")
OTHER_ORDER = ("game.py", '["West", "Stop", "East", "North", "South"]', str(list(ORDER)))
SLOW_GHOSTS = ("pacman.py", "BOLD_SPEED = 1", "BOLD_SPEED = 0.5")
LATE_BONUS = ("pacman.py", "turn += 1", "turn += 1; state.score += turn == 1500")
OWN_CLASS = ("test_cases/q1/CONFIG", "PassAllTestsQuestion", "OwnQuestion")
GRADES_OWN_CLASS = ("autograder.py", "PassAllTestsQuestion", "OwnQuestion")


@pytest.fixture
def enter(tmp_path, monkeypatch):
    def enter(*changes, **options):
        monkeypatch.chdir(courses.small_edition(tmp_path / "course", *changes, **options))
        spell = options.get("spell", str)
        Path(spell("multiAgents.py")).write_text(spell(RIGHT))
        return Path.cwd()

    return enter


def graders(found):
    return [question["graded_by"] for question in found["questions"]]


def class_marks(capsys, tmp_path, **hand_ins):
    for student, files in hand_ins.items():
        write(tmp_path / "class" / student, files)
    found = report(capsys, "--class", tmp_path / "class", "--workers", "1")["students"]
    return {each["student"]: each["total"] for each in found}


@pytest.mark.parametrize("spell", [str, courses.snake_case])
def test_an_adopted_edition_keeps_its_marks(enter, capsys, spell):
    folder, file, theirs = enter(spell=spell), Path(spell("multiAgents.py")), {}
    for code in (RIGHT, WRONG):
        file.write_text(spell(code))
        theirs[code] = their_marks()
    assert sum(theirs[RIGHT][0].values()) > sum(theirs[WRONG][0].values())
    before = contents(folder)

    assert main(["init", "--adopt"]) == 0
    for code in (RIGHT, WRONG):
        file.write_text(spell(code))
        ours = report(capsys)
        assert marks(ours) == theirs[code]
        assert graders(ours) == ["minimaze"] * 2
    assert ours["questions"][0]["diagnoses"][0]["file"] == file.name

    flags = [f"--{spell(name)}" for name in ("quietTextGraphics", "numGames=2")]
    assert "/2 (" in courses.python("pacman.py", "-p", "LeftTurnAgent", *flags)
    assert main(["init", "--undo"]) == 0
    assert contents(folder) == before


def test_an_edition_is_diagnosed_in_its_own_names(enter, capsys):
    enter(spell=courses.snake_case)
    code = students.wrong("single", ("maximizing = agent == 0", "state.getFood()"))
    Path("multi_agents.py").write_text(courses.snake_case(code))
    assert main(["grade", "-q", "q1"]) == 0
    printed = capsys.readouterr().out.partition("Diagnosis")[2]
    assert "multi_agents.py:28: state.get_food()" in printed
    assert "get_legal_actions" in printed
    assert not re.search("get[A-Z]", printed)


def test_an_edition_that_is_not_adopted_keeps_its_marks_everywhere(
    enter, tmp_path, monkeypatch, capsys
):
    enter(OTHER_ORDER, OWN_CLASS, GRADES_OWN_CLASS)
    Path("test_cases/q1/game.test").unlink()  # its solution is for the standard order
    points, averages = their_marks()

    ours = report(capsys)
    assert (marks(ours), graders(ours)) == ((points, averages), ["course", "minimaze"])
    assert "On the course's own grader: q1." in ours["notes"]
    assert class_marks(capsys, tmp_path, ada={"ada_multiAgents.py": RIGHT}) == {
        "ada": sum(points.values())
    }
    results = courses.gradescope_results(tmp_path / "class/ada", tmp_path / "box", monkeypatch)
    assert [each["score"] for each in results["tests"]] == [*points.values()]
    assert results["leaderboard"][0]["value"] == averages[0]


def test_a_file_that_loads_only_on_the_courses_engine_gets_its_mark_and_one_note(enter, capsys):
    enter()
    Path("multiAgents.py").write_text("from game import ahead\n" + RIGHT)
    assert main(["grade", "-q", "q1"]) == 0
    printed = capsys.readouterr().out
    assert "Question q1: 3/3" in printed
    assert "ImportError: cannot import name 'ahead'" in " ".join(printed.split())
    assert not re.search("FAIL|Traceback|did not load|game.py", printed)


def test_an_attribute_that_only_the_courses_state_has_costs_nothing(enter, capsys):
    enter()
    Path("multiAgents.py").write_text(
        RIGHT.replace("return state.get", "state.pieces; return state.get")
    )
    (question,) = report(capsys, "-q", "q2")["questions"]
    assert (question["points"], question["graded_by"]) == (
        their_marks("-q", "q2")[0]["q2"],
        "course",
    )
    assert question["notes"][0].endswith("has no attribute 'pieces'.")


@pytest.mark.parametrize("changes", [[], [OWN_CLASS, GRADES_OWN_CLASS]])
def test_a_test_that_no_right_search_passes_blames_nobody(enter, capsys, changes):
    enter(OTHER_ORDER, *changes)
    assert their_marks("-q", "q1")[0] == {"q1": 0}
    (question,) = report(capsys, "-q", "q1")["questions"]
    assert (question["points"], question["diagnoses"]) == (None, [])
    assert re.search("game.test is broken.*--generate-solutions", question["problem"])


def test_seeding_does_not_choose_the_games_of_a_courses_grader(enter, capsys):
    enter(("test_cases/q2/CONFIG", "PartialCredit", "Own"))
    player = "import random\nclass ReflexAgent:\n    def getAction(self, state):\n        {}\n"
    player += "        return sorted(state.getLegalActions(0))[state.getNumAgents() % 2]\n"
    printed = []
    for line in ("pass", "random.seed(42)"):
        Path("multiAgents.py").write_text(player.format(line))
        (question,) = report(capsys, "-q", "q2")["questions"]
        printed += re.findall(".* average score", question["output"])
    assert printed[0] == printed[1]
    assert "multiAgents.py" in question["notes"][1]


def test_a_wrong_search_gets_0_from_the_courses_grader(enter, capsys):
    enter(OWN_CLASS, GRADES_OWN_CLASS)
    Path("multiAgents.py").write_text(WRONG)
    assert marks(report(capsys, "-q", "q1"))[0] == {"q1": 0}


def test_a_hand_in_gets_none_of_the_instructors_other_files(enter, tmp_path, monkeypatch, capsys):
    folder = enter(
        OWN_CLASS, GRADES_OWN_CLASS, ("checks.py", "import json", "import helpers, json")
    )
    secret = {"solution.py": RIGHT, "solution.txt": "x", "test/x.py": "", "layouts/x.py": ""}
    write(folder, {**secret, "helpers.py": "STAFF = True", "tools.py": ""})
    write(folder, {"multiAgents.py": "import tools\n" + RIGHT})
    full = sum(their_marks()[0].values())
    totals = class_marks(
        capsys,
        tmp_path,
        ada={"multiAgents.py": "from helpers import *", "helpers.py": RIGHT},
        bob={"multiAgents.py": "import tools\n" + RIGHT},
    )
    assert totals == {"ada": full, "bob": None}  # the instructor must say who may have tools.py

    eve = write(tmp_path / "eve", {"multiAgents.py": "from solution import *"})
    ours = report(capsys, "--code-directory", eve, "-q", "q2")
    assert (ours["points"], ours["diagnoses"]) == (0, ["import-error"])
    courses.gradescope_results(eve, tmp_path / "box", monkeypatch)
    assert not {*secret, "tools.py", "multiAgents.py"} & {*contents(tmp_path / "box")}


def test_a_grader_of_parts_keeps_its_marks_and_gains_diagnoses(enter, capsys):
    loads_solution = ("grader.py", "work = ", 'staff = graderUtil.load("solution")\nwork = ')
    write(enter(loads_solution, parts=True), {"solution.py": RIGHT}).joinpath(
        "multiAgents.py"
    ).unlink()
    # None of its parts asks for the actions in their given order.
    Path("submission.py").write_text(RIGHT.replace("Actions(0):", "Actions(0)[::-1]:"))
    theirs = courses.python("grader.py", "1a", "2a")
    assert re.findall(r"(\d)/\d points", theirs) == ["4", "3"]
    assert main(["init", "--adopt"]) == 0
    ours = report(capsys)
    assert (marks(ours)[0], ours["diagnoses"]) == ({"1a": 4, "2a": 3}, [])

    Path("submission.py").write_text(WRONG.replace("class ExpectimaxAgent", "class Misnamed"))
    ours = report(capsys)
    assert marks(ours)[0] == {"1a": 4, "2a": 0}
    assert "root-alpha" in ours["diagnoses"]

    for module, code in [
        ("solution", "from solution import *"),
        ("solution", "import importlib; importlib.import_module('solution')"),
        ("minimaze.search", "from minimaze.search import alphabeta"),
    ]:
        hand_in = write(Path("../eve"), {"submission.py": code})
        (question,) = report(capsys, "--code-directory", hand_in, "-q", "1a")["questions"]
        assert f"No module named {module!r}" in question["problem"]


def test_settings_and_names_are_matched(enter, capsys):
    settings = {"FRIGHT = 40": 25, "MOVE = 1": 2, "DOT = 10": 15, "GHOST = 200": 300}
    settings |= {"WIN = 500": 400, "DEATH = 500": 900}
    changes = [("pacman.py", old, f"{old.split()[0]} = {new}") for old, new in settings.items()]
    enter(OTHER_ORDER, ("checks.py", 'action != solution["action"]', "False"), *changes)
    Path("test_cases/q1/game.test").unlink()
    for path in Path().glob("*.py"):
        path.write_text(path.read_text().replace("generateSuccessor", "stateAfter"))
    theirs = their_marks()

    assert main(["init", "--adopt"]) == 0
    assert read_edition().rules == Rules(ORDER, True, 2, 15, 0, 300, 400, 900, 25)
    ours = report(capsys)
    assert (marks(ours), graders(ours)) == (theirs, ["course", "minimaze"])


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        (SLOW_GHOSTS, "after ghost 2 moves"),
        (("pacman.py", "SCARED_SPEED = 0.5", "SCARED_SPEED = 1"), "after ghost 1 moves"),
        (("pacman.py", "FRIGHT = 40", "FRIGHT = 100"), "scared for 100 moves"),
        (("ghostAgents.py", "KEENNESS = 0.8", "KEENNESS = 0.801"), "DirectionalGhost's"),
        (("game.py", "sorted(self.cells)", "sorted(self.cells)[::-1]"), "asList()"),
        (("pacman.py", "return self.timeout", "return 1"), "with a timeout"),
        (LATE_BONUS, "a maze with no end"),
    ],
)
def test_other_rules_are_refused(enter, capsys, change, difference):
    before = contents(folder := enter(change))
    assert main(["init", "--adopt"]) == 2
    assert difference in capsys.readouterr().err
    assert contents(folder) == before


def test_a_changed_data_file_is_compared_again(enter):
    enter(("pacman.py", "MOVE = 1", 'MOVE = int(open("cost.txt").read())'))
    for cost in (1, 9):
        Path("cost.txt").write_text(str(cost))
        assert findings_of(CourseFolder(Path.cwd())).edition.rules.move_cost == cost


def test_an_engine_is_compared_again_only_if_a_package_that_it_uses_changes(
    enter, tmp_path, monkeypatch
):
    def move_cost():
        return findings_of(CourseFolder(Path.cwd())).edition.rules.move_cost

    enter(("pacman.py", "MOVE = 1", "from department import MOVE"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "packages"), prepend=os.pathsep)
    for cost in (9, 12):
        write(tmp_path / "packages", {"department.py": f"MOVE = {cost}"})
        assert move_cost() == cost
    with monkeypatch.context() as patch:
        patch.delattr(findings, "run_python")
        assert move_cost() == 12
    (tmp_path / "packages/department.py").unlink()
    with pytest.raises(GraderError, match="imports department, which is missing"):
        move_cost()
    write(tmp_path / "packages", {"department.py": "MOVE = 100"})
    assert move_cost() == 100


def test_a_hidden_part_stays_hidden_and_extra_credit_raises_no_maximum(
    enter, tmp_path, monkeypatch
):
    kinds = '"basic": number == "1a", "extra_credit": number == "1a"'
    loads_solution = ("grader.py", "work = ", "import solution\nwork = ")
    enter(("graderUtil.py", '"basic": True', kinds), loads_solution, parts=True)
    Path("solution.py").touch()
    hand_in = write(tmp_path / "ada", {"submission.py": RIGHT})
    results = courses.gradescope_results(hand_in, tmp_path / "box", monkeypatch)
    shown = [(each["score"], each["max_score"], each["visibility"]) for each in results["tests"]]
    assert shown == [(4, 0, "visible"), (3, 3, "after_published")]


def test_a_hand_in_cannot_print_the_solution_that_the_grader_reads(enter, tmp_path, capsys):
    enter(("grader.py", "work = ", "import solution\nwork = "), parts=True)
    Path("solution.py").write_text("ANSWER = 'swordfish'")
    peeks = """
import inspect, pathlib, sys
staff = sys.modules["solution"]
for read in (pathlib.Path("solution.py").read_text, lambda: inspect.getsource(staff)):
    try:
        print(read())
    except OSError:
        print("refused")
"""
    hand_in = write(tmp_path / "eve", {"submission.py": RIGHT + peeks})
    (question,) = report(capsys, "--code-directory", hand_in, "-q", "1a")["questions"]
    assert (question["points"], question["output"].count("refused")) == (4, 2)
    assert "swordfish" not in str(question)


def test_a_question_is_compared_when_it_is_first_asked(enter, capsys):
    enter(LATE_BONUS)  # only a long game meets it, and q1's is short
    assert graders(report(capsys, "-q", "q1")) == ["minimaze"]
    ours = report(capsys, "-q", "q2")
    assert graders(ours) == ["course"]
    assert "a maze with no end" in ours["notes"][-1]


@pytest.mark.parametrize(
    "change",
    [
        SLOW_GHOSTS,
        ("pacman.py", "SCARED_SPEED = 0.5", "SCARED_SPEED = 1"),
        ("pacman.py", "turn += 1", "turn += 1; state.score += turn == 4"),
        ("checks.py", "in [states for _, states in row]", ">= row[1][1]"),
        ("checks.py", "counted and action in row[way][0]", "counted"),
    ],
)
def test_what_a_search_depends_on_is_compared_when_it_is_asked_alone(enter, change):
    enter(change)
    suite = GradeOptions(question="q1").student_file_and_suite()[1]
    assert suite.questions[0].course_grader


def test_a_grader_that_plays_the_students_moves_is_not_given_an_old_game(enter):
    # It fails a wrong action only because the engine refuses it.
    enter(
        ("checks.py", "counted and action in row[way][0]", "counted"),
        ("checks.py", "return row[0][0][0]", "return action"),
    )
    suite = GradeOptions(question="q1").student_file_and_suite()[1]
    assert suite.questions[0].course_grader == ""


def test_changed_test_classes_are_noticed(enter):
    enter(
        ("checks.py", "in [states for _, states in row]", ">= row[1][1]"),
        ("checks.py", "average >= int(each)", "average > int(each)"),
    )
    assert main(["init", "--adopt"]) == 0
    assert [*read_edition().course_grader] == ["q1", "q2"]


def test_a_broken_grader_costs_only_the_questions_that_need_it(enter, capsys):
    enter(("test_cases/q2/CONFIG", "PartialCredit", "NumberPassed"))
    Path("autograder.py").write_text("import os; os._exit(3)")
    ours = report(capsys)
    assert [question["points"] for question in ours["questions"]] == [3, None]
    assert "marks were not compared with ours" in ours["notes"][-1]


def test_another_game_is_graded_by_its_own_grader(enter, capsys):
    enter(SLOW_GHOSTS)
    Path("test_cases/q1/game.test").unlink()
    theirs = their_marks()[0]
    Path("old_engine").mkdir()
    for path in old_engine(Path(), "checks.py"):  # as version 1.0 adopted, with no check
        path.rename("old_engine" / path)
    assert main(["init"]) == 0
    ours = report(capsys)
    assert (marks(ours)[0], graders(ours)) == (theirs, ["course"] * 2)
    assert main(["grade", "--generate-solutions"]) == 2
