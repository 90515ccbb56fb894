"""Three waits in a CS188 project, in processor time: the course's grader beside ours.

python benchmarks/course_grader.py FOLDER            a copy of the project, with its own engine
python benchmarks/course_grader.py FOLDER FILE ...   also q5, with each of these students' files
"""

import argparse
import os
import re
import shutil
import stat
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests" / "grading"))
import students  # noqa: E402

AUTOGRADER = ("autograder.py", "--no-graphics")
# As students write them: the nearest dot, the ghosts and the capsules, by Manhattan distance.
PLAYERS = """
def better(state):
    pacman, value = state.getPacmanPosition(), state.getScore()
    gaps = [util.manhattanDistance(pacman, dot) for dot in state.getFood().asList()]
    if gaps:
        value += 10 / min(gaps)
    for ghost in state.getGhostStates():
        gap = max(1, util.manhattanDistance(pacman, ghost.getPosition()))
        value += (100 if ghost.scaredTimer else -10) / gap
    return value - 20 * len(state.getCapsules())


class ReflexAgent(Agent):
    def getAction(self, state):
        actions = state.getLegalActions()
        values = [better(state.generatePacmanSuccessor(action)) for action in actions]
        return random.choice([a for a, value in zip(actions, values) if value == max(values)])
"""


SOLVED = (students.right("separate", "berkeley") + PLAYERS).encode()


def project(course, folder, code=SOLVED):
    """Copy the course's folder as a student gets it, and put this code in it."""
    shutil.copytree(course, folder, ignore=shutil.ignore_patterns("__pycache__"))
    for path in [folder, *folder.rglob("*")]:
        path.chmod(path.stat().st_mode | stat.S_IWUSR)
    (folder / "multiAgents.py").write_bytes(code)
    return folder


def adopted(folder):
    python(folder, "-m", "minimaze", "init", "--adopt")
    return folder


def python(folder, *arguments):
    """Return the processor time of a command and all its children, and the marks that it gives."""
    environment = os.environ | {"XDG_CACHE_HOME": f"{folder}-cache", "PYTHONDONTWRITEBYTECODE": ""}
    command, before = [sys.executable, *arguments], sum(os.times()[2:4])
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    marks = re.findall(rb"(?m)^Question (q\d: \S+)|Scores: +(.*, .*\d)", run.stdout)
    return sum(os.times()[2:4]) - before, marks


def compare(name, runs):
    """Print the best times of some pairs of runs, and return their ratio. All marks must agree."""
    for (_, their_marks), (_, our_marks) in runs:
        assert their_marks == our_marks != [], (name, their_marks, our_marks)
    theirs, ours = (min(each)[0] for each in zip(*runs, strict=True))
    print(f"{name}: the course's {theirs:.2f} s, ours {ours:.2f} s, ratio {theirs / ours:.2f}")
    return theirs / ours


def first_question(course, scratch, rounds):
    """Time the first q2 in a new copy that is not adopted, which includes checking its engine."""
    runs = []
    for number in range(rounds):
        theirs, ours = (project(course, scratch / f"{name}{number}") for name in ("a", "b"))
        their_run = python(theirs, *AUTOGRADER, "-q", "q2")
        runs.append((their_run, python(ours, "-m", "minimaze", "grade", "-q", "q2")))
    compare("the first q2 (target: 1)", runs)


def students_q5(files, theirs, ours, rounds):
    """Time q5 with no advice, which a hidden test does not get."""
    for test in ours.glob("test_cases/q5/*.test"):
        test.write_text(f'{test.read_text()}\nvisibility: "hidden"\n')
    ratios = []
    for file in files:
        for folder in (theirs, ours):
            shutil.copyfile(file, folder / "multiAgents.py")
        ratios.append(compare(f"q5 of {file}", in_turns(theirs, ours, rounds, "-q", "q5")))
    print(f"q5 (target: 10): a median ratio of {statistics.median(ratios):.2f}")


def in_turns(theirs, ours, rounds, *flags):
    return [[python(each, *AUTOGRADER, *flags) for each in (theirs, ours)] for _ in range(rounds)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("files", type=Path, nargs="*", help="students' copies of multiAgents.py")
    parser.add_argument("--rounds", type=int, default=3, help="the best of how many runs (3)")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        first_question(flags.course, scratch, flags.rounds)
        theirs = project(flags.course, scratch / "theirs")
        ours = adopted(project(flags.course, scratch / "ours"))
        compare("a whole solved project (target: 15)", in_turns(theirs, ours, flags.rounds))
        if flags.files:
            students_q5(flags.files, theirs, ours, flags.rounds)


if __name__ == "__main__":
    main()
