"""Fit an agent's numeric options with CMA-ES, and test the result on seeds not tuned on.

minimaze tune -p MyAgent --fit food ghost                  start from the constructor's defaults
minimaze tune -p MyAgent --fit food=0:10 reach=1:6:int     stay within these ranges
minimaze tune -p MyAgent -a depth=2,food=3 --fit food      keep depth at 2, and start food at 3

Options reach the agent as text, as they do from -a.
"""

import argparse

from minimaze.arena.tuning import Effort, parse_knobs, tune
from minimaze.arena.wording import quote
from minimaze.cli._arena_flags import add_arena_flags, read_lineups, read_setup, show
from minimaze.common.flagtypes import CommaList, whole
from minimaze.common.options import format_options, parse_options
from minimaze.common.stored import Format
from minimaze.common.words import counted

FORMAT = Format("tune", 1)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    # fmt: off
    flag("-p", "--pacman", required=True, metavar="CLASS", help="Pacman's class, or FILE.py:CLASS")
    flag("-a", "--agentArgs", action=CommaList, metavar="OPTIONS",
         help="options that stay fixed, and starting values")
    flag("--fit", action="extend", nargs="+", required=True, metavar="NAME[=LOW:HIGH[:int]]",
         help="the options to fit")
    flag("-n", "--numGames", type=whole(1), default=20, metavar="N",
         help="games for each candidate on each maze (%(default)s)")
    flag("--generations", type=whole(1), default=15, metavar="N",
         help="rounds of the search, each on new seeds (%(default)s)")
    flag("--population", type=whole(4, 1000), metavar="N",
         help="candidates in a generation (6, and more for many options)")
    flag("--test-games", type=whole(1), default=200, metavar="N",
         help="games of the final test on each maze (%(default)s)")
    # fmt: on
    add_arena_flags(parser)


def run(options: argparse.Namespace) -> int:
    knobs = parse_knobs(options.fit)
    agent = options.pacman, parse_options(options.agentArgs)
    (lineups,) = read_lineups(options, [agent])
    effort = Effort(options.numGames, options.generations, options.population, options.test_games)
    tuned = tune(lineups, knobs, effort, read_setup(options))

    report = tuned.report
    text = f"The test, on seeds that were not tuned on: {report.text()}\n\n"
    if tuned.errors:
        text += f"{counted(tuned.errors, 'game')} went wrong in tuning, and ranked last.\n"
    text += f"Tuned options: {quote(['-a', format_options(tuned.options)])}"
    data = {
        **FORMAT.header,
        "options": tuned.options,
        "tuning_seeds": {"first": tuned.tuning_seeds[0], "last": tuned.tuning_seeds[-1]},
        "tuning_errors": tuned.errors,
        "test": report.data(),
    }
    return show(options, report, text, data if options.json else None)
