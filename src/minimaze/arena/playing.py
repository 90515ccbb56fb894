"""One game in a worker, exactly as `minimaze play -s SEED` plays it."""

import random
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, suppress
from math import inf

from minimaze.arena.results import Outcome
from minimaze.arena.snapshot import Snapshot
from minimaze.errors import MinimazeError
from minimaze.pacman import Ending, Game, PacmanState
from minimaze.pacman.game import Watcher
from minimaze.play.lineup import Lineup
from minimaze.usercode.tracebacks import describe
from minimaze.usercode.worker import end_me_after, end_my_children, retire

GRACE_SECONDS = 3
UNTIMED_SECONDS = 300  # under a time-out: for building the agents, and for their `final`


class _Witness(Watcher):
    """Holds the game, even when an agent's `sys.exit()` cuts it short."""

    def __init__(self, lineup: Lineup) -> None:
        self.game = Game(PacmanState(lineup.maze))

    def start(self, game: Game) -> None:
        self.game = game


class Backstop(Watcher):
    """Has the worker ended if an agent cannot be stopped, or keeps the clock from running."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        end_me_after(timeout + UNTIMED_SECONDS)

    def start(self, game: Game) -> None:
        self.tick(0)

    def tick(self, overdue: float) -> None:
        if overdue:
            end_my_children()  # it may be waiting for one
        end_me_after(GRACE_SECONDS - overdue if overdue else self._timeout + GRACE_SECONDS)

    def finish(self, game: Game) -> None:
        end_me_after(self._timeout + UNTIMED_SECONDS)
        if game.ending is Ending.TIMED_OUT:
            retire()  # which ends any thread or process that the agent has left running


def play_game(
    snapshot: Snapshot,
    lineups: Sequence[Lineup],
    timeout: float | None,
    task: tuple[int, int],
) -> Outcome:
    """`task` is a lineup's index and a seed."""
    index, seed = task
    witness, backstop = _Witness(lineups[index]), Backstop(inf if timeout is None else timeout)
    dice, modules = None, len(sys.modules)
    with redirect_stderr(sys.stdout), snapshot.entered():  # a worker's stdout goes nowhere
        lineup = snapshot.relocate(lineups[index])
        try:
            match = lineup.match(timeout, catch_errors=True, seed=seed)
            match.on_tick = backstop.tick
            dice = random.getstate()
            match.play(witness, backstop)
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
        lineup.match(seed=seed)
    return random.getstate()
