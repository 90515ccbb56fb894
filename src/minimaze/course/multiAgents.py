"""The course's `multiAgents` module, solved. A user's own file of that name comes first.

A student's kit has no solutions, and there this module is empty.
"""

from minimaze.common.forwarding import forward
from minimaze.common.packages import is_installed

SOLVED = [
    "AlphaBetaAgent",
    "ContestAgent",
    "ExpectimaxAgent",
    "MinimaxAgent",
    "MultiAgentSearchAgent",
    "ReflexAgent",
    "UltimateAgent",
    "better",
    "betterEvaluationFunction",
    "nearestDot",
    "scoreEvaluationFunction",
]
__all__ = SOLVED if is_installed("minimaze.solutions") else []
__getattr__ = forward(__all__, "minimaze.solutions.agents")
