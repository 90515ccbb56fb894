"""How often a diagnosis names a line that must change, and the processor time that it takes.

python benchmarks/diagnosis.py [tuned|held-out]
"""

import io
import statistics
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

import seeded

from minimaze.diagnosis.search.finder import find_mistakes
from minimaze.diagnosis.search.messages import Task
from minimaze.diagnosis.search.probes import all_probes
from minimaze.diagnosis.search.runs import Aspect
from minimaze.usercode.loader import clean_slate, import_file

SEVERAL = 6  # files for each style that have two mistakes, and as many that have three
TASKS = {
    "q2": Task("MinimaxAgent", "minimax"),
    "q3": Task("AlphaBetaAgent", "alphabeta"),
    "q4": Task("ExpectimaxAgent", "expectimax"),
}


def mistakes(file):
    """Return the mistakes found in a file. It is watched even if it would pass its tests."""
    task = TASKS[file.question]
    probes = [each for each in all_probes(task.algorithm, "keep") if each.aspect is not Aspect.STOP]
    with tempfile.TemporaryDirectory() as folder, clean_slate(), redirect_stdout(io.StringIO()):
        path = Path(folder, "multiAgents.py")
        path.write_text(file.code, encoding="utf-8")
        return find_mistakes(import_file(path), task, [probes]).mistakes


def is_near(mistake, file):
    return any(mistake.line and abs(mistake.line - line) <= 1 for line in file.lines)


def row(title, files):
    first, named, times = [], [], []
    for file in files:
        began = time.process_time()
        near = [is_near(each, file) for each in mistakes(file)]
        times.append(time.process_time() - began)
        first.append(near[:1] == [True])
        named += near
    return (
        f"| {title} | {len(first)} | {sum(first)} ({statistics.mean(first):.0%}) "
        f"| {named.count(False)} of {len(named)} ({1 - statistics.mean(named):.0%}) "
        f"| {statistics.median(times):.2f} s | {max(times):.2f} s |"
    )


def main(name):
    blamed = [bool(mistakes(seeded.seed(style))) for style in seeded.styles(name)]
    print(f"{sum(blamed)} of {len(blamed)} right searches are blamed\n")
    print("| mistakes | files | first line right | lines falsely named | median | longest |")
    print("| --- | --- | --- | --- | --- | --- |")
    for count in 1, 2, 3:
        print(row(count, seeded.files(name, count, SEVERAL)), flush=True)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "held-out")
