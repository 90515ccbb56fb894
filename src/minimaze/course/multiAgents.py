"""The course's `multiAgents` module, solved. A user's own file of that name comes first."""

from minimaze.common.forwarding import forward

__all__ = [  # noqa: F822 - found by __getattr__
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
__getattr__ = forward(__all__, "minimaze.solutions.agents")
