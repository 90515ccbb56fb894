"""Changes to a copy of a course's engine or grader. Each must be matched or refused."""

from pathlib import Path

import pytest
from grading import folders
from grading.editions import courses
from grading.editions.courses import RIGHT, contents, marks, report, their_marks

from minimaze.classroom.publish.adoption import old_engine
from minimaze.cli import main
from minimaze.common.folders import move_aside
from minimaze.pacman.edition import read_edition
from minimaze.pacman.rules import Rules

TURN = "self.rules.process(self.state, self)"
LATE_BONUS = f"{TURN}; self.state.data.score += len(self.moveHistory) == 1500"


@pytest.fixture(autouse=True)
def folder(shared, tmp_path, monkeypatch):
    original = shared / "course/editions/berkeley"
    folder = courses.short_copy(original, tmp_path / "course", "q1", "q2", "q4")
    monkeypatch.chdir(folder)
    Path("test_cases/CONFIG").write_text('order: "q3 q5"\n')
    Path("multiAgents.py").write_text(RIGHT)
    return folder


def test_settings_and_names_are_matched(capsys):
    for file, old, new in [
        ("pacman.py", "SCARED_TIME = 40", "SCARED_TIME = 25"),
        ("pacman.py", "TIME_PENALTY = 1", "TIME_PENALTY = 2"),
        ("pacman.py", "scoreChange += 10\n", "scoreChange += 15\n"),
        ("pacman.py", "scoreChange += 200", "scoreChange += 300"),
        ("pacman.py", "scoreChange += 500", "scoreChange += 400"),
        ("pacman.py", "scoreChange -= 500", "scoreChange -= 900"),
        ("game.py", "        return possible\n", "        return possible[::-1]\n"),
        ("multiagentTestClasses.py", "if action != goldAction", "if False"),
    ]:
        folders.edit(Path(file), old, new)
    for path in Path().glob("*.py"):
        path.write_text(path.read_text().replace("generateSuccessor", "stateAfter"))
    theirs = their_marks()

    assert main(["init", "--adopt"]) == 0
    order = ("South", "North", "East", "Stop", "West")
    assert read_edition().rules == Rules(order, True, 2, 15, 0, 300, 400, 900, 25)
    ours = report(capsys)
    assert marks(ours) == theirs
    assert [question["graded_by"] for question in ours["questions"]] == ["course", "minimaze"]


@pytest.mark.parametrize(
    ("file", "old", "new", "difference"),
    [
        ("pacman.py", "GHOST_SPEED = 1.0", "GHOST_SPEED = 0.5", "after ghost 1 moves"),
        ("pacman.py", "speed /= 2.0", "speed /= 1.0", "after ghost 1 moves"),
        ("pacman.py", "SCARED_TIME = 40", "SCARED_TIME = 100", "scared for 100 moves"),
        ("ghostAgents.py", "prob_attack=0.8", "prob_attack=0.801", "DirectionalGhost's"),
        ("game.py", "        return list\n", "        return list[::-1]\n", "asList()"),
        ("pacman.py", "return self.timeout", "return 1", "with a timeout"),
        ("game.py", TURN, LATE_BONUS, "a maze with no end"),
    ],
)
def test_other_rules_are_refused(folder, capsys, file, old, new, difference):
    folders.edit(Path(file), old, new)
    before = contents(folder)
    assert main(["init", "--adopt"]) == 2
    assert difference in capsys.readouterr().err
    assert contents(folder) == before


def test_changed_test_classes_are_noticed(capsys):
    classes = Path("multiagentTestClasses.py")
    folders.edit(classes, "generated != goldGenerated", "len(generated) < len(goldGenerated)")
    folders.edit(classes, "- stats['timeouts']", "- stats['timeouts'] - stats['crashes']")
    assert main(["init", "--adopt"]) == 0
    assert [*read_edition().course_grader] == ["q3", "q5"]


def test_a_broken_grader_costs_only_the_questions_that_need_it(capsys):
    Path("autograder.py").write_text("import os; os._exit(3)")
    folders.edit(Path("test_cases/q5/CONFIG"), "PartialCredit", "NumberPassed")
    ours = report(capsys)
    assert [(q["points"], bool(q["problem"])) for q in ours["questions"]] == [(5, False), (0, True)]
    assert "marks were not compared with ours" in ours["notes"][-1]


def test_another_game_is_graded_by_its_own_grader(capsys):
    folders.edit(Path("pacman.py"), "GHOST_SPEED = 1.0", "GHOST_SPEED = 0.5")
    theirs = their_marks()[0]
    move_aside(old_engine(Path()), Path("old_engine"))  # as version 1.0 adopted, with no check
    assert main(["init"]) == 0
    ours = report(capsys)
    assert marks(ours)[0] == theirs
    assert {question["graded_by"] for question in ours["questions"]} == {"course"}
    assert main(["grade", "--generate-solutions"]) == 2
