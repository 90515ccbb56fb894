"""Undoing an adoption, from its end and from every point at which a kill may leave it."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from grading import folders
from grading.editions import courses
from grading.editions.courses import RIGHT, contents, write

from minimaze.classroom.publish import adoption
from minimaze.cli import main
from minimaze.grading.cases.folder import Folder
from minimaze.grading.cases.solution_files import write_solutions
from minimaze.grading.editions.folder import Findings
from minimaze.pacman.courses import WYOMING
from minimaze.pacman.directions import ACTIONS
from minimaze.pacman.edition import EDITION_FILE, Edition
from minimaze.pacman.rules import Rules

STEPS = (os.rename, os.replace, os.unlink, os.mkdir, os.rmdir)
OLD = ("pacman.py", "game.py", "autograder.py", "testParser.py", "notes.py")


@pytest.fixture
def folder(tmp_path):
    """A folder for Python 2."""
    return write(tmp_path / "course", {name: f"print '{name}'" for name in OLD})


@pytest.fixture
def unexamined(monkeypatch):
    monkeypatch.setattr(adoption, "examine", lambda _: Findings(Edition(), not_run="it is old"))


def init(folder, flag):
    return main(["init", str(folder), flag])


def after_each_kill(folder, flag):
    """Run the command, and copy the folder as it stands before each change to it."""
    copies = []

    def watch(frame, event, called):
        if event == "c_call" and called in STEPS:
            copies.append(shutil.copytree(folder, f"{folder}{flag}{len(copies)}"))

    sys.setprofile(watch)
    try:
        assert init(folder, flag) == 0
    finally:
        sys.setprofile(None)
    return [*map(Path, copies)]


def test_a_kill_at_any_step_loses_no_file(folder, unexamined):
    before = contents(folder)
    adopting = after_each_kill(folder, "--adopt")
    adopted = contents(folder)
    undoing = after_each_kill(folder, "--undo")
    assert min(len(adopting), len(undoing)) > len(adopted) - len(OLD)
    for killed in [*adopting, *undoing]:
        assert {*before.values()} <= {*contents(killed).values()}
        again = shutil.copytree(killed, f"{killed}-again")
        init(killed, "--undo")
        assert contents(killed) == before
        assert init(again, "--adopt") == 0
        assert contents(Path(again)) == adopted


def test_a_half_adopted_folder_is_not_graded(folder, unexamined, monkeypatch, capsys):
    monkeypatch.chdir(after_each_kill(folder, "--adopt")[-1])
    assert main(["grade"]) == 2
    assert "half adopted" in capsys.readouterr().err


def test_undo_keeps_what_was_edited_since(folder, unexamined):
    before = contents(folder)
    assert init(folder, "--undo") == 2
    init(folder, "--adopt")
    write(folder, {"multiAgents.py": "work", "pacman.py": "mine", "util.py": "too", "new": "new"})
    assert init(folder, "--undo") == 0
    kept = {"multiAgents.py": b"work", "pacman.py.kept": b"mine", "util.py": b"too", "new": b"new"}
    assert contents(folder) == before | kept


def test_python_2_is_adopted_on_the_evidence_of_its_tests(folder, capsys):
    folders.write_tests(folder)
    assert init(folder, "--adopt") == 0
    assert "Not checked: the order of actions" in capsys.readouterr().out

    init(folder, "--undo")
    tests = Folder(folder / "test_cases", Edition(Rules(ACTIONS[::-1])))
    write_solutions(tests, tests.tests("q1"), WYOMING)
    assert init(folder, "--adopt") == 2
    assert "game.test fits only another order of actions" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"pacman.py": None, "game.py": "class Board: ..."}, "it has no pacman.py"),
        ({"test_cases/q1/CONFIG": 'max_points: "1"\nclass: "Own"'}, "Nor can minimaze grade"),
        ({"draw.py": "import testParser"}, "draw.py, line 1 uses testParser"),
    ],
)
def test_a_refusal_changes_nothing(folder, capsys, files, reason):
    folders.write_tests(folder)
    for name, text in files.items():
        write(folder, {name: text}) if text else (folder / name).unlink()
    before = contents(folder)
    assert init(folder, "--adopt") == 2
    assert reason in capsys.readouterr().err
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rules": {"scared_time": "long"}}, '"scared_time" must be a whole number'),
        ({"rules": {"actions": ["North"]}}, '"actions" must be'),
        ({"old_engine": "../eve"}, '"old_engine" must be'),
        ({"rule": {}}, '"rule" is not a setting'),
    ],
)
def test_a_slip_in_the_editions_file_is_named(tmp_path, monkeypatch, capsys, change, message):
    monkeypatch.chdir(write(tmp_path, {EDITION_FILE: json.dumps(Edition().as_json() | change)}))
    assert main(["grade"]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("name", ["berkeley", "wyoming"])
def test_a_folder_of_tests_alone_is_adopted_and_put_back(
    shared, tmp_path, monkeypatch, capsys, name
):
    monkeypatch.chdir(folder := courses.short_copy(shared / "course" / name, tmp_path / "course"))
    before = contents(folder)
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
