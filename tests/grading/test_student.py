import importlib.util
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from grading import students

from minimaze.errors import MinimazeError
from minimaze.grading.borrowing import SOLUTIONS
from minimaze.grading.cases.suite import Ghost
from minimaze.grading.grader import grade
from minimaze.grading.in_process import StudentInProcess
from minimaze.grading.process import GraderError
from minimaze.pacman.edition import Edition
from minimaze.usercode.limits import Limits


@pytest.fixture
def three(ours):
    """Three tests, of which only the second has two ghosts."""
    suite = ours("q2")
    cases = {case.name: case for case in suite.questions[0].cases}
    chosen = tuple(cases[f"q2/{name}"] for name in ("one-round", "two-ghosts", "all-losing"))
    return replace(suite, questions=(replace(suite.questions[0], cases=chosen),))


def doing(statement):
    start = "def getAction(self, gameState):"
    return students.wrong(
        "single", (start, f"{start}\n        if gameState.getNumAgents() == 3: {statement}")
    )


@pytest.mark.parametrize(
    ("statement", "cause", "limits"),
    [
        ("any(iter(int, 1))", "too-slow", {"seconds": 1}),
        ("self.getAction(gameState)", "runaway-recursion", {}),
        ("import sys; sys.exit(0)", "exit-called", {}),
        ("import os; os._exit(3)", "exit-called", {}),
        ("input('Go on?')", "input-called", {}),
        ("breakpoint()", "input-called", {}),
        (
            "import time; hoard = b'x' * 150_000_000; time.sleep(4)",
            "out-of-memory",
            {"megabytes": 100},
        ),
        ("1 / 0", "crash", {}),
    ],
)
def test_a_runaway_costs_that_test_alone(graded, three, statement, cause, limits, failed_diagnoses):
    report = graded(doing(statement), three, **limits)
    failed_diagnoses.clear()  # such code stops a diagnosis too
    assert [test.fault for test in report.questions[0].tests] == [None, cause, None]
    assert [test.passed for test in report.questions[0].tests] == [True, False, True]
    assert report.diagnoses == [cause]


def test_output_is_capped_and_changes_nothing(graded, three):
    shout = """import os; os.write(1, b'{"done": {}}\\n'); print("Total: 0/6\\n" * 99999)"""
    report = graded(doing(shout), three)
    output = report.questions[0].tests[1].output
    assert report.points == 6
    assert len(output) < 10_100
    assert output.endswith("was dropped.]")


def test_the_output_is_a_real_text_stream(graded, three):
    wrap = "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')\n"
    report = graded(wrap + doing("print('é→', flush=True)"), three)
    assert (report.points, report.questions[0].tests[1].output.strip()) == (6, "é→")


def test_a_file_that_does_not_load_is_told_once(graded, three):
    report = graded("print 'hello'\n", three)
    [test] = report.questions[0].tests
    assert report.diagnoses == ["import-error"]
    assert "Python 2" in test.messages[-1]


def test_our_own_failure_to_start_is_not_the_students(graded, three, monkeypatch):
    monkeypatch.setattr("minimaze.grading.process._ENTRY", "nowhere:main")
    with pytest.raises(MinimazeError, match="no fault of the student's"):
        graded(students.right(), three)


def test_our_agents_never_stand_in(graded, three):
    report = graded(students.HEAD, three)
    assert report.points == 0
    assert report.questions[0].tests[0].messages == ["multiAgents.py has no class AlphaBetaAgent."]


@pytest.mark.parametrize(
    "code",
    [
        "from minimaze.course.multiAgents import *",
        "import minimaze.course.multiAgents as m\nclass AlphaBetaAgent(m.AlphaBetaAgent): pass",
        doing("from minimaze.pacman import search_rounds; search_rounds(gameState, 'minimax', 1)"),
        doing(
            "\n            try: __import__('minimaze').search.search(0)\n            except: pass"
        ),
        doing("from minimaze.solutions.reflex import step_value; step_value(gameState)"),
        doing("from minimaze.course.multiAgents import better; better(gameState)"),
        doing("from minimaze.grading.cases import reference; reference.best_actions(0, 1, 2)"),
        doing(
            "import pacmanAgents, minimaze.solutions.reflex as r; "
            "pacmanAgents.GreedyAgent(r.step_value).evaluationFunction(gameState)"
        ),
    ],
    ids=["star", "subclass", "rounds", "caught", "inner", "better", "reference", "passed-on"],
)
def test_handing_the_work_to_us_earns_nothing(graded, three, code):
    report = graded(code, three)
    assert (report.points, report.diagnoses) == (0, ["borrowed-code"])


