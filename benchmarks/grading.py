"""The time and memory of grading: one student's q1 and q2, and a class's.

python benchmarks/grading.py [HAND-INS]
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "grading"))
import students


def measure(folder, *flags):
    """Seconds, the peak megabytes of all processes together, and the JSON printed."""
    command = [sys.executable, "-m", "minimaze", "grade", "-q", "q1,q2", "--json", *flags]
    with tempfile.TemporaryFile() as output:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder, stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.2 if "--class" in flags else 0.02)
        seconds = time.perf_counter() - started
        output.seek(0)
        return seconds, peak / 2**20, json.load(output)


def hand_in(number):
    """Every other student has a mistake in both searches, which must be diagnosed."""
    if number % 2:
        _, style, changes = students.MISTAKES[number // 2 % len(students.MISTAKES)]
    else:
        style, changes = list(students.STYLES)[number % len(students.STYLES)], ()
    names = ("MinimaxAgent", "AlphaBetaAgent")
    return students.HEAD + "".join(students.agent(style, "wyoming", n, changes) for n in names)


def main(count):
    with tempfile.TemporaryDirectory() as folder:
        for title, code in (("right", hand_in(0)), ("wrong", hand_in(1))):
            Path(folder, "multiAgents.py").write_text(code)
            seconds, megabytes, report = measure(folder)
            print(
                f"one {title} student, q1 and q2: {seconds:.2f} s, {megabytes:.0f} MB, "
                f"{report['points']} of 14 points (target: under 3 s and 100 MB)"
            )
        Path(folder, "class").mkdir()
        for number in range(count):
            Path(folder, "class", f"s{number}_multiAgents.py").write_text(hand_in(number))
        seconds, megabytes, book = measure(folder, "--class", "class", "--workers", "2")
        full = sum(student["points"] == 14 for student in book["students"])
        print(
            f"{count} hand-ins on two workers: {seconds:.0f} s, {megabytes:.0f} MB, "
            f"{full} with full marks (target: 200 in under 240 s)"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
