"""The course's `pacman` module: the state, and running games from a script."""

import argparse
import random
from collections.abc import Sequence
from typing import Any

from minimaze.course import flags
from minimaze.course.game import Actions, Agent, Directions
from minimaze.course.layout import Layout
from minimaze.course.match import Match
from minimaze.course.series import play_series
from minimaze.course.state import GameState
from minimaze.course.textDisplay import NullGraphics, PacmanGraphics
from minimaze.pacman import Ending, Game
from minimaze.pacman.courses import COURSES, WYOMING
from minimaze.pacman.game import DEFAULT_MAX_MOVES, Watcher
from minimaze.pacman.state import SCARED_TIME

__all__ = ["SCARED_TIME", "Actions", "Directions", "GameState", "readCommand", "runGames"]


class FinishedGame:
    """What `runGames` returns for each game."""

    def __init__(self, game: Game) -> None:
        self.state = game.state.copy_as(GameState)
        agents = game.start.num_agents
        self.moveHistory = [(number % agents, action) for number, action in enumerate(game.moves)]
        self.agentTimeout = game.ending in (Ending.TIMED_OUT, Ending.MOVE_LIMIT)
        self.agentCrashed = game.ending is Ending.CRASHED
        self.gameOver = True


def readCommand(argv: Sequence[str]) -> dict[str, Any]:
    """Turn the flags of `pacman.py` into the arguments of `runGames`, and seed the ghosts."""
    parser = argparse.ArgumentParser(prog="pacman.py")
    flags.add_play_flags(parser)
    given = parser.parse_args(argv)
    if given.seed is not None or given.fixRandomSeed:
        random.seed(flags.choose_seed(given))
    match = flags.read_lineup(given).match()
    return {
        "layout": Layout(match.maze),
        "pacman": match.pacman,
        "ghosts": match.ghosts,
        "display": NullGraphics() if given.quietTextGraphics else PacmanGraphics(given.frameTime),
        "numGames": given.numGames,
        "record": given.recordActions,
        "numTraining": given.numTraining,
        "catchExceptions": given.catchExceptions,
        "timeout": given.timeout,
        "course": given.course,
        "maxMoves": given.max_moves,
    }


def runGames(
    layout: Layout,
    pacman: Agent,
    ghosts: Sequence[Agent],
    display: Watcher | None = None,
    numGames: int = 1,
    record: bool = False,
    numTraining: int = 0,
    catchExceptions: bool = False,
    timeout: float = 30,
    course: str = WYOMING.name,
    maxMoves: int = DEFAULT_MAX_MOVES,
) -> list[FinishedGame]:
    """Play and print as `pacman.py` does, and return the counted games."""
    limit = timeout if catchExceptions else None
    match = Match(layout.maze, pacman, ghosts, COURSES[course], maxMoves, limit, catchExceptions)
    games = play_series(match, numGames, numTraining, [display] if display else [])
    return [FinishedGame(game) for game in games]
