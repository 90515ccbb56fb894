"""The assignment, solved. Users import these from `minimaze.course.multiAgents`."""

import math
import numbers
import random
import sys
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from minimaze.common.options import OptionError, decimal, number_option, whole
from minimaze.common.packages import require
from minimaze.course import util
from minimaze.course.game import Agent
from minimaze.course.state import GameState
from minimaze.pacman import clock, reflex
from minimaze.pacman.courses import WYOMING
from minimaze.pacman.reflex import Evaluate
from minimaze.pacman.turns import Analysis
from minimaze.search.algorithms import Algorithm
from minimaze.solutions.lookahead import MAX_ROUNDS, look_ahead
from minimaze.solutions.reflex import step_value

if TYPE_CHECKING:
    from minimaze.pacman.explanation import Term
    from minimaze.solutions.evaluation import Evaluation


def scoreEvaluationFunction(currentGameState: GameState) -> float:
    """Return the score that the game shows.

    >>> from minimaze.pacman import PacmanState, load_maze
    >>> start = PacmanState(load_maze("testClassic")).copy_as(GameState)
    >>> scoreEvaluationFunction(start.generatePacmanSuccessor("Stop"))
    -1.0
    """
    return currentGameState.getScore()


class _Better:
    """The final score to expect, less a cost for dots left and for risk, with no look-ahead."""

    __name__ = "betterEvaluationFunction"

    def __call__(self, currentGameState: GameState) -> float:
        return self._evaluation(currentGameState)

    def explain(self, currentGameState: GameState) -> list["Term"]:
        """Return the value, split into its terms and features."""
        return self._evaluation.explain(currentGameState)

    @cached_property
    def _evaluation(self) -> "Evaluation":
        return _learned(None)


def _learned(weights: str | Path | None) -> "Evaluation":
    require("numba", "minimaze's own betterEvaluationFunction")
    with clock.excused():
        from minimaze.solutions.evaluation import Evaluation  # loads Numba, so only when used
    return Evaluation(weights)


better = betterEvaluationFunction = _Better()
nearestDot = step_value  # plain Python, so it needs no compiling


class ReflexAgent(Agent):
    """Walks to the nearest dot, but not next to a ghost."""

    step_value = staticmethod(step_value)

    def __init__(self, index: int = 0) -> None:
        super().__init__(index)
        self._rng = random.Random(0)

    def getAction(self, gameState: GameState) -> str:
        return reflex.greedy(gameState, self.step_value, self._rng)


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

    def __init__(
        self,
        evalFn: str | Evaluate = "scoreEvaluationFunction",
        depth: str | int = "2",
        weights: str | Path | None = None,
    ) -> None:
        super().__init__(evalFn, depth)
        if weights is not None:
            if self.evaluationFunction is not better:
                raise OptionError("the option weights is for our evalFn=better. Give both.")
            self.evaluationFunction = _learned(str(weights))

    def getAction(self, gameState: GameState) -> str:
        by_score = self.evaluationFunction is scoreEvaluationFunction
        evaluate = None if by_score else self._evaluate
        result = look_ahead(gameState, self.algorithm, self.depth, evaluate, self._course.ties)
        action: str = result.action
        return action

    def _evaluate(self, state: GameState) -> float:
        value = self.evaluationFunction(state)
        if not isinstance(value, (float, int, numbers.Real)) or math.isnan(value):
            raise TypeError(f"the evaluation function returned {value!r}. It must return a number.")
        return value


class MinimaxAgent(_TextbookAgent):
    """Plays the best move, assuming that the ghosts play their best too."""

    algorithm = "minimax"


class AlphaBetaAgent(_TextbookAgent):
    """Plays the same moves as MinimaxAgent, from fewer nodes."""

    algorithm = "alphabeta"


class ExpectimaxAgent(_TextbookAgent):
    """Plays the best move on average against ghosts who move at random."""

    algorithm = "expectimax"


class UltimateAgent(Agent):
    """Our strongest player. It searches about `nodes` successors a move, or for `seconds`."""

    def __init__(
        self,
        nodes: str | int = 20_000,
        seconds: str | float | None = None,
        weights: str | Path | None = None,
    ) -> None:
        super().__init__()
        require("numba", "minimaze's own UltimateAgent")
        with clock.excused():
            from minimaze.solutions.ultimate import Ultimate

        self.evaluationFunction = self._player = Ultimate(
            number_option("nodes", nodes, whole(1, 10**8)),
            None if seconds is None else number_option("seconds", seconds, decimal(0, 3600)),
            None if weights is None else str(weights),
        )

    def registerInitialState(self, gameState: GameState) -> None:
        self._player.forget()

    def observe(self, gameState: GameState) -> None:
        """Learn from a state in which he is to move, without searching it."""
        self._player.observe(gameState)

    def think(self, gameState: GameState) -> Analysis:
        return self._player.think(gameState)

    def getAction(self, gameState: GameState) -> str:
        action: str = self.think(gameState).action
        return action


ContestAgent = UltimateAgent
