import re
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

QUICK = "play", "-q", "-l", "testClassic", "-s", 1


@pytest.fixture
def student(tmp_path):
    def write(body, name="multiAgents.py"):
        header = "import random, sys, util\nfrom game import Agent\nclass Mine(Agent):\n"
        code = f"{header}    def getAction(self, state):\n{textwrap.indent(body, ' ' * 8)}\n"
        (tmp_path / name).write_text(code)

    return write


def test_the_courses_output_and_a_seed_that_repeats_it(minimaze):
    flags = "play", "-q", "-l", "testClassic", "-p", "ReflexAgent", "-n", 2
    first = minimaze(*flags)
    assert re.fullmatch(
        r"(Pacman (emerges victorious|died)! Score: -?\d+\n){2}Average Score: -?[\d.]+\n"
        r"Scores:        -?\d+\.0, -?\d+\.0\nWin Rate:      \d/2 \(\d\.\d\d\)\n"
        r"Record:        \w+, \w+\n",
        first.stdout,
    )
    assert minimaze(*flags, "-s", re.search(r"-s (\d+)", first.stderr)[1]).stdout == first.stdout


SPAWNS = """
import multiprocessing, util
from game import Agent

def east():
    return "East" if util.manhattanDistance((0, 0), (1, 0)) == 1 else "West"

class Mine(Agent):
    def getAction(self, state):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            return pool.apply_async(east).get(timeout=60)
"""


@pytest.mark.parametrize("command", ["play", "arena"])
def test_an_agents_own_workers_can_import_the_course_api(minimaze, tmp_path, command):
    (tmp_path / "myAgents.py").write_text(SPAWNS)
    (tmp_path / "short.lay").write_text("%%%%\n%P.%\n%%%%\n")
    done = minimaze(command, "-q", "-l", "short.lay", "-p", "Mine", "-n", 1, "-s", 1)
    assert done.returncode == 0 and "509.0" in done.stdout, done.stderr


def test_an_endless_game_is_a_loss_and_says_so(minimaze, student):
    student("return 'Stop'")
    done = minimaze(*QUICK, "-p", "Mine", "-k", 0, "--max-moves", 7)
    assert "limit of 7 moves, which counts as a loss. Score: -7" in done.stdout
    assert "Record:        Loss" in done.stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-p", "AlphaBetAgent"], "Did you mean AlphaBetaAgent"),
        (["-p", "MinimaxAgent", "-a", "dept=3"], "Did you mean depth"),
        (["-p", "MinimaxAgent", "-a", "depth=two"], "depth needs a whole number"),
        (["-p", "MinimaxAgent", "-a", "depth 3"], "Write key=value"),
        (["-p", "MinimaxAgent", "-a", "evalFn=beter"], "Did you mean better"),
        (["-p", "MinimaxAgent", "-a", "evalFn=ReflexAgent"], "not an evaluation function"),
        (["-p", "MinimaxAgent", "-g", "DirectGhost"], "Did you mean DirectionalGhost"),
        (["-p", "RandomGhost"], "is a ghost"),
        (["-p", "MinimaxAgent", "-l", "smal"], "smallClassic"),
    ],
)
def test_a_mistake_on_the_command_line_gets_one_line(minimaze, flags, message):
    done = minimaze(*QUICK, *flags)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", "ZeroDivisionError"),
        ("return state.generateSuccessor(0, 'Up')", "'Up' is not legal for agent 0"),
        ("util.raiseNotDefined()", "getAction is still a stub"),
        ("print 'hello'", "Line 5 reads as Python 2, and minimaze runs Python 3: write print(...)"),
        ("xrange(3)", "write range for xrange"),
        ("sys.maxint", "sys.maxsize"),
        ("{}.has_key(1)", "key in d"),
        ("max(1, None)", "ends without a return"),
    ],
)
def test_a_mistake_in_the_users_code_shows_their_frames_alone(minimaze, student, body, message):
    student(body)
    done = minimaze(*QUICK, "-p", "Mine")
    assert done.returncode == 2
    assert message in done.stderr
    assert [Path(f).name for f in re.findall(r'File "(.*)", line 5', done.stderr)] == [
        "multiAgents.py"
    ]
    assert done.stderr.count('File "') == 1


