import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from grading import folders, students

from minimaze.classroom.wheel import WHEEL_NAME
from minimaze.cli import main

HANGS = "class ReflexAgent:\n    def getAction(self, state): any(iter(int, 1))\n"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders.write_tests(tmp_path)
    (tmp_path / "submission").mkdir()
    return tmp_path


def graded(*flags):
    assert main(["grade", "--code-directory", "submission", "--gradescope-output", *flags]) == 0
    return json.loads(Path("results.json").read_text())


def test_the_zip_grades_a_submission_with_the_wheel_inside(home, need):
    need(shutil.which("bash"), "bash")
    assert main(["gradescope"]) == 0
    box = home / "the box"
    zipfile.ZipFile("autograder.zip").extractall(box / "source")
    shutil.copy(box / "source/run_autograder", box)
    site = home / "site"
    install = [
        "install",
        "-q",
        "--no-deps",
        "--no-index",
        "--target",
        site,
        box / "source" / WHEEL_NAME,
    ]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    (box / "submission/hw/test_cases").mkdir(parents=True)
    code = students.wrong("single", ("break", "continue")) + students.PLAYERS
    check = "import minimaze\nassert minimaze.__file__.startswith({!r})"
    (box / "submission/hw/ada_multiAgents.py").write_text(code + check.format(str(site)))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, "PYTHONPATH": str(site)}
    subprocess.run(["bash", box / "run_autograder"], check=True, env=env, capture_output=True)

    results = json.loads((box / "results/results.json").read_text())
    assert results["score"] == 3
    assert results["leaderboard"] == [{"name": "q2 average score", "value": 527}]
    first = results["tests"][0]
    assert first.pop("output").startswith("Diagnosis (no-pruning)")
    assert first == {
        "name": "Question q1", "number": "1", "score": 0, "max_score": 3,
        "status": "failed", "visibility": "visible",
    }  # fmt: skip

    # An install from a wheel has no source checkout, and builds the zip all the same.
    again = [sys.executable, "-m", "minimaze", "gradescope", "-o", "again.zip"]
    subprocess.run(again, check=True, env=env, capture_output=True)
    assert (
        zipfile.ZipFile("again.zip").read(WHEEL_NAME) == (box / "source" / WHEEL_NAME).read_bytes()
    )


def test_running_out_of_time_costs_only_the_unfinished_question(home):
    Path("submission/multiAgents.py").write_text(students.right() + HANGS)
    folders.edit(home / "test_cases/q2/play.test", '"20"', '"200"')
    (home / "test_cases/q1/game.test").unlink()
    results = graded("--minutes", "0.05", "--course", "wyoming")
    assert [test["score"] for test in results["tests"]] == [3, 0]
    assert "time for grading ran out" in results["tests"][1]["output"]


def test_a_crash_of_the_grader_leaves_the_finished_questions(home, monkeypatch):
    Path("submission/multiAgents.py").write_text(students.right())
    monkeypatch.setattr("minimaze.grading.grader.judge_play", None)
    with pytest.raises(TypeError):
        graded()
    results = json.loads(Path("results.json").read_text())
    assert results["score"] == 3
    assert "Not graded" in results["tests"][1]["output"]


def test_an_empty_submission_gets_the_reason(home):
    assert "no multiAgents.py was handed in" in graded()["tests"][0]["output"]


def test_only_a_zip_of_ours_is_replaced(home):
    assert main(["gradescope"]) == main(["gradescope"]) == 0
    with zipfile.ZipFile("autograder.zip", "w") as archive:
        archive.writestr("run_autograder", "last term's")
    assert main(["gradescope"]) == 2
    assert zipfile.ZipFile("autograder.zip").read("run_autograder") == b"last term's"


def test_a_broken_test_stops_the_build(home, capsys):
    folders.edit(home / "test_cases/q1/CONFIG", '"3"', "3")
    assert main(["gradescope"]) == 2
    assert "CONFIG, line 1" in capsys.readouterr().err
    assert not Path("autograder.zip").exists()
