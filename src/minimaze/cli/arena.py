"""Play many games on all cores, and say whether one agent is really better than another.

minimaze arena -p ReflexAgent -n 200                          the mean score and the win rate
minimaze arena -p old.py:MyAgent -p new.py:MyAgent            did the change help?
minimaze arena -p ExpectimaxAgent -a depth=2 -a depth=3       one agent, two sets of options

Every agent plays the same seeds on every maze, and is compared with the first.
"""

import argparse
from typing import Any

from minimaze.arena.report import ArenaReport
from minimaze.arena.runs import open_arena
from minimaze.cli._arena_flags import add_arena_flags, read_lineups, read_setup, show
from minimaze.common.flagtypes import whole
from minimaze.common.options import Options, parse_options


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
    return show(options, report, report.text(), report.data() if options.json else None)


def _agents(groups: list[tuple[str, list[str]]]) -> list[tuple[str, Options]]:
    (_, for_all), *named = groups
    return [
        (name, parse_options(common) | parse_options(own))
        for name, variants in named
        for common in for_all or [""]
        for own in variants or [""]
    ]
