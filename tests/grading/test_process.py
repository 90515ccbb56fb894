from dataclasses import replace

import pytest
from grading import students

from minimaze.errors import MinimazeError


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
        (
            "import time; hoard = b'x' * 150_000_000; time.sleep(4)",
            "out-of-memory",
            {"megabytes": 100},
        ),
        ("1 / 0", "crash", {}),
    ],
)
def test_a_runaway_costs_that_test_alone(graded, three, statement, cause, limits):
    report = graded(doing(statement), three, **limits)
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
    monkeypatch.setattr("minimaze.grading.process._START", "raise SystemExit(1)")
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
        doing("import minimaze.solutions.kernels"),
    ],
    ids=["star", "subclass", "rounds", "caught", "kernels"],
)
def test_handing_the_work_to_us_earns_nothing(graded, three, code):
    report = graded(code, three)
    assert (report.points, report.diagnoses) == (0, ["borrowed-code"])


def test_our_base_class_may_be_used_and_numba_stays_out(graded, three):
    head = "from minimaze.course.multiAgents import MultiAgentSearchAgent\nINF = 1e9\n"
    check = "import sys\nassert 'numba' not in sys.modules\n"
    assert graded(head + students.agent("single") + check, three).points == 6


def test_the_students_folder_cannot_shadow_what_the_grader_needs(graded, three, tmp_path):
    for name in ("json", "queue", "game", "util"):
        (tmp_path / f"{name}.py").write_text("print 'Python 2'")
    (tmp_path / "helper.py").write_text("READY = True")
    assert graded("from helper import READY\n" + students.right(), three).points == 6
    assert not (tmp_path / "__pycache__").exists()
