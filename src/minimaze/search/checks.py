"""A state's answers, held to the protocol, so that a mistake in a user's game is named."""

from typing import Any

from minimaze.errors import MinimazeError
from minimaze.search.state import State, not_a_new_state, not_one_number, player_of


def actions_of(state: State) -> list[Any]:
    """An unfinished state's actions."""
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
    """Python would compare tuples by their first items, and give a wrong answer in silence."""
    if hasattr(utility, "__len__") and not isinstance(utility, str):
        raise not_one_number(state, utility)
    if not hasattr(utility, "__float__") or utility != utility:
        name = type(state).__name__
        raise MinimazeError(f"{name}.utility() gave {utility!r}. It must give a number.")
    return utility  # type: ignore[no-any-return]
