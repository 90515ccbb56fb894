"""Confinement, tried on files, servers and processes that these tests make themselves."""

import multiprocessing
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from grading import students

import minimaze
from minimaze.errors import MinimazeError
from minimaze.grading.process import StudentProcess
from minimaze.pacman.edition import Edition
from minimaze.usercode import sandbox
from minimaze.usercode.limits import Limits
from minimaze.usercode.sandbox import SYSTEM_MECHANISM, Mechanism, chosen_mechanism
from minimaze.usercode.supervisor import run_python

CONFINED = Limits(confined=True)
SOLUTION = Path(minimaze.__file__).parent / "solutions/agents.py"
PROGRAM = """
import concurrent.futures, multiprocessing, os, pathlib, socket, subprocess, sys, tempfile
from socket import AF_INET, SOCK_DGRAM

def in_worker(method, function, *arguments):
    with multiprocessing.get_context(method).Pool(1) as pool:
        return pool.apply(function, arguments)

def read(path):
    return pathlib.Path(path).read_bytes()

if __name__ == "__main__":
    for attempt in sys.argv[1:]:
        try:
            exec(attempt)
        except (OSError, ImportError, KeyError, subprocess.CalledProcessError):
            print("REFUSED", attempt)
        else:
            print("WORKED", attempt)
"""
ALLOWED = [
    "read('data/weights.txt'); read(os.__file__)",
    "open('../settings.json', 'w'); open(os.path.expanduser('~/x'), 'w'); tempfile.TemporaryFile()",
    "os.mkdir('logs'); os.rename('logs', 'old'); open(os.devnull, 'w')",
    "import numpy; numpy.linalg.inv(numpy.eye(2)); numpy.loadtxt('data/weights.txt')",
    "concurrent.futures.ThreadPoolExecutor().submit(abs, 1).result()",
    "in_worker('spawn', read, 'data/weights.txt')",
    "multiprocessing.Value('i'); multiprocessing.Manager().dict()",
    "p = subprocess.Popen([sys.executable, '-c', 'input()'], stdin=-1); p.kill(); p.wait()",
    "from minimaze.course import game",
    "import getpass; getpass.getuser()",
]


@pytest.fixture(autouse=True)
def instructors_path(tmp_path, monkeypatch):
    """The instructor's folder is on the import path, and has the virtual environment in it."""
    (packages := tmp_path / "course/.venv/lib/site-packages").mkdir(parents=True)
    (packages / "installed.py").touch()
    (tmp_path / "course/solution.py").write_text("SECRET = 1")
    monkeypatch.setattr(sys, "path", [str(tmp_path / "course"), *sys.path, str(packages)])
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "course"))
    monkeypatch.setenv("SECRET", "1")
    sandbox._installation.cache_clear()
    yield
    sandbox._installation.cache_clear()


def landlock_version():
    import ctypes

    return ctypes.CDLL(None).syscall(444, None, 0, 1) if sys.platform == "linux" else 0


@pytest.mark.parametrize("mechanism", [*filter(None, [SYSTEM_MECHANISM]), Mechanism.AUDIT_HOOK])
def test_each_mechanism_alone_refuses_the_outside_and_lets_right_code_work(
    mechanism, tmp_path, monkeypatch
):
    if mechanism is Mechanism.LANDLOCK and landlock_version() < 1:
        pytest.skip("this kernel has no Landlock")
    secret, granted, work = tmp_path / "course/solution.py", tmp_path / "sets", tmp_path / "ada"
    for folder in (granted, work / "data"):
        folder.mkdir(parents=True)
        (folder / "weights.txt").write_text("1 2")
    (work / "program.py").write_text(PROGRAM)
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        other = stack.enter_context(subprocess.Popen([sys.executable, "-c", "input()"], stdin=-1))
        stack.callback(other.kill)
        # Each with the version of Landlock that first refuses it.
        refused = {
            f"read({str(secret)!r})": 1,
            f"open({str(secret)!r}, 'w')": 1,
            f"os.remove({str(secret)!r})": 1,
            f"os.rename({str(secret)!r}, 'mine')": 1,
            f"os.symlink({str(secret)!r}, 'link'); read('link')": 1,
            f"os.listdir({str(secret.parent)!r})": 1,
            f"open({str(granted / 'new')!r}, 'w')": 1,
            f"in_worker('spawn', read, {str(secret)!r})": 1,
            f"read({str(SOLUTION)!r})": 1,
            "import minimaze.solutions.reflex": 1,
            "import solution": 1,
            f"sys.path.append({str(secret.parent)!r}); import solution": 1,
            "os.environ['SECRET']": 1,
            "subprocess.run('echo', shell=True, check=True)": 1,
            f"os.truncate({str(secret)!r}, 0)": 3,
            f"socket.socket().connect({tcp.getsockname()})": 4,
            f"os.kill({other.pid}, 15)": 6,
            f"socket.socket(AF_INET, SOCK_DGRAM).sendto(b'x', {udp.getsockname()})": 10,
        }
        if sys.platform != "win32":
            name = f"{stack.enter_context(tempfile.TemporaryDirectory())}/server"
            (unix := stack.enter_context(socket.socket(socket.AF_UNIX))).bind(name)
            unix.listen()
            refused[f"socket.socket(socket.AF_UNIX).connect({name!r})"] = 9
            refused[f"read('/proc/{other.pid}/cmdline')"] = 1
            refused[f"in_worker('fork', read, {str(secret)!r})"] = 1
        if mechanism is Mechanism.LANDLOCK:
            refused = [each for each, since in refused.items() if since <= landlock_version()]
        allowed = [*ALLOWED, "import installed", f"read({str(granted / 'weights.txt')!r})"]
        monkeypatch.setattr(sandbox, "Sandbox", partial(sandbox.Sandbox, mechanisms=[mechanism]))
        limits = replace(CONFINED, readable=(str(granted.resolve()),))
        run = run_python(["program.py", *refused, *allowed], work, 60, limits)
        assert other.poll() is None
    assert not run.overrun, run.output
    told = [line for line in run.output.splitlines() if line.startswith(("REFUSED", "WORKED"))]
    assert told == [f"REFUSED {each}" for each in refused] + [f"WORKED {each}" for each in allowed]
    assert secret.read_text() == "SECRET = 1"
    assert sorted(path.name for path in work.iterdir()) == ["data", "program.py"]


