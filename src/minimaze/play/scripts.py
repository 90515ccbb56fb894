"""Running games from a user's script, which finds these in the course's `pacman` module."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any

from minimaze.common.options import Options
from minimaze.course.game import Agent
from minimaze.course.layout import Layout
from minimaze.course.state import GameState
from minimaze.pacman import Ending, Game
from minimaze.pacman.courses import COURSES, WYOMING
from minimaze.pacman.game import DEFAULT_MAX_MOVES, Watcher
from minimaze.play import flags
from minimaze.play.match import Match
from minimaze.play.sources import GameRecorder
from minimaze.play.watching import choose_display, show_replay, watch_series
from minimaze.usercode.randomness import course_generator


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
    """Turn the flags of `pacman.py` into the arguments of `runGames`, and seed the ghosts.

    >>> readCommand(["-p", "GreedyAgent", "-l", "testClassic", "-q", "-n", "3"])["numGames"]
    3
    """
    parser = argparse.ArgumentParser(prog="pacman.py")
    flags.add_play_flags(parser)
    given = parser.parse_args(argv)
    if given.replay is not None:
        show_replay(given)
        sys.exit(0)
    seed = flags.choose_seed(given) if given.seed is not None or given.fixRandomSeed else None
    lineup = flags.read_lineup(given)
    match = lineup.match(seed=seed)
    return {
        "layout": Layout(match.maze),
        "pacman": match.pacman,
        "ghosts": match.ghosts,
        "display": choose_display(given, match.pacman),
        "numGames": given.numGames,
        "record": given.recordActions,
        "numTraining": given.numTraining,
        "catchExceptions": given.catchExceptions,
        "timeout": given.timeout,
        "course": given.course,
        "maxMoves": given.max_moves,
        "agentOptions": lineup.options,
        "seed": seed,
        "seededWith": seed,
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
    agentOptions: Options | None = None,
    seed: int | str | None = None,
    seededWith: int | str | None = None,
) -> list[FinishedGame]:
    """Play and print as `pacman.py` does, and return the counted games.

    The same `seed` gives the same games. `seededWith` is a seed that `readCommand` has applied
    already, before it built the agents. `agentOptions` is only written into recordings.

    >>> from minimaze.course import ghostAgents, layout, pacmanAgents
    >>> maze, agent = layout.getLayout("testClassic"), pacmanAgents.GreedyAgent()
    >>> [game] = runGames(maze, agent, [ghostAgents.RandomGhost(1)], seed=1)  # doctest: +ELLIPSIS
    Pacman ...
    >>> game.state.isWin() or game.state.isLose()
    True
    """
    limit = timeout if catchExceptions else None
    generator = course_generator(None if seed == seededWith else seed)
    match = Match(
        layout.maze, pacman, ghosts, COURSES[course], maxMoves, limit, catchExceptions, generator
    )
    recorder = GameRecorder(match, agentOptions, seed, numTraining + 1) if record else None
    games = watch_series(match, numGames, numTraining, display or Watcher(), recorder)
    return [FinishedGame(game) for game in games]
