"""The value of a state at which chance moves."""

from math import inf

from minimaze.search.state import State
from minimaze.search.trace import part
from minimaze.search.watched import Line, ValueFunction, WatchedGame


def average(
    game: WatchedGame,
    value: ValueFunction,
    state: State,
    depth: int,
    window: tuple[float, ...] = (),
) -> tuple[float, Line]:
    """Return the weighted average of the children's values, and the likeliest child's line."""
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


def average_within(
    game: WatchedGame,
    value: ValueFunction,
    state: State,
    depth: int,
    alpha: float,
    beta: float,
    cut_ties: bool,
) -> tuple[float, Line]:
    """Return `average` for alpha-beta, which can cut if the game has `bounds` on its leaves.

    The children not yet seen lie within the bounds, so the average lies in a range that narrows.
    Once that range is outside the window, the search cuts, and returns the range's nearer end.
    This is Ballard's Star1. It needs exact fractions, as rounding could hide a cut's reason.
    """
    if game.bounds is None:  # every child counts in full, so each starts afresh
        return average(game, value, state, depth, window=(-inf, inf))
    lowest, highest = game.bounds
    actions = game.actions(state)
    weights = game.weights(state, actions)
    whole = sum(weights)
    total: float = 0
    unseen: float = 1
    line: Line = ()
    likeliest = -1.0
    for action, weight in zip(actions, weights, strict=True):
        chance = weight / whole
        unseen -= chance
        least, most = total + part(unseen, lowest), total + part(unseen, highest)
        window = lowest, highest
        if chance:  # the child's values that could bring the average between alpha and beta
            window = max(lowest, (alpha - most) / chance), min(highest, (beta - least) / chance)
        v, rest = value(state.result(action), depth - 1, *window)
        total, least, most = total + chance * v, least + chance * v, most + chance * v
        if weight > likeliest:
            likeliest, line = weight, (action, *rest)
        if (cut_ties and most <= alpha) or most < alpha:
            return most, line
        if (cut_ties and least >= beta) or least > beta:
            return least, line
    return total, line
