"""The course's `pacmanAgents` module: two players that do not search."""

import random
from collections.abc import Callable

from minimaze.course import util
from minimaze.course.game import Agent
from minimaze.course.state import GameState
from minimaze.pacman import reflex

__all__ = ["GreedyAgent", "LeftTurnAgent", "scoreEvaluation"]


def scoreEvaluation(state: GameState) -> float:
    """Return the score that the game shows.

    >>> from minimaze.pacman import PacmanState, load_maze
    >>> start = PacmanState(load_maze("testClassic")).copy_as(GameState)
    >>> scoreEvaluation(start.generatePacmanSuccessor("Stop"))
    -1.0
    """
    return state.getScore()


class LeftTurnAgent(Agent):
    """Turns left wherever he can."""

    def getAction(self, state: GameState) -> str:
        return reflex.left_turn(state)


class GreedyAgent(Agent):
    """Takes the step with the best value. He breaks ties with a random generator of his own."""

    def __init__(self, evalFn: str | Callable[[GameState], float] = "scoreEvaluation") -> None:
        super().__init__()
        self.evaluationFunction = evalFn if callable(evalFn) else util.lookup(evalFn, globals())
        self._rng = random.Random(0)

    def getAction(self, state: GameState) -> str:
        return reflex.greedy(state, self.evaluationFunction, self._rng)
