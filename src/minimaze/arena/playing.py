"""One game in a worker, exactly as `minimaze play -s SEED` plays it."""

import random
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, suppress

from minimaze.arena.results import Outcome
from minimaze.arena.snapshot import Snapshot
from minimaze.errors import MinimazeError
from minimaze.pacman import Ending, Game, PacmanState
from minimaze.pacman.game import Watcher
from minimaze.play.lineup import Lineup
from minimaze.play.tracebacks import describe
from minimaze.processes.worker import retire


class _Witness(Watcher):
    """Holds the game, even when an agent's `sys.exit()` cuts it short."""

    def __init__(self, lineup: Lineup) -> None:
        self.game = Game(PacmanState(lineup.maze))

    def start(self, game: Game) -> None:
        self.game = game


def play_game(
    snapshot: Snapshot, lineups: Sequence[Lineup], timeout: float | None, task: tuple[int, int]
) -> Outcome:
    """`task` is a lineup's index and a seed."""
    index, seed = task
    witness = _Witness(lineups[index])
    dice, modules = None, len(sys.modules)
    with redirect_stderr(sys.stdout), snapshot.entered():  # a worker's stdout goes nowhere
        lineup = snapshot.relocate(lineups[index])
        try:
            random.seed(seed)
            match = lineup.match(timeout, catch_errors=True)
            dice = random.getstate()
            match.play(witness)
        except BaseException as error:
            witness.game.error = str(error) if isinstance(error, MinimazeError) else describe(error)
    if dice and len(sys.modules) > modules and _dice_after_setup(snapshot, lineup, seed) != dice:
        retire()  # a library draws from `random` when imported, and that happens once a process

    game = witness.game
    ending = game.ending if game.ending and game.ending != Ending.INTERRUPTED else Ending.CRASHED
    x, y = map(int, game.state.pacman.position)
    problem = game.error and snapshot.restore_paths(game.error)
    return Outcome(
        game.state.score, ending.value, game.pacman_moves, round(game.seconds, 6), x, y, problem
    )


def _dice_after_setup(snapshot: Snapshot, lineup: Lineup, seed: int) -> object:
    with redirect_stderr(sys.stdout), snapshot.entered(), suppress(BaseException):
        random.seed(seed)
        lineup.match()
    return random.getstate()
