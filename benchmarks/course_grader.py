"""A whole `python autograder.py` on a solved CS188 project: the course's grader beside ours.

python benchmarks/course_grader.py FOLDER      a copy of the course's project, with its own engine
"""

import argparse
import os
import re
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests" / "grading"))
import students  # noqa: E402

ROUNDS, TARGET = 5, 10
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


def solved_project(course, folder):
    shutil.copytree(course, folder)
    for path in [folder, *folder.rglob("*")]:
        path.chmod(path.stat().st_mode | stat.S_IWUSR)
    (folder / "multiAgents.py").write_text(students.right("separate", "berkeley") + PLAYERS)
    return folder


def grade(folder):
    """The processor time of the command and all its children, and the points of each question."""
    before = sum(os.times()[2:4])
    command = [sys.executable, "autograder.py", "--no-graphics"]
    output = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    return sum(os.times()[2:4]) - before, re.findall(r"(?m)^Question (q\d): (\S+)", output)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("course", type=Path)
    course = parser.parse_args().course
    with tempfile.TemporaryDirectory() as scratch:
        theirs, ours = (solved_project(course, Path(scratch, name)) for name in ("theirs", "ours"))
        adopt = [sys.executable, "-m", "minimaze", "init", "--adopt"]
        subprocess.run(adopt, cwd=ours, capture_output=True, check=True)
        runs = [(grade(theirs), grade(ours)) for _ in range(ROUNDS)]  # in turns
    (slow, their_points), (quick, our_points) = (min(each) for each in zip(*runs, strict=True))
    assert their_points == our_points, (their_points, our_points)
    print("points from both:", ", ".join(f"{name} {points}" for name, points in our_points))
    print(f"processor time, best of {ROUNDS}: the course's {slow:.2f} s, ours {quick:.2f} s")
    print(f"{slow / quick:.1f} times as fast (target: {TARGET})")


if __name__ == "__main__":
    main()
