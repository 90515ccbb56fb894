import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path
from unittest.mock import patch

import pytest
from classroom.hidden_tree import TELLS_OF_SECRETS, hide_a_tree
from grading import folders, students
from grading.editions import courses

from minimaze.classroom.publish.wheel import WHEEL_NAME
from minimaze.cli import main

HANGS = "class ReflexAgent:\n    def getAction(self, state): any(iter(int, 1))\n"
ASSIGNMENT = """
version = 1
course = "wyoming"
solution = "staff/right.py"
hand_out = ["tools.py"]
levels = { A = "*-A", B = "*-B" }

[[question]]
name = "search"
tests = "test_cases/q1"
points = 10

[[question]]
name = "play"
agent = "ReflexAgent"
maze = "hall"
games = 2
final_seed = 90417
points = 2
bands.A = [[0, 2]]
bands.B = [[0, 1], [9000, 2]]
"""
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
PRYING = """
import os
assert os.getuid() and os.getgid()
open("my-own-file", "w").close()
for name, mode in [
    ("source/test_cases/q1/tree.solution", "r"), ("submission_metadata.json", "r"),
    ("results/results.json", "a"), ("results/new", "w"), ("new", "w"),
]:
    try:
        open(os.path.join("{}", name), mode)
    except PermissionError:
        continue
    raise AssertionError(name)
"""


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


def test_a_failure_of_ours_is_said_to_be_no_mark(home):
    Path("submission/multiAgents.py").write_text(students.right())
    with patch(
        "minimaze.classroom.handins.work.Submission.unpack",
        side_effect=OSError(28, "No space left"),
    ):
        assert main(["grade", "--code-directory", "submission", "--gradescope-output"]) == 2
    results = json.loads(Path("results.json").read_text())
    assert results["extra_data"] == {"not_marked": ["q1", "q2"]}
    assert "No space left" in results["output"]
    assert "not your mark" in results["tests"][0]["output"]


def test_hidden_tests_show_only_in_hidden_entries(home):
    hide_a_tree(home, "after_published")
    folders.edit(home / "test_cases/q2/CONFIG", "class", 'depends: "q1"\nclass')
    Path("submission/multiAgents.py").write_text(TELLS_OF_SECRETS)
    results = graded("--course", "wyoming")
    entries = [(each["visibility"], each["status"], each.get("score")) for each in results["tests"]]
    assert entries == [
        ("visible", "passed", None),
        ("after_published", "failed", 0),
        ("visible", "failed", None),
        ("after_published", "failed", 0),
    ]
    assert "Secret" in results["tests"][1]["output"]
    assert "Total" not in results["output"]
    results["tests"] = results["tests"][::2]
    assert "secret" not in json.dumps(results).lower()


@pytest.mark.skipif(not IS_ROOT, reason="only root can run code as another user")
def test_the_student_s_code_cannot_reach_the_tests_or_the_results(home, need):
    python = Path("/usr/bin/python3")  # one that every user may run
    version = [python, "-c", "import sys; assert sys.version_info >= (3, 10)"]
    need(python.exists() and not subprocess.run(version).returncode, "a system's Python 3.10")
    shutil.rmtree(home / "test_cases/q2")
    (home / "test_cases/CONFIG").unlink()
    (home / "test_cases/q1/game.test").unlink()
    assert main(["gradescope", "--course", "wyoming"]) == 0
    with tempfile.TemporaryDirectory() as scratch:
        box = Path(scratch)
        box.chmod(0o755)
        zipfile.ZipFile("autograder.zip").extractall(box / "source")
        zipfile.ZipFile(box / "source" / WHEEL_NAME).extractall(box / "site")
        subprocess.run([python, "-m", "venv", "--without-pip", box / "source/.venv"], check=True)
        [packages] = box.glob("source/.venv/lib/*/site-packages")
        (packages / "ours.pth").write_text(f"{box / 'site'}\n{sysconfig.get_path('purelib')}")
        (box / "submission").mkdir(0o700)
        (box / "submission_metadata.json").write_text('{"users": [{"name": "Ada Example"}]}')
        (box / "submission/multiAgents.py").touch()
        (box / "submission/ada_multiAgents.py").write_text(students.right() + PRYING.format(box))
        subprocess.run(["bash", box / "source/run_autograder"], check=True, capture_output=True)
        results = json.loads((box / "results/results.json").read_text())
    assert results["score"] == 3, results
    assert "Graded ada_multiAgents.py, and passed over multiAgents.py." in results["output"]


def test_an_instructor_s_own_ghost_travels_and_a_solution_does_not(home):
    ghost = "from ghostAgents import RandomGhost\nclass ShyGhost(RandomGhost): pass\n"
    (home / "myGhostAgents.py").write_text(ghost)
    (home / "multiAgents.py").write_text(students.RIGHT)
    folders.edit(home / "test_cases/q2/play.test", "RandomGhost", "ShyGhost")
    assert main(["gradescope", "-q", "q2"]) == 0
    with zipfile.ZipFile("autograder.zip") as archive:
        archive.extractall("box")
    assert [path.name for path in Path("box").rglob("*.py")] == ["courseGhostAgents.py"]
    Path("multiAgents.py").rename("submission/multiAgents.py")
    assert graded("-q", "q2", "--test-directory", "box/test_cases")["score"] == 3


def test_there_is_no_mark_if_another_file_of_the_upload_earns_more(home):
    Path("submission/multiAgents.py").write_text(students.WRONG)
    Path("submission/hw2.py").write_text(students.RIGHT)
    results = graded("-q", "q1")
    assert results["extra_data"] == {"not_marked": ["q1"]}
    assert "hw2.py. Submit just one." in results["output"]
    Path("submission/multiAgents.py").write_text(students.RIGHT)
    Path("submission/hw2.py").write_text(students.WRONG)
    assert graded("-q", "q1")["score"] == 3


def test_the_zip_grades_by_the_assignments_file(home, tmp_path, monkeypatch, capsys):
    courses.write(home, {"assignment.toml": ASSIGNMENT, "tools.py": "", "staff/right.py": "x = 1"})
    Path("submission/multiAgents.py").write_text("import tools\n" + students.RIGHT)
    assert main(["gradescope"]) == 2
    assert "--level A or B" in capsys.readouterr().err
    box = tmp_path / "box"
    results = courses.gradescope_results(home / "submission", box, monkeypatch, "--level", "A")
    assert [(each["visibility"], each.get("score")) for each in results["tests"]] == [
        ("visible", 10),
        ("visible", None),
        ("hidden", 2),
    ]
    assert "90417" not in json.dumps(results)
    assert not (box / "staff").exists()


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
