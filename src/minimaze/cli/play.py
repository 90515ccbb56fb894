"""Play Pacman, with the course's flags and output.

minimaze play                                   play by keyboard
minimaze play -p AlphaBetaAgent -a depth=3      watch an agent
minimaze play -p UltimateAgent -q -n 10 -s 1    ten games, results only
"""

import argparse
import random

from minimaze.course import flags
from minimaze.course.series import play_series
from minimaze.course.textDisplay import PacmanGraphics
from minimaze.progress import progress

add_arguments = flags.add_play_flags


def run(options: argparse.Namespace) -> int:
    seed = flags.choose_seed(options)
    random.seed(seed)
    timeout = options.timeout if options.catchExceptions else None
    match = flags.read_lineup(options).match(timeout, options.catchExceptions)
    flags.name_seed(options, seed)
    quiet = options.quietTextGraphics
    watchers = [] if quiet else [PacmanGraphics(options.frameTime)]
    with progress("Games", options.numGames - options.numTraining if quiet else 0) as advance:
        for _ in play_series(match, options.numGames, options.numTraining, watchers):
            advance()
    return 0
