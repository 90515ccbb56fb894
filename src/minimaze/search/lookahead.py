"""A player that looks a fixed number of moves ahead."""

from typing import Any

from minimaze.search.algorithms import alphabeta
from minimaze.search.checks import actions_of, as_number, result_of
from minimaze.search.state import MAX, State


def best_within(state: State, depth: int, max_nodes: int | None = None) -> Any:
    """The best action to `depth`. Of equals, the best to one move less, and so on.

    Alpha-beta alone takes the first of equals, so it puts off a win that it can see, and stops
    blocking once it sees that it will lose.
    """
    sign = 1 if state.to_move() is MAX else -1
    actions = actions_of(state)
    for left in reversed(range(depth)):
        if len(actions) > 1:
            children = [result_of(state, action) for action in actions]
            values = [alphabeta(child, depth=left, max_nodes=max_nodes).value for child in children]
            gains = [sign * as_number(state, value) for value in values]
            best = max(gains)
            actions = [action for action, gain in zip(actions, gains, strict=True) if gain == best]
    return actions[0]
