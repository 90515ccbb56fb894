"""Fit an agent's numbers with CMA-ES, and test the result on other seeds.

minimaze tune -p MyAgent --fit food ghost                  start from the constructor's defaults
minimaze tune -p MyAgent --fit food=0:10 reach=1:6:int     stay within these ranges
minimaze tune -p MyAgent -a depth=2,food=3 --fit food      keep depth at 2, and start food at 3
minimaze tune -p ReflexAgent --fit FOOD_WEIGHT=0:10        fit a constant at the top of your file

Options reach the agent as text, as they do from -a. Your file is never changed.
"""

import argparse

from minimaze.arena.report import quote
from minimaze.arena.tuning import Effort, parse_parameters, tune
from minimaze.cli.arena import add_arena_flags, read_lineups, read_setup, show
from minimaze.common.options import CommaList, format_options, parse_options, whole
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
         help="the options, or the constants at the top of your file, to fit")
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
    parameters = parse_parameters(options.fit)
    agent = options.pacman, parse_options(options.agentArgs)
    (lineups,) = read_lineups(options, [agent])
    effort = Effort(options.numGames, options.generations, options.population, options.test_games)
    tuned = tune(lineups, parameters, effort, read_setup(options))

    report = tuned.report
    text = f"The test, on seeds that were not tuned on: {report.text()}\n\n"
    if tuned.errors:
        text += f"{counted(tuned.errors, 'game')} went wrong in tuning, and ranked last.\n"
    text += f"Tuned options: {quote(['-a', format_options(tuned.options)])}"
    if tuned.file and tuned.constants:
        text += f"\n{tuned.file.name} is unchanged. To keep these numbers, write in it:"
        text += "".join(f"\n  {name} = {tuned.options[name]}" for name in tuned.constants)
    data = {
        **FORMAT.header,
        "options": tuned.options,
        "constants": tuned.constants,
        "tuning_seeds": {"first": tuned.tuning_seeds[0], "last": tuned.tuning_seeds[-1]},
        "tuning_errors": tuned.errors,
        "test": report.data(),
    }
    return show(options, report, text, data if options.json else None)
