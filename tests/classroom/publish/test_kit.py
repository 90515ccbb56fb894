"""A kit, used as a student would: moved, and on a Python with no packages."""

import ast
import json
import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from grading import folders, students

from minimaze.cli import main

OLDEST = [*Path.home().glob(".pyenv/versions/3.10*/bin/python"), sys.executable][0]
IMPORT_ALL = """
import importlib, pkgutil, sys, minimaze.cli, minimaze
for module in pkgutil.walk_packages(minimaze.__path__, "minimaze."):
    if module.name.endswith(".posix" if sys.platform == "win32" else ".windows"):
        continue
    try:
        importlib.import_module(module.name)
    except ModuleNotFoundError as error:
        print(module.name, error.name)
"""
GHOSTS = """
from ghostAgents import GhostAgent

class FirstGhost(GhostAgent):
    def getDistribution(self, state):
        return {state.getLegalActions(self.index)[0]: 1.0}
"""


def bare(folder, command, *more, status=0):
    """-S leaves out every installed package."""
    env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    env["PYTHONIOENCODING"] = "utf-8"
    words = [OLDEST, "-S", *command.split(), *more]
    done = subprocess.run(words, cwd=folder, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    place = tmp_path_factory.mktemp("kit")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(place)
        assert main(["kit", "--course", "berkeley", "-o", "hw.zip"]) == 0
    with zipfile.ZipFile(place / "hw.zip") as archive:
        assert sum(entry.file_size for entry in archive.infolist()) < 2_000_000
        archive.extractall(place / "mon défi")
    for name in ("random", "queue", "json", "argparse", "string", "signal"):
        (place / "mon défi" / f"{name}.py").write_text("raise SystemExit('a scratch file ran')")
    shutil.copy(place / "mon défi/multiAgents.py", place / "starter.py")
    return place / "mon défi"


@pytest.fixture
def kit(unpacked):
    shutil.copy(unpacked.parent / "starter.py", unpacked / "multiAgents.py")
    return unpacked


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An instructor's folder."""
    monkeypatch.chdir(tmp_path)
    folders.write_tests(tmp_path, "berkeley")
    return tmp_path


def test_the_stub_earns_nothing_a_right_file_all_and_a_wrong_one_is_diagnosed(kit):
    assert json.loads(bare(kit, "autograder.py --json"))["points"] == 0
    (kit / "multiAgents.py").write_text(students.right(course="berkeley"))
    assert "Question q3: 5/5" in bare(kit, "autograder.py -q q3")
    (kit / "multiAgents.py").write_text(students.WRONG)
    assert "no-pruning" in bare(kit, "autograder.py -q q3 --report report.html")
    assert "<svg" in (kit / "report.html").read_text(encoding="utf-8")


def test_a_game_is_played_recorded_explained_and_replayed(kit):
    (kit / "multiAgents.py").write_text(students.right())
    played = bare(kit, "pacman.py -p MinimaxAgent -l minimaxClassic -s 1 -r --frameTime 0")
    assert "Average Score" in played
    assert played.count("-m pip install pygame-ce") == 1
    recording = "recorded-game-1.json -p multiAgents.py"
    assert "Minimax, depth 2" in bare(kit, f"-m minimaze explain {recording}")
    bare(kit, f"-m minimaze replay {recording} -o game.html")
    assert "Minimax, depth 2" in (kit / "game.html").read_text(encoding="utf-8")
    assert "install pillow" in bare(kit, f"-m minimaze replay {recording} -o a.gif", status=2)
    assert "install pygame-ce" in bare(kit, "pacman.py", status=2)
    assert "Mean" in bare(kit, "-m minimaze arena -p MinimaxAgent -l minimaxClassic -n 4").title()


def test_only_pictures_need_a_package(kit):
    lacking = dict(line.split() for line in bare(kit, "-c", IMPORT_ALL).splitlines())
    assert set(lacking.values()) == {"PIL", "pygame"}, lacking
    assert all(name.startswith("minimaze.views.") for name in lacking)


def test_what_a_kit_lacks_is_said_plainly(kit):
    (kit / "multiAgents.py").write_text(students.HEAD)
    said = bare(kit, "pacman.py -p MinimaxAgent -q", status=2)
    assert "MinimaxAgent is not in multiAgents.py" in said
    assert "not in a student's kit" in bare(kit, "-m minimaze analyze", status=2)
    assert "not in a student's kit" in bare(kit, "autograder.py --class .", status=2)
    assert "analyze" not in bare(kit, "-m minimaze")


def test_no_code_in_a_kit_is_an_answer(kit):
    """An answer has a getAction, or asks a state for its successors by the course's names."""
    agents, searchers = set(), set()
    for path in (kit / "minimaze").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            methods = [each.name for each in ast.iter_child_nodes(node) if hasattr(each, "name")]
            if isinstance(node, ast.ClassDef) and "getAction" in methods:
                agents.add(node.name)
            is_call = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
            if is_call and node.func.attr in ("generateSuccessor", "generatePacmanSuccessor"):
                searchers.add(ast.unparse(node.func.value))
    assert agents == {"Agent", "GhostAgent", "GreedyAgent", "KeyboardAgent", "LeftTurnAgent"}
    assert searchers <= {"self"}
    assert [path.name for path in (kit / "minimaze").rglob("*.json")] == ["kit.json"]


def test_our_search_earns_nothing(kit):
    (kit / "multiAgents.py").write_text(
        f"{students.HEAD}\nfrom minimaze.pacman import search_rounds\n"
        "def better(state): return search_rounds(state, 'alphabeta', 1).value\n"
        "class AlphaBetaAgent(MultiAgentSearchAgent):\n"
        "    def getAction(self, state): return search_rounds(state, 'alphabeta', 2).action\n"
    )
    report = json.loads(bare(kit, "autograder.py -q q3 --json"))
    assert (report["points"], report["diagnoses"]) == (0, ["borrowed-code"])


def test_the_instructors_tests_mazes_and_ghosts_travel_but_no_answer(home, capsys):
    secret = 'visibility: "hidden"\n' + folders.TREE
    (home / "test_cases/q1/secret.test").write_text(secret)
    shutil.copy(home / "test_cases/q1/tree.solution", home / "test_cases/q1/secret.solution")
    for name in ("multiAgents.py", "solvedAgents.py", "test_cases/q1/answer.py"):
        (home / name).write_text(students.RIGHT)
    (home / "courseAgents.py").write_text(GHOSTS + students.EXPECTIMAX)
    folders.edit(home / "test_cases/q2/play.test", "RandomGhost", "FirstGhost")
    assert main(["kit", "-o", "kit", "--no-tree-tools"]) == 0
    assert "1 hidden test" in capsys.readouterr().out
    kit = home / "kit"
    assert not any(
        b"def minValue" in text or "secret" in p.name for p, text in contents(kit).items()
    )
    (kit / "multiAgents.py").write_text(students.right(course="berkeley") + students.PLAYERS)
    assert "Question q1: 3/3" in bare(kit, "autograder.py -q q1")
    assert "Record" in bare(kit, "pacman.py -p ReflexAgent -l hall -g FirstGhost -q")
    assert "not in a student's kit" in bare(kit, "-m minimaze tree [1,2]", status=2)
    assert "minimaze" not in {
        line.split()[1][:8] for line in bare(kit, "-c", IMPORT_ALL).splitlines()
    }


def test_the_starter_and_its_readme_have_the_instructors_questions(home):
    folders.edit(
        home / "test_cases/q2/play.test", "maxTime", 'agentArgs: "eval_fn=better"\nmaxTime'
    )
    assert main(["kit", "-o", "kit"]) == 0
    readme = (home / "kit/README.md").read_text()
    assert "| q1 | `AlphaBetaAgent` | 3 |\n| q2 | `betterEvaluationFunction` | 4 |\n\n" in readme
    assert "`ExpectimaxAgent`. To run minimaze's own:\n`python autograder.py -q q4 --b" in readme
    stubs = ast.parse((home / "kit/multiAgents.py").read_text()).body
    said = {each.name: ast.get_docstring(each) for each in stubs if isinstance(each, ast.ClassDef)}
    assert said["AlphaBetaAgent"] == "Question 1."
    assert said["MinimaxAgent"] == "Not among the questions."


@pytest.mark.parametrize(
    ("extra", "named"),
    [
        ("def value(state): return value(state.generateSuccessor(1, 'East'))", "uses value"),
        ("from helper import value", "imports helper.py"),
    ],
)
def test_a_ghost_that_needs_an_answer_or_another_file_is_refused(home, capsys, extra, named):
    (home / "helper.py").touch()
    (home / "courseAgents.py").write_text(GHOSTS.replace("1.0", "value(state)") + extra)
    folders.edit(home / "test_cases/q2/play.test", "RandomGhost", "FirstGhost")
    assert main(["kit"]) == 2
    assert named in capsys.readouterr().err
    assert not (home / "kit.zip").exists()


def test_an_instructors_starter_is_taken_only_if_it_is_blank(home, capsys):
    stubs = students.HEAD + "def betterEvaluationFunction(state):\n    util.raiseNotDefined()\n"
    earns = "class ReflexAgent(Agent):\n    def getAction(self, state): return 'East'\n"
    for text, said in [
        (students.RIGHT, "stubs.py is not a blank starter: MinimaxAgent, at line"),
        (stubs + earns, "it earns points in q2"),
        (stubs, "Wrote kit"),
    ]:
        (home / "stubs.py").write_text(text)
        main(["kit", "-o", "kit", "--starter", "stubs.py"])
        assert said in "".join(capsys.readouterr())
        assert (home / "kit").exists() == (text == stubs)
    assert (home / "kit/multiAgents.py").read_text() == stubs


def test_a_kit_has_only_the_chosen_questions(home):
    assert main(["kit", "-o", "kit", "-q", "q2", "-q", "q4"]) == 0
    assert not (home / "kit/test_cases/q1").exists()
    questions = json.loads(bare(home / "kit", "autograder.py --json"))["questions"]
    assert [each["name"] for each in questions] == ["q2", "q4"]


def test_an_editions_names_may_be_added_twice_as_they_are_in_the_lab(kit):
    code = """
from minimaze.course.game import Agent
from minimaze.pacman.edition import Edition
from minimaze.usercode.loader import use_edition

for _ in range(2):
    use_edition(Edition(names={"evaluationFunction": "evaluation_function"}))
agent = Agent()
agent.evaluation_function = "theirs"
print(agent.evaluationFunction)
"""
    assert bare(kit, "-c", "import minimaze.cli" + code) == "theirs\n"


def test_only_an_unedited_kit_is_overwritten(home, capsys):
    for output in ("kit", "kit", "kit.zip", "kit.zip"):
        assert main(["kit", "-o", output]) == 0
    (home / "kit/multiAgents.py").write_text("mine")
    with zipfile.ZipFile(home / "kit.zip", "a") as archive:
        archive.writestr("handout.pdf", "mine")
    (home / "other.zip").write_text("mine")
    before = contents(home)
    for output, why in [
        ("kit", "multiAgents.py was changed"),
        ("kit.zip", "handout.pdf was added"),
        ("other.zip", "not a minimaze kit"),
        ("layouts/hall.lay", "not a minimaze kit"),
        (".", "not a minimaze kit"),
    ]:
        assert main(["kit", "-o", output]) == 2
        assert why in capsys.readouterr().err
    assert contents(home) == before


def test_after_a_kill_at_any_move_the_next_run_works(home, monkeypatch):
    main(["kit", "-o", "kit", "-q", "q1"])
    whole, rename = contents(home / "kit"), Path.rename
    for step in (0, 1, 2, 9):
        moves = iter(range(step))

        def killed(source, target, moves=moves):
            if next(moves, None) is None:
                raise KeyboardInterrupt
            return rename(source, target)

        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(Path, "rename", killed)
            assert main(["kit", "-o", "kit", "-q", "q2"]) != 0
        assert main(["kit", "-o", "kit", "-q", "q1"]) == 0
        assert contents(home / "kit") == whole


def test_scratch_files_do_not_break_the_other_launchers(tmp_path):
    main(["init", str(tmp_path), "--course", "berkeley"])
    shutil.copy(Path(__file__).parents[3] / "pacman.py", tmp_path / "clone.py")
    for name in ("random", "queue", "json", "argparse"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('a scratch file ran')")
    for launcher in ("pacman.py", "clone.py", "-m minimaze play"):
        words = [sys.executable, *f"{launcher} -p ReflexAgent -l testClassic -q -r -s 1".split()]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
        assert "Average Score" in done.stdout, done.stderr