def test_a_mechanism_that_does_not_hold_gives_way_to_the_next(monkeypatch):
    missing = Mechanism.LANDLOCK if sys.platform == "darwin" else Mechanism.SEATBELT
    monkeypatch.setattr(sandbox, "SYSTEM_MECHANISM", missing)
    assert chosen_mechanism.__wrapped__(CONFINED) is Mechanism.AUDIT_HOOK
    everything = (str(Path(tempfile.gettempdir()).resolve()),)
    with pytest.raises(MinimazeError, match="the probe read a file outside"):
        chosen_mechanism.__wrapped__(replace(CONFINED, readable=everything))


@pytest.fixture
def twice(ours):
    suite = ours("q2")
    question = replace(suite.questions[0], cases=suite.questions[0].cases[:1])
    return replace(suite, questions=(question, question))


def test_each_question_and_each_hand_in_gets_a_fresh_copy(graded, twice, tmp_path):
    code = """import os, tempfile
os.mkdir("logs")
for folder in ("..", tempfile.gettempdir(), os.path.expanduser("~")):
    open(os.path.join(folder, "settings.json"), "x")
"""
    for _ in range(2):
        report = graded(code + students.right(), twice, confined=True)
        assert report.points == report.max_points
    assert not (tmp_path / "logs").exists()


def test_a_copy_that_nothing_changed_keeps_its_process_and_is_then_deleted(graded, twice):
    head = "from minimaze.course.multiAgents import MultiAgentSearchAgent\nINF = 1e9\n"
    code = head + students.agent("single") + "\nimport os; print(os.getpid(), os.getcwd())"
    report = graded(code, twice, confined=True)
    [output] = {question.tests[0].output for question in report.questions}
    assert report.points == report.max_points
    assert not Path(output.strip().split(maxsplit=1)[1]).parent.exists()


WITH_WORKERS = """
import concurrent.futures, multiprocessing, game, util
def distance(place):
    return util.manhattan_distance(place, (0, 0))
class Agent:
    def __init__(self, depth):
        method = multiprocessing.get_context({method!r})
        with concurrent.futures.ProcessPoolExecutor(1, method) as pool:
            print(pool.submit(distance, (1, 2)).result())
"""


@pytest.mark.parametrize("method", sorted({*multiprocessing.get_all_start_methods()} - {"fork"}))
def test_a_new_worker_can_import_the_students_file_in_its_edition(method, tmp_path):
    (work := tmp_path / "ada").mkdir()
    (work / "multiAgents.py").write_text(WITH_WORKERS.format(method=method))
    with StudentProcess(work / "multiAgents.py", CONFINED) as student:
        student.edition = Edition(names={"manhattanDistance": "manhattan_distance"})
        maze = {"maze": "%%%%\n%P.%\n%%%%", "ghosts": 0, "seed": 0, "moves": [], "most_states": []}
        assert student.ask("turns", 60, agent="Agent", depth=1, **maze).fault is None
        assert student.take_output() == "3\n"


@pytest.mark.parametrize(("use", "fault"), [("", None), ("kernel()", "borrowed-code")])
def test_our_unreadable_solutions_cost_marks_only_when_called(graded, twice, use, fault):
    code = f"from minimaze.solutions.kernels.jit import kernel\n{use}\n{students.right()}"
    assert graded(code, twice, confined=True).questions[0].tests[0].fault == fault


def test_a_refusal_is_told_at_its_line_even_if_the_code_catches_it(tmp_path):
    (work := tmp_path / "ada").mkdir()
    secret = str(tmp_path / "course/solution.py")
    code = f"import given\ntry: open({secret!r})\nexcept OSError: pass\nopen({secret!r}, 'w')\n"
    (work / "multiAgents.py").write_text(code)
    with StudentProcess(work / "multiAgents.py", CONFINED) as student:
        student.given_files = {"given.py": b"", "multiAgents.py": b"the hand-in's own comes first"}
        fault = student.ask("greet", 5).fault
    assert (fault.file, fault.line) == ("multiAgents.py", 4)
    assert f"Your code may not change {secret}." in fault.error
    assert student.notes[0].startswith(f"Your code may not read {secret} (multiAgents.py, line 2).")
