"""The time and memory of grading: one student's q1 and q2. classes.py has a whole class's.

python benchmarks/grading.py
"""

import json
import sys
import tempfile
from pathlib import Path

from measure import measure

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "grading"))
import students


def grade(folder, *flags):
    run = measure("grade", "-q", "q1,q2", "--json", *flags, folder=folder)
    return run, json.loads(run.output)


def hand_in(number):
    """Every other student has a mistake in both searches, which must be diagnosed."""
    if number % 2:
        _, style, changes = students.MISTAKES[number // 2 % len(students.MISTAKES)]
    else:
        style, changes = list(students.STYLES)[number % len(students.STYLES)], ()
    names = ("MinimaxAgent", "AlphaBetaAgent")
    return students.HEAD + "".join(students.agent(style, "wyoming", n, changes) for n in names)


def main():
    with tempfile.TemporaryDirectory() as folder:
        for title, code in (("right", hand_in(0)), ("wrong", hand_in(1))):
            Path(folder, "multiAgents.py").write_text(code)
            run, report = grade(folder)
            print(
                f"one {title} student, q1 and q2: {run}, "
                f"{report['points']} of 14 points (target: under 3 s and 100 MB)"
            )


if __name__ == "__main__":
    main()