@pytest.mark.parametrize(("body", "what"), [("pass", "no action"), ("return 'Up'", "action 'Up'")])
def test_a_bad_action_names_the_agent_the_move_and_the_legal_ones(minimaze, student, body, what):
    student(body)
    error = minimaze(*QUICK, "-p", "Mine").stderr
    assert re.search(f"Mine .*{what}.* at move 1.*West, Stop, South", error)


def test_an_old_course_folder_runs_the_users_code_on_our_engine(minimaze, student, tmp_path):
    for old in ("util", "game", "pacman", "ghostAgents", "pacmanAgents"):
        (tmp_path / f"{old}.py").write_text("class RandomGhost: print 'Python 2'\n")
    (tmp_path / "search.py").write_text("import util\nACTION = 'Stop'\n")
    student("import search\nreturn search.ACTION", "ada_multiAgents.py")
    assert "Score: -2\n" in minimaze(*QUICK, "-p", "Mine", "--max-moves", 2).stdout


def test_our_agent_never_stands_in_silently(minimaze, tmp_path):
    (tmp_path / "multiAgents.py").write_text("import missing\nclass MinimaxAgent: pass\n")
    assert "No module named 'missing'" in minimaze(*QUICK, "-p", "MinimaxAgent").stderr
    assert "minimaze's own" in minimaze(*QUICK, "-p", "ReflexAgent").stderr


def test_the_users_evaluation_works_under_our_search(minimaze, tmp_path):
    (tmp_path / "myAgents.py").write_text("def better(state):\n    return None\n")
    done = minimaze(*QUICK, "-p", "AlphaBetaAgent", "-a", "evalFn=better")
    assert "evaluation function returned None" in done.stderr


# Python 3.10 cannot interrupt such a loop at all, even for Ctrl-C, unless it makes a call.
IDLING = "pass" if sys.version_info >= (3, 11) else "abs(1)"
STUBBORN = f"while True:\n  try: {IDLING}\n  except Exception: pass"


@pytest.mark.parametrize(("body", "ending"), [("1 / 0", "crashed"), (STUBBORN, "out of time")])
def test_with_c_a_crash_or_a_hang_ends_that_game_only(minimaze, student, body, ending):
    student(body)
    done = minimaze(*QUICK, "-p", "Mine", "-c", "--timeout", 0.2, "-n", 2)
    assert (done.returncode, done.stdout.count(ending)) == (0, 2)
    assert "Record:        Loss, Loss" in done.stdout


def test_shallow_searches_never_load_numba(minimaze):
    flags = "-p", "MinimaxAgent", "--max-moves", 200
    imports = minimaze(*QUICK, *flags, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "minimaze.solutions.lookahead" in imports
    assert not re.search("numba|numpy|pygame", imports)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_prints_the_summary_of_the_games_finished(tmp_path):
    flags = *QUICK, "-p", "ReflexAgent", "-n", 10**6
    command = [sys.executable, "-m", "minimaze", *map(str, flags)]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as run:
        run.stdout.readline()
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        assert "Win Rate:" in run.stdout.read()
    assert run.returncode == 130


@pytest.mark.parametrize(
    "command", ["play -q -p {}:Mine", "init {}", "mazes --generate -s 1 -o {}"]
)
def test_a_path_that_the_system_refuses_is_named(minimaze, command):
    done = minimaze(*command.format("a" * 300).split())
    assert done.returncode == 2
    assert re.fullmatch(r"error: .*a{300}.*\n", done.stderr)


def test_our_agent_never_passes_for_that_of_a_misnamed_file(minimaze, student):
    student("pass", "multiAgent.py")
    done = minimaze(*QUICK, "-p", "MinimaxAgent", "--max-moves", 1)
    assert "minimaze's own. If multiAgent.py is yours" in done.stderr


def test_options_given_in_two_parts_add_up(minimaze, tmp_path):
    (tmp_path / "myAgents.py").write_text("def odd(state):\n    return float('nan')\n")
    done = minimaze(*QUICK, "-p", "AlphaBetaAgent", "-a", "evalFn=odd", "-a", "depth=1")
    assert "evaluation function returned nan" in done.stderr


def test_only_ghosts_are_offered_for_an_unknown_ghost(minimaze):
    assert "GreedyAgent" not in minimaze(*QUICK, "-p", "GreedyAgent", "-g", "X").stderr
