"""The textbook searches of a Pacman position."""

from minimaze.agents.reflex import Evaluate
from minimaze.pacman import PacmanState, search_rounds
from minimaze.search import Result
from minimaze.search.algorithms import Algorithm, Ties

MAX_ROUNDS = 100


def look_ahead(
    state: PacmanState,
    algorithm: Algorithm,
    rounds: int,
    evaluate: Evaluate | None = None,
    ties: Ties = "cut",
) -> Result:
    return search_rounds(state, algorithm, rounds, evaluate, ties=ties)
