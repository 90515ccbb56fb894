"""Our points beside those of the courses' own graders, on copies of their folders."""

import re
import sys
from pathlib import Path

import pytest
from grading import folders
from grading.editions import courses
from grading.editions.courses import RIGHT, WRONG, contents, marks, report, their_marks

from minimaze.cli import main


@pytest.fixture
def enter(shared, tmp_path, monkeypatch):
    def enter(name, *left_out):
        monkeypatch.setattr(sys, "dont_write_bytecode", False)  # so that findings are remembered
        original = shared / "course" / name
        monkeypatch.chdir(courses.short_copy(original, tmp_path / "course", *left_out))
        return Path.cwd()

    return enter


@pytest.mark.parametrize(
    ("name", "file", "spell"),
    [
        ("berkeley", "multiAgents.py", str),
        ("williams", "multiAgents.py", str),
        ("snake-case", "multi_agents.py", courses.snake_case),
    ],
)
def test_an_adopted_edition_keeps_its_marks(enter, capsys, name, file, spell):
    slow = ["7-pacman*"] if name == "berkeley" else []  # the other two have the same game
    folder, theirs = enter(f"editions/{name}", *slow), {}
    if name == "williams":
        folders.edit(Path("test_cases/CONFIG"), "q3", "q3 q5")
    for code in (RIGHT, WRONG):
        Path(file).write_text(spell(code))
        theirs[code] = their_marks()
    assert sum(theirs[RIGHT][0].values()) > sum(theirs[WRONG][0].values())
    before = contents(folder)

    assert main(["init", "--adopt"]) == 0
    for code in (RIGHT, WRONG):
        Path(file).write_text(spell(code))
        ours = report(capsys)
        assert marks(ours) == theirs[code]
        assert {question["graded_by"] for question in ours["questions"]} == {"minimaze"}
    found = next(each for question in ours["questions"] for each in question["diagnoses"])
    assert (found["id"], found["file"]) == ("depth-off-by-one", file)

    flags = [f"--{spell(name)}" for name in ("quietTextGraphics", "numGames=2")]
    assert "/2 (" in courses.python("pacman.py", "-p", "LeftTurnAgent", *flags)

    assert main(["init", "--undo"]) == 0
    assert contents(folder) == before


def test_an_edition_that_is_not_adopted_keeps_its_marks_everywhere(
    enter, tmp_path, monkeypatch, capsys
):
    """Williams's order of actions alters q5's games, and its grader reads q1old in its own way."""
    enter("editions/williams", "q1", "q3")
    Path("test_cases/CONFIG").write_text('order: "q2 q5 q1old"\n')
    Path("multiAgents.py").write_text(RIGHT)
    points, averages = their_marks()

    ours = report(capsys)
    assert marks(ours) == (points, averages[:1])
    assert [each["graded_by"] for each in ours["questions"]] == ["minimaze", "minimaze", "course"]
    assert "On the course's own grader: q1old." in ours["notes"]

    ada = courses.write(tmp_path / "class/ada", {"ada_multiAgents.py": RIGHT})
    report(capsys, "--class", ada.parent, "--workers", "1")
    row = Path("grades/gradebook.csv").read_text().splitlines()[1].split(",")
    assert [*map(float, row[1:4])] == [*points.values()]

    results = courses.gradescope_results(ada, tmp_path / "box", monkeypatch)
    assert [each["score"] for each in results["tests"]] == [*points.values()]
    assert results["leaderboard"][0]["value"] == averages[0]

    # What the course's engine has and ours lacks must cost nothing.
    Path("multiAgents.py").write_text("from game import reconstituteGrid\n" + RIGHT)
    (question,) = report(capsys, "-q", "q2")["questions"]
    assert (question["points"], question["graded_by"]) == (points["q2"], "course")


def test_a_grader_of_parts_keeps_its_marks_and_gains_diagnoses(enter, capsys):
    enter("editions/stanford")
    folders.edit(Path("grader.py"), "nGames = 20", "nGames = 1")

    def parts():
        printed = courses.python("grader.py", "basic")
        points = re.findall(r"END PART (\S+) .* (\d+)/\d+ points", printed)
        return {name: float(each) for name, each in points}, re.findall("games: .*", printed)

    # None of its parts asks for the actions in their given order.
    Path("submission.py").write_text(RIGHT.replace("Actions(0):", "Actions(0)[::-1]:"))
    theirs = parts()
    assert main(["init", "--adopt"]) == 0
    assert parts() == theirs  # now on our engine
    ours = report(capsys)
    assert (marks(ours)[0], ours["diagnoses"]) == (theirs[0], [])

    Path("submission.py").write_text(WRONG.replace("class ExpectimaxAgent", "class Misnamed"))
    ours = report(capsys, "-q", "2a-0-basic,3b-0-basic")
    assert marks(ours)[0] == {"2a-0-basic": 4, "3b-0-basic": 0}
    assert "root-alpha" in ours["diagnoses"]


@pytest.mark.parametrize("name", ["berkeley", "wyoming"])
def test_a_folder_of_tests_alone_is_adopted_and_put_back(enter, capsys, name):
    before = contents(folder := enter(name))
    assert main(["init", "--adopt"]) == 0
    assert f"for the {name} course" in capsys.readouterr().out
    assert main(["init", "--undo"]) == 0
    assert contents(folder) == before


def test_scripts_can_play_and_grade_in_an_adopted_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders.write_tests(tmp_path, "berkeley")
    Path("multiAgents.py").write_text(RIGHT)
    assert main(["init", "--adopt"]) == 0
    script = (
        "import autograder, layout, pacman; from game import *\n"
        "pacman.main('python pacman.py -p ReflexAgent -l hall -q')\n"
        "points = autograder.runGrader(['-q', 'q1', '--edx-output'])\n"
        "print(points['q1'], Counter()[0], layout.getLayout('hall', 3).width)"
    )
    printed = courses.python("-c", script)
    assert "Win Rate:" in printed
    assert printed.endswith("3 0 6\n")
    assert Path("edx_grade").read_text() == "3"