def test_every_module_that_may_not_be_borrowed_exists():
    assert all(map(importlib.util.find_spec, SOLUTIONS))


def test_our_base_class_may_be_used_and_numba_stays_out(graded, three):
    head = "from minimaze.course.multiAgents import MultiAgentSearchAgent\nINF = 1e9\n"
    check = "import sys\nassert 'numba' not in sys.modules\n"
    assert graded(head + students.agent("single") + check, three).points == 6


def test_an_import_that_is_never_used_costs_nothing(graded, three):
    head = "import minimaze.solutions.kernels\nfrom minimaze.search import alphabeta\n"
    assert graded(head + students.right(), three).points == 6


@pytest.mark.skipif(sys.platform == "win32", reason="its status and signals are POSIX's")
def test_a_crash_of_python_names_the_line(graded, three, failed_diagnoses):
    code = doing("import ctypes; ctypes.string_at(0)")
    line = 1 + code[: code.index("import ctypes")].count("\n")
    verdict = graded(code, three).questions[0].tests[1]
    assert verdict.fault == "crash"
    assert f"in getAction (multiAgents.py, line {line})" in verdict.messages[0]
    assert "Python itself died" in failed_diagnoses.pop()


@pytest.mark.skipif(sys.platform == "win32", reason="its status and signals are POSIX's")
def test_a_process_that_is_killed_once_costs_no_mark(graded, three):
    once = "import os; os.path.exists('done') or (open('done', 'w'), os.kill(os.getpid(), 9))"
    assert graded(doing(once), three).points == 6


def test_a_full_disk_gives_no_mark(graded, three):
    with pytest.raises(GraderError, match="disk is full"):
        graded(doing("import errno; raise OSError(errno.ENOSPC, 'No space')"), three)


def test_a_sleep_is_ended_in_the_end(graded, three, failed_diagnoses):
    verdict = (
        graded(doing("import time; time.sleep(600)"), three, seconds=0.3).questions[0].tests[1]
    )
    assert (verdict.fault, "slept" in verdict.messages[0]) == ("too-slow", True)
    assert "slept" in failed_diagnoses.pop()


def test_a_busy_machine_costs_no_mark(graded, three):
    """On one core with eight busy loops, 0.25 s of a 0.5 s test takes over 2 s on the clock."""
    if not hasattr(os, "sched_setaffinity"):
        pytest.skip("needs a system that can pin a process to a core")
    pin = f"import os, time; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])\n"
    spin = "end = time.process_time() + {}\nwhile time.process_time() < end: pass\n"
    # In sessions of their own, or the scheduler may treat the eight as one.
    command = [sys.executable, "-c", pin + spin.format(5)]
    loops = [subprocess.Popen(command, start_new_session=True) for _ in range(8)]
    try:
        code = pin + doing(f"exec({spin.format(0.25)!r})")
        report = graded(code, three, seconds=0.5)
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
    assert report.points == 6


@pytest.fixture
def one_game(ours):
    suite = ours("q3")
    case = replace(suite.questions[0].cases[0], games=1, agent="Walker", options={})
    return replace(suite, questions=(replace(suite.questions[0], cases=(case,)),))


WALKER = "import ghostAgents, random\nfrom pacmanAgents import GreedyAgent as Walker\n"
OWN_GHOST = """import ghostAgents, random
class Drifter(ghostAgents.GhostAgent):
    def getAction(self, state):
        return random.choice(state.getLegalActions(self.index))
"""
FIRST = "lambda self, state: state.getLegalActions(self.index)[0]"


@pytest.mark.parametrize(
    ("patch", "source", "fault"),
    [
        ("", "", None),
        ("random.random = lambda: 0.0", "", None),  # which changes nothing
        (f"ghostAgents.GhostAgent.getAction = {FIRST}", "", "changed-engine"),
        (
            "ghostAgents.RandomGhost.getDistribution = "
            "lambda self, state: {state.getLegalActions(self.index)[0]: 1}",
            "",
            "changed-engine",
        ),
        ("", OWN_GHOST, None),
        ("random.choice = min", OWN_GHOST, "changed-engine"),
    ],
)
def test_the_ghosts_play_by_their_own_rules(graded, one_game, patch, source, fault):
    if source:
        case = replace(one_game.questions[0].cases[0], ghosts=(Ghost("Drifter", {}, source),))
        one_game = replace(one_game, questions=(replace(one_game.questions[0], cases=(case,)),))
    [verdict] = graded(WALKER + patch, one_game).questions[0].tests
    assert verdict.fault == fault
    assert (verdict.average_score is None) == bool(fault)


