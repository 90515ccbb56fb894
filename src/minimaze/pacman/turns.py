"""Pacman as a game for the search: Pacman is MAX, and every ghost is MIN."""

from collections.abc import Callable
from typing import Any

from minimaze.pacman.state import PacmanState
from minimaze.search import MAX, MIN, Player, Result, search
from minimaze.search.algorithms import Algorithm


class Turn:
    """A Pacman state and the agent to move in it."""

    __slots__ = ("agent", "state")

    def __init__(self, state: PacmanState, agent: int = 0) -> None:
        self.state = state
        self.agent = agent

    def to_move(self) -> Player:
        return MIN if self.agent else MAX

    def actions(self) -> list[str]:
        return self.state.legal_actions(self.agent)

    def result(self, action: str) -> "Turn":
        state = self.state.successor(self.agent, action)
        return Turn(state, (self.agent + 1) % state.num_agents)

    def is_terminal(self) -> bool:
        return self.state.is_over()

    def utility(self) -> float:
        return self.state.score


def search_rounds(
    state: PacmanState,
    algorithm: Algorithm,
    rounds: int,
    evaluate: Callable[[Any], float] | None = None,
    **options: Any,
) -> Result:
    """`search` from Pacman's turn. A round is one move by him and one by every ghost.

    `evaluate` takes a Pacman state, and is the game's score by default.
    """
    return search(
        Turn(state),
        algorithm,
        depth=rounds * state.num_agents,
        evaluate=(lambda turn: evaluate(turn.state)) if evaluate else None,
        **options,
    )
