"""The course's `multiAgents` module, solved. A user's own file of that name comes first."""

import numbers
import random
import sys
from typing import ClassVar

from minimaze.agents import reflex
from minimaze.agents.lookahead import MAX_ROUNDS, look_ahead
from minimaze.agents.reflex import Evaluate
from minimaze.course import util
from minimaze.course.game import Agent
from minimaze.course.options import number_option
from minimaze.course.state import GameState
from minimaze.flagtypes import whole
from minimaze.pacman.courses import WYOMING
from minimaze.search.algorithms import Algorithm

__all__ = [
    "AlphaBetaAgent",
    "ContestAgent",
    "ExpectimaxAgent",
    "MinimaxAgent",
    "MultiAgentSearchAgent",
    "ReflexAgent",
    "UltimateAgent",
    "better",
    "betterEvaluationFunction",
    "scoreEvaluationFunction",
]


def scoreEvaluationFunction(currentGameState: GameState) -> float:
    """The score that the game shows."""
    return currentGameState.getScore()


def betterEvaluationFunction(currentGameState: GameState) -> float:
    """The final score to expect from a state, judged without looking ahead."""
    return reflex.step_value(currentGameState)


better = betterEvaluationFunction


class ReflexAgent(Agent):
    """Walks to the nearest dot, but not next to a ghost."""

    def __init__(self, index: int = 0) -> None:
        super().__init__(index)
        self._dice = random.Random(0)

    def getAction(self, gameState: GameState) -> str:
        return reflex.greedy(gameState, reflex.step_value, self._dice)


class MultiAgentSearchAgent(Agent):
    """What searching agents share: `depth`, in rounds, and `evaluationFunction`."""

    def __init__(
        self, evalFn: str | Evaluate = "scoreEvaluationFunction", depth: str | int = "2"
    ) -> None:
        super().__init__()
        self.depth = number_option("depth", depth, whole(1, MAX_ROUNDS))
        # A subclass may name a function of its own file.
        names = globals() | getattr(sys.modules.get(type(self).__module__), "__dict__", {})
        self.evaluationFunction: Evaluate = (
            evalFn if callable(evalFn) else util.lookup(str(evalFn), names)
        )


class _TextbookAgent(MultiAgentSearchAgent):
    algorithm: ClassVar[Algorithm]
    _course = WYOMING  # a match sets its own

    def getAction(self, gameState: GameState) -> str:
        by_score = self.evaluationFunction is scoreEvaluationFunction
        evaluate = None if by_score else self._evaluate
        result = look_ahead(gameState, self.algorithm, self.depth, evaluate, self._course.ties)
        action: str = result.action
        return action

    def _evaluate(self, state: GameState) -> float:
        value = self.evaluationFunction(state)
        if not isinstance(value, (float, int, numbers.Real)):
            raise TypeError(f"the evaluation function returned {value!r}. It must return a number.")
        return value


class MinimaxAgent(_TextbookAgent):
    """Plays the best move against ghosts who do their worst."""

    algorithm = "minimax"


class AlphaBetaAgent(_TextbookAgent):
    """Plays the same moves as MinimaxAgent, from fewer nodes."""

    algorithm = "alphabeta"


class ExpectimaxAgent(_TextbookAgent):
    """Plays the best move on average against ghosts who move at random."""

    algorithm = "expectimax"


class UltimateAgent(ExpectimaxAgent):
    """Our strongest player."""


ContestAgent = UltimateAgent
