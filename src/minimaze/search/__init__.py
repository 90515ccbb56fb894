"""Adversarial search for any game that has the five methods of `State`."""

from minimaze.search.algorithms import alphabeta, expectimax, maxn, minimax, search
from minimaze.search.mcts import MonteCarloResult, mcts
from minimaze.search.solver import Solution, solve
from minimaze.search.state import CHANCE, MAX, MIN, Player, State
from minimaze.search.trace import Bound, Node, Result

__all__ = [
    "CHANCE",
    "MAX",
    "MIN",
    "Bound",
    "MonteCarloResult",
    "Node",
    "Player",
    "Result",
    "Solution",
    "State",
    "alphabeta",
    "expectimax",
    "maxn",
    "mcts",
    "minimax",
    "search",
    "solve",
]
