"""Search a Pacman position by the game's score, and show each action's value and the best line.

minimaze analyze -l minimaxClassic --depth 4           the exact minimax value
minimaze analyze -l mediumClassic --seconds 1          as deep as a second allows
minimaze analyze --algorithm alphabeta --depth 5       the textbook search, and its node count
minimaze analyze GAME.json --move 40                   a position from a recorded game
minimaze analyze -l smallClassic --features            our evaluation of it, feature by feature
"""

import argparse
import json
from pathlib import Path

from minimaze.common.options import decimal, whole
from minimaze.errors import MinimazeError
from minimaze.pacman import PacmanState, load_maze
from minimaze.pacman.courses import COURSES, Course
from minimaze.pacman.recording import check_move, load_recording, rounds
from minimaze.pacman.turns import Analysis
from minimaze.play import flags
from minimaze.search.algorithms import ALGORITHMS
from minimaze.solutions.lookahead import MAX_ROUNDS, analyze

DEFAULT_SECONDS = 1.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    start = parser.add_mutually_exclusive_group()
    flag = parser.add_argument
    # fmt: off
    start.add_argument("-l", "--layout", default=flags.DEFAULT_MAZE, metavar="MAZE",
                       help="search this maze's first position (%(default)s)")
    start.add_argument("recording", nargs="?", type=Path, help="search in this recorded game")
    flag("--move", type=whole(1), metavar="N", help="with a recording: before Pacman's move N (1)")
    flag("--depth", type=whole(1, MAX_ROUNDS), metavar="ROUNDS", help="how far to search")
    flag("--seconds", type=decimal(0), help="how long to search (1, unless --depth is given)")
    flag("--algorithm", type=str.lower, choices=ALGORITHMS,
         help="run this textbook search, not the fastest exact one")
    flags.add_rule_flags(parser)
    flag("--features", action="store_true",
         help="do not search: show the parts of our betterEvaluationFunction's value")
    flag("--json", action="store_true", help="print one JSON object")
    # fmt: on


def run(options: argparse.Namespace) -> int:
    state, course = _start(options)
    if options.features:
        _print_features(state, options.json)
        return 0
    unlimited = options.depth is None and options.seconds is None
    seconds = DEFAULT_SECONDS if unlimited else options.seconds
    found = analyze(state, options.algorithm, options.depth, seconds, course.ties)
    bounds = _upper_bounds(found) if options.algorithm == "alphabeta" else []
    if options.json:
        fields = ("value", "action", "depth", "nodes", "seconds", "values", "line")
        report = {name: getattr(found, name) for name in fields}
        print(json.dumps({"version": 1, **report, "upper_bounds": bounds}))
        return 0

    print(state)
    print(f"Value:   {found.value:g} at depth {found.depth} ({options.algorithm or 'exact'})")
    for action, value in found.values.items():
        sign = "<=" if action in bounds else ""
        print(f"  {action:<6} {sign}{value:g}{'  best' if action == found.action else ''}")
    for agent in range(state.num_agents):
        mover = f"Ghost {agent}:" if agent else "Pacman:"
        print(f"{mover:<8}", *found.line[agent :: state.num_agents])
    print(f"Nodes:   {found.nodes:,} in {found.seconds:.3f} s")
    return 0


def _start(options: argparse.Namespace) -> tuple[PacmanState, Course]:
    if options.recording is None:
        if options.move:
            raise MinimazeError("--move needs a recording: minimaze analyze GAME.json --move N")
        return PacmanState(load_maze(options.layout), options.numghosts), COURSES[options.course]
    recording, move = load_recording(options.recording), options.move or 1
    check_move(recording.game, move)
    return rounds(recording.game)[move - 1], recording.course


def _print_features(state: PacmanState, as_json: bool) -> None:
    from minimaze.solutions.evaluation import Evaluation

    evaluation = Evaluation()
    value, terms = evaluation(state), evaluation.explain(state)
    if as_json:
        print(json.dumps({"version": 1, "value": value, "features": [t._asdict() for t in terms]}))
        return
    print(f"{state}\nValue: {value:.0f}, the sum of these points\n\n points  measure  feature")
    for term in terms:
        print(f"{term.points:+7.0f}  {term.value:7.4g}  {term.name}: {term.meaning}")


def _upper_bounds(found: Analysis) -> list[str]:
    """Return the actions whose values are only upper bounds, because alpha-beta cut them."""
    values = list(found.values.values())
    return [a for n, a in enumerate(found.values) if n and values[n] <= max(values[:n])]
