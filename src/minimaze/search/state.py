"""What the search needs to know of a game, in the textbook's words."""

from collections.abc import Sequence
from enum import Enum
from typing import Any, Protocol

from minimaze.errors import MinimazeError


class Player(Enum):
    """Who moves at a state."""

    MAX = "max"
    MIN = "min"
    CHANCE = "chance"


MAX, MIN, CHANCE = Player.MAX, Player.MIN, Player.CHANCE


class State(Protocol):
    """An immutable position that knows whose turn it is.

    Turns need not alternate, so a game may have any number of minimizers. A CHANCE state may
    also have `probability(action)`; without it, its actions are equally likely. For `maxn`,
    `utility()` is a payoff for each player, and `mover()` says which of them moves, from 0.
    """

    def to_move(self) -> Player: ...

    def actions(self) -> Sequence[Any]:
        """Return the legal actions: at least one, unless the game is over."""

    def result(self, action: Any, /) -> "State": ...

    def is_terminal(self) -> bool: ...

    def utility(self) -> float:
        """Return a finished game's value to MAX. At a depth limit, it is also the guess."""


def player_of(state: State) -> Player:
    """Return who is to move, after checking that `state` is a State."""
    if isinstance(state, type):
        raise MinimazeError(f"give a position, such as {state.__name__}(), and not its class.")
    name = type(state).__name__
    if not hasattr(state, "to_move"):
        fix = "Use search_rounds." if hasattr(state, "maze") else "See minimaze.search.State."
        raise MinimazeError(f"{name} has no to_move(), so it cannot be searched. {fix}")
    if not isinstance(player := state.to_move(), Player):
        raise MinimazeError(
            f"{name}.to_move() gave {player!r}. "
            "It must give MAX, MIN or CHANCE, imported from minimaze.search."
        )
    return player


def not_a_new_state(state: State, fault: str) -> MinimazeError:
    return MinimazeError(f"{type(state).__name__}.result() {fault}. It must return a new state.")


def not_one_number(state: State, value: object) -> MinimazeError:
    return MinimazeError(
        f"a leaf of {type(state).__name__} is worth {value!r}, but this search needs one number: "
        "the worth to MAX. For a payoff to each player, use minimaze.search.maxn."
    )


def weight(state: State, action: Any) -> float:
    """Return how likely an action is at a CHANCE state, in proportion to the others."""
    return state.probability(action) if hasattr(state, "probability") else 1


def actions_of(state: State) -> list[Any]:
    """Return an unfinished state's actions, and check that there are some."""
    player_of(state)
    if not (actions := list(state.actions() or ())):
        raise MinimazeError(
            f"{type(state).__name__}.actions() gave no action at {state}, "
            "so is_terminal() must be true there."
        )
    return actions


def result_of(state: State, action: Any) -> State:
    child = state.result(action)
    if child is None:
        raise not_a_new_state(state, "gave None")
    if child is state and type(state).__hash__ in (None, object.__hash__):
        raise not_a_new_state(state, "gave the state that it was called on")
    return child


def as_number(state: State, utility: Any) -> float:
    """Check that a utility is one number. Tuples would compare, but give a wrong answer."""
    if hasattr(utility, "__len__") and not isinstance(utility, str):
        raise not_one_number(state, utility)
    if not hasattr(utility, "__float__") or utility != utility:
        name = type(state).__name__
        raise MinimazeError(f"{name}.utility() gave {utility!r}. It must give a number.")
    return utility  # type: ignore[no-any-return]
