"""The value of a state at which chance moves."""

from minimaze.search.state import State
from minimaze.search.watched import Line, ValueFunction, WatchedGame


def average(
    game: WatchedGame,
    value: ValueFunction,
    state: State,
    depth: int,
    window: tuple[float, ...] = (),
) -> tuple[float, Line]:
    """The children's values, weighted by how likely each is. The line follows the likeliest."""
    actions = game.actions(state)
    weights = game.weights(state, actions)
    total: float = 0  # not 0.0, so that fractions stay exact
    line: Line = ()
    likeliest = -1.0
    for place, action in enumerate(actions):
        child = state.result(action)
        v, rest = value(child, depth - 1, *window) if window else value(child, depth - 1)
        total += weights[place] * v
        if weights[place] > likeliest:
            likeliest, line = weights[place], (action, *rest)
    return total / sum(weights), line
