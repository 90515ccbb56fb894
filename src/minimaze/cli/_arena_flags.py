"""What `arena` and `tune` share: the flags that set up games, and the output."""

import argparse
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from minimaze.arena.page import html_page
from minimaze.arena.report import ArenaReport
from minimaze.arena.runs import Setup
from minimaze.cli._long_runs import add_long_run_flags
from minimaze.common.flagtypes import decimal
from minimaze.common.options import Options
from minimaze.common.outputs import check_outputs, save_output
from minimaze.common.progress import notice
from minimaze.errors import MinimazeError
from minimaze.pacman import load_maze
from minimaze.pacman.courses import COURSES
from minimaze.play.flags import DEFAULT_MAZE, add_opponent_flags
from minimaze.play.lineup import Lineup

GAMES_WENT_WRONG = 1
WRITERS: dict[str, Callable[[ArenaReport], str]] = {".csv": ArenaReport.csv, ".html": html_page}


def add_arena_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    # fmt: off
    flag("-l", "--layout", action="extend", nargs="+", metavar="MAZE",
         help=f"one or more mazes, by name or path ({DEFAULT_MAZE})")
    add_opponent_flags(parser)
    flag("-s", "--seed", type=int, metavar="N", help="gives each game its seed (a fresh one)")
    flag("--timeout", type=decimal(0.001), metavar="SECONDS",
         help="an agent's seconds a game (no limit)")
    flag("--json", action="store_true", help="print the results as JSON")
    flag("-o", "--output", type=Path, action="append", default=[], metavar="FILE",
         help="write every game to a .csv file, or a report to an .html file; may be repeated")
    flag("-q", "--quietTextGraphics", action="store_true", help=argparse.SUPPRESS)  # play's habit
    # fmt: on
    add_long_run_flags(parser)


def read_setup(flags: argparse.Namespace) -> Setup:
    check_outputs(flags.output, WRITERS)
    where = flags.workers, flags.scheduler
    return Setup(flags.seed, flags.timeout, *where, flags.journal, flags.resume, flags.output)


def read_lineups(
    flags: argparse.Namespace, agents: Sequence[tuple[str, Options]]
) -> list[list[Lineup]]:
    """A row for each agent, with its lineup on each maze."""
    for name, _ in agents:
        if name.lower().endswith(".py"):
            raise MinimazeError(f"name the agent's class after its file, as in -p {name}:MyAgent.")
    mazes = [load_maze(name) for name in dict.fromkeys(flags.layout or [DEFAULT_MAZE])]
    rules = flags.ghosts, flags.numghosts, COURSES[flags.course], flags.max_moves
    return [[Lineup(maze, name, own, *rules) for maze in mazes] for name, own in agents]


def show(
    flags: argparse.Namespace, report: ArenaReport, text: str, data: dict[str, Any] | None
) -> int:
    """Print `data` if there is any, or else `text`. Write the files, and give the exit status."""
    try:
        print(json.dumps(data) if data else text)
    finally:  # a closed pipe must not cost the files
        for path in flags.output:
            save_output(path, WRITERS[path.suffix.lower()](report))
    if errors := sum(len(results.errors) for results in report.entries):
        notice(f"Warning: {errors:,} of the games crashed or ran out of time.")
    return GAMES_WENT_WRONG if errors else 0
