"""Play Pacman, with the course's flags and output.

minimaze play                                   play by keyboard
minimaze play -p AlphaBetaAgent -a depth=3      watch an agent
minimaze play -p UltimateAgent -q -n 10 -s 1    ten games, results only
"""

import argparse

from minimaze.common.progress import progress
from minimaze.play import flags
from minimaze.play.sources import GameRecorder
from minimaze.play.watching import choose_display, show_replay, watch_series
from minimaze.usercode.loader import install_modules_in_workers
from minimaze.usercode.watchdog import Watchdog

add_arguments = flags.add_play_flags


def run(options: argparse.Namespace) -> int:
    install_modules_in_workers()
    if options.replay is not None:
        show_replay(options)
        return 0
    seed = flags.choose_seed(options)
    lineup = flags.read_lineup(options)
    timeout = options.timeout if options.catchExceptions else None
    match = lineup.match(timeout, options.catchExceptions, seed)
    display = choose_display(options, match.pacman)
    flags.name_seed(options, seed)
    games, training = options.numGames, options.numTraining
    recorder = (
        GameRecorder(match, lineup.options, seed, training + 1) if options.recordActions else None
    )
    watchdog = Watchdog(match.timeout)
    match.on_tick = watchdog.tick
    with (
        watchdog,
        progress("Games", games - training if options.quietTextGraphics else 0) as advance,
    ):
        for _ in watch_series(match, games, training, display, recorder):
            advance()
    return 0
