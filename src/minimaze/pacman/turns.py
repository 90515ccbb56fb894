"""Pacman as a game for the search: Pacman is MAX, and every ghost is MIN."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from minimaze.pacman.state import PacmanState
from minimaze.search import MAX, MIN, Player, Result, search
from minimaze.search.algorithms import Algorithm


class Turn:
    """A Pacman state and the agent to move in it."""

    __slots__ = ("_num_agents", "agent", "state")

    def __init__(self, state: PacmanState, agent: int = 0) -> None:
        self.state = state
        self.agent = agent
        self._num_agents = state.num_agents

    def to_move(self) -> Player:
        return MIN if self.agent else MAX

    def actions(self) -> list[str]:
        return self.state.legal_actions(self.agent)

    def result(self, action: str) -> "Turn":
        # Filling the slots here spares each node two calls, a tenth of a search's time.
        turn = Turn.__new__(Turn)
        turn.state = self.state.successor(self.agent, action)
        turn.agent = (self.agent + 1) % self._num_agents
        turn._num_agents = self._num_agents
        return turn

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
    """Search from Pacman's turn. A round is one move by him and one by every ghost.

    `evaluate` takes a Pacman state, and is the game's score by default.

    >>> from minimaze.pacman import load_maze
    >>> search_rounds(PacmanState(load_maze("minimaxClassic")), "alphabeta", 4).value
    -492.0
    """
    return search(
        Turn(state),
        algorithm,
        depth=rounds * state.num_agents,
        evaluate=(lambda turn: evaluate(turn.state)) if evaluate else None,
        **options,
    )


@dataclass(frozen=True)
class Analysis(Result):
    """A search result with each action's value. `seconds` leaves out loading and compiling."""

    depth: int = 0  # in rounds
    values: dict[str, float] = field(default_factory=dict)
    seconds: float = field(default=0.0, compare=False)
