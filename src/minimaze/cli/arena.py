"""Play many games on all cores, and say whether one agent is really better than another.

minimaze arena -p ReflexAgent -n 200                          the mean score and the win rate
minimaze arena -p old.py:MyAgent -p new.py:MyAgent            did the change help?
minimaze arena -p ExpectimaxAgent -a depth=2 -a depth=3       one agent, two sets of options

Every agent plays the same seeds on every maze, and is compared with the first.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from minimaze.arena.report import ArenaReport, html_page
from minimaze.arena.runs import Setup, open_arena
from minimaze.cli._long_runs import add_long_run_flags
from minimaze.common.options import Options, decimal, parse_options, whole
from minimaze.common.outputs import check_outputs, save_output
from minimaze.common.progress import notice
from minimaze.errors import MinimazeError
from minimaze.pacman import load_maze
from minimaze.pacman.courses import COURSES
from minimaze.play.flags import DEFAULT_MAZE, add_opponent_flags
from minimaze.play.lineup import Lineup

GAMES_WENT_WRONG = 1
WRITERS: dict[str, Callable[[ArenaReport], str]] = {".csv": ArenaReport.csv, ".html": html_page}


class _InOrder(argparse.Action):
    """Each -p starts a group in `agents`, and each -a joins the latest group."""

    def __call__(self, _: Any, flags: Any, value: Any, option_string: str | None = None) -> None:
        flags.agents = flags.agents or [(None, [])]
        if "-p" in self.option_strings:
            flags.agents.append((value, []))
        else:
            flags.agents[-1][1].append(value)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    # fmt: off
    flag("-p", "--pacman", action=_InOrder, dest="agents", required=True, metavar="CLASS",
         help="Pacman's class, or FILE.py:CLASS; repeat it to compare agents")
    flag("-a", "--agentArgs", action=_InOrder, dest="agents", metavar="OPTIONS",
         help="options for the -p before it, or for all if it comes first; repeat it to compare")
    flag("-n", "--numGames", type=whole(1), default=100, metavar="N",
         help="games for each agent on each maze (%(default)s)")
    # fmt: on
    add_arena_flags(parser)


def run(options: argparse.Namespace) -> int:
    rows = read_lineups(options, _agents(options.agents))
    lineups = [lineup for row in rows for lineup in row]
    games, setup = options.numGames, read_setup(options)
    settings = {"the number of games (-n)": games}
    with open_arena("arena", lineups, settings, games * len(lineups), setup) as arena:
        table = arena.play_rows(rows, arena.seeds(games))
    report = ArenaReport(table, arena.seed, setup.timeout)
    status = show(options, report, report.text(), report.data() if options.json else None)
    return GAMES_WENT_WRONG if arena.is_cut_short else status


def _agents(groups: list[tuple[str, list[str]]]) -> list[tuple[str, Options]]:
    (_, for_all), *named = groups
    return [
        (name, parse_options(common) | parse_options(own))
        for name, variants in named
        for common in for_all or [""]
        for own in variants or [""]
    ]


def add_arena_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that `arena` and `tune` share."""
    flag = parser.add_argument
    # fmt: off
    flag("-l", "--layout", action="extend", nargs="+", metavar="MAZE",
         help=f"one or more mazes, by name or path ({DEFAULT_MAZE})")
    add_opponent_flags(parser)
    flag("-s", "--seed", type=int, metavar="N", help="the seed that decides the games (a new one)")
    flag("--timeout", type=decimal(0.001), metavar="SECONDS",
         help="an agent's time for one game (no limit)")
    flag("--json", action="store_true", help="print the results as JSON")
    flag("-o", "--output", type=Path, action="append", default=[], metavar="FILE",
         help="write every game to a .csv file, or a report to an .html file; may be repeated")
    flag("-q", "--quietTextGraphics", action="store_true", help=argparse.SUPPRESS)  # as in `play`
    # fmt: on
    add_long_run_flags(parser)


def read_setup(flags: argparse.Namespace) -> Setup:
    check_outputs(flags.output, WRITERS)
    where = flags.workers, flags.scheduler
    return Setup(flags.seed, flags.timeout, *where, flags.journal, flags.resume, flags.output)


def read_lineups(
    flags: argparse.Namespace, agents: Sequence[tuple[str, Options]]
) -> list[list[Lineup]]:
    """Return a row for each agent, with its lineup on each maze."""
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
    finally:  # write the files even if the output pipe is closed
        for path in flags.output:
            save_output(path, WRITERS[path.suffix.lower()](report))
    if errors := sum(len(results.errors) for results in report.entries):
        notice(f"Warning: {errors:,} of the games crashed or ran out of time.")
    return GAMES_WENT_WRONG if errors else 0
