"""A small folder of tests in the courses' formats."""

from minimaze.cli import main
from minimaze.grading.cases.folder import Folder
from minimaze.grading.cases.solution_files import write_solutions
from minimaze.pacman.courses import COURSES

TREE = '''\
class: "GraphGameTreeTest"  # a comment
alg: "AlphaBetaAgent"
depth: "1"
num_agents: "2"
start_state: "top"
win_states: "x unused"
lose_states: ""
successors: """
top Up left
top Over right
top Under third
left One x
right One y
right Two z
third One w
lost One nowhere
"""
evaluation: """
x 5
y 5
z 1
w 5
"""
'''
GAME = '''\
class: "PacmanGameTreeTest"
alg: "AlphaBetaAgent"
seed: "3"
depth: "2"
layoutName: "ring"
layout: """
%%%%%%%%%%%
%G...%...G%
%.%.....%.%
%.%.%%%.%.%
%....P....%
%%%%%%%%%%%
"""
'''
PLAY = """\
class: "EvalAgentTest"
agentName: "ReflexAgent"
layoutName: "hall"
maxTime: "20"
numGames: "3"
scoreThresholds: "500 9000"
winsMinimum: "1"
winsThresholds: "1 3"
randomSeed: "0"
ghosts: "[RandomGhost(1)]"
"""
HALL = "%%%%%%\n%P...%\n%%%%%%\n%G   %\n%%%%%%\n"  # the ghost is shut out


_solutions = {}  # by course, since solving the game takes longer than most tests


def write_tests(home, course="wyoming"):
    files = {
        "test_cases/CONFIG": 'order: "q1 q2"\n',
        "test_cases/q1/CONFIG": 'max_points: "3"\nclass: "PassAllTestsQuestion"\n',
        "test_cases/q1/tree.test": TREE,
        "test_cases/q1/game.test": GAME,
        "test_cases/q2/CONFIG": 'max_points: "4"\nclass: "PartialCreditQuestion"\n',
        "test_cases/q2/play.test": PLAY,
        "layouts/hall.lay": HALL,
    }
    for name, text in (files | _solutions.get(course, {})).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    tests = home / "test_cases"
    if course not in _solutions:
        ours = [home / name for name in files if name.endswith(".test")]
        written = write_solutions(Folder(tests), ours, COURSES[course])
        _solutions[course] = {path.relative_to(home): path.read_text() for path in written}
    return tests


def grade_command(tmp_path, monkeypatch, capsys):
    """A function that runs `minimaze grade` beside a small folder of tests."""
    monkeypatch.chdir(tmp_path)
    write_tests(tmp_path)

    def run(*flags, status=0):
        assert main(["grade", *flags]) == status
        return capsys.readouterr()

    return run


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
