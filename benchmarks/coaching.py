"""How good the advice on evaluation functions is, on files in folders that you name.

python benchmarks/coaching.py causes FOLDER [-q q1 --course berkeley]
python benchmarks/coaching.py gain BEFORE AFTER...

`causes` grades each FOLDER/*.py. A file's first line labels it, as in `# cause: no-chase`, or
`# cause: good` for a strong function. `gain` plays each N/multiAgents.py of the folders on fresh
seeds. Mazes come from layouts/ in the current folder, if it has them.
"""

import argparse
import json
import re
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

from measure import measure

from minimaze.grading.coaching import Coach
from minimaze.grading.grader import grade
from minimaze.grading.in_process import StudentInProcess
from minimaze.grading.options import GradeOptions
from minimaze.pacman.courses import COURSES
from minimaze.play.intervals import mean_interval
from minimaze.usercode.limits import Limits

FRESH_SEED = 90_001


def graded(path, suite):
    """Return the question's result, and the processor time that advice added, as a share."""
    advise, seconds = Coach.advise, []

    def timed(*arguments):
        seconds.append(time.process_time())
        advise(*arguments)
        seconds.append(time.process_time())

    Coach.advise, started = timed, time.process_time()
    (result,) = grade(path, suite, Limits(), runner=StudentInProcess).questions
    Coach.advise = advise
    return result, (seconds[1] - seconds[0]) / (seconds[0] - started)


def causes(options):
    course = COURSES[options.course]
    suite = GradeOptions(options.question, built_in_tests=True, course=course).suite()
    files, hits, shares = Counter(), Counter(), []
    for path in sorted(options.folder.glob("*.py")):
        label = re.match(r"# cause: ([\w-]+)", path.read_text(encoding="utf-8"))[1]
        result, share = graded(path, suite)
        if label != "good" and result.ledger.next_band is result.ledger.next_wins is None:
            print(f"{path.name} reaches the top band, so it gets no advice and is left out")
            continue
        found = {advice.id: advice.line for advice in result.advice}
        files[label] += 1
        hits[label] += bool(found) if label == "good" else label in found
        shares.append(share)
        print(f"{path.name}: {label}; mean {result.ledger.mean:.0f}; {found}; time +{share:.0%}")
    print(f"Strong functions blamed: {hits.pop('good', 0)} of {files.pop('good', 0)}")
    print(f"Main cause among the findings: {hits.total()} of {files.total()}")
    print(", ".join(f"{label} {hits[label]}/{count}" for label, count in files.most_common()))
    print(f"Time added: {fmean(shares):.0%} on average, and at most {max(shares):.0%}")


def mean_score(path, games):
    flags = f"-l smallClassic -a evalFn=better,depth=2 -n {games} -s {FRESH_SEED} --max-moves 1000"
    flags += " --workers 1 --json"
    run = measure("arena", "-p", f"{path}:AlphaBetaAgent", *flags.split(), folder=Path())
    return json.loads(run.output)["mean"]


def gain(options):
    files = [path.relative_to(options.before) for path in options.before.glob("*/multiAgents.py")]
    before = {file: mean_score(options.before / file, options.games) for file in sorted(files)}
    for folder in options.after:
        gains = [mean_score(folder / file, options.games) - old for file, old in before.items()]
        mean, low, high = mean_interval(gains)
        each = ", ".join(f"{gain:+.0f}" for gain in gains)
        print(f"{folder}: {mean:+.0f} (95% interval {low:+.0f} to {high:+.0f}): {each}")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("causes")
    command.add_argument("folder", type=Path)
    command.add_argument("-q", "--question", default="q3")
    command.add_argument("--course", choices=COURSES, default="wyoming")
    command.set_defaults(run=causes)
    command = commands.add_parser("gain")
    command.add_argument("before", type=Path)
    command.add_argument("after", type=Path, nargs="+")
    command.add_argument("-n", "--games", type=int, default=100)
    command.set_defaults(run=gain)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