def test_in_process_gives_the_same_report_and_leaves_nothing_behind(graded, three, tmp_path):
    from minimaze.course.state import GameState

    code = "import pacman\npacman.GameState.getScore = None\n" + doing("print('hello'); 1 / 0")
    expected, score = graded(code, three), GameState.getScore
    report = grade(tmp_path / "multiAgents.py", three, Limits(), runner=StudentInProcess)
    assert report == expected
    assert GameState.getScore is score
    assert str(tmp_path) not in str(sys.modules.get("multiAgents"))


def test_the_students_folder_cannot_shadow_what_the_grader_needs(graded, three, tmp_path):
    for name in ("json", "queue", "game", "util"):
        (tmp_path / f"{name}.py").write_text("print 'Python 2'")
    (tmp_path / "helper.py").write_text("READY = True")
    assert graded("from helper import READY\n" + students.right(), three).points == 6
    assert not (tmp_path / "__pycache__").exists()


@pytest.mark.parametrize(
    ("leftover", "processes"),
    [
        ("", 1),
        ("import threading; threading.Thread(target=threading.Event().wait).start()", 2),
        ("import builtins; builtins.hoard = b'x' * 80_000_000", 2),
        ("import multiprocessing; multiprocessing.set_start_method('spawn')", 2),
    ],
)
def test_each_question_finds_the_file_and_the_engine_afresh(
    graded, three, tmp_path, leftover, processes
):
    (tmp_path / "notes.py").write_text("loads = []")
    code = f"""import notes, os, util
assert not notes.loads and not hasattr(util, "mine")
notes.loads.append(1)
util.mine = True
print(os.getpid())
{leftover}
"""
    twice = replace(three, questions=three.questions * 2)
    report = graded(code + doing("pass"), twice)
    assert report.points == 12
    assert len({question.tests[0].output for question in report.questions}) == processes


def test_numpy_in_a_virtual_environment_beside_the_file_serves_each_question(
    graded, three, tmp_path
):
    installed = Path(importlib.util.find_spec("numpy").origin).parents[1]
    for folder in installed.glob("numpy*"):
        shutil.copytree(folder, tmp_path / ".venv" / folder.name, ignore=lambda *_: ["tests"])
    code = f"import sys; sys.path.insert(0, {str(tmp_path / '.venv')!r})\n"
    twice = replace(three, questions=three.questions * 2)
    assert graded(code + doing("import numpy"), twice).points == 12


@pytest.mark.skipif(sys.platform == "win32", reason="a link takes special rights there")
def test_a_linked_file_is_loaded_afresh_too(three, tmp_path):
    (tmp_path / "ada.py").write_text("print('loaded')\n" + doing("pass"))
    (tmp_path / "links").mkdir()
    (link := tmp_path / "links/multiAgents.py").symlink_to(tmp_path / "ada.py")
    report = grade(link, replace(three, questions=three.questions * 2), Limits())
    assert [question.tests[0].output for question in report.questions] == ["loaded\n"] * 2


def test_in_process_an_editions_names_serve_each_question(three, tmp_path):
    edition = Edition(names={"manhattanDistance": "manhattan_distance"})
    twice = replace(three, questions=three.questions * 2, edition=edition)
    (path := tmp_path / "multiAgents.py").write_text(doing("util.manhattan_distance"))
    assert grade(path, twice, Limits(), runner=StudentInProcess).points == 12
    assert "manhattan_distance" not in sys.modules["util"].__all__


def test_recursion_that_is_not_the_students_own_is_not_called_a_loop(graded, three):
    deep = "import copy; nest = []; [nest := [nest] for _ in range(5000)]; copy.deepcopy(nest)"
    [diagnosis] = graded(doing(deep), three).questions[0].diagnoses
    assert "RecursionError" in diagnosis.observed and "copy.deepcopy" in diagnosis.source
