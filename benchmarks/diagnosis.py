"""How often a diagnosis names a line that must change, and the processor time that it takes.

python benchmarks/diagnosis.py [tuned|held-out]
"""

import signal
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from functools import cache, partial
from math import inf
from pathlib import Path

import seeded

from minimaze.grading.cases.builtin import built_in_suite
from minimaze.grading.cases.suite import TreeCase
from minimaze.grading.grader import Listener, grade
from minimaze.grading.in_process import StudentInProcess, TimeIsUp
from minimaze.pacman.courses import COURSES
from minimaze.usercode.limits import Limits

SEVERAL = 6  # files for each style that have two mistakes, and as many that have three


class Stopwatch(Listener):
    """Times what comes between a question's last test and its result."""

    def test_finished(self, verdict):
        self.began = time.process_time()

    def question_finished(self, result, report):
        self.seconds = time.process_time() - self.began


def alarm(seconds):
    def ring(*_):
        raise TimeIsUp

    signal.signal(signal.SIGVTALRM, ring)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0 if seconds == inf else seconds)


@cache
def trees_of(name):
    suite = built_in_suite(COURSES["berkeley"], 5550, Path(__file__).parent, name)
    [question] = suite.questions
    cases = tuple(case for case in question.cases if isinstance(case, TreeCase))
    return replace(suite, questions=(replace(question, cases=cases),))


def diagnose(file, suite=None):
    """The question's result, and the seconds that its diagnosis took."""
    with tempfile.TemporaryDirectory() as folder:
        path, stopwatch = Path(folder, "multiAgents.py"), Stopwatch()
        path.write_text(file.code, encoding="utf-8")
        suite = suite or trees_of(file.question)
        runner = partial(StudentInProcess, alarm=alarm)
        report = grade(path, suite, Limits(), stopwatch, runner=runner)
    return report.questions[0], stopwatch.seconds


def is_near(diagnosis, file):
    return any(diagnosis.line and abs(diagnosis.line - line) <= 1 for line in file.lines)


def row(title, files):
    results = [(file, *diagnose(file)) for file in files]
    failed = [(file, q.diagnoses, seconds) for file, q, seconds in results if not q.points]
    first = sum(bool(found) and is_near(found[0], file) for file, found, _ in failed)
    named = [is_near(each, file) for file, found, _ in failed for each in found if each.line]
    times = sorted(seconds for *_, seconds in failed)
    return (
        f"| {title} | {len(failed)} | {first} ({first / len(failed):.0%}) "
        f"| {named.count(False)} of {len(named)} ({named.count(False) / len(named):.0%}) "
        f"| {statistics.median(times):.2f} s | {times[-1]:.2f} s |"
    )


def main(name):
    right = [diagnose(seeded.seed(style)) for style in seeded.styles(name)]
    print(
        f"{len(right)} right searches: {sum(bool(q.points) for q, _ in right)} pass, "
        f"{sum(bool(q.diagnoses) for q, _ in right)} are blamed, "
        f"and the longest wait for that is {max(seconds for _, seconds in right):.4f} s\n"
    )
    print(
        "| mistakes | failing files | first line right | lines falsely named | median | longest |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    for mistakes in 1, 2, 3:
        print(row(mistakes, seeded.files(name, mistakes, SEVERAL)), flush=True)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "held-out")
