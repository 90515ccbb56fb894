"""Our points beside those of the courses' own graders, on copies of their folders.

Those are not ours to keep, so these tests run only where MINIMAZE_EDITIONS names a folder that has
them. CONTRIBUTING.md says where to find each one.
"""

import os
import re
from pathlib import Path

import pytest
from grading import folders
from grading.editions import courses
from grading.editions.courses import RIGHT, WRONG, contents, marks, report, their_marks

from minimaze.cli import main

EDITIONS = Path(os.environ.get("MINIMAZE_EDITIONS", "")).absolute()


@pytest.fixture
def enter(tmp_path, monkeypatch):
    def enter(name, *left_out):
        if "MINIMAZE_EDITIONS" not in os.environ or not (EDITIONS / name).is_dir():
            pytest.skip(f"needs the {name} edition, in the folder that MINIMAZE_EDITIONS names")
        monkeypatch.chdir(courses.short_copy(EDITIONS / name, tmp_path / "course", *left_out))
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
    folder, theirs = enter(name, *slow), {}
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
    enter("williams", "q1", "q3")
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
    enter("stanford")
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
