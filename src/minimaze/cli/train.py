"""Learn the weights of betterEvaluationFunction and UltimateAgent from practice games.

minimaze train -o all.json                            from nothing, on generated mazes
minimaze train mine.lay --start --length 0.1 -o mine.json      ours, fitted to your maze
minimaze play -l mine.lay -p UltimateAgent -a weights=mine.json
"""

import argparse
import os
from pathlib import Path

from minimaze.common.options import decimal, whole
from minimaze.common.progress import progress
from minimaze.errors import MinimazeError
from minimaze.pacman import load_maze

CURVE_POINTS = 12
OURS = object()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    # fmt: off
    flag("mazes", nargs="*", metavar="MAZE", help="train on these, as well as generated mazes")
    flag("--better", nargs="+", default=[], metavar="MAZE", help="extra mazes for evalFn=better")
    flag("--ultimate", nargs="+", default=[], metavar="MAZE", help="extra mazes for UltimateAgent")
    flag("--only", choices=("better", "ultimate"),
         help="train one of the two networks, and copy the other from --start or from ours")
    flag("-o", "--output", type=Path, default=Path("weights.json"), metavar="FILE",
         help="a new file for the weights (%(default)s)")
    flag("-s", "--seed", type=whole(0), default=1, metavar="N", help="the seed (%(default)s)")
    flag("--length", type=decimal(0, 100), default=1.0, metavar="TIMES",
         help="how long to train; the default, 1, takes about an hour on two cores")
    flag("--start", nargs="?", const=OURS, type=Path, metavar="FILE",
         help="go on from these weights, or from ours if no file is named")
    # fmt: on


def run(options: argparse.Namespace) -> int:
    if options.output.exists():
        raise MinimazeError(f"{options.output} exists already. Choose a new name with -o.")
    if not os.access(options.output.parent, os.W_OK):
        raise MinimazeError(f"cannot write in {options.output.parent}. Choose another with -o.")
    from minimaze.solutions import network
    from minimaze.solutions.training import ROLES, Lesson, stages, train_networks

    roles = [options.only] if options.only else list(ROLES)
    for role in ROLES:
        if role not in roles and getattr(options, role):
            raise MinimazeError(
                f"--only {options.only} leaves --{role} unused. Remove one of them."
            )
    mazes = {r: [load_maze(name) for name in options.mazes + getattr(options, r)] for r in roles}
    start = network.SHIPPED if options.start is OURS else options.start
    copied = {role: network.load_network(role, start) for role in ROLES if role not in roles}
    totals = {
        role: sum(stage.lessons for stage in stages(role, options.length, not start))
        for role in roles
    }
    lessons: dict[str, list[Lesson]] = {role: [] for role in roles}
    curves: dict[str, list[tuple[int, int, float]]] = {role: [] for role in roles}

    def on_lesson(role: str, lesson: Lesson) -> None:
        lessons[role].append(lesson)
        done, shown = len(lessons[role]), curves[role][-1][0] if curves[role] else 0
        if done * CURVE_POINTS // totals[role] > shown * CURVE_POINTS // totals[role]:
            games, wins, score = map(sum, zip(*lessons[role][shown:], strict=True))
            mean, won = round(score / max(1, games)), round(wins / max(1, games), 2)
            curves[role].append((done, mean, won))
            bar = "#" * round(30 * won)
            print(f"{role:<9}{done:>5}/{totals[role]:<5}{mean:>6}{won:>6.0%}  {bar}", flush=True)
        if role == roles[-1]:  # the slowest
            advance()

    print("The learning curve, over practice games:\nnetwork      lesson  score   won", flush=True)
    with progress("Training", totals[roles[-1]]) as advance:
        networks = train_networks(mazes, options.seed, options.length, start, on_lesson)
    method = {
        "seed": options.seed,
        "length": options.length,
        "start": start and start.name,
        "mazes": {role: [Path(maze.name).stem for maze in mazes[role]] for role in roles},
        "curves (lesson, mean score, share won)": curves,
    }
    network.save_networks(options.output, copied | networks, method)
    print(f"Wrote {options.output}. Use it with -a weights={options.output}")
    return 0
